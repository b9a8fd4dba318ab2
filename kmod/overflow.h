/* SPDX-License-Identifier: GPL-2.0 */
/* Signals for events that pass a threshold. */
#ifndef PERFCTR_OVERFLOW_H
#define PERFCTR_OVERFLOW_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>

struct counter;
struct cset;

struct overflow {
	struct irq_work work;
	/* The events whose overflow has yet to be signalled. */
	atomic_t pending;
	int signo;
	/* Cleared for good by an exec. */
	bool armed;
	/* A signal awaits its answer. A classic state is suspended meanwhile. */
	bool sent;
};

void overflow_init(struct overflow *overflow);
/* Does an overflow stop the set's counters? */
bool overflow_suspends(const struct cset *set);

/* From perf's handler, which may be an NMI. */
void overflow_note(struct counter *counter, struct perf_event *part);
/* The counted thread is about to run on this CPU. */
void overflow_retry(struct cset *set);

/* The answers to a signal. Resuming gives -EPERM if nothing is suspended. */
void overflow_rearm(struct cset *set);
int overflow_resume(struct cset *set);

/* After an exec: drops the overflow signals that were queued before it. */
void overflow_forget_signals(void);

#endif
