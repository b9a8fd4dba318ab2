/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that this machine has. */
#ifndef PERFCTR_PMU_H
#define PERFCTR_PMU_H

#include <linux/perf_event.h>

#define MAX_CORE_PMUS 4
#define PMU_NAME_SIZE 32

/* The PMU of one core type. */
struct core_pmu {
	u32 type;
	u8 nr_counters;
	u8 nr_fixed;
	u8 width;
	bool has_interrupt;
	/* A generic event can be aimed at it, by the top half of config. */
	bool takes_extended_type;
};

/* Entries are only ever added, and never change. */
extern struct core_pmu core_pmus[MAX_CORE_PMUS];
unsigned int pmu_count(void);
/* The programmable counters that are safe to read on every core type. */
extern unsigned int pmu_common_counters;

/* Looks for core types among the CPUs that are online. One caller at a time. */
int pmu_discover(void);

const struct core_pmu *pmu_find_core(u32 type);
/* NULL until pmu_discover() has seen the CPU. */
const struct core_pmu *pmu_of_cpu(unsigned int cpu);
/* An active CPU of that core type among @cpus, or nr_cpu_ids or more. */
unsigned int pmu_find_cpu(const struct core_pmu *pmu,
			  const struct cpumask *cpus);
/* The name of any registered PMU. Returns false if there is none. */
bool pmu_find_name(u32 type, char name[PMU_NAME_SIZE]);

/* An event that perfctr's hooks ignore, on a thread. */
struct perf_event *pmu_create_plain(struct perf_event_attr *attr,
				    struct task_struct *task);
/* Disabled events that count nothing, in a thread's two kinds of context. */
struct perf_event *pmu_create_idle_hardware(struct task_struct *task);
struct perf_event *pmu_create_idle_software(struct task_struct *task);

/* Would the kernel let the caller read a new counter in user mode? */
bool pmu_allows_user_read(void);

#endif
