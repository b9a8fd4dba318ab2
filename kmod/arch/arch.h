/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between x86-64 and arm64. */
#ifndef PERFCTR_ARCH_H
#define PERFCTR_ARCH_H

#include "kmod/compat.h"

/* The PMU of one core type. */
struct core_pmu {
	const struct pmu *driver; /* only ever compared */
	u32 type;
	u8 nr_counters;
	u8 nr_fixed;
	u8 width;
	/* On arm64, PMCEID0 and PMCEID1: the common events that it has. */
	u64 common_events[2];
	bool has_interrupt;
	/* A generic event can be aimed at it, by the top half of config. */
	bool takes_extended_type;
	/* An old driver serves all the types of a hybrid CPU with it. */
	bool mixes_core_types;
};

#ifdef CONFIG_X86_64

#include <asm/tsc.h>

/* rdpmc is granted to an address space, by a mapped hardware event. */
#define ARCH_READ_NEEDS_MAPPED_EVENT true

static inline u64 pctr_arch_tsc(void)
{
	return rdtsc();
}

static inline bool pctr_arch_is_amd(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
	       boot_cpu_data.x86_vendor == X86_VENDOR_HYGON;
}

static inline bool pctr_arch_index_is_fixed(unsigned int index)
{
	return index - 1 - INTEL_PMC_FIXED_RDPMC_BASE < INTEL_PMC_MAX_FIXED;
}

/* A fixed counter that every core type has. E-cores lack the fourth, for slots. */
static inline bool pctr_arch_index_is_common(unsigned int index)
{
	return index - 1 - INTEL_PMC_FIXED_RDPMC_BASE < 3;
}

static inline unsigned long pctr_arch_link_register(struct pt_regs *regs)
{
	return 0;
}

static inline bool pctr_arch_is_compat(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

#else

#include <asm/arch_timer.h>

#define ARCH_READ_NEEDS_MAPPED_EVENT false

static inline u64 pctr_arch_tsc(void)
{
	return __arch_counter_get_cntvct();
}

/* The cycle counter. Readers know no other fixed one. */
static inline bool pctr_arch_index_is_fixed(unsigned int index)
{
	return index == 32;
}

static inline bool pctr_arch_index_is_common(unsigned int index)
{
	return pctr_arch_index_is_fixed(index);
}

/* Without the pointer-authentication code. */
static inline unsigned long pctr_arch_link_register(struct pt_regs *regs)
{
	return procedure_link_pointer(regs) & (TASK_SIZE_64 - 1);
}

static inline bool pctr_arch_is_compat(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

#endif

unsigned int pctr_arch_tsc_khz(void);

/* Runs on a CPU of @pmu, with interrupts off. Leaves at 0 what is unknown. */
void pctr_arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver);

/* A raw number for a generic event, where perf cannot aim one at a core PMU. */
int pctr_arch_generic_to_raw(u32 type, u64 config);

/* The raw number that the driver has chosen for a generic event. */
u64 pctr_arch_raw_config(const struct hw_perf_event *hardware);

/* Does this raw event count work that other threads do? */
bool pctr_arch_event_is_shared(u64 config);

/* Does this raw event mean the same on every core type? */
bool pctr_arch_event_is_architectural(u64 config);

/* Would @pmu take this architectural event, and count nothing? */
bool pctr_arch_pmu_lacks_event(const struct core_pmu *pmu, u64 config);

/* Finishes a core event's attributes. */
void pctr_arch_prepare_attr(struct perf_event_attr *attr, bool user_read);

/* One step up the user stack. Returns the caller's address, or 0 at the end. */
unsigned long pctr_arch_next_frame(struct pt_regs *regs, unsigned long *frame);

/* In the order of PERFCTR_RING_REGS. */
void pctr_arch_read_registers(struct pt_regs *regs, u64 *words);

/* The current thread's, which C libraries put just above its stack. */
unsigned long pctr_arch_thread_pointer(void);

/* NMI-safe. Returns whether it could read all of it. */
bool pctr_arch_copy_user(void *to, unsigned long from, size_t size);

/* NMI-safe. Fills the stack of a struct perfctr_ring_entry, and says how far. */
unsigned int pctr_arch_read_stack(struct pt_regs *regs, unsigned long frame,
				  u64 *words, unsigned int count);

#endif
