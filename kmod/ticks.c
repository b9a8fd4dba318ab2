// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "arch/arch.h"
#include "classic_page.h"
#include "counter.h"
#include "exec.h"
#include "hybrid.h"
#include "ticks.h"

/* With a core PMU's type as its config, an event is a part of hybrid.h's clock. */
static bool times_core_type(const struct perf_event *event)
{
	return unlikely(event->attr.config);
}

static u64 event_clock(const struct perf_event *event)
{
	return times_core_type(event) ? local_clock() : arch_ticks();
}

static int event_init(struct perf_event *event)
{
	if (event->attr.type != ticks_pmu.type)
		return -ENOENT;
	/* Refuses perf_event_open(), and admits inherited copies. */
	return counter_of(event) ? 0 : -EPERM;
}

static void event_read(struct perf_event *event)
{
	u64 now;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	now = event_clock(event);
	local64_set(&event->count, local64_read(&event->count) + now -
					   local64_read(&event->hw.prev_count));
	local64_set(&event->hw.prev_count, now);
}

static void event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, event_clock(event));
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* This and event_del() run under the run-queue lock. */
static int event_add(struct perf_event *event, int flags)
{
	struct counter *counter = event->overflow_handler_context;

	if (times_core_type(event) &&
	    !hybrid_switch_in(counter, pmu_find_core(event->attr.config))) {
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
		return 0;
	}
	event_start(event, flags);
	if (event->parent)
		return 0;
	if (counter->slot) {
		pages_show(counter, event);
		classic_page_switch_in(counter->set->pages);
	}
	overflow_retry(counter->set);
	return 0;
}

static void look_for_loss(struct counter *clock)
{
	struct counter *counters = counter_first(clock);
	unsigned int i;

	/* Pairs with cset_publish(). */
	if (!smp_load_acquire(&clock->set->live) ||
	    clock->set->target == PERFCTR_TARGET_CPUS)
		return;
	for (i = 0; i < clock->set->nr_events; i++)
		counter_check_lost(&counters[i]);
}

static void event_del(struct perf_event *event, int flags)
{
	struct counter *counter = event->overflow_handler_context;

	if (times_core_type(event) && !(event->hw.state & PERF_HES_STOPPED))
		hybrid_switch_out(counter);
	event_stop(event, flags);
	if (counter->slot && !event->parent) {
		pages_show(counter, event);
		classic_page_switch_out(counter->set->pages);
	}
	if (unlikely(!exec_sees_last_state()))
		look_for_loss(counter);
}

static int event_index(struct perf_event *event)
{
	return PERFCTR_INDEX_TSC;
}

struct pmu ticks_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
	.event_init = event_init,
	.add = event_add,
	.del = event_del,
	.start = event_start,
	.stop = event_stop,
	.read = event_read,
	.event_idx = event_index,
};

int ticks_start(void)
{
	return perf_pmu_register(&ticks_pmu, KBUILD_MODNAME, -1);
}

void ticks_stop(void)
{
	perf_pmu_unregister(&ticks_pmu);
}
