#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317
# perfctr record, read back by perfctr report and by perf.
. ./common.sh

three_to_one_over_threads_and_a_child()
{
	# The leak check is one more thread.
	export LSAN_OPTIONS=detect_leaks=0
	# Emulated CPUs share one clock, so a thread is slower while another runs.
	taskset -c 0 perfctr record "$rate" -g -- "$work" family "$steps"
	heavy=$(share heavy) light=$(share light)
	[ "$(perf_share heavy)" = "$heavy" ]
	[ "$(perf_share light)" = "$light" ]
	if $exact && [ -z "$SANITIZE" ]; then
		between 90 "$heavy + $light" 100
		between 2.8 "$heavy / $light" 3.2
	else # time under emulation depends on what else the host does
		between "$light" "$heavy" 100
	fi
	perfctr report -f folded >stacks
	grep '^workload;.*main;family;split;heavy ' stacks
	grep '^first;.*split_as;split;light ' stacks
	perfctr report -s thread -f csv | tail -n +2 >threads
	[ "$(cut -d, -f6 threads | sort | xargs)" = "first second workload workload" ]
	[ "$(cut -d, -f7 threads | sort -u | wc -l)" = 2 ]
	# A sample may fall in the exec, before the program has its name.
	[ "$(perf script -G -F comm,event | sort -u | grep -cE 'first|second|workload')" = 3 ]
}

short_lived_programs_resolve_across_exec()
{
	# shellcheck disable=SC2016
	perfctr record "$rate" -- sh -c \
		'for i in 1 2 3; do "$0" brief 500000; done; exec "$0" pausing 370000' "$work"
	between 1 "$(share heavy)" 100
	between 1 "$(share light)" 100
	[ "$(share '[unknown]' -s module)" = 0 ]
	[ "$(perf_share heavy)" = "$(share heavy)" ]
}

library_resolves_after_dlclose()
{
	perfctr record "$rate" -- "$work" plugin "$steps" "$here/plugin.so"
	between 10 "$(share 'plugin::box<long>::churn(long)')" 100
	perf report --stdio | grep 'plugin.so .*plugin::box<long>::churn'
	perfctr report -s line | grep 'plugin.cc:[0-9]'
}

vdso_resolves()
{
	perfctr record "$rate" -- "$work" clock 200000
	between 1 "$(share '[vdso]' -s module)" 100
	perfctr report 2>warnings
	[ ! -s warnings ]
}

program_pauses_the_recorder()
{
	perfctr record "$rate" -- "$work" pausing "$steps"
	[ "$(share forbidden)" = 0 ]
	between 10 "$(share light)" 100
}

grandchild_resumes_a_paused_start()
{
	# shellcheck disable=SC2016
	perfctr record "$rate" --paused -- sh -c '"$0" resuming 3000000; true' "$work"
	[ "$(share forbidden)" = 0 ]
	between 90 "$(share light)" 100
}

running_process_is_sampled()
{
	start_busy
	perfctr record -p "$busy" -- sleep 0.1
	between 90 "$(share heavy)" 100
	between 90 "$(perf_share heavy)" 100
}

several_events_keep_their_names()
{
	perfctr record -e cpu-clock -e page-faults -c 100000 -- "$work" brief 1000000
	[ "$(perf evlist | xargs)" = "cpu-clock page-faults" ]
	between 1 "$(share heavy -e cpu-clock)" 100
}

user_gets_no_kernel_address()
{
	event=cpu-clock
	if $exact; then
		event=instructions
	fi
	perfctr record -g -e "$event" -c 100003 -- "$work" calls 300000
	perf script -F ip >addresses
	[ -s addresses ]
	[ "$(grep -c '^[[:space:]]*ffff[0-9a-f]\{12\}' addresses)" = 0 ]
}

report_survives_a_rebuild_only_if_bound()
{
	cp "$work" program
	perfctr record "$rate" --no-bind -o unbound -- ./program brief "$steps"
	[ ! -e .debug ]
	perfctr record "$rate" -- ./program brief "$steps"
	cat "$here/vtune" >program
	between 10 "$(share heavy)" 100
	[ "$(perf_share heavy)" = "$(share heavy)" ]
	rm -r .debug
	[ "$(share heavy -i unbound)" = 0 ]
	perfctr report -i unbound 2>&1 | grep 'program has been rebuilt'
}

run_tests three_to_one_over_threads_and_a_child \
	short_lived_programs_resolve_across_exec library_resolves_after_dlclose \
	vdso_resolves program_pauses_the_recorder grandchild_resumes_a_paused_start \
	running_process_is_sampled several_events_keep_their_names \
	user_gets_no_kernel_address report_survives_a_rebuild_only_if_bound
