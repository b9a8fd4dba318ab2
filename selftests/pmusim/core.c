// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/version.h>

#include "internal.h"

static bool hybrid;
module_param(hybrid, bool, 0444);
MODULE_PARM_DESC(hybrid, "Give odd CPUs a second, poorer core type");

static bool rdpmc = true;
module_param(rdpmc, bool, 0644);
MODULE_PARM_DESC(rdpmc, "Let new events be read from user mode");

enum {
	BIG,
	LITTLE
};

static struct pmu pmus[2];
static atomic_t nr_events;

static struct pmu *pmu_of_cpu(int cpu)
{
	return &pmus[hybrid && cpu % 2 ? LITTLE : BIG];
}

unsigned int core_nr_counters(int cpu)
{
	return PMUSIM_COUNTERS - (pmu_of_cpu(cpu) == &pmus[LITTLE]);
}

int core_nr_events(void)
{
	return atomic_read(&nr_events);
}

static int hardware_code(const struct pmu *pmu, u64 config)
{
	static const u16 codes[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = PMUSIM_CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = PMUSIM_INSTRUCTIONS,
		[PERF_COUNT_HW_CACHE_REFERENCES] = PMUSIM_CACHE_REFERENCES,
		[PERF_COUNT_HW_CACHE_MISSES] = PMUSIM_CACHE_MISSES,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = PMUSIM_BRANCHES,
		[PERF_COUNT_HW_BRANCH_MISSES] = PMUSIM_BRANCH_MISSES,
		[PERF_COUNT_HW_BUS_CYCLES] = PMUSIM_BUS_CYCLES,
		[PERF_COUNT_HW_REF_CPU_CYCLES] = PMUSIM_REF_CYCLES,
	};

	if (config >= PERF_COUNT_HW_MAX)
		return -EINVAL;
	if (config == PERF_COUNT_HW_BUS_CYCLES && pmu == &pmus[LITTLE])
		return -ENOENT;
	return codes[config] ?: -ENOENT;
}

static int cache_code(u64 config)
{
	u8 cache = config, op = config >> 8, result = config >> 16;

	if (cache >= PERF_COUNT_HW_CACHE_MAX ||
	    op >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return -EINVAL;
	if (cache != PERF_COUNT_HW_CACHE_L1D && cache != PERF_COUNT_HW_CACHE_LL)
		return -ENOENT;
	return PMUSIM_CACHE(cache, op, result);
}

static int code_of(const struct perf_event *event)
{
	if (event->attr.type == PERF_TYPE_HARDWARE)
		return hardware_code(event->pmu, event->attr.config);
	if (event->attr.type == PERF_TYPE_HW_CACHE)
		return cache_code(event->attr.config);
	if (event->attr.type == event->pmu->type)
		return event->attr.config & U16_MAX;
	return -ENOENT;
}

static void core_event_destroy(struct perf_event *event)
{
	atomic_dec(&nr_events);
}

static int core_event_init(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	int code = code_of(event);

	if (code < 0)
		return code;
	if (event->cpu >= 0 && pmu_of_cpu(event->cpu) != event->pmu)
		return -ENOENT;
	if (event->attr.precise_ip)
		return -EOPNOTSUPP;
	hw->config = code;
	hw->idx = -1;
	if (!hw->sample_period) {
		hw->sample_period = MAX_PERIOD;
		hw->last_period = MAX_PERIOD;
		local64_set(&hw->period_left, MAX_PERIOD);
	}
	if (READ_ONCE(rdpmc))
		hw->flags |= PERF_EVENT_FLAG_USER_READ_CNT;
	atomic_inc(&nr_events);
	event->destroy = core_event_destroy;
	return 0;
}

static bool is_user_readable(const struct perf_event *event)
{
	return event->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT;
}

static int core_event_idx(struct perf_event *event)
{
	return is_user_readable(event) ? event->hw.event_base_rdpmc + 1 : 0;
}

/* The real driver's count, so that fork and exec treat it the same way. */
static void core_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	if (!is_user_readable(event))
		return;
	WARN_ON_ONCE(!rwsem_is_locked(&mm->mmap_lock));
	atomic_inc(&mm->context.perf_rdpmc_allowed);
}

static void core_event_unmapped(struct perf_event *event, struct mm_struct *mm)
{
	if (is_user_readable(event))
		WARN_ON_ONCE(
			atomic_dec_return(&mm->context.perf_rdpmc_allowed) < 0);
}

#if KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE
static int core_filter_match(struct perf_event *event)
{
	return pmu_of_cpu(smp_processor_id()) == event->pmu;
}

static void keep_to_own_cpus(struct pmu *pmu)
{
	pmu->capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
	pmu->filter_match = core_filter_match;
}
#else
static bool core_filter(struct pmu *pmu, int cpu)
{
	return pmu_of_cpu(cpu) != pmu;
}

static void keep_to_own_cpus(struct pmu *pmu)
{
	pmu->filter = core_filter;
}
#endif

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(umask, "config:8-15");
PMU_FORMAT_ATTR(offcore_rsp, "config1:0-63");

static struct attribute *format_attrs[] = {
	&format_attr_event.attr,
	&format_attr_umask.attr,
	&format_attr_offcore_rsp.attr,
	NULL,
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static ssize_t cpus_show(struct device *device, struct device_attribute *attr,
			 char *text)
{
	int cpu, length = 0;

	for_each_online_cpu(cpu)
		if (pmu_of_cpu(cpu) == dev_get_drvdata(device))
			length += sysfs_emit_at(text, length, "%s%d",
						length ? "," : "", cpu);
	return length + sysfs_emit_at(text, length, "\n");
}
static DEVICE_ATTR_RO(cpus);

static struct attribute *cpus_attrs[] = { &dev_attr_cpus.attr, NULL };
static const struct attribute_group cpus_group = { .attrs = cpus_attrs };

static const struct attribute_group *single_groups[] = { &format_group, NULL };
static const struct attribute_group *hybrid_groups[] = { &format_group,
							 &cpus_group, NULL };

static int register_one(struct pmu *pmu, const char *name, int type)
{
	*pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_hw_context,
		.attr_groups = hybrid ? hybrid_groups : single_groups,
		.pmu_disable = counters_disable,
		.pmu_enable = counters_enable,
		.event_init = core_event_init,
		.event_idx = core_event_idx,
		.event_mapped = core_event_mapped,
		.event_unmapped = core_event_unmapped,
		.add = counters_add,
		.del = counters_del,
		.start = counters_start,
		.stop = counters_stop,
		.read = counters_read,
	};
	if (hybrid) {
		pmu->capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE;
		keep_to_own_cpus(pmu);
	}
	return perf_pmu_register(pmu, name, type);
}

/* The PMU of type PERF_TYPE_RAW is offered the generic events too. */
int core_register(void)
{
	int error = register_one(&pmus[BIG], hybrid ? "cpu_core" : "cpu",
				 PERF_TYPE_RAW);

	if (error || !hybrid)
		return error;
	error = register_one(&pmus[LITTLE], "cpu_atom", -1);
	if (error)
		perf_pmu_unregister(&pmus[BIG]);
	return error;
}
