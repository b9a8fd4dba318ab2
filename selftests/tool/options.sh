#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perf's options, where they need the module. A unit of work takes a millisecond.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

a_delay_leaves_out_the_start_and_says_so()
{
	counts -D 0.1s -e instructions,task-clock work 150
	holds '(.events[0].value / 1e6 | . > 30 and . < 70) and .events[0].status == "exact"'
	holds '(.cpu_seconds - 0.15 | fabs) < 0.02 and .missed_paused_percent > 50'
	counts -r 2 -D 40 -e instructions work 60
	holds '.runs == 2 and (.events[0].value / 1e6 | . > 5 and . < 30)'
	refused 1 "ended within the delay" perfctr stat -D 1h true
	exits 130 perfctr stat -D 1h sh -c 'kill -INT $PPID; exec sleep 1000'
}

a_timeout_ends_the_count_and_the_command()
{
	counts --timeout 50 -e instructions sh -c 'echo $$ >pid; exec work 100000'
	holds '.elapsed >= 0.05 and .elapsed < 0.1 and .exit_status == 0 and .events[0].value > 3e7'
	[ ! -e "/proc/$(cat pid)" ]
	counts -I 10ms --interval-count 3 -e cs sleep 1000
	[ "$(wc -l <out)" = 3 ]
}

perfs_times_are_events()
{
	counts -e 'duration_time, instructions,USER_TIME' -e system_time sh -c 'work 60; sleep 0.1'
	holds '[.events[].name] == ["instructions", "duration_time", "user_time", "system_time"]'
	holds '(.events[1].value - .elapsed * 1e9 | fabs) < 2 and .elapsed > 0.16'
	holds '(.events[2].value / 6e7 - 1 | fabs) < 0.3 and .events[3].value < 3e7'
	refused 1 "duration_time grew" perfctr compare -r 3 -w 0 -e duration_time \
		--fail-above 100 'sleep 0.01' 'sleep 0.1'
}

cpi_is_there_on_request()
{
	counts -M CPI work 5
	holds '.metrics | length == 1 and (.[0].value - 1 | fabs) < 0.01'
}

each_thread_of_a_command_has_a_row()
{
	counts --per-thread -e instructions family 2 1 25
	holds '[.threads[].events[0].value / 1e6 | floor] == [25, 25, 25, 25]'
	holds '.threads[0].name == "family" and
		.events[0].value == ([.threads[].events[0].value] | add)'
}

pids_come_as_cgroups_and_pidof_list_them()
{
	sleep 1000 &
	first=$!
	sleep 1000 &
	second=$!
	clean_up() { kill $first $second; }
	counts --per-thread -e cs -p "$(printf '%s\r\n' $first $second)" -p " $first " true
	holds "[.threads[].thread] == [$first, $second]"
}

results_go_where_and_as_the_output_says()
{
	perfctr stat -o stat.json -e cs true
	perfctr compare -r 2 -e cs -o compare.json true true
	perfctr list -o list.json page-faults
	perfctr info -o info.json
	perfctr sets -o sets.json
	jq -es 'length == 5 and all(.version == 1)' ./*.json
	perfctr stat -o stat.csv -e cs true
	grep -q '^cs,' stat.csv
}

record_and_report_take_perfs_options()
{
	exits 0 perfctr record -q --call-graph fp -e instructions -c 1M -D 40 work 60
	[ ! -s err ]
	exits 0 perfctr report perf.data --stdio --no-children --sort dso,symbol -j
	holds '.by == "function" and (.events[0] | .samples > 5 and .samples < 30 and
		.count == .samples * 1e6 and .missed_paused_percent > 50)'
	perfctr report -o graph.svg
	grep -q '^</svg>' graph.svg
	perfctr record -F max -o fast.data work 2
	perfctr report fast.data -s dso -o fast.json
	holds '.by == "module" and .events[0].samples > 50' fast.json
}

trace_counts_the_events_of_a_metric()
{
	perfctr trace -e page-faults -M 'ipc,x=cs' sh -c 'echo $PERFCTR_EVENTS' >out
	[ "$(cat out)" = page-faults,instructions,cycles,cs ]
}

advice_on_counters_can_be_followed()
{
	for command in trace record; do
		refused 1 "count fewer events" perfctr $command -e "$(repeat 12 instructions)" true
		[ "$(grep -c 'multiplex\|exact' err)" = 0 ]
	done
}

run_tests \
	a_delay_leaves_out_the_start_and_says_so \
	a_timeout_ends_the_count_and_the_command \
	perfs_times_are_events \
	cpi_is_there_on_request \
	each_thread_of_a_command_has_a_row \
	pids_come_as_cgroups_and_pidof_list_them \
	results_go_where_and_as_the_output_says \
	record_and_report_take_perfs_options \
	trace_counts_the_events_of_a_metric \
	advice_on_counters_can_be_followed
