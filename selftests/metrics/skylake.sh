#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Metrics in each subcommand, on four counters of which the watchdog takes one.
. ./common.sh

topdown_agrees_with_perf()
{
	exits 0 $as_user perfctr stat -j -o - --exact --td-level 2 work 3
	holds '[.metrics[] | select(.parent == null) | .value] | add | round == 100'
	for name in frontend_bound bad_speculation backend_bound retiring fetch_latency; do
		near "$(value tma_$name)" "$(perf_metric tma_$name 200)" 0.06
	done
	# perf counts each event of this one for only half of the time.
	near "$(value tma_branch_mispredicts)" "$(perf_metric tma_branch_mispredicts 200)" 0.6
}

encodings_are_perfs()
{
	encodings_agree '' 0
}

groups_take_turns_whole()
{
	counts --exact -M TopdownL1 work 3
	holds 'all(.metrics[]; .status == "exact") and .runs == 1'
	exact=$(value tma_backend_bound)
	# The children of a shell come and go, and a ratio across groups would suffer.
	counts -M TopdownL1 sh -c 'for i in 1 2 3 4; do work 10; sleep 0.01; done'
	holds 'all(.metrics[]; .status == "estimated")'
	holds '[.events[].name] | length == (unique | length) and length == 5'
	near "$(value tma_backend_bound)" "$exact"
	# Without the watchdog they all fit.
	clean_up() { echo 1 >/proc/sys/kernel/nmi_watchdog; }
	echo 0 >/proc/sys/kernel/nmi_watchdog
	counts -M TopdownL1 work 3
	holds 'all(.metrics[]; .status == "exact")'
	perfctr trace -q -M TopdownL1 phases
	PERFCTR_CPUID=none perfctr report -j >out
	near "$(jq '.regions[0].metrics[] | select(.name == "tma_backend_bound") | .value' out)" "$exact"
}

exact_runs_a_pass_for_each_group()
{
	echo text >input
	exits 0 perfctr stat --exact -r 2 -M TopdownL1 cat <input
	[ "$(grep -c text out)" = 4 ]
	grep 'took 2 passes' err
	counts --exact -e '{r1a1,r2a1,r3a1},{r4a1,r5a1,r6a1}' work 2
	holds 'all(.events[]; .status == "exact" and .value > 0)'
	refused 1 'no hardware counter' perfctr stat --exact -e r1a1,r2a1,r3a1,r4a1,r5a1 touch ran
	refused 1 'no hardware counter' perfctr stat --exact -I 10 -M TopdownL1 touch ran
	[ ! -e ran ]
	counts --exact -M tma_memory_bound work 2
	holds '.metrics[0].status == "estimated"'
}

the_tree_names_a_bottleneck_and_a_command_that_works()
{
	exits 0 perfctr stat --exact --td-level 2 work 3
	grep -A1 '%  *tma_frontend_bound  *[#.]\{20\}' err | grep '%     *tma_fetch_latency'
	name=$(sed -n 's/^The bottleneck is \([a-z_]*\), at .*/\1/p' err)
	grep "$name .* high" err
	sh -c "$(sed -n 's/^To find where: //p' err)"
	perfctr report | grep -m1 '%.*work'
}

metrics_work_by_interval_thread_cpu_and_socket()
{
	counts -M l2-mpki work 3
	whole=$(value l2-mpki)
	counts -I 20 -M l2-mpki work 50
	near "$(jq -s '.[1].metrics[0].value' out)" "$whole"
	counts --per-thread -M l2-mpki,Flops phases
	near "$(jq '.threads[1].metrics[0].value' out)" "$whole"
	counts -a --per-cpu -M l2-mpki taskset -c 1 work 10
	near "$(jq '.cpus[1].metrics[0].value' out)" "$whole"
	counts -a --per-socket -M l2-mpki work 10
	holds '.sockets[0].socket == 0 and ([.sockets[].events[0].value] | add) == .events[0].value'
	exits 0 perfctr compare -j -r 2 --exact -M TopdownL1,l2-mpki 'work 2' 'work 4'
	near "$(jq '.metrics[-1].b' out)" "$whole"
}

