#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr compare. A unit of work is 1,000,000 instructions.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

compare="perfctr compare -r 3 -e instructions"

the_change_is_that_of_the_work()
{
	exits 0 $compare --format json 'work 20' ' work  22 '
	holds '.runs == 3 and (.events[0] | (.change_percent | round) == 10 and
		.uncertainty_percent < 0.1 and (.b - .a - 2e6 | fabs) < 1000)'
	exits 0 $compare 'work 2' 'work 1'
	grep -q '^instructions .* -4[0-9.]*% +- .* less$' out
}

runs_are_interleaved_after_a_warmup()
{
	exits 0 $compare 'printf A >>order' 'printf B >>order; echo noise'
	[ "$(cat order)" = ABBAABBA ]
	[ "$(grep -c '^noise' out)" = 0 ]
}

the_gate_fails_above_its_limit()
{
	refused 1 "instructions grew by more than 9%" \
		$compare --fail-above 9 --format csv 'work 20' 'work 22'
	grep -q '^instructions,.*,3,event,fail,1,' out
	exits 0 $compare --fail-above 11% 'work 20' 'work 22'
	exits 0 $compare --fail-above 0 'work 2' 'work 1'
}

a_failing_command_is_trouble()
{
	refused 2 "'false' exited with 1" $compare --fail-above 5 true false
	refused 2 "cannot run 'absent'" $compare true absent
	exits 0 $compare --ignore-failure true false
}

an_interrupted_gate_does_not_pass()
{
	exits 130 $compare --fail-above 5 true 'kill -INT $PPID'
}

run_tests \
	the_change_is_that_of_the_work \
	runs_are_interleaved_after_a_warmup \
	the_gate_fails_above_its_limit \
	a_failing_command_is_trouble \
	an_interrupted_gate_does_not_pass
