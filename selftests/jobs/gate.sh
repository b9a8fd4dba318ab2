#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# perfctr compare, against saved results.
# shellcheck source=selftests/jobs/common.sh
. ./common.sh

saved_counts_are_a_baseline()
{
	perfctr stat -o base.json paced 100
	holds '.host != null and .cpuid != null and .kernel != null and (.date | test("^2.*Z$"))' base.json
	exits 0 perfctr compare -j --fail-above 1 base.json 'paced 100'
	holds '.runs == 1 and ([.events[] | select(.verdict) | .name] | index("instructions") and (index("task-clock") | not))'
	[ ! -s err ]
	refused 1 'instructions grew by more than 1%' perfctr compare --fail-above 1 base.json 'paced 102'
	exits 0 perfctr compare --fail-above 1 'paced 102' base.json
}

each_event_has_its_own_limit()
{
	perfctr stat -e instructions,cycles -o base.json paced 20
	refused 1 'cycles grew by more than 5%' perfctr compare -r 3 -j --fail-above 'Instructions=20, cycles=5' base.json 'paced 22'
	holds '[.events[] | .verdict, .limit] == ["pass", 20, "fail", 5]'
	exits 0 perfctr compare -j --fail-above cycles=20 base.json 'paced 20'
	holds '.runs == 10'
	refused 2 'the limit cylces=5 applies to nothing' perfctr compare --fail-above cylces=5 base.json 'paced 20'
}

a_trace_is_a_baseline_for_regions()
{
	perfctr trace -q -o base paced +load 50 - +solve 1 +step 10 - -
	new='paced +load 50 - +solve 1 +step 11 - -'
	exits 0 perfctr compare --fail-above 5 base "$new"
	refused 1 'instructions in solve grew by more than 5%' perfctr compare --fail-above 5,@solve=5 base "$new"
	grep 'it grew in the region solve/step by [0-9,]* (+10.00%)' err
	perfctr trace -q -o new $new
	refused 1 'it grew in the region solve/step' perfctr compare --fail-above instructions=1 base new
	[ "$(grep -c 'region load' err)" = 0 ]
	refused 2 'only A has it' perfctr compare --fail-above solve=5 base 'paced +load 50 -'
}

two_commands_show_the_region_that_grew()
{
	refused 1 'it grew in the region late by' perfctr compare -r 2 -e instructions:u \
		--fail-above 1 -o gate.xml 'paced +early 5 - +late 5 -' 'paced +early 5 - +late 7 -'
	grep -E 'late by [0-9,]* \(\+(39.9|40.0).%\)' err
	grep '<failure message="instructions:u grew by more than 1%">it grew in the region late' gate.xml
	[ "$(echo /tmp/perfctr-*)" = '/tmp/perfctr-*' ]
}

run_tests \
	saved_counts_are_a_baseline \
	each_event_has_its_own_limit \
	a_trace_is_a_baseline_for_regions \
	two_commands_show_the_region_that_grew
