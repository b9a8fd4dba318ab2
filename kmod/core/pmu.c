// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/perfctr_set.h>
#include <linux/uaccess.h>

#include "pmu.h"
#include "tsc.h"

struct core_pmu pctr_core_pmus[MAX_CORE_PMUS];
static unsigned int nr_core_pmus;
unsigned int pctr_pmu_common_counters = 31;
static DEFINE_PER_CPU(const struct core_pmu *, cpu_pmu);

unsigned int pctr_pmu_count(void)
{
	/* Pairs with add_core_pmu(): the entries counted are complete. */
	return smp_load_acquire(&nr_core_pmus);
}

const struct core_pmu *pctr_pmu_find_core(u32 type)
{
	unsigned int i, count = pctr_pmu_count();

	for (i = 0; i < count; i++)
		if (pctr_core_pmus[i].type == type)
			return &pctr_core_pmus[i];
	return NULL;
}

const struct core_pmu *pctr_pmu_in_fork_order(unsigned int n,
					      unsigned int count)
{
	const struct core_pmu *pmu;
	unsigned int i, before;

	for (pmu = pctr_core_pmus; pmu < pctr_core_pmus + count - 1; pmu++) {
		for (i = 0, before = 0; i < count; i++)
			before += pctr_core_pmus[i].driver < pmu->driver;
		if (before == n)
			break;
	}
	return pmu;
}

const struct core_pmu *pctr_pmu_of_cpu(unsigned int cpu)
{
	return READ_ONCE(per_cpu(cpu_pmu, cpu));
}

unsigned int pctr_pmu_find_cpu(const struct core_pmu *pmu,
			       const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, cpu_active_mask)
		if (pctr_pmu_of_cpu(cpu) == pmu)
			return cpu;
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

struct perf_event *pctr_pmu_create_plain(struct perf_event_attr *attr,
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

struct perf_event *pctr_pmu_create_idle_hardware(struct task_struct *task)
{
	return create_idle(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, -1,
			   task);
}

struct perf_event *pctr_pmu_create_pinned_here(void)
{
	struct perf_event_attr attr =
		user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	attr.pinned = 1;
	attr.disabled = 1;
	return perf_event_create_kernel_counter(&attr, raw_smp_processor_id(),
						current, NULL, NULL);
}

struct perf_event *pctr_pmu_create_idle_software(struct task_struct *task)
{
	return create_idle(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, -1, task);
}

bool pctr_pmu_allows_user_read(void)
{
	struct perf_event_attr attr =
		user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct perf_event *perf;
	bool allowed;

	/* The sysctls behind this are not exported; only an index tells. */
	pctr_arch_prepare_attr(&attr, true);
	attr.disabled = ARCH_READ_NEEDS_MAPPED_EVENT;
	perf = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(),
						current, NULL, NULL);
	if (IS_ERR(perf))
		return false;
	allowed = pctr_perf_allows_user_read(perf);
	if (allowed && !ARCH_READ_NEEDS_MAPPED_EVENT) {
		preempt_disable();
		allowed = pctr_perf_index_here(perf);
		preempt_enable();
	}
	perf_event_release_kernel(perf);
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
		fitted += pctr_perf_is_active(events[made]);
	}
	while (made--)
		perf_event_release_kernel(events[made]);
	pmu->nr_counters = fitted;
	return error;
}

static void describe_here(void *driver)
{
	pctr_arch_describe_pmu(&pctr_core_pmus[nr_core_pmus], driver);
}

static int add_core_pmu(struct pmu *driver, int cpu)
{
	struct core_pmu *pmu = &pctr_core_pmus[nr_core_pmus];

	*pmu = (struct core_pmu){
		.driver = driver,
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
		WRITE_ONCE(pctr_pmu_common_counters,
			   min3(pctr_pmu_common_counters, (u32)pmu->nr_counters,
				(u32)pctr_core_pmus[0].nr_counters));
	/* Pairs with pctr_pmu_count(). */
	smp_store_release(&nr_core_pmus, nr_core_pmus + 1);
	return 0;
}

/* No list of core PMUs is exported, so ask which one takes each CPU. */
int pctr_pmu_discover(void)
{
	struct perf_event *perf;
	int cpu, error = 0;

	for_each_online_cpu(cpu) {
		perf = create_idle(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
				   cpu, current);
		if (perf == ERR_PTR(-ENOMEM))
			return -ENOMEM;
		if (IS_ERR(perf))
			continue;
		if (!pctr_pmu_find_core(pctr_perf_pmu(perf)->type) &&
		    nr_core_pmus < MAX_CORE_PMUS)
			error = add_core_pmu(pctr_perf_pmu(perf), cpu);
		/* The entry is complete before another CPU can find it here. */
		smp_store_release(
			per_cpu_ptr(&cpu_pmu, cpu),
			pctr_pmu_find_core(pctr_perf_pmu(perf)->type));
		perf_event_release_kernel(perf);
		if (error)
			break;
	}
	return error;
}

struct type_search {
	u32 type;
	struct named_pmu *result;
};

static int match_type(struct device *device, void *data)
{
	struct type_search *search = data;
	struct pmu pmu;

	/* Holding the device does not hold the PMU, whose driver may unload. */
	if (copy_from_kernel_nofault(&pmu, dev_get_drvdata(device),
				     sizeof(pmu)) ||
	    pmu.type != search->type)
		return 0;
	strscpy(search->result->name, dev_name(device),
		sizeof(search->result->name));
	search->result->has_no_threads = pmu.task_ctx_nr ==
					 perf_invalid_context;
	search->result->scope = compat_pmu_scope(&pmu);
	return 1;
}

/* Every named PMU is on the bus that the module's own is on. */
bool pctr_pmu_describe(u32 type, struct named_pmu *pmu)
{
	struct type_search search = { type, pmu };

	return pctr_tsc_pmu.dev && bus_for_each_dev(pctr_tsc_pmu.dev->bus, NULL,
						    &search, match_type) > 0;
}
