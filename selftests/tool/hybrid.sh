#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# The tool on Alder Lake: CPU 0 is a P-core, and CPU 1 an E-core.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

both='taskset 1 work 20; taskset 2 work 30'
tens='(.value / 1e7 | floor)'
on_p_core="taskset 1 $as_user perfctr"

one_total_covers_both_core_types()
{
	counts -e instructions,cpu/event=0xc0/,cpu/instructions/ sh -c "$both"
	holds "all(.events[]; $tens == 5 and .status == \"exact\")"
}

one_core_type_is_partial_if_the_program_ran_on_both()
{
	counts -e cpu_core/event=0xc0/,cpu_atom/instructions/ sh -c "$both"
	holds "[.events[] | $tens, .status] == [2, \"partial\", 3, \"partial\"]"
	taskset 1 perfctr list L1-dcache-load-misses | grep 'some cores'
}

one_core_type_is_exact_if_the_program_stayed_there()
{
	exits 0 $on_p_core stat -j -o - -e cpu_core/instructions/ work 20
	holds ".events[0] | $tens == 2 and .status == \"exact\""
	exits 1 $on_p_core compare -r 2 -e cpu_core/instructions/ --fail-above 1 \
		'work 20' 'work 30'
}

one_core_type_is_scaled_if_its_events_take_turns()
{
	exits 0 $on_p_core stat -j -o - -e "$(repeat 16 cpu_core/branches/)" work 400
	holds 'all(.events[]; .status == "estimated" and (.value / 2e8 - 1 | fabs) < 0.05)'
}

a_code_that_differs_between_the_types_is_never_summed()
{
	counts -e r01c2,cpu/event=0xc2,umask=1/,cpu_core/event=0xc2,umask=1/ sh -c "$both"
	holds 'all(.events[]; .status == "partial") and
		([.events[].value] | max - min < 10)'
}

exact_refuses_what_the_e_core_cannot_hold()
{
	refused 1 "leave out --exact" $on_p_core stat --exact -e "$(repeat 7 branches)" true
}

an_offline_core_type_does_not_stop_a_count()
{
	clean_up() { echo 1 >/sys/devices/system/cpu/cpu1/online; }
	echo 0 >/sys/devices/system/cpu/cpu1/online
	counts -e instructions work 20
	holds ".events[0] | $tens == 2 and .status == \"exact\""
}

each_cpu_has_its_own_count()
{
	counts -a --per-cpu -e instructions sh -c "$both"
	holds "[.cpus[] | .cpu, (.events[0] | $tens)] == [0, 2, 1, 3]"
}

run_tests \
	one_total_covers_both_core_types \
	one_core_type_is_partial_if_the_program_ran_on_both \
	one_core_type_is_exact_if_the_program_stayed_there \
	one_core_type_is_scaled_if_its_events_take_turns \
	a_code_that_differs_between_the_types_is_never_summed \
	exact_refuses_what_the_e_core_cannot_hold \
	an_offline_core_type_does_not_stop_a_count \
	each_cpu_has_its_own_count