presets_that_are_sums_are_events()
{
	counts -e PAPI_DP_OPS,r01c7,r04c7,r10c7 work 3
	holds '.events | .[-1].name == "PAPI_DP_OPS" and .[-1].value == .[0].value + 2 * .[1].value + 4 * .[2].value'
	refused 1 'PAPI_DP_OPS grew' perfctr compare -r 2 -e PAPI_DP_OPS --fail-above 5 'work 2' 'work 4'
	perfctr trace -q -e PAPI_DP_OPS phases
	perfctr report | grep PAPI_DP_OPS
	refused 1 'is a sum' perfctr record -e PAPI_DP_OPS true
}

what_is_not_supported_leaves_the_rest_counting()
{
	counts -e instructions,stalled-cycles-backend,PAPI_L2_DCA -M backend-stalls,ipc work 1
	holds '[.events[:3][], .metrics[] | .status] == ["exact", "not supported", "not supported", "not supported", "exact"]'
	exits 0 perfctr stat -e instructions,stalled-cycles-backend true
	grep '^not supported: cannot count stalled-cycles-backend' err
	refused 1 'cannot count stalled' perfctr stat --exact -e instructions,stalled-cycles-backend true
	refused 2 'cannot judge' perfctr compare -r 2 --fail-above 50 -e instructions,stalled-cycles-backend true true
}

users_metrics_name_each_other()
{
	counts -M 'b = min(a, 1e12) * 2, a = instructions' work 1
	holds '.metrics[0].value == 2 * .events[0].value'
	refused 2 'a -> b -> a' perfctr stat -M a=b,b=a true
	# A label comes before an installed metric.
	counts -e 'instructions/name=gflops/' -M 'x=gflops' true
	holds '.metrics[0].value == .events[0].value'
	echo '[{"EventName": "mine", "EventCode": "0xc0"},
		{"MetricName": "twice", "MetricExpr": "2 * mine", "ScaleUnit": "0.5x"}]' >my.json
	counts --definitions my.json -M twice work 1
	holds '.metrics[0].value == .events[0].value and .metrics[0].unit == "x"'
	perfctr trace -q --definitions my.json -M twice phases
	rm my.json
	perfctr report -j | jq -e '.regions[0] | .metrics[0].value == .events[0].value'
}

bandwidth_is_a_labelled_estimate()
{
	counts -M memory-bandwidth work 3
	holds '.metrics[0].status == "estimated"'
	near "$(value memory-bandwidth)" "$(jq '64 * .events[0].value / 1e9 / .elapsed' out)"
}

vendors_metrics_count_in_several_sets()
{
	exits 0 $as_user perfctr stat -j -o - --definitions "$here/x86" -M TopdownL3,TopdownL4 work 400
	holds '(.events | length) > 32 and ([.metrics[] | select(.value)] | length) > 40'
	near "$(value tma_divider)" "$(perf_metric tma_divider)" 0.06
}

list_finds_topics_and_perfs_kinds()
{
	perfctr list flop | grep 'gflops-dp  *available'
	perfctr list bandwidth | grep memory-bandwidth
	[ "$(perfctr list --raw-dump hw | grep -c 'cycles\|task-clock\|LLC')" = 3 ]
	[ "$(perfctr list --raw-dump sw | grep -c 'cycles\|task-clock\|LLC')" = 1 ]
	[ "$(perfctr list --raw-dump cache | grep -cv -- '-load\|-store\|-prefetch')" = 0 ]
	perfctr list --raw-dump metric | grep -x ipc
	perfctr list metricgroup | grep 'TopdownL1 .*tma_retiring'
}

run_tests topdown_agrees_with_perf encodings_are_perfs groups_take_turns_whole \
	exact_runs_a_pass_for_each_group the_tree_names_a_bottleneck_and_a_command_that_works \
	metrics_work_by_interval_thread_cpu_and_socket presets_that_are_sums_are_events \
	what_is_not_supported_leaves_the_rest_counting users_metrics_name_each_other \
	bandwidth_is_a_labelled_estimate vendors_metrics_count_in_several_sets \
	list_finds_topics_and_perfs_kinds
