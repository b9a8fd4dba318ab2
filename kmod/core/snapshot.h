/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf starts and reads a set's events one by one, and each counts some of the
 * work on the others. These read them all at once.
 */
#ifndef PERFCTR_SNAPSHOT_H
#define PERFCTR_SNAPSHOT_H

#include "target.h"

/*
 * Visits the perf events of the set's events with interrupts off, each with its count
 * as of one instant. They are @child's copies, or with NULL the target's own, for
 * which the set's lock is held. Waits for another CPU, unless @child is current.
 */
void pctr_snapshot_visit(struct target *target, struct task_struct *child,
			 counter_visit_fn_t *visit, void *data);

/* With the lock held: stores the sum of each counter's perf events in its @snapshot. */
void pctr_snapshot_take(struct target *target);

/* pctr_target_read_here(), with the PMU standing still. */
unsigned int pctr_snapshot_read_here(struct target *target, u64 *values);

#endif
