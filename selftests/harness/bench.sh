#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# Programs that count themselves: benchmarks, as far as perfctr compare, and C++.
# shellcheck disable=SC2317 source=tap.sh
. "$TAP_SH"
PATH=$PWD:/opt/perfctr/examples:$PATH

clean_up()
{
	[ ! -e broken ] || /opt/perfctr/tests/emulator/break-pmu sound
}

reason_to_skip()
{
	[ "$1" != filtered_event_is_no_zero ] || [ "$(uname -m)" = x86_64 ] ||
		echo "only the emulated x86 PMU can be broken"
}

blocks_read_as_their_length()
{
	for build in c-O0 c-O2 c++-O0 c++-O2; do
		"blocks-$build"
	done
	# In one group, these are read through the kernel.
	blocks-c-O2 '{instructions,page-faults}'
}

cxx_set_counts_until_it_is_paused()
{
	[ "$(objects)" = "1 thousand" ]
	/opt/perfctr/examples/regions | grep -E '^[0-9]{6,} instructions$'
}

example_prints_a_table()
{
	exits 0 benchmark
	grep -A2 '^bisect: .* runs in each of 2 passes' out | grep -E '^ +([0-9]+) +\1 +0  instructions$'
	grep 'duration_time, in ns' out
	grep ' ipc' out
}

compare_gates_a_program_against_its_baseline()
{
	PERFCTR_BENCH_OUTPUT=base.json gated 1000
	jq -e '.version == 1 and .cpuid and [.benchmarks[].name] == ["the \"same\"", "growing"]' base.json
	jq -e '.benchmarks[1].events[0] | .value >= 1000 and .value < 1010 and .min == .value and
		.spread == 0 and .status == "exact" and .modes == "user"' base.json
	exits 0 perfctr compare --fail-above instructions=1 base.json 'gated 1000'
	refused 1 growing perfctr compare --fail-above instructions=1 base.json 'gated 1100'
	[ "$(grep -c same err)" = 0 ]
}

compare_takes_two_saved_results()
{
	gated 1000 a.json
	gated 1100 b.json
	refused 1 growing perfctr compare --fail-above instructions=1 a.json b.json
	refused 1 'missing/a.json' gated 1000 missing/a.json
}

child_and_parent_lose_no_results()
{
	exits 0 env PERFCTR_BENCH_OUTPUT=all.json gated 1000 fork
	grep 'another process has written' err
	grep '"child"' all.json
	grep '"growing"' all.json.*
}

filtered_event_is_no_zero()
{
	touch broken
	/opt/perfctr/tests/emulator/break-pmu filtered
	exits 0 benchmark instructions,branches
	grep -E -- '- +- +-  branches \(not counted\)' out
}

run_tests blocks_read_as_their_length cxx_set_counts_until_it_is_paused \
	example_prints_a_table \
	compare_gates_a_program_against_its_baseline compare_takes_two_saved_results \
	child_and_parent_lose_no_results filtered_event_is_no_zero
