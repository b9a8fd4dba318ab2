/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row for each thread of a process that is being followed. perf copies the
 * events to a child before it first runs, and keeps only their sum, so
 * each row is read from its own thread's copies, for the last time as it leaves.
 * Totals never depend on the rows.
 */
#ifndef PERFCTR_ROWS_H
#define PERFCTR_ROWS_H

#include "target.h"

/* If not, they share one. */
bool pctr_rows_follow_children(void);

/* Once the set has its targets, and before they start. */
int pctr_rows_alloc(struct counter_set *set);
/* Accepts NULL. */
void pctr_rows_free(struct rows *rows);

/* It never decreases, and a row keeps its number. */
unsigned int pctr_rows_count(struct rows *rows);

/* With the set's lock held. */

/* Row @index, from 0, into @counts, which are all zeroes. */
void pctr_rows_read(struct counter_set *set, unsigned int index,
		    struct perfctr_count *counts);
/* Fills in target_id and ended. */
void pctr_rows_describe(struct counter_set *set, unsigned int index,
			struct perfctr_set_state *state);
/* The target's perf events are about to be released. */
void pctr_rows_keep_target(struct target *target);
/* The set is ending: takes the last counts of its children, and admits no more. */
void pctr_rows_stop(struct counter_set *set);

/* These visit the perf events of a thread, for sets with rows or without. */

/* The thread, @child, has yet to run. */
void pctr_rows_note_birth(struct counter *counter, struct perf_event *perf,
			  void *child);
/* perf is about to take the perf event from the current thread. */
void pctr_rows_note_leaving(struct counter *counter, struct perf_event *perf);

#endif
