#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# What differs between the models.
. ./common.sh

core=''
[ ! -e /sys/devices/cpu_core ] || core=cpu_core

reason_to_skip()
{
	case $1/$(sed -n 's/^model\t*: //p' /proc/cpuinfo | head -n 1) in
	*_perf/17) echo "this perf does not know Zen 4" ;;
	slots_*/151) echo "this perf mixes the core types in a metric" ;;
	core_types*/*) [ -n "$core" ] || echo "one core type" ;;
	esac
}

topdown_adds_up_and_equals_the_vendors()
{
	exits 0 taskset -c 0 $as_user perfctr stat -j -o - --exact --td-level 2 work 3
	jq -r '.metrics[] | select(.value) | "\(.name) \(.value)"' out >ours
	[ "$(wc -l <ours)" -ge 12 ]
	exits 0 taskset -c 0 $as_user perfctr stat -j -o - --exact --definitions "$here/x86" \
		-M "$(cut -d' ' -f1 ours | tr '\n' ,)" work 3
	while read -r name share; do
		near "$share" "$(value "$name")" 0.01
	done <ours
}

# The register has whole 255ths.
slots_agree_with_perf()
{
	counts --td-level 2 work 30
	for name in frontend_bound bad_speculation backend_bound retiring fetch_latency \
		branch_mispredicts memory_bound heavy_operations; do
		near "$(value tma_$name)" "$(perf_metric tma_$name)" 0.3
	done
}

encodings_agree_with_perf()
{
	encodings_agree "$core" 0
	[ -z "$core" ] || encodings_agree cpu_atom 1
}

core_types_have_a_tree_each()
{
	exits 0 taskset -c 1 perfctr stat --topdown work 20
	grep '%  *cpu_atom/tma_retiring/' err
	grep '^The bottleneck is cpu_atom/' err
	[ "$(grep -c '^The bottleneck is cpu_core\|[0-9] %  *cpu_core' err)" = 0 ]
}

every_topic_counts()
{
	exits 0 taskset -c 0 $as_user perfctr stat -j -o - -M Flops,TLB,Branches,MemoryBandwidth work 100
	holds 'all(.metrics[]; .value or (.name | test("cpu_atom")) or .status == "not supported")'
	holds '[.metrics[] | select(.value and (.name | test("gflops|bandwidth|dtlb-mpki")))] | length >= 3'
}

unknown_cpu_gets_the_generic_metrics_and_a_note()
{
	[ "$(uname -m)" = aarch64 ] || export PERFCTR_CPUID=GenuineIntel-99-1-0
	exits 0 perfctr stat --topdown work 1
	grep '[0-9]  *ipc' err
	grep 'There is no top-down for this CPU, \(0x0*411fd07\|GenuineIntel-99\)' err
	refused 2 'has only the generic' perfctr stat -M gflops true
}

run_tests topdown_adds_up_and_equals_the_vendors slots_agree_with_perf \
	encodings_agree_with_perf core_types_have_a_tree_each every_topic_counts \
	unknown_cpu_gets_the_generic_metrics_and_a_note
