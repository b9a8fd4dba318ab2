// SPDX-License-Identifier: GPL-2.0
#include "arch.h"
#include "classic.h"

#define AMD_HIGH_EVENT 0x00f
#define AMD_HIGH_GUEST_ONLY 0x100
#define AMD_HIGH_HOST_ONLY 0x200

unsigned int pctr_arch_cpu_type(void)
{
	return pctr_arch_is_amd() ? PERFCTR_X86_AMD_ZEN :
				    PERFCTR_X86_INTEL_ARCH;
}

bool pctr_arch_has_dialect(enum perfctr_dialect dialect)
{
	return dialect == PERFCTR_DIALECT_INTEL ||
	       dialect == PERFCTR_DIALECT_AMD;
}

static bool has_high_bits(const struct perfctr_cpu_type *type)
{
	return type->value == PERFCTR_X86_AMD_FAM10H ||
	       type->value == PERFCTR_X86_AMD_ZEN;
}

int pctr_arch_classic_check_counter(const struct perfctr_cpu_type *type,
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

int pctr_arch_classic_event(const struct perfctr_cpu_type *type,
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
