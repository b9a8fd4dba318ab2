#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Two simulated memory controllers, which read and write at steady rates.
. ./common.sh

export PERFCTR_CPUID=GenuineIntel-6-55-4

bandwidth_comes_from_the_controllers()
{
	counts -a -M memory-bandwidth work 3
	holds '[.events[].name] == [range(2) as $unit | "uncore_imc_\($unit)/cas_count_read/"] +
		[range(2) as $unit | "uncore_imc_\($unit)/cas_count_write/"]'
	holds '.metrics[0].status == "exact" and .events[0].raw > 0'
	near "$(value memory-bandwidth)" "$(jq '64 * ([.events[].raw] | add) / 1e9 / .elapsed' out)"
}

an_event_of_several_units_is_their_sum()
{
	echo '[{"EventName": "UNC_READS", "EventCode": "0x40", "Unit": "iMC"},
		{"MetricName": "units", "MetricExpr": "source_count(UNC_READS) + 0 * UNC_READS",
		 "MetricGroup": "Mine"},
		{"MetricName": "work", "MetricExpr": "instructions", "MetricGroup": "Mine"}]' >my.json
	counts -a --definitions my.json -e UNC_READS -M Mine work 3
	holds '.events[-1].value == .events[0].value + .events[1].value and .metrics[0].value == 2'
	counts --definitions my.json -M Mine work 3
	holds '[.metrics[].status] == ["not supported", "exact"]'
}

run_tests bandwidth_comes_from_the_controllers an_event_of_several_units_is_their_sum
