#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# With exact counters, as root: what a trace covers, and what it leaves the program.
# shellcheck disable=SC2317,SC2016,SC3045 source=tap.sh
. "$TAP_SH"
tests=$PWD
PATH=$PWD:$PATH
cd "$(mktemp -d)" || exit
export LSAN_OPTIONS=detect_leaks=0

# holds CONDITION: the last trace's report has rows, and each meets it.
# The condition is awk's, and has the fields in f[].
holds()
{
	perfctr report -f csv 2>warnings | awk -F, '
	function near(name, wanted, slack) {
		return f[name] != "" && f[name] >= wanted - slack && f[name] <= wanted + slack
	}
	NR == 1 { split($0, names); next }
	{
		for (i in names) f[names[i]] = $i
		if (!('"$(echo "$1" | tr -d '\n')"')) { print; wrong = 1 }
	}
	END { exit wrong || NR < 2 }'
}

# A fifth of the work is in the region. The slack is for loading the program.
threads_without_regions_are_shown()
{
	perfctr trace native works_outside 100000000 && holds '
		near("instructions", 100000000, 1000000) && f["modes"] == "user" &&
		near("outside_instructions", 420000000, 20000000) &&
		f["outside_status"] == "exact" &&
		near("missed_outside_percent", 4.2 * f["covered_percent"], 5)' &&
		perfctr report | grep ' 4[0-9]\{8\} .*(outside any region)$'
}

summary_says_how_much_ran_outside()
{
	PERFCTR_SUMMARY=1 native works_outside 40000000 2>&1 | tee /dev/stderr |
		grep 'Counted in user mode: [12][0-9]\..* [678][0-9]\..% .*outside any region'
}

few_ticks_are_not_split_by_mode()
{
	PERFCTR_SUMMARY=1 native works_outside 1000 2>&1 | grep -x 'Counted in user mode\.' &&
		perfctr trace native works_outside 1000 &&
		holds 'f["cpu_seconds"] > 0 && f["missed_kernel_percent"] f["covered_percent"] == ""'
}

kernel_time_is_owned_up_to()
{
	perfctr trace native works_in_the_kernel 20 &&
		holds 'f["modes"] == "user" && f["missed_kernel_percent"] > 80' &&
		perfctr trace -e instructions:uk native works_in_the_kernel 20 &&
		holds 'f["modes"] == "user+kernel" && f["covered_percent"] > 70'
}

# keeps_descriptors SOFT HARD EVENTS
keeps_descriptors()
{
	ulimit -Sn "$1" && ulimit -Hn "$2" &&
		native takes_every_descriptor 100 >alone &&
		perfctr trace -e "$3" native takes_every_descriptor 100 >traced &&
		cat traced && cmp alone traced && holds 'f["counted_calls"] == 100'
}

# More than an unprivileged process would have room for without its path.
recording_outlives_privileges()
{
	# Only fast reads are packed.
	if can_read_fast; then most=30000000; else most=45000000; fi
	perfctr trace native drops_privileges_later 300000 &&
		holds 'f["counted_calls"] == 600001' && [ ! -s warnings ] &&
		[ "$(cat perfctr.trace/*/process | wc -c)" -lt "$most" ] &&
		PERFCTR_TRACE=perfctr.trace.2 PERFCTR_EVENTS=none native drops_privileges 1000 &&
		perfctr report -i perfctr.trace.2 | grep ' 2001 .* request$'
}

# It may no longer open the device, so it has times alone, and the report says so.
program_executed_without_privileges_is_traced()
{
	perfctr trace native executes_without_privileges &&
		! perfctr report >table 2>warnings && grep ' 1000 .* leaf$' table &&
		grep 'times and no counts: 1' warnings
}

filtered_event_is_not_counted()
{
	"$tests/../emulator/break-pmu" filtered || return
	perfctr trace -e instructions,branches native works_outside 1000000
	"$tests/../emulator/break-pmu" sound &&
		holds 'f["branches"] f["outside_branches"] == "" && f["status"] == "not counted" &&
			near("instructions", 1000000, 200000)' &&
		perfctr report | grep 'not counted .* solve'
}

if [ "${1-}" = filtered ]; then
	check filtered_event_is_not_counted filtered_event_is_not_counted
	finish
fi
check threads_without_regions_are_shown threads_without_regions_are_shown
check summary_says_how_much_ran_outside summary_says_how_much_ran_outside
check few_ticks_are_not_split_by_mode few_ticks_are_not_split_by_mode
check kernel_time_is_owned_up_to kernel_time_is_owned_up_to
if can_read_fast; then
	check fast_counters_take_no_descriptor keeps_descriptors 64 64 instructions,cycles
else
	skip fast_counters_take_no_descriptor 'needs the fast read'
fi
check other_counters_keep_beyond_the_limit keeps_descriptors 64 256 page-faults
check recording_outlives_privileges recording_outlives_privileges
check program_executed_without_privileges_is_traced program_executed_without_privileges_is_traced
finish
