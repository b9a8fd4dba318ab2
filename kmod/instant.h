/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel counters cannot be grouped, so perf starts and reads them one by one,
 * and each counts some of the work on the others. These read them all at once.
 */
#ifndef PERFCTR_INSTANT_H
#define PERFCTR_INSTANT_H

#include "target.h"

/*
 * Visits the parts of the set's events with interrupts off, each with its count
 * as of one instant. They are @heir's copies, or with NULL the target's own, for
 * which the set's lock is held. Waits for another CPU, unless @heir is current.
 */
void instant_visit(struct target *target, struct task_struct *heir,
		   counter_visit_fn *visit, void *data);

/* With the lock held: stores the sum of each counter's parts in its @held. */
void instant_hold(struct target *target);

/* target_read_here(), with the PMU standing still. */
unsigned int instant_read_here(struct target *target, u64 *values);

#endif
