// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The metrics of any CPU. Results show them unasked, so they are here and cost no
 * file to be read. All others are in definitions/.
 */
#include "lib/util/text.h"
#include "internal.h"

/* clang-format off */
static const struct builtin_metric builtins[] = {
	{ { "cpus-utilized", "task-clock / 1e9 / seconds", "",
	    "CPUs kept busy, on average" }, "Summary" },
	{ { "ghz", "cycles / task-clock", "GHz",
	    "Cycles per nanosecond on a CPU" }, "Summary" },
	{ { "ipc", "instructions / cycles", "",
	    "Instructions per cycle" }, "Summary;Stalls" },
	{ { "branch-miss-rate", "100 * branch-misses / branches", "%",
	    "Share of branches that were mispredicted" }, "Branches" },
	{ { "cache-miss-rate", "100 * cache-misses / cache-references", "%",
	    "Share of cache references that missed" }, "Cache" },
	{ { "l1d-miss-rate", "100 * L1-dcache-load-misses / L1-dcache-loads", "%",
	    "Share of loads that missed the level 1 data cache" }, "Cache" },
	{ { "l1i-miss-rate", "100 * L1-icache-load-misses / L1-icache-loads", "%",
	    "Share of fetches that missed the level 1 instruction cache" }, "Cache" },
	{ { "llc-miss-rate", "100 * LLC-load-misses / LLC-loads", "%",
	    "Share of loads at the last-level cache that missed" }, "Cache" },
	{ { "dtlb-miss-rate", "100 * dTLB-load-misses / dTLB-loads", "%",
	    "Share of loads that missed the data TLB" }, "TLB" },
	{ { "branch-mpki", "1000 * branch-misses / instructions", "",
	    "Mispredicted branches per 1000 instructions" }, "Branches" },
	{ { "cache-mpki", "1000 * cache-misses / instructions", "",
	    "Cache misses per 1000 instructions" }, "Cache" },
	{ { "frontend-stalls", "100 * stalled-cycles-frontend / cycles", "%",
	    "Share of cycles stalled in the front end" }, "Stalls" },
	{ { "backend-stalls", "100 * stalled-cycles-backend / cycles", "%",
	    "Share of cycles stalled in the back end" }, "Stalls" },
	/* From here on they repeat another, so reports show them only on request. */
	{ { "cpi", "cycles / instructions", "",
	    "Cycles per instruction" }, "" },
};
/* clang-format on */

#define NR_BUILTINS (sizeof(builtins) / sizeof(*builtins))
#define NR_ON_REQUEST 1

const char *perfctr_metric_builtin(unsigned int index)
{
	return index < NR_BUILTINS - NR_ON_REQUEST ? builtins[index].info.name :
						     NULL;
}

const struct builtin_metric *metric_builtin_at(unsigned int index)
{
	return index < NR_BUILTINS ? &builtins[index] : NULL;
}

const struct builtin_metric *metric_find_builtin(const char *name)
{
	unsigned int i;

	for (i = 0; i < NR_BUILTINS; i++)
		if (text_equal(name, builtins[i].info.name))
			return &builtins[i];
	return NULL;
}
