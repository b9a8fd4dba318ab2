/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the counted thread that an event has used up its period. */
#ifndef PERFCTR_OVERFLOW_H
#define PERFCTR_OVERFLOW_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>

struct counter;
struct counter_set;

struct overflow {
	struct irq_work work;
	/* The events whose overflow has yet to be delivered. */
	atomic_t pending;
	/* Cleared for good by an exec. */
	bool armed;
	/* A delivery awaits its answer. The counters may be suspended meanwhile. */
	bool sent;
};

/* On PREEMPT_RT the signal lock sleeps, so an interrupt cannot tell a thread. */
static inline bool pctr_overflow_is_possible(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT);
}

void pctr_overflow_init(struct overflow *overflow);
/* Does an overflow stop the set's counters? */
bool pctr_overflow_suspends(const struct counter_set *set);

/* From perf's handler, which may be an NMI. */
void pctr_overflow_note(struct counter *counter, struct perf_event *perf);
/* The counted thread is about to run on this CPU. */
void pctr_overflow_retry(struct counter_set *set);

/* The answers to a delivery. Resuming gives -EPERM if nothing is suspended. */
void pctr_overflow_rearm(struct counter_set *set);
int pctr_overflow_resume(struct counter_set *set);

#endif
