/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reading counters that may be stopped in the middle of the read, as a classic
 * state's can be by a signal handler or a tracer.
 */
#ifndef PERFCTR_STOPPABLE_H
#define PERFCTR_STOPPABLE_H

#include <perfctr/inline.h>
#include <stdbool.h>

#ifdef __aarch64__

#include <sys/rseq.h>

/*
 * arm64 withdraws user access with a thread's last counter, and then the
 * instruction that reads one raises SIGILL. So the way from an index to that
 * instruction is a restartable sequence: a thread that is interrupted there
 * does not come back to it.
 */
struct perfctr_guard {
	__u64 *current;
	const struct rseq_cs *section;
};

/* Returns whether the calling thread can use it. */
bool perfctr_guard_init(struct perfctr_guard *guard);

/* Returns the first slot that it did not read. stoppable.c has the code. */
PERFCTR_INLINE const struct perfctr_slot *
perfctr_read_guarded(const struct perfctr_guard *guard,
		     const struct perfctr_slot *slots, unsigned int count,
		     unsigned long long *values, uint64_t *sequence)
{
	register const struct perfctr_slot *slot __asm__("x9") = slots;
	register unsigned long long *value __asm__("x10") = values;
	register uint64_t left __asm__("x11") = count;
	register uint64_t state __asm__("x17") = *sequence;

	__asm__ __volatile__("ldp x12, x13, %4\n"
			     "bl perfctr_guarded_read"
			     : "+r"(slot), "+r"(value), "+r"(left), "+r"(state)
			     : "Q"(*guard)
			     : "x12", "x13", "x14", "x15", "x16", "x30",
			       "memory");
	*sequence = state;
	return slot;
}

/* That register is always readable. */
PERFCTR_INLINE uint64_t perfctr_read_tsc_slot(const struct perfctr_slot *slot,
					      uint64_t *sequence)
{
	uint64_t ticks;

	if (slot->index != PERFCTR_INDEX_TSC)
		*sequence = PERFCTR_ASK_KERNEL;
	__asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
	return slot->sum + (ticks - slot->start);
}

#else

/* On x86 the right to read lasts as long as the mapping. */
struct perfctr_guard {};

static inline bool perfctr_guard_init(struct perfctr_guard *guard)
{
	(void)guard;
	return true;
}

PERFCTR_INLINE const struct perfctr_slot *
perfctr_read_guarded(const struct perfctr_guard *guard,
		     const struct perfctr_slot *slots, unsigned int count,
		     unsigned long long *values, uint64_t *sequence)
{
	unsigned long long *end = values + count;

	(void)guard;
	while (values != end)
		*values++ = perfctr_read_slot(slots++, sequence);
	return slots;
}

#define perfctr_read_tsc_slot perfctr_read_slot

#endif

#endif
