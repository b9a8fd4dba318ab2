// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "internal.h"

static atomic_t nr_events;

int core_nr_events(void)
{
	return atomic_read(&nr_events);
}

static int code_of(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_RAW)
		return attr->config & U16_MAX;
	if (attr->type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (attr->config == PERF_COUNT_HW_CPU_CYCLES)
		return PMUSIM_CYCLES;
	if (attr->config == PERF_COUNT_HW_INSTRUCTIONS)
		return PMUSIM_INSTRUCTIONS;
	return -ENOENT;
}

static void core_event_destroy(struct perf_event *event)
{
	atomic_dec(&nr_events);
}

static int core_event_init(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	int code = code_of(&event->attr);

	if (code < 0)
		return code;
	if (has_branch_stack(event) &&
	    event->attr.branch_sample_type !=
		    (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY))
		return -EOPNOTSUPP;
	hw->config = code;
	hw->idx = -1;
	if (!hw->sample_period) {
		hw->sample_period = MAX_PERIOD;
		hw->last_period = MAX_PERIOD;
		local64_set(&hw->period_left, MAX_PERIOD);
	}
	atomic_inc(&nr_events);
	event->destroy = core_event_destroy;
	return 0;
}

static struct pmu core = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_hw_context,
	.pmu_disable = counters_disable,
	.pmu_enable = counters_enable,
	.event_init = core_event_init,
	.add = counters_add,
	.del = counters_del,
	.start = counters_start,
	.stop = counters_stop,
	.read = counters_read,
};

/* The PMU of type PERF_TYPE_RAW is offered the generic events too. */
int core_register(void)
{
	return perf_pmu_register(&core, "cpu", PERF_TYPE_RAW);
}
