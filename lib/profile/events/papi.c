// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * PAPI's presets, as other names for single events; sums are metrics. perf's generic names mean
 * different things on different CPUs (cache-misses is level 3 on Intel, 2 on
 * AMD and 1 on Arm), so each vendor has a column.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "../definitions/catalog.h"
#include "resolve.h"

enum vendor {
	INTEL,
	AMD,
	ARM,
	NR_VENDORS
};

#define ALL(name) name, name, name

/* clang-format off */
static const struct preset {
	const char *name;
	const char *description;
	const char *events[NR_VENDORS];
} presets[] = {
	{ "PAPI_TOT_CYC", "Cycles", { ALL("cycles") } },
	{ "PAPI_TOT_INS", "Instructions", { ALL("instructions") } },
	{ "PAPI_REF_CYC", "Reference cycles", { ALL("ref-cycles") } },
	{ "PAPI_BR_INS", "Branches", { ALL("branches") } },
	{ "PAPI_BR_MSP", "Mispredicted branches", { ALL("branch-misses") } },
	{ "PAPI_LD_INS", "Load instructions", { "L1-dcache-loads", NULL, "ld_retired" } },
	{ "PAPI_SR_INS", "Store instructions", { "L1-dcache-stores", NULL, "st_retired" } },
	{ "PAPI_L1_DCA", "Level 1 data accesses", { NULL, "L1-dcache-loads", "l1d_cache" } },
	{ "PAPI_L1_DCM", "Level 1 data misses",
	  { "L1-dcache-load-misses", "L1-dcache-load-misses", "l1d_cache_refill" } },
	{ "PAPI_L1_ICA", "Level 1 instruction accesses", { ALL("L1-icache-loads") } },
	{ "PAPI_L1_ICM", "Level 1 instruction misses", { ALL("L1-icache-load-misses") } },
	{ "PAPI_L2_DCA", "Level 2 data accesses", { NULL, NULL, "l2d_cache" } },
	{ "PAPI_L2_DCM", "Level 2 data misses", { NULL, NULL, "l2d_cache_refill" } },
	{ "PAPI_L2_TCM", "Level 2 misses", { "cache-references", "cache-misses", NULL } },
	{ "PAPI_L3_TCA", "Level 3 accesses", { "cache-references", NULL, "l3d_cache" } },
	{ "PAPI_L3_TCM", "Level 3 misses", { "cache-misses", NULL, "l3d_cache_refill" } },
	{ "PAPI_L3_LDM", "Level 3 load misses", { "LLC-load-misses", NULL, "ll_cache_miss_rd" } },
	{ "PAPI_TLB_DM", "Data TLB misses (on Intel, of loads)",
	  { "dTLB-load-misses", "dTLB-load-misses", "l1d_tlb_refill" } },
	{ "PAPI_TLB_IM", "Instruction TLB misses", { ALL("iTLB-load-misses") } },
	{ "PAPI_STL_ICY", "Cycles with nothing to issue", { ALL("stalled-cycles-frontend") } },
	{ "PAPI_RES_STL", "Cycles stalled on a resource", { ALL("stalled-cycles-backend") } },
	{ "PAPI_FP_INS", "Floating-point instructions", { NULL } },
	{ "PAPI_FP_OPS", "Floating-point operations", { NULL } },
	{ "PAPI_SP_OPS", "Single-precision operations", { NULL } },
	{ "PAPI_DP_OPS", "Double-precision operations", { NULL } },
	{}
};
/* clang-format on */

static const char *equivalent(const struct preset *preset)
{
#ifdef __x86_64__
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	return preset->events[ebx == signature_INTEL_ebx ? INTEL : AMD];
#else
	return preset->events[ARM];
#endif
}

int papi_resolve(const char *name, struct named_event *named)
{
	const struct preset *preset = presets;
	const char *event;
	int result;

	while (preset->name && strcasecmp(name, preset->name))
		preset++;
	if (!preset->name)
		return NOT_MINE;
	event = equivalent(preset);
	if (!event && !catalog_load() && catalog_find(DEFINES_METRIC, name))
		return event_fail_sum(named);
	if (!event)
		return event_fail(
			named->name, EOPNOTSUPP,
			"this CPU has no event for it; combine native events from 'perfctr list' in a metric");
	result = generic_resolve(event, named);
	if (result == NOT_MINE)
		result = sysfs_resolve_alias(event, named);
	if (result == NOT_MINE)
		return event_fail(
			named->name, EOPNOTSUPP,
			"this CPU lacks %s; 'perfctr list' shows what it has",
			event);
	return result;
}

int papi_for_each(perfctr_event_visit_fn *visit, void *data)
{
	const struct preset *preset;
	int result = 0;
	char text[128];

	for (preset = presets; !result && preset->name; preset++) {
		const char *event = equivalent(preset);

		snprintf(text, sizeof(text), "%s%s%s", preset->description,
			 event ? ": " : "", event ?: "");
		result = visit(preset->name, text, PERFCTR_NAMES_PAPI, data);
	}
	return result;
}
