#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# What counting a cgroup adds to a switch between two of them, and what a scrape costs.
# with: perf
# shellcheck disable=SC2016,SC2086
set -e
cd "$(mktemp -d)"
top=/sys/fs/cgroup
# perf's controller reaches new cgroups only after some other has been enabled.
echo +pids >$top/cgroup.subtree_control
mkdir $top/a $top/b
trap 'find $top -mindepth 1 -depth -type d -exec rmdir {} +' EXIT
options="stat -a -e instructions:u,cycles:u -o /dev/null"

bare=$(cgroups_switch between)
for names in a a,b; do
	if bench peers-turn; then
		bench peer "perf stat, cgroups $names" \
			$(($(perf $options --for-each-cgroup $names cgroups_switch between) - bare))
	else
		bench row "Cgroups: added to a switch, counting $names" \
			$(($(perfctr $options --for-each-cgroup $names cgroups_switch between) - bare)) \
			"perf stat, cgroups $names" 1
	fi
done
! bench peers-turn || exit 0

for i in $(seq 200); do
	mkdir $top/a/$i
	sh -c 'echo 0 >$0/cgroup.procs' $top/a/$i
done
ip link set lo up
perfctr serve 2>log &
until grep -q serving log; do sleep 0.1; done
read -r before _ </proc/$!/schedstat
for _ in $(seq 10); do
	wget -qO /dev/null http://127.0.0.1:9738/metrics
done
read -r after _ </proc/$!/schedstat
kill $!
bench figure "Cgroups: a scrape of 200, in 1000s" $(((after - before) / 10000)) 50000
