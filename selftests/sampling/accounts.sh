#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317,SC2016
# A profile accounts for the whole run. For guests in which time is exact.
. ./common.sh

hidden_work=$here/hidden_work

# Emulated CPUs take turns on one clock, so each is charged for the other's time.
on_one_cpu()
{
	taskset 1 "$@"
}

ratio()
{
	awk "BEGIN { print $(field count "$1") / $(field count "$2") }"
}

kernel_time_goes_to_the_code_that_asked()
{
	for options in '' -g '-e cpu-clock' '-e task-clock -c 500000'; do
		# shellcheck disable=SC2086
		perfctr record $options "$hidden_work" reading 2000000
		between 7 "$(share light)" 13
		between 82 "$(field total_percent fetch)" 93
		[ "$(field modes),$(field covered_percent)" = user+kernel,100.00 ]
		[ "$(perf_share light)" = "$(share light)" ]
		[ "$(perf script -F ip | grep -c 'ffff[0-9a-f]\{12\}')" = 0 ]
	done
	[ "$(perf report --stdio 2>&1 | grep -c Warning)" = 0 ]
	perfctr record -g "$hidden_work" reading 1000000
	# A newer C library's read() jumps to code that has no name.
	perfctr report -f folded | grep -E ';main;reading;fetch;([_a-zA-Z]*read[; ]|libc.so.6\+)'
}

faults_in_the_kernel_go_to_the_code_that_asked()
{
	pages=1000
	perfctr record -e page-faults -c 1 "$hidden_work" filling "$pages"
	# The C library's unnamed code is one row, with some faults of its own.
	between "$pages" "$(field samples)" $((pages + 10))
	between 80 "$(field total_percent filling)" 100
}

every_format_says_what_user_mode_leaves_out()
{
	for event in cpu-clock:u cycles; do
		perfctr record -e "$event" "$hidden_work" reading 4000000
		between 75 "$(share light)" 100
		[ "$(field modes)" = user ]
		# The scheduler tells the modes apart by a hundred ticks or so.
		between 80 "$(field missed_kernel_percent)" 96
	done
	for format in text folded svg; do
		perfctr report -f "$format" |
			grep 'Counted in user mode: .* of CPU time. .*% was in the kernel'
	done
	perfctr report -f json | grep '"missed_kernel_percent": [89]'
}

tasks_shorter_than_a_period_get_their_share()
{
	# Each task is a quarter of a period or less.
	for mode in short_threads short_processes; do
		perfctr record "$hidden_work" "$mode" 12000000
		between 0.7 "$(ratio light heavy)" 1.3
	done
	perfctr record -e cycles -c 1000003 "$hidden_work" short_threads 12000000
	between 0.7 "$(ratio light heavy)" 1.3
	on_one_cpu "$hidden_work" old_threads 12000000
	between 0.7 "$(ratio light heavy)" 1.3
}

pause_ends_with_its_process()
{
	perfctr record sh -c '"$0" dying_paused 5000000; "$0" working 15000000' "$hidden_work"
	[ "$(share forbidden)" = 0 ]
	between 70 "$(share heavy)" 100
	between 17 "$(field missed_paused_percent)" 28
	perfctr report | grep '% was paused'
}

pause_holds_for_its_own_descendants_alone()
{
	on_one_cpu perfctr record "$hidden_work" pausing_child 8000000
	[ "$(share forbidden)" = 0 ]
	between 26 "$(field missed_paused_percent)" 38
	perfctr record "$hidden_work" pausing_parent 8000000
	[ "$(share forbidden)" = 0 ]
	between 80 "$(share heavy)" 100
}

command_pauses_the_sampling_of_another_process()
{
	start_busy
	perfctr record -p "$busy" sh -c '"$0" dying_paused 5000000; sleep 0.1' "$hidden_work"
	between 10 "$(field missed_paused_percent)" 80
}

who_was_left_out_is_named()
{
	mkfifo hold
	perfctr record sh -c '"$0" working 1000000; setsid cat hold & echo $! >pid' "$hidden_work" 2>err
	echo >hold
	grep "($(cat pid))" err
	[ "$(field status)" = partial ]
	perfctr report | grep "Left out: .* ($(cat pid))"

	sh -c '"$0" endless 100000 & echo $! >hold; wait' "$work" >/dev/null 2>&1 &
	worker=$(cat hold)
	clean_up() { kill "$worker"; }
	perfctr record -p $! sleep 0.2
	perfctr report | grep "was in tasks that were not followed. Left out: .* ($worker)"
}

recorder_keeps_up_with_short_processes()
{
	# With renice, so that the scheduler cannot keep the recorder waiting by chance.
	perfctr record --no-bind -c 100003 --ring-kb 64 sh -c \
		'renice -n 19 $$; for i in $(seq 12); do for j in $(seq 8); do "$0" working 30000 & done; wait; done' \
		"$hidden_work" 2>err
	[ "$(grep -c lost err)" = 0 ]
}

overwritten_program_does_not_lend_its_names()
{
	cp "$hidden_work" program
	# The recorder sees the mapping only after the file has changed.
	perfctr record sh -c 'kill -STOP $PPID; ./program working 5000000; sleep 0.02
		cat "$0" >program; ./program brief 1000000; kill -CONT $PPID' "$work"
	perfctr report 2>&1 | grep 'program has changed since'
	between 40 "$(share '[unknown]')" 100
}

run_tests kernel_time_goes_to_the_code_that_asked \
	faults_in_the_kernel_go_to_the_code_that_asked \
	every_format_says_what_user_mode_leaves_out \
	tasks_shorter_than_a_period_get_their_share pause_ends_with_its_process \
	pause_holds_for_its_own_descendants_alone \
	command_pauses_the_sampling_of_another_process \
	who_was_left_out_is_named recorder_keeps_up_with_short_processes \
	overwritten_program_does_not_lend_its_names
