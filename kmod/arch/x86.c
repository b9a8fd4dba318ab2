// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "arch.h"

#define AMD_NORTHBRIDGE 0xe0
#define AMD_COUNTER_WIDTH 48

#define AMD_LEAF_PERFMON 0x80000022
#define AMD_PERFMON_COUNTERS GENMASK(3, 0)

#define INTEL_LEAF_FEATURES 0x07
#define INTEL_HAS_LEAF_COUNTERS BIT(8)
#define INTEL_IS_HYBRID BIT(15)
#define INTEL_LEAF_PERFMON 0x0a
#define INTEL_LEAF_CORE_TYPE 0x1a
#define INTEL_P_CORE 0x40
#define INTEL_LEAF_COUNTERS 0x23
#define INTEL_HAS_COUNTER_MASKS BIT(1)
#define INTEL_SECOND_UMASK GENMASK_ULL(47, 40)
#define ALDER_LAKE_P_COUNTERS 8
#define ALDER_LAKE_P_FIXED 4

unsigned int pctr_arch_tsc_khz(void)
{
	return tsc_khz;
}

static bool is_hybrid(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (boot_cpu_data.cpuid_level < INTEL_LEAF_CORE_TYPE)
		return false;
	cpuid_count(INTEL_LEAF_FEATURES, 0, &eax, &ebx, &ecx, &edx);
	return edx & INTEL_IS_HYBRID;
}

static unsigned int count_amd_counters(void)
{
	if (compat_has_amd_perfmon_v2())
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
	pmu->mixes_core_types = !COMPAT_KNOWS_X86_CORE_TYPES && is_hybrid();
	if (COMPAT_KNOWS_X86_CORE_TYPES && read_intel_counter_masks(pmu))
		return;
	/* Alder Lake's P-cores report what they share with the E-cores. */
	if (pmu->takes_extended_type && is_hybrid() &&
	    cpuid_eax(INTEL_LEAF_CORE_TYPE) >> 24 == INTEL_P_CORE) {
		pmu->nr_counters =
			min(pmu->nr_counters + 2, ALDER_LAKE_P_COUNTERS);
		pmu->nr_fixed = min(pmu->nr_fixed + 1, ALDER_LAKE_P_FIXED);
	}
}

void pctr_arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver)
{
	pmu->width = AMD_COUNTER_WIDTH;
	/* CPUID describes the built-in driver's PMU and no other. */
	if (driver->module)
		return;
	if (pctr_arch_is_amd()) {
		pmu->nr_counters = count_amd_counters();
	} else if (boot_cpu_has(X86_FEATURE_ARCH_PERFMON)) {
		describe_intel(pmu);
	} else {
		/* The narrowest that x86 has had, so no stray bit is added. */
		pmu->width = 32;
	}
}

int pctr_arch_generic_to_raw(u32 type, u64 config)
{
	return -ENOENT;
}

u64 pctr_arch_raw_config(const struct hw_perf_event *hardware)
{
	return hardware->config & X86_RAW_EVENT_MASK;
}

bool pctr_arch_event_is_shared(u64 config)
{
	if (config & ARCH_PERFMON_EVENTSEL_ANY)
		return true;
	/* Later families have a PMU of their own for these. */
	return pctr_arch_is_amd() && boot_cpu_data.x86 < 0x15 &&
	       boot_cpu_data.x86 >= 0x10 &&
	       (config & AMD_NORTHBRIDGE) == AMD_NORTHBRIDGE;
}

/* Only Intel has a PMU for each core type. */
bool pctr_arch_event_is_architectural(u64 config)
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

bool pctr_arch_pmu_lacks_event(const struct core_pmu *pmu, u64 config)
{
	return false;
}

void pctr_arch_prepare_attr(struct perf_event_attr *attr, bool user_read)
{
}

unsigned long pctr_arch_next_frame(struct pt_regs *regs, unsigned long *frame)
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

unsigned int pctr_arch_read_stack(struct pt_regs *regs, unsigned long frame,
				  u64 *words, unsigned int count)
{
	size_t left = copy_from_user_nmi(words, (const void __user *)regs->sp,
					 count * sizeof(*words));

	return count - DIV_ROUND_UP(left, sizeof(*words));
}

void pctr_arch_read_registers(struct pt_regs *regs, u64 *words)
{
	const u64 values[] = { regs->ax,  regs->bx,  regs->cx,	regs->dx,
			       regs->si,  regs->di,  regs->bp,	regs->sp,
			       regs->ip,  regs->r8,  regs->r9,	regs->r10,
			       regs->r11, regs->r12, regs->r13, regs->r14,
			       regs->r15 };

	memcpy(words, values, sizeof(values));
}

unsigned long pctr_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

bool pctr_arch_copy_user(void *to, unsigned long from, size_t size)
{
	return !copy_from_user_nmi(to, (const void __user *)from, size);
}
