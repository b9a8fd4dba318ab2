// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "../pmu.h"
#include "arch.h"

#define AMD_HIGH_EVENT 0x00f
#define AMD_HIGH_GUEST_ONLY 0x100
#define AMD_HIGH_HOST_ONLY 0x200
#define AMD_NORTHBRIDGE 0xe0
#define AMD_COUNTER_WIDTH 48

/* Intel's top-down events: code 0, with this unit mask or a higher one. */
#define TOPDOWN_FIRST 0x0400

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

void arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver)
{
	union cpuid10_eax eax;
	union cpuid10_edx edx;

	pmu->width = AMD_COUNTER_WIDTH;
	/* CPUID describes the built-in driver's PMU and no other. */
	if (driver->module)
		return;
	if (is_amd()) {
		pmu->nr_counters = boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ?
					   AMD64_NUM_COUNTERS_CORE :
					   AMD64_NUM_COUNTERS;
	} else if (boot_cpu_has(X86_FEATURE_ARCH_PERFMON)) {
		eax.full = cpuid_eax(0xa);
		edx.full = cpuid_edx(0xa);
		pmu->nr_counters = eax.split.num_counters;
		pmu->nr_fixed = edx.split.num_counters_fixed;
		pmu->width = eax.split.bit_width;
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

bool arch_prepare_attr(struct perf_event_attr *attr, bool user_read)
{
	bool generic = attr->type == PERF_TYPE_HARDWARE ||
		       attr->type == PERF_TYPE_HW_CACHE;
	/* The driver resets their register at every read, unannounced. */
	bool topdown = !generic && !is_amd() &&
		       !(attr->config & ARCH_PERFMON_EVENTSEL_EVENT) &&
		       (attr->config & ARCH_PERFMON_EVENTSEL_UMASK) >=
			       TOPDOWN_FIRST;

	return user_read && !topdown;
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
