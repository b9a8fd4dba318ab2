// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "pmu.h"
#include "ticks.h"

struct core_pmu core_pmus[MAX_CORE_PMUS];
static unsigned int nr_core_pmus;
unsigned int pmu_common_counters = 31;
static DEFINE_PER_CPU(const struct core_pmu *, cpu_pmu);

unsigned int pmu_count(void)
{
	/* Pairs with add_core_pmu(): the entries counted are complete. */
	return smp_load_acquire(&nr_core_pmus);
}

const struct core_pmu *pmu_find_core(u32 type)
{
	unsigned int i, count = pmu_count();

	for (i = 0; i < count; i++)
		if (core_pmus[i].type == type)
			return &core_pmus[i];
	return NULL;
}

const struct core_pmu *pmu_of_cpu(unsigned int cpu)
{
	return READ_ONCE(per_cpu(cpu_pmu, cpu));
}

unsigned int pmu_find_cpu(const struct core_pmu *pmu,
			  const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, cpu_active_mask) if (pmu_of_cpu(cpu) ==
							 pmu) return cpu;
	return nr_cpu_ids;
}

static struct perf_event_attr user_event(u32 type, u64 config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.exclude_guest = 1,
	};
}

struct perf_event *pmu_create_plain(struct perf_event_attr *attr,
				    struct task_struct *task)
{
	return perf_event_create_kernel_counter(attr, -1, task, NULL, NULL);
}

static struct perf_event *create_idle(u32 type, u64 config, int cpu,
				      struct task_struct *task)
{
	struct perf_event_attr attr = user_event(type, config);

	attr.disabled = 1;
	return perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);
}

struct perf_event *pmu_create_idle_hardware(struct task_struct *task)
{
	return create_idle(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, -1,
			   task);
}

struct perf_event *pmu_create_idle_software(struct task_struct *task)
{
	return create_idle(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, -1, task);
}

bool pmu_allows_user_read(void)
{
	struct perf_event_attr attr =
		user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct perf_event *event;
	bool allowed;

	/* The sysctls behind this are not exported; only an index tells. */
	arch_prepare_attr(&attr, true);
	attr.disabled = ARCH_READ_NEEDS_KEY;
	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(),
						 current, NULL, NULL);
	if (IS_ERR(event))
		return false;
	allowed = event->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT;
	if (allowed && !ARCH_READ_NEEDS_KEY) {
		preempt_disable();
		allowed = event->pmu->event_idx(event);
		preempt_enable();
	}
	perf_event_release_kernel(event);
	return allowed;
}

/* For a PMU that the CPU does not describe: how many events fit on @cpu? */
static int count_by_trial(struct core_pmu *pmu, int cpu)
{
	struct perf_event_attr attr =
		user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
	struct perf_event *events[PERFCTR_SET_MAX_EVENTS];
	unsigned int made, fitted = 0;
	int error = 0;

	attr.pinned = 1;
	for (made = 0; made == fitted && made < ARRAY_SIZE(events); made++) {
		events[made] = perf_event_create_kernel_counter(
			&attr, cpu, NULL, NULL, NULL);
		error = PTR_ERR_OR_ZERO(events[made]);
		if (error)
			break;
		fitted += events[made]->state == PERF_EVENT_STATE_ACTIVE;
	}
	while (made--)
		perf_event_release_kernel(events[made]);
	pmu->nr_counters = fitted;
	return error;
}

static void describe_here(void *driver)
{
	arch_describe_pmu(&core_pmus[nr_core_pmus], driver);
}

static int add_core_pmu(struct pmu *driver, int cpu)
{
	struct core_pmu *pmu = &core_pmus[nr_core_pmus];

	*pmu = (struct core_pmu){
		.type = driver->type,
		.has_interrupt =
			!(driver->capabilities & PERF_PMU_CAP_NO_INTERRUPT),
		.takes_extended_type = driver->capabilities &
				       PERF_PMU_CAP_EXTENDED_HW_TYPE,
	};
	if (smp_call_function_single(cpu, describe_here, driver, true))
		return 0;
	if (!pmu->nr_counters && count_by_trial(pmu, cpu) == -ENOMEM)
		return -ENOMEM;
	if (nr_core_pmus)
		WRITE_ONCE(pmu_common_counters,
			   min3(pmu_common_counters, (u32)pmu->nr_counters,
				(u32)core_pmus[0].nr_counters));
	/* Pairs with pmu_count(). */
	smp_store_release(&nr_core_pmus, nr_core_pmus + 1);
	return 0;
}

/* No list of core PMUs is exported, so ask which one takes each CPU. */
int pmu_discover(void)
{
	struct perf_event *event;
	int cpu, error = 0;

	for_each_online_cpu(cpu) {
		event = create_idle(PERF_TYPE_HARDWARE,
				    PERF_COUNT_HW_CPU_CYCLES, cpu, current);
		if (event == ERR_PTR(-ENOMEM))
			return -ENOMEM;
		if (IS_ERR(event))
			continue;
		if (!pmu_find_core(event->pmu->type) &&
		    nr_core_pmus < MAX_CORE_PMUS)
			error = add_core_pmu(event->pmu, cpu);
		/* The entry is complete before another CPU can find it here. */
		smp_store_release(per_cpu_ptr(&cpu_pmu, cpu),
				  pmu_find_core(event->pmu->type));
		perf_event_release_kernel(event);
		if (error)
			break;
	}
	return error;
}

struct name_search {
	u32 type;
	char *name;
};

static int match_type(struct device *device, void *data)
{
	const struct pmu *pmu = dev_get_drvdata(device);
	struct name_search *search = data;
	int type;

	/* Holding the device does not hold the PMU, whose driver may unload. */
	if (copy_from_kernel_nofault(&type, &pmu->type, sizeof(type)) ||
	    type != search->type)
		return 0;
	strscpy(search->name, dev_name(device), PMU_NAME_SIZE);
	return 1;
}

/* Every named PMU is on the bus that the module's own is on. */
bool pmu_find_name(u32 type, char name[PMU_NAME_SIZE])
{
	struct name_search search = { type, name };

	return ticks_pmu.dev && bus_for_each_dev(ticks_pmu.dev->bus, NULL,
						 &search, match_type) > 0;
}
