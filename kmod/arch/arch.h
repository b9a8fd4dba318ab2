/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between x86-64 and arm64. */
#ifndef PERFCTR_ARCH_H
#define PERFCTR_ARCH_H

#include <linux/perf_event.h>
#include <linux/perfctr_set.h>

#include "codec/cpu_types.h"
#include "../pmu.h"

#ifdef CONFIG_X86_64

#include <asm/tsc.h>

/* rdpmc is granted to an address space, by a mapped hardware event. */
#define ARCH_READ_NEEDS_KEY true

static inline u64 arch_ticks(void)
{
	return rdtsc();
}

/* Those that every core type has. E-cores lack the fourth, for slots. */
static inline bool arch_index_is_fixed(unsigned int index)
{
	unsigned int fixed = index - 1 - INTEL_PMC_FIXED_RDPMC_BASE;

	return fixed < 3 || (fixed < INTEL_PMC_MAX_FIXED && pmu_count() == 1);
}

static inline unsigned long arch_link_register(struct pt_regs *regs)
{
	return 0;
}

/* NMI-safe. Returns how many words it read from the top of the user stack. */
static inline unsigned int arch_read_stack(struct pt_regs *regs, u64 *words,
					   unsigned int count)
{
	size_t left = copy_from_user_nmi(words, (const void __user *)regs->sp,
					 count * sizeof(*words));

	return count - DIV_ROUND_UP(left, sizeof(*words));
}

#else

#include <asm/arch_timer.h>

#define ARCH_READ_NEEDS_KEY false

static inline u64 arch_ticks(void)
{
	return __arch_counter_get_cntvct();
}

/* The cycle counter. Readers know no other fixed one. */
static inline bool arch_index_is_fixed(unsigned int index)
{
	return index == 32;
}

/* Without the pointer-authentication code. */
static inline unsigned long arch_link_register(struct pt_regs *regs)
{
	return procedure_link_pointer(regs) & (TASK_SIZE_64 - 1);
}

/* A return address is in the link register or the frame record. */
static inline unsigned int arch_read_stack(struct pt_regs *regs, u64 *words,
					   unsigned int count)
{
	return 0;
}

#endif

unsigned int arch_ticks_khz(void);

/* The cpu_type of this machine if it has a PMU. */
unsigned int arch_cpu_type(void);
bool arch_speaks(enum perfctr_dialect dialect);

/* Runs on a CPU of @pmu, with interrupts off. Leaves at 0 what is unknown. */
void arch_describe_pmu(struct core_pmu *pmu, const struct pmu *driver);

/* A raw number for a generic event, where perf cannot aim one at a core PMU. */
int arch_generic_to_raw(u32 type, u64 config);

/* Does this raw event count work that other threads do? */
bool arch_event_is_shared(u64 config);

/* Does this raw event mean the same on every core type? */
bool arch_event_is_architectural(u64 config);

/* Would @pmu take this architectural event, and count nothing? */
bool arch_pmu_lacks_event(const struct core_pmu *pmu, u64 config);

/* Finishes a core event's attributes. */
void arch_prepare_attr(struct perf_event_attr *attr, bool user_read);

/* One step up the user stack. Returns the caller's address, or 0 at the end. */
unsigned long arch_next_frame(struct pt_regs *regs, unsigned long *frame);

/* Checks pmc_map and evntsel_high, which it zeroes if the CPU has none. */
int arch_classic_check_counter(const struct perfctr_cpu_type *type,
			       unsigned int nr_counters,
			       struct perfctr_cpu_control *control,
			       unsigned int slot);
/* Translates the bits that are the CPU's own. */
int arch_classic_event(const struct perfctr_cpu_type *type,
		       const struct perfctr_cpu_control *control,
		       unsigned int slot, struct perfctr_set_event *event);

#endif
