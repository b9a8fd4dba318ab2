#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# The half of peers.py that is in the guest.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

start()
{
	ip link set lo up
	perfctr serve "$@" 2>log &
	server=$!
	clean_up() { cat log; killall prometheus; kill $server; wait; remove_cgroups; }
	eventually grep -q serving log
}

prometheus_scrapes_and_promtool_approves()
{
	mkdir "$top/a \"b\" \\c é"
	start
	$inside 'a "b" \c é' paced 50
	wget -qO- http://127.0.0.1:9738/metrics | promtool check metrics
	perfctr stat -f prometheus -o - paced 1 | promtool check metrics
	echo '{"scrape_configs": [{"job_name": "a", "scrape_interval": "1s",
		"static_configs": [{"targets": ["127.0.0.1:9738"]}]}]}' >settings
	prometheus --config.file settings --storage.tsdb.path data --web.listen-address 127.0.0.1:9090 2>>log &
	has_it()
	{
		wget -qO out 'http://127.0.0.1:9090/api/v1/query?query=perfctr_cgroup_events_total' &&
			holds '.data.result[] | select(.metric.cgroup == "/a \"b\" \\c é" and .metric.event == "instructions:uk") |
				.value[1] | tonumber | . > 50e6 and . < 55e6'
	}
	eventually has_it
}

memory_is_flat_over_10000_scrapes()
{
	start -e instructions,cycles
	for count in 200 10000; do
		curl -fs "http://127.0.0.1:9738/metrics?[1-$count]" >/dev/null
		awk '/RssAnon/ { print $2 }' /proc/$server/status >>sizes
	done
	[ $(($(tail -n 1 sizes) - $(head -n 1 sizes))) -le 16 ]
}

mpich_gives_one_directory()
{
	ip link set lo up
	mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -n 4 perfctr stat -e instructions paced 10x1
	exits 0 perfctr report -j perfctr-stat.job
	holds "(.ranks | length) == 4 and (.events[0] | .max_rank == 1 and (.rank_max | $(about 40)))"
}

run_tests \
	prometheus_scrapes_and_promtool_approves \
	memory_is_flat_over_10000_scrapes \
	mpich_gives_one_directory
