#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr serve, on loopback.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

start()
{
	ip link set lo up
	perfctr serve -e task-clock,page-faults:u --listen 0 2>log &
	server=$!
	clean_up() { cat log; kill $server; wait; remove_cgroups; }
	eventually grep -q serving log
	url=$(grep -o 'http://127.0.0.1:[0-9]*/metrics' log)
}

# faults CGROUP: from a new scrape.
faults()
{
	wget -qO page $url
	sed -n "s|^perfctr_cgroup_events_total{event=\"page-faults:u\",cgroup=\"$1\"} ||p" page
}

cgroups_come_and_go_and_never_count_down()
{
	start
	[ "$(faults /service)" = '' ]
	mkdir $top/service
	[ "$(faults /service)" = 0 ]
	$inside service $here/../tool/load fill 4
	first=$(faults /service)
	[ $first -gt 10 ]
	rmdir $top/service
	[ "$(faults /service)" = '' ]
	mkdir $top/service
	[ "$(faults /service)" = $first ]
	$inside service true
	[ "$(faults /service)" -gt $first ]
	grep '^perfctr_cpu_events_total{event="task-clock",cpu="1"} [1-9]' page
	grep -x 'perfctr_cgroup_status{name="page-faults:u",status="exact"} 1' page
	exits 1 wget -qO- ${url%metrics}other
}

a_cpu_that_returns_shows_in_the_status()
{
	start
	echo 0 >/sys/devices/system/cpu/cpu1/online
	before=$(faults /)
	echo 1 >/sys/devices/system/cpu/cpu1/online
	is_partial() { faults / >after; grep -q 'cgroup_status.*"partial"' page; }
	eventually is_partial
	[ "$(cat after)" -gt $before ]
}

it_keeps_a_file_and_ends_well()
{
	perfctr serve -e page-faults -I 50 -o x.prom &
	eventually grep -q '^perfctr_cgroup_events_total.*cgroup="/"} [1-9]' x.prom
	[ "$(grep -c ' 0A ' /proc/net/tcp)" = 0 ]
	kill $!
	wait $!
	refused 2 'takes a port' perfctr serve --listen localhost
	refused 1 'needs CAP_PERFMON' $as_user perfctr serve
}

run_tests \
	cgroups_come_and_go_and_never_count_down \
	a_cpu_that_returns_shows_in_the_status \
	it_keeps_a_file_and_ends_well
