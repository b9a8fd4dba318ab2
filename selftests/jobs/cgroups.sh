#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr stat -G.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

clean_up()
{
	remove_cgroups
}

# of CGROUP: a jq filter for its first count.
of()
{
	echo ".cgroups[] | select(.cgroup == \"$1\") | .events[0].value"
}

descendants_and_newcomers_are_counted()
{
	mkdir -p $top/a/old $top/b $top/idle
	counts -e instructions:u -G a,/a/old/,$top/b,idle sh -c "mkdir $top/a/new
		$inside a/old paced 30 & $inside a/new paced 20 & $inside b paced 10 & paced 40; wait
		rmdir $top/a/new"
	holds "($(of /a) | $(about 50 2)) and ($(of /a/old) | $(about 30)) and ($(of /b) | $(about 10)) and
		($(of /idle)) == 0 and (.events[0] | .status == \"exact\" and (.value | $(about 60 3)))"
}

a_running_process_takes_its_counts_along()
{
	mkdir $top/from $top/to
	counts -e instructions:u --for-each-cgroup 'fro.*,to' $inside from sh -c \
		'count() { i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done; }
		count 3000; echo 0 >/sys/fs/cgroup/to/cgroup.procs; count 1000'
	holds "($(of /from)) / ($(of /to)) | . > 2.8 and . < 3.3"
}

events_that_take_turns_are_scaled()
{
	mkdir $top/a
	counts -G a -e "$(seq 12 | sed 's|.*|instructions/name=i&/u|' | tr '\n' ,)" $inside a paced 300
	holds 'all(.events[]; .status == "estimated" and .value > 285e6 and .value < 315e6)'
}

a_file_for_node_exporter_has_totals()
{
	mkdir "$top/a \"b\" \\c"
	exits 0 perfctr stat -e instructions:u,cycles:u -I 10 -G 'a "b" \c' -o x.prom $inside 'a "b" \c' paced 50
	grep -x 'perfctr_cgroup_events_total{event="instructions:u",cgroup="/a \\"b\\" \\\\c"} 50[0-9]\{6\}' x.prom
	[ "$(grep -c '^# TYPE perfctr_cgroup_events_total counter' x.prom)" = 1 ]
}

a_wrong_cgroup_or_user_is_refused()
{
	refused 1 "there is no cgroup 'absent'" perfctr stat -G absent true
	refused 1 "there is no cgroup '../..'" perfctr stat -G ../.. true
	refused 2 'for any text, write .*' perfctr stat --for-each-cgroup '*' true
	refused 1 'needs CAP_PERFMON' $as_user perfctr stat -G / true
}

run_tests \
	descendants_and_newcomers_are_counted \
	a_running_process_takes_its_counts_along \
	events_that_take_turns_are_scaled \
	a_file_for_node_exporter_has_totals \
	a_wrong_cgroup_or_user_is_refused
