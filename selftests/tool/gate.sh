#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What the gate of perfctr compare must not pass, and the input of repeated runs.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

gate="perfctr compare -r 3 -w 0 --format json --fail-above"

growth_in_the_kernel_does_not_pass()
{
	refused 2 "it counts user mode" $gate 10 -e instructions 'load kernel 0' 'load kernel 40'
	holds '.events[0] | .change_percent < 10 and .verdict == "incomplete"'
	holds '.b_modes == "user" and .b_missed_kernel_percent > 80'
	exits 0 $gate 10 -e instructions:u 'load kernel 0' 'load kernel 40'
}

the_same_work_in_the_kernel_passes()
{
	exits 0 $gate 10 -e instructions 'load kernel 20' 'load kernel 20'
}

faults_in_the_kernel_fail_the_gate()
{
	refused 1 "page-faults grew" $gate 50 -e page-faults 'load fill 1' 'load fill 4'
}

# seldom N UNITS: a command that does so much more work in one run of N.
seldom()
{
	echo 0 >count
	echo "read n <count; echo \$((n + 1)) >count; exec work \$((n % $1 ? 1 : 1 + $2))"
}

an_unsure_gate_runs_until_it_knows()
{
	refused 1 "instructions:u grew" $gate 1 -e instructions:u 'exec work 1' "$(seldom 3 5)"
	holds '.runs > 3 and .events[0].verdict == "fail"'
}

a_gate_that_stays_unsure_does_not_pass()
{
	refused 2 "cannot tell in 24 runs" $gate 1 -e instructions:u 'exec work 1' "$(seldom 99 20)"
	holds '.events[0].verdict == "unsure"'
}

work_that_outlives_a_command_does_not_pass()
{
	clean_up() { xargs kill <pids; }
	refused 2 "outlived command B" $gate 1000 -e instructions:u true 'sleep 1000 & echo $! >>pids'
}

every_run_reads_the_same_file()
{
	printf 'skipped\nline\n' >input
	{
		read -r _
		perfctr compare -r 2 -w 1 -e cs 'cat >>seen' 'cat >>seen'
		perfctr stat -r 3 -e cs sh -c 'cat >>seen; cat <&3 >>other' 3<input
	} <input
	[ "$(grep -c . seen) $(sort -u seen)" = "9 line" ]
	[ "$(grep -c . other)" = 6 ]
}

a_pipe_with_data_is_refused_however_late()
{
	mkfifo started
	(read -r _ <started; echo data) |
		refused 2 "standard input is a pipe" perfctr stat -r 2 sh -c 'echo >started; cat'
	[ "$(grep -c Counts err)" = 0 ]
	echo data | refused 2 "standard input is a pipe" perfctr compare cat cat
	echo data | refused 2 "/dev/fd/3 is a pipe" perfctr stat -r 2 cat /dev/fd/3 3<&0 </dev/null
	echo data | refused 2 "fd/3 is a pipe" perfctr stat -r 2 cat /proc/self/fd/3 3<&0 </dev/null
}

a_pipe_without_data_is_no_obstacle()
{
	mkfifo idle
	exits 0 perfctr compare -r 2 -e cs true true <>idle
	true | exits 0 perfctr stat -r 2 -e cs cat
}

run_tests \
	growth_in_the_kernel_does_not_pass \
	the_same_work_in_the_kernel_passes \
	faults_in_the_kernel_fail_the_gate \
	an_unsure_gate_runs_until_it_knows \
	a_gate_that_stays_unsure_does_not_pass \
	work_that_outlives_a_command_does_not_pass \
	every_run_reads_the_same_file \
	a_pipe_with_data_is_refused_however_late \
	a_pipe_without_data_is_no_obstacle
