// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "arch.h"

#define AMD_HIGH_EVENT 0x00f
#define AMD_HIGH_GUEST_ONLY 0x100
#define AMD_HIGH_HOST_ONLY 0x200
#define AMD_NORTHBRIDGE 0xe0
#define AMD_COUNTER_WIDTH 48

#define AMD_LEAF_PERFMON 0x80000022
#define AMD_PERFMON_COUNTERS GENMASK(3, 0)

#define INTEL_LEAF_FEATURES 0x07
#define INTEL_HAS_LEAF_COUNTERS BIT(8)
#define INTEL_LEAF_PERFMON 0x0a
#define INTEL_LEAF_CORE_TYPE 0x1a
#define INTEL_P_CORE 0x40
#define INTEL_LEAF_COUNTERS 0x23
#define INTEL_HAS_COUNTER_MASKS BIT(1)
#define INTEL_SECOND_UMASK GENMASK_ULL(47, 40)
#define ALDER_LAKE_P_COUNTERS 8
#define ALDER_LAKE_P_FIXED 4

static bool is_amd(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
	       boot_cpu_data.x86_vendor == X86_VENDOR_HYGON;
}

unsigned int arch_ticks_khz(void)
{
	return tsc_khz;
}

unsigned int arch_cpu_type(void)
{
	return is_amd() ? PERFCTR_X86_AMD_ZEN : PERFCTR_X86_INTEL_ARCH;
}

bool arch_speaks(enum perfctr_dialect dialect)
{
	return dialect == PERFCTR_DIALECT_INTEL ||
	       dialect == PERFCTR_DIALECT_AMD;
}

static unsigned int count_amd_counters(void)
{
	if (boot_cpu_has(X86_FEATURE_PERFMON_V2))
		return cpuid_ebx(AMD_LEAF_PERFMON) & AMD_PERFMON_COUNTERS;
	return boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ?
		       AMD64_NUM_COUNTERS_CORE :
		       AMD64_NUM_COUNTERS;
}

/* From Meteor Lake on, each core says which counters it has. */
static bool read_intel_counter_masks(struct core_pmu *pmu)
{
	unsigned int eax, ebx, ecx, edx;

	if (boot_cpu_data.cpuid_level < INTEL_LEAF_COUNTERS)
		return false;
	cpuid_count(INTEL_LEAF_FEATURES, 1, &eax, &ebx, &ecx, &edx);
	if (!(eax & INTEL_HAS_LEAF_COUNTERS) ||
	    !(cpuid_eax(INTEL_LEAF_COUNTERS) & INTEL_HAS_COUNTER_MASKS))
		return false;
	cpuid_count(INTEL_LEAF_COUNTERS, 1, &eax, &ebx, &ecx, &edx);
	pmu->nr_counters = hweight32(eax);
	pmu->nr_fixed = hweight32(ebx);
	return true;
}

/* perf_get_x86_pmu_capability() would warn on a hybrid CPU. */
static void describe_intel(struct core_pmu *pmu)
{
	union cpuid10_eax eax = { .full = cpuid_eax(INTEL_LEAF_PERFMON) };
	union cpuid10_edx edx = { .full = cpuid_edx(INTEL_LEAF_PERFMON) };

	pmu->nr_counters = eax.split.num_counters;
	pmu->nr_fixed = edx.split.num_counters_fixed;
	pmu->width = eax.split.bit_width;
	if (read_intel_counter_masks(pmu))
		return;
	/* Alder Lake's P-cores report what they share with the E-cores. */
	if (pmu->takes_extended_type && boot_cpu_has(X86_FEATURE_HYBRID_CPU) &&
	    cpuid_eax(INTEL_LEAF_CORE_TYPE) >> 24 == INTEL_P_CORE) {
		pmu->nr_counters =
			min(pmu->nr_counters + 2, ALDER_LAKE_P_COUNTERS);
		pmu->nr_fixed = min(pmu->nr_fixed + 1, ALDER_LAKE_P_FIXED);
	}
}

void arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver)
{
	pmu->width = AMD_COUNTER_WIDTH;
	/* CPUID describes the built-in driver's PMU and no other. */
	if (driver->module)
		return;
	if (is_amd()) {
		pmu->nr_counters = count_amd_counters();
	} else if (boot_cpu_has(X86_FEATURE_ARCH_PERFMON)) {
		describe_intel(pmu);
	} else {
		/* The narrowest that x86 has had, so no stray bit is added. */
		pmu->width = 32;
	}
}

