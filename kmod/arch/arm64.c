// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/uaccess.h>

#include "arch.h"

#define PMCR_COUNTERS GENMASK(15, 11)
#define CYCLE_COUNTER 31

#define COMMON_EVENT_BITS 0x403f

#define CONFIG1_LONG BIT(0)
#define CONFIG1_USER_READ BIT(1)

#define EVNTSEL_EVENT GENMASK(15, 0)
#define EVNTSEL_KNOWN                                                    \
	(EVNTSEL_EVENT | PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_KERNEL | \
	 PERFCTR_EVNTSEL_INTERRUPT | PERFCTR_EVNTSEL_ENABLE)

unsigned int arch_ticks_khz(void)
{
	return arch_timer_get_cntfrq() / 1000;
}

unsigned int arch_cpu_type(void)
{
	return PERFCTR_ARM_PMUV3;
}

bool arch_speaks(enum perfctr_dialect dialect)
{
	return dialect == PERFCTR_DIALECT_ARM;
}

void arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver)
{
	u64 version = FIELD_GET(GENMASK(11, 8), read_sysreg(id_aa64dfr0_el1));

	pmu->width = 32;
	/* 0 is no PMU, and 15 one of the maker's own design. */
	if (version == 0 || version == 15)
		return;
	pmu->nr_counters = FIELD_GET(PMCR_COUNTERS, read_sysreg(pmcr_el0));
	pmu->nr_fixed = 1;
}

/* Only events that every PMUv3 has: a missing raw event would count 0. */
int arch_generic_to_raw(u32 type, u64 config)
{
	static const u8 numbers[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = 0x11,
		[PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
		[PERF_COUNT_HW_CACHE_REFERENCES] = 0x04,
		[PERF_COUNT_HW_CACHE_MISSES] = 0x03,
		[PERF_COUNT_HW_BRANCH_MISSES] = 0x10,
	};

	if (type != PERF_TYPE_HARDWARE || config >= ARRAY_SIZE(numbers))
		return -ENOENT;
	return numbers[config] ?: -ENOENT;
}

bool arch_event_is_shared(u64 config)
{
	return false;
}

/* The common events, and their extension. */
bool arch_event_is_architectural(u64 config)
{
	return !(config & EVNTSEL_EVENT & ~COMMON_EVENT_BITS);
}

void arch_prepare_attr(struct perf_event_attr *attr, bool user_read)
{
	/* Totals have 64 bits anyway, and a long event can take two counters. */
	attr->config1 &= ~(CONFIG1_LONG | CONFIG1_USER_READ);
	if (user_read)
		attr->config1 |= CONFIG1_USER_READ;
}

unsigned long arch_next_frame(struct pt_regs *regs, unsigned long *frame)
{
	const unsigned long __user *record = (const void __user *)*frame;
	unsigned long caller = 0;

	if (compat_user_mode(regs))
		return 0;
	/* copy_from_user_nofault() would check the kernel buffer each time. */
	pagefault_disable();
	if (get_user(*frame, record) || get_user(caller, record + 1))
		caller = 0;
	pagefault_enable();
	/* Drop the pointer-authentication code. */
	return caller & (TASK_SIZE_64 - 1);
}

int arch_classic_check_counter(const struct perfctr_cpu_type *type,
			       unsigned int nr_counters,
			       struct perfctr_cpu_control *control,
			       unsigned int slot)
{
	unsigned int counter = control->pmc_map[slot];

	control->evntsel_high[slot] = 0;
	if (counter >= nr_counters + type->nr_fixed && counter != CYCLE_COUNTER)
		return -EINVAL;
	return 0;
}

int arch_classic_event(const struct perfctr_cpu_type *type,
		       const struct perfctr_cpu_control *control,
		       unsigned int slot, struct perfctr_set_event *event)
{
	if (control->evntsel[slot] & ~EVNTSEL_KNOWN)
		return -EINVAL;
	event->config = control->evntsel[slot] & EVNTSEL_EVENT;
	return 0;
}
