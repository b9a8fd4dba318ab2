#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# A PMU that is broken fails the hardware tests, and the doctor.
# shellcheck disable=SC2016,SC2086,SC2317
# shellcheck source=selftests/tool/helpers.sh
. ../tool/helpers.sh
PATH=$PATH:$here/../emulator

clean_up()
{
	break-pmu sound
}

# is_found_out CONDITION TEST CHECK WORDS
is_found_out()
{
	break-pmu "$1"
	exits 1 paths -t "$2"
	grep "^not ok .*$2" out
	exits 1 $as_user perfctr doctor --format json
	holds "[.checks[] | select(.status == \"problem\")] |
		length == 1 and .[0].name == \"$3\" and (.[0].finding | contains(\"$4\"))"
}

a_dead_pmu()
{
	is_found_out dead instructions_and_cycles_of_a_known_loop counting "is dead"
}

a_pmu_that_counts_double()
{
	is_found_out doubled instructions_and_cycles_of_a_known_loop counting "as 20,000,"
}

a_pmu_that_is_blind_to_privilege()
{
	is_found_out blind user_and_kernel_mode "user mode" "cannot tell the modes apart"
}

a_pmu_without_interrupts()
{
	is_found_out silent sampling interrupts "none came"
	exits 1 paths -t overflow_signals
}

a_pmu_whose_rdpmc_gives_0()
{
	is_found_out unreadable fast_read_against_the_kernel_and_perf "fast read" \
		"through the kernel"
}

a_pmu_whose_events_are_filtered()
{
	is_found_out filtered branches_of_a_known_loop events "branches, branch-misses, "
	counts -e instructions,branches,branch-misses work 1
	holds '[.events[] | .status, .value == null] ==
		["exact", false, "not counted", true, "not counted", true]'
	holds '[.metrics[] | select(.name | startswith("branch")) | .value] == [null, null]'
	# A true 0 stays one.
	counts -e instructions:h work 1
	holds '.events[0] | .value == 0 and .status == "exact"'
}

reason_to_skip()
{
	case $1 in
	*interrupts) [ ! -e /sys/kernel/realtime ] || echo "needs overflow signals" ;;
	*rdpmc*) can_read_fast || echo "needs the fast read" ;;
	esac
}

run_tests \
	a_dead_pmu \
	a_pmu_that_counts_double \
	a_pmu_that_is_blind_to_privilege \
	a_pmu_without_interrupts \
	a_pmu_whose_rdpmc_gives_0 \
	a_pmu_whose_events_are_filtered
