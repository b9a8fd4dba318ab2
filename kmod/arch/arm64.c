// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/uaccess.h>

#include "arch.h"

#define PMCR_COUNTERS GENMASK(15, 11)

#define EVENT_NUMBER GENMASK(15, 0)
#define COMMON_EVENT_EXTENDED 0x4000
#define COMMON_EVENT_BITS (COMMON_EVENT_EXTENDED | 0x3f)

#define CONFIG1_LONG BIT(0)
#define CONFIG1_USER_READ BIT(1)

unsigned int pctr_arch_tsc_khz(void)
{
	return arch_timer_get_cntfrq() / 1000;
}

void pctr_arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver)
{
	u64 version = FIELD_GET(GENMASK(11, 8), read_sysreg(id_aa64dfr0_el1));

	pmu->width = 32;
	/* 0 is no PMU, and 15 one of the maker's own design. */
	if (version == 0 || version == 15)
		return;
	pmu->nr_counters = FIELD_GET(PMCR_COUNTERS, read_sysreg(pmcr_el0));
	pmu->nr_fixed = 1;
	pmu->common_events[0] = read_sysreg(pmceid0_el0);
	pmu->common_events[1] = read_sysreg(pmceid1_el0);
}

/* Only events that every PMUv3 has: a missing raw event would count 0. */
int pctr_arch_generic_to_raw(u32 type, u64 config)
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

u64 pctr_arch_raw_config(const struct hw_perf_event *hardware)
{
	return hardware->config_base & EVENT_NUMBER;
}

bool pctr_arch_event_is_shared(u64 config)
{
	return false;
}

/* The common events, and their extension. */
bool pctr_arch_event_is_architectural(u64 config)
{
	return !(config & EVENT_NUMBER & ~COMMON_EVENT_BITS);
}

/* Each register has 32 common events, and above them 32 extended ones. */
bool pctr_arch_pmu_lacks_event(const struct core_pmu *pmu, u64 config)
{
	unsigned int bit =
		config % 32 + (config & COMMON_EVENT_EXTENDED ? 32 : 0);

	return !(pmu->common_events[config / 32 % 2] & BIT_ULL(bit));
}

void pctr_arch_prepare_attr(struct perf_event_attr *attr, bool user_read)
{
	/* Totals have 64 bits anyway, and a long event can take two counters. */
	attr->config1 &= ~(CONFIG1_LONG | CONFIG1_USER_READ);
	if (user_read)
		attr->config1 |= CONFIG1_USER_READ;
}

unsigned long pctr_arch_next_frame(struct pt_regs *regs, unsigned long *frame)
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

/* Enough for the frames that a C library puts around a system call. */
#define WRAPPER_FRAMES 3U

unsigned int pctr_arch_read_stack(struct pt_regs *regs, unsigned long frame,
				  u64 *words, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < min(count, WRAPPER_FRAMES); i++) {
		words[i] = pctr_arch_next_frame(regs, &frame);
		if (!words[i])
			break;
	}
	return i;
}

void pctr_arch_read_registers(struct pt_regs *regs, u64 *words)
{
	memcpy(words, regs->regs, sizeof(regs->regs));
	words[30] = pctr_arch_link_register(regs);
	words[31] = regs->sp;
	words[32] = regs->pc;
}

unsigned long pctr_arch_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

bool pctr_arch_copy_user(void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;
	bool copied;

	if (!access_ok(source, size))
		return false;
	pagefault_disable();
	copied = !raw_copy_from_user(to, source, size);
	pagefault_enable();
	return copied;
}
