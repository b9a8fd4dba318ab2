#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# The tool on two simulated core types, with an uncore PMU.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

both='taskset 1 work 2; taskset 2 work 3'

one_total_covers_both_core_types()
{
	counts -e instructions,cpu/event=0xc0/ sh -c "$both"
	holds 'all(.events[]; .value == 5e6 and .status == "exact")'
}

one_core_type_is_partial()
{
	counts -e cpu_core/event=0xc0/,cpu_atom/instructions/ sh -c "$both"
	holds '[.events[] | .value, .status] == [2e6, "partial", 3e6, "partial"]'
	perfctr list bus-cycles | grep 'some cores'
}

each_cpu_has_its_own_count()
{
	exits 0 perfctr stat -a --per-cpu --format csv -e instructions sh -c "$both"
	[ "$(cut -d, -f2,11 err | xargs)" = "value,cpu 2000000,0 3000000,1" ]
}

an_uncore_event_needs_whole_cpus()
{
	refused 1 "use 'perfctr stat -a'" perfctr stat -e uncore_sim/reads/ true
	counts -a -e uncore_sim/reads/ true
	perfctr list uncore_sim | grep 'needs -a'
	$as_user perfctr list uncore_sim | grep 'not permitted'
}

run_tests \
	one_total_covers_both_core_types \
	one_core_type_is_partial \
	each_cpu_has_its_own_count \
	an_uncore_event_needs_whole_cpus
