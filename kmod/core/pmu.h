/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that this machine has. */
#ifndef PERFCTR_PMU_H
#define PERFCTR_PMU_H

#include "kmod/arch/arch.h"
#include "perf.h"

#define MAX_CORE_PMUS 4

/* A PMU that is known by its name. */
struct named_pmu {
	char name[32];
	/* It counts on CPUs only, as uncore and energy PMUs do. */
	bool has_no_threads;
	/* See compat_scope_cpus(); 0 if it has none. */
	unsigned int scope;
};

/* Entries are only ever added, and never change. */
extern struct core_pmu pctr_core_pmus[MAX_CORE_PMUS];
unsigned int pctr_pmu_count(void);
/* The programmable counters that are safe to read on every core type. */
extern unsigned int pctr_pmu_common_counters;

/* Looks for core types among the CPUs that are online. One caller at a time. */
int pctr_pmu_discover(void);

const struct core_pmu *pctr_pmu_find_core(u32 type);
/* The @nth of the first @count, as a fork copies their events: by address. */
const struct core_pmu *pctr_pmu_in_fork_order(unsigned int n,
					      unsigned int count);
/* NULL until pctr_pmu_discover() has seen the CPU. */
const struct core_pmu *pctr_pmu_of_cpu(unsigned int cpu);
/* An active CPU of that core type among @cpus, or nr_cpu_ids or more. */
unsigned int pctr_pmu_find_cpu(const struct core_pmu *pmu,
			       const struct cpumask *cpus);
/* Describes any registered PMU. Returns false if there is none. */
bool pctr_pmu_describe(u32 type, struct named_pmu *pmu);

/* An event that perfctr's hooks ignore, on a thread. */
struct perf_event *pctr_pmu_create_plain(struct perf_event_attr *attr,
					 struct task_struct *task);
/* Disabled events that count nothing, in a thread's two kinds of context. */
struct perf_event *pctr_pmu_create_idle_hardware(struct task_struct *task);
struct perf_event *pctr_pmu_create_idle_software(struct task_struct *task);

/* A disabled event on the caller, that would count on the CPU which it is on. */
struct perf_event *pctr_pmu_create_pinned_here(void);

/* Would the kernel let the caller read a new counter in user mode? */
bool pctr_pmu_allows_user_read(void);

#endif
