// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's generic names: libperfctr encodes them, and this describes them. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "resolve.h"

#define LOOK_UP(table, index) \
	((index) < sizeof(table) / sizeof(*(table)) ? (table)[index] ?: "" : "")

static const char *const hardware[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "Core clock cycles",
	[PERF_COUNT_HW_INSTRUCTIONS] = "Instructions retired",
	[PERF_COUNT_HW_CACHE_REFERENCES] =
		"Cache accesses; which level depends on the CPU",
	[PERF_COUNT_HW_CACHE_MISSES] = "Misses among the cache-references",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "Branch instructions retired",
	[PERF_COUNT_HW_BRANCH_MISSES] = "Mispredicted branches",
	[PERF_COUNT_HW_BUS_CYCLES] = "Bus clock cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] =
		"Cycles in which the front end supplied nothing",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] =
		"Cycles in which the back end accepted nothing",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "Cycles at the nominal frequency",
};

static const char *const software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "Nanoseconds by the CPU's timer",
	[PERF_COUNT_SW_TASK_CLOCK] = "Nanoseconds on a CPU, in any mode",
	[PERF_COUNT_SW_PAGE_FAULTS] = "Page faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "Context switches",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "Moves to another CPU",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "Page faults served from memory",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "Page faults that waited for storage",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] =
		"Unaligned accesses that the kernel completed",
	[PERF_COUNT_SW_EMULATION_FAULTS] =
		"Instructions that the kernel emulated",
	[PERF_COUNT_SW_DUMMY] = "Nothing; a placeholder",
	[PERF_COUNT_SW_CGROUP_SWITCHES] = "Context switches between cgroups",
};

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "the level 1 data cache",
	[PERF_COUNT_HW_CACHE_L1I] = "the level 1 instruction cache",
	[PERF_COUNT_HW_CACHE_LL] = "the last-level cache",
	[PERF_COUNT_HW_CACHE_DTLB] = "the data TLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "the instruction TLB",
	[PERF_COUNT_HW_CACHE_BPU] = "the branch predictor",
	[PERF_COUNT_HW_CACHE_NODE] = "the local memory node",
};

static const char *const operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = "Reads",
	[PERF_COUNT_HW_CACHE_OP_WRITE] = "Writes",
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = "Prefetches",
};

int generic_resolve(const char *name, struct named_event *named)
{
	struct perfctr_set_event event;

	if (strpbrk(name, ":/") || perfctr_event_parse(name, &event))
		return NOT_MINE;
	named->event.type = event.type;
	named->event.config = event.config;
	if (event.type == PERF_TYPE_SOFTWARE &&
	    (event.config == PERF_COUNT_SW_CPU_CLOCK ||
	     event.config == PERF_COUNT_SW_TASK_CLOCK))
		strcpy(named->unit, "ns");
	return 0;
}

static const char *describe(const struct perfctr_set_event *event, char *text,
			    size_t size)
{
	switch (event->type) {
	case PERF_TYPE_HARDWARE:
		return LOOK_UP(hardware, event->config);
	case PERF_TYPE_SOFTWARE:
		return LOOK_UP(software, event->config);
	case PERF_TYPE_HW_CACHE:
		snprintf(text, size, "%s that %s %s",
			 LOOK_UP(operations, event->config >> 8 & 0xff),
			 event->config >> 16 ? "missed" : "went to",
			 LOOK_UP(caches, event->config & 0xff));
		return text;
	default:
		return "Ticks of the time-stamp counter on a CPU, in any mode";
	}
}

int generic_for_each(perfctr_event_visit_fn *visit, void *data)
{
	struct perfctr_set_event event;
	const char *name;
	unsigned int i;
	char text[80];
	int result = 0;

	for (i = 0; !result && (name = perfctr_event_generic_name(i)); i++)
		if (!perfctr_event_parse(name, &event))
			result = visit(name,
				       describe(&event, text, sizeof(text)),
				       PERFCTR_NAMES_GENERIC, data);
	return result;
}
