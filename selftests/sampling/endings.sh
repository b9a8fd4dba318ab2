#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2317
# How perfctr record ends: killed, interrupted, or refused.
. ./common.sh

killed_recorder_leaves_a_file_that_opens()
{
	start_busy
	perfctr record -p "$busy" &
	wait_for_samples
	kill -KILL $!
	wait $! || true
	perfctr report 2>&1 | grep 'perf.data is unfinished'
	between 90 "$(share heavy)" 100
	between 90 "$(perf_share heavy)" 100
	[ "$(perf script -F event | grep -c '^ *cpu-clock:')" = "$(samples)" ]
}

terminated_recorder_finishes_the_file()
{
	perfctr record -- "$work" endless 100000 &
	wait_for_samples
	kill $!
	wait $! || [ $? = 143 ]
	perfctr report -f json | grep '"state": "complete"'
}

recording_ends_with_its_process()
{
	start_busy
	perfctr record -p "$busy" &
	wait_for_samples
	clean_up() { :; }
	kill "$busy"
	wait $!
	perfctr report -f json | grep '"state": "complete"'
}

exit_status_is_the_commands()
{
	refused 7 ' to perf.data' perfctr record sh -c 'exit 7'
}

old_file_is_kept()
{
	perfctr record true
	cp perf.data first
	perfctr record true
	cmp first perf.data.old
	[ "$(stat -c %a perf.data)" = 600 ]
}

refusal_changes_no_file_and_runs_nothing()
{
	mkdir files
	perfctr record -o first true
	cd files
	cp ../first perf.data
	refused 127 'cannot run' perfctr record ./absent
	refused 1 bogus perfctr record -e bogus touch ran
	refused 1 CAP_PERFMON perfctr record -a touch ran
	refused 1 CAP_PERFMON perfctr record -e cycles:k touch ran
	refused 1 branch perfctr record -b -e cpu-clock touch ran
	refused 1 'cannot write absent/file' perfctr record -o absent/file touch ran
	refused 1 'Is a directory' perfctr record -o . touch ran
	refused 2 'give one' perfctr record -c 1000 -F 10 touch ran
	refused 2 'nothing to sample' perfctr record
	cmp ../first perf.data
	[ "$(find . -type f | sort | xargs)" = "./err ./out ./perf.data" ]
}

each_limit_holds_in_little_memory_and_time()
{
	# shellcheck disable=SC3045
	[ -n "$SANITIZE" ] || { ulimit -t 5 && ulimit -v 200000; }
	faults=$(yes page-faults | head -n 32 | xargs | tr ' ' ,)
	perfctr record -e "$faults" --ring-kb 65536 true
	refused 1 '32 events at most' perfctr record -e "$faults,cycles" true
	refused 1 'at most 65536 KiB' perfctr record --ring-kb 131072 true
	refused 2 'from 64 ' perfctr record --ring-kb 32 true
	refused 1 'rate is 100000 Hz' perfctr record -F 100001 true
	refused 1 'period is 10 ' perfctr record -e cycles -c 9 true
	refused 1 'period is 10000 ' perfctr record -e cpu-clock -c 9999 true
	perfctr record -F 100000 true
	perfctr record -e cycles -c 10 true
	perfctr record "$rate" --call-graph fp -- "$work" deep 300000
	# The thread's name, and 127 frames.
	[ "$(perfctr report -f folded | awk -F';' '/heavy/ { print NF }')" = 128 ]
}

run_tests killed_recorder_leaves_a_file_that_opens \
	terminated_recorder_finishes_the_file recording_ends_with_its_process \
	exit_status_is_the_commands old_file_is_kept \
	refusal_changes_no_file_and_runs_nothing \
	each_limit_holds_in_little_memory_and_time
