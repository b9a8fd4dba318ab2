// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "counter.h"
#include "exec.h"
#include "group.h"
#include "hybrid.h"
#include "page.h"
#include "tsc.h"

/* With a core PMU's type as its config, an event belongs to hybrid.h's clock. */
static bool times_core_type(const struct perf_event *event)
{
	return unlikely(event->attr.config);
}

static u64 event_clock(const struct perf_event *event)
{
	return times_core_type(event) ? local_clock() : pctr_arch_tsc();
}

static int pctr_tsc_event_init(struct perf_event *event)
{
	struct counter *counter = pctr_counter_of(event);

	if (event->attr.type != pctr_tsc_pmu.type)
		return -ENOENT;
	/* Refuses perf_event_open(), and admits inherited copies. */
	if (!counter)
		return -EPERM;
	return counter->joining ? pctr_group_hand_on(counter, event) : 0;
}

static void pctr_tsc_event_read(struct perf_event *event)
{
	u64 now;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	now = event_clock(event);
	local64_set(&event->count, local64_read(&event->count) + now -
					   local64_read(&event->hw.prev_count));
	local64_set(&event->hw.prev_count, now);
}

static void pctr_tsc_event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, event_clock(event));
	event->hw.state = 0;
}

static void pctr_tsc_event_stop(struct perf_event *event, int flags)
{
	pctr_tsc_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* This and pctr_tsc_event_del() run under the run-queue lock. */
static int pctr_tsc_event_add(struct perf_event *event, int flags)
{
	struct counter *counter = event->overflow_handler_context;

	if (times_core_type(event) &&
	    !pctr_hybrid_switch_in(counter,
				   pctr_pmu_find_core(event->attr.config))) {
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
		return 0;
	}
	pctr_tsc_event_start(event, flags);
	if (event->parent)
		return 0;
	if (counter->slot) {
		pctr_page_show(counter, event);
		if (counter->set->ops.switch_in)
			counter->set->ops.switch_in(counter->set);
	}
	pctr_overflow_retry(counter->set);
	return 0;
}

static void look_for_loss(struct counter *tsc)
{
	struct counter *counters = pctr_counter_first(tsc);
	unsigned int i;

	/* Pairs with pctr_set_publish(). */
	if (!smp_load_acquire(&tsc->set->live) ||
	    tsc->set->target == PERFCTR_TARGET_CPUS)
		return;
	for (i = 0; i < tsc->set->nr_events; i++)
		pctr_counter_check_lost(&counters[i]);
}

static void pctr_tsc_event_del(struct perf_event *event, int flags)
{
	struct counter *counter = event->overflow_handler_context;

	if (times_core_type(event) && !(event->hw.state & PERF_HES_STOPPED))
		pctr_hybrid_switch_out(counter);
	pctr_tsc_event_stop(event, flags);
	if (counter->slot && !event->parent) {
		pctr_page_show(counter, event);
		if (counter->set->ops.switch_out)
			counter->set->ops.switch_out(counter->set);
	}
	if (unlikely(!pctr_exec_has_hooks()))
		look_for_loss(counter);
}

static int pctr_tsc_event_index(struct perf_event *event)
{
	return PERFCTR_INDEX_TSC;
}

struct pmu pctr_tsc_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
	.event_init = pctr_tsc_event_init,
	.add = pctr_tsc_event_add,
	.del = pctr_tsc_event_del,
	.start = pctr_tsc_event_start,
	.stop = pctr_tsc_event_stop,
	.read = pctr_tsc_event_read,
	.event_idx = pctr_tsc_event_index,
};

int pctr_tsc_start(void)
{
	return perf_pmu_register(&pctr_tsc_pmu, KBUILD_MODNAME, -1);
}

void pctr_tsc_stop(void)
{
	perf_pmu_unregister(&pctr_tsc_pmu);
}