int arch_generic_to_raw(u32 type, u64 config)
{
	return -ENOENT;
}

bool arch_event_is_shared(u64 config)
{
	if (config & ARCH_PERFMON_EVENTSEL_ANY)
		return true;
	/* Later families have a PMU of their own for these. */
	return is_amd() && boot_cpu_data.x86 < 0x15 &&
	       boot_cpu_data.x86 >= 0x10 &&
	       (config & AMD_NORTHBRIDGE) == AMD_NORTHBRIDGE;
}

/* Only Intel has a PMU for each core type. */
bool arch_event_is_architectural(u64 config)
{
	switch (config & (INTEL_ARCH_EVENT_MASK | INTEL_SECOND_UMASK)) {
	case 0x003c: /* cycles */
	case 0x00c0: /* instructions */
	case 0x013c: /* reference cycles */
	case 0x0300: /* the same, on their fixed counter */
	case 0x4f2e: /* last-level cache references */
	case 0x412e: /* and misses */
	case 0x00c4: /* branches */
	case 0x00c5: /* and misses */
		return true;
	}
	return false;
}

void arch_prepare_attr(struct perf_event_attr *attr, bool user_read)
{
}

unsigned long arch_next_frame(struct pt_regs *regs, unsigned long *frame)
{
	const void __user *at = (const void __user *)*frame;
	u32 narrow[2];
	u64 wide[2];

	if (user_64bit_mode(regs)) {
		if (copy_from_user_nmi(wide, at, sizeof(wide)))
			return 0;
		*frame = wide[0];
		return wide[1];
	}
	if (copy_from_user_nmi(narrow, at, sizeof(narrow)))
		return 0;
	*frame = narrow[0];
	return narrow[1];
}

static bool has_high_bits(const struct perfctr_cpu_type *type)
{
	return type->value == PERFCTR_X86_AMD_FAM10H ||
	       type->value == PERFCTR_X86_AMD_ZEN;
}

int arch_classic_check_counter(const struct perfctr_cpu_type *type,
			       unsigned int nr_counters,
			       struct perfctr_cpu_control *control,
			       unsigned int slot)
{
	unsigned int counter = control->pmc_map[slot];

	if (counter >= nr_counters &&
	    counter - PERFCTR_PMC_FIXED >= type->nr_fixed)
		return -EINVAL;
	if (!has_high_bits(type))
		control->evntsel_high[slot] = 0;
	if (control->evntsel_high[slot] &
	    ~(AMD_HIGH_EVENT | AMD_HIGH_GUEST_ONLY | AMD_HIGH_HOST_ONLY))
		return -EINVAL;
	return 0;
}

/* The response register that an off-core event reads; 0 for other events. */
static u32 offcore_response(const struct perfctr_cpu_control *control,
			    u32 evntsel)
{
	switch (evntsel & INTEL_ARCH_EVENT_MASK) {
	case 0x01b7:
	case 0x012a:
		return control->nhlm.offcore_rsp[0];
	case 0x01bb:
	case 0x02b7:
	case 0x012b:
		return control->nhlm.offcore_rsp[1];
	}
	return 0;
}

int arch_classic_event(const struct perfctr_cpu_type *type,
		       const struct perfctr_cpu_control *control,
		       unsigned int slot, struct perfctr_set_event *event)
{
	/* Instructions, core cycles and reference cycles. */
	static const u16 fixed_events[] = { 0x00c0, 0x003c, 0x0300 };
	unsigned int fixed = control->pmc_map[slot] - PERFCTR_PMC_FIXED;
	u32 high = control->evntsel_high[slot];
	u32 evntsel = control->evntsel[slot];

	if (fixed < ARRAY_SIZE(fixed_events)) {
		event->config = fixed_events[fixed] |
				(evntsel & ARCH_PERFMON_EVENTSEL_ANY);
		return 0;
	}
	event->config = evntsel &
			(X86_RAW_EVENT_MASK | ARCH_PERFMON_EVENTSEL_ANY);
	event->config |= (u64)(high & AMD_HIGH_EVENT) << 32;
	event->config1 = offcore_response(control, evntsel);
	if (high & AMD_HIGH_GUEST_ONLY)
		event->flags |= high & AMD_HIGH_HOST_ONLY ?
					PERFCTR_EVENT_GUEST :
					PERFCTR_EVENT_GUEST_ONLY;
	return 0;
}
