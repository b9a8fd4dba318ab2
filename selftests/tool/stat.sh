#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr stat for an ordinary user. A unit of work is 1,000,000 instructions.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

threads_and_children_are_included()
{
	counts -e instructions family 2 3 2
	holds '.events[0] | (.value / 1e6 | floor) == 12 and .status == "exact"'
}

no_inherit_leaves_them_out()
{
	counts --no-inherit -e instructions family 2 3 2
	holds '(.events[0].value / 1e6 | floor) == 2'
}

counting_starts_at_the_exec()
{
	counts -e instructions "$here/family" 0 0 0
	mv out direct
	# A long search of PATH comes before the exec.
	PATH=$(repeat 2000 /no | tr , :)$PATH counts -e instructions family 0 0 0
	holds "(.events[0].value - $(jq '.events[0].value' direct) | fabs) < 1000"
}

the_defaults_suit_a_user_and_are_exact()
{
	counts work 5
	holds '[.events[].name] == ["task-clock", "context-switches", "cpu-migrations",
		"page-faults", "cycles", "instructions"'"$(by_arch '' ', "branches", "branch-misses"')]"
	holds 'all(.events[]; .status == "exact")'
	holds '.metrics[] | select(.name == "ipc") | .value - 1 | fabs < 0.001'
}

the_exit_status_is_the_commands()
{
	exits 7 perfctr stat sh -c 'exit 7'
	grep -q instructions err
	exits 143 perfctr stat sh -c 'kill $$'
	refused 127 "cannot run 'absent'" perfctr stat absent
	refused 126 "Permission denied" perfctr stat /etc/passwd
}

the_command_keeps_its_input_output_and_signals()
{
	look='cat; ls /proc/self/fd; grep ^SigBlk /proc/self/status'
	echo text | sh -c "$look" >alone
	echo text | perfctr stat sh -c "$look" >counted
	cmp alone counted
}

an_interrupt_prints_what_was_counted()
{
	exits 130 perfctr stat -j -o - -e instructions \
		sh -c 'work 20; kill -INT $PPID; exec sleep 100'
	holds '(.events[0].value / 1e7 | floor) == 2 and .elapsed < 50'
}

too_many_events_are_multiplexed_and_labelled()
{
	# The exec must be a small part of the run.
	millions=200
	! on_debug_kernel || millions=800
	counts -e "$(repeat 12 instructions)" work $millions
	holds 'all(.events[]; .status == "estimated" and .raw < .value and
		.time_running < .time_enabled and (.value / '$millions'e6 - 1 | fabs) < 0.05)'
	exits 0 perfctr stat -e "$(repeat 12 instructions)" work 20
	grep -q '^estimated: .*multiplexed' err
}

exact_refuses_them_before_the_command_runs()
{
	refused 1 "leave out --exact" \
		perfctr stat --exact -e "$(repeat 12 instructions)" touch ran
	[ ! -e ran ]
}

repeats_give_mean_and_spread()
{
	echo 0 >units
	counts -r 3 -e instructions \
		sh -c 'read n <units; echo $((n + 10)) >units; exec work $n'
	holds '.runs == 3 and (.events[0] | (.value / 1e6 | floor) == 10 and
		(.stddev / 1e6 | round) == 10)'
}

an_interrupted_repeat_keeps_the_whole_runs()
{
	exits 130 perfctr stat -j -o - -r 9 -e instructions sh -c \
		'[ -e second ] || { : >second; exec work 10; }; kill -INT $PPID; exec sleep 9'
	holds '.runs == 1 and (.events[0].value / 1e6 | floor) == 10'
	exits 130 perfctr stat -r 9 -e instructions sh -c 'trap "" INT; kill -INT $PPID'
}

intervals_add_up_to_the_whole()
{
	counts -I 10 -e instructions work 50
	jq -s . out >all
	holds 'length >= 5 and (map(.events[0].value) | add / 1e6 | floor) == 50' all
	holds 'map(.time) | . == sort' all
}

metrics_bring_their_events()
{
	counts -M IPC --metric 'millions = instructions / 1e6, none=1/(cycles - cycles)' work 5
	holds '[.events[].name] == ["instructions", "cycles"]'
	holds '.metrics | (.[0].value - 1 | fabs) < 0.001 and (.[1].value | floor) == 5 and
		.[2].value == null and .[2].status == "undefined"'
}

every_kind_of_name_counts_the_same()
{
	counts -e 'Instructions , PAPI_TOT_INS' -e "$(by_arch \
		r8,inst_retired,cpu/event=8/u,arm_ac57::INST_RETIRED \
		rc0,cpu/event=0xc0/u,skl::INST_RETIRED:ANY_P)" work 3
	holds '[.events[].value] | length >= 5 and (unique | length) == 1 and .[0] > 3e6'
}

misspelt_unsupported_and_forbidden_differ()
{
	refused 2 "did you mean 'branches'?" perfctr stat -e brnches true
	refused 1 "this CPU cannot count that" perfctr stat -e stalled-cycles-backend true
	refused 1 "needs CAP_PERFMON" perfctr stat -e cycles:k true
	refused 1 "needs CAP_PERFMON" perfctr stat -a true
}

run_tests \
	threads_and_children_are_included \
	no_inherit_leaves_them_out \
	counting_starts_at_the_exec \
	the_defaults_suit_a_user_and_are_exact \
	the_exit_status_is_the_commands \
	the_command_keeps_its_input_output_and_signals \
	an_interrupt_prints_what_was_counted \
	too_many_events_are_multiplexed_and_labelled \
	exact_refuses_them_before_the_command_runs \
	repeats_give_mean_and_spread \
	an_interrupted_repeat_keeps_the_whole_runs \
	intervals_add_up_to_the_whole \
	metrics_bring_their_events \
	every_kind_of_name_counts_the_same \
	misspelt_unsupported_and_forbidden_differ
