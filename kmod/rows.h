/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row for each thread of a process that is being followed. perf copies the
 * events to an heir before it first runs, and keeps only the family's sum, so
 * each row is read from its own thread's copies, for the last time as it leaves.
 * Totals never depend on the rows.
 */
#ifndef PERFCTR_ROWS_H
#define PERFCTR_ROWS_H

#include "target.h"

/* Once the set has its targets, and before they start. */
int rows_alloc(struct cset *set);
/* Accepts NULL. */
void rows_free(struct rows *rows);

/* It never decreases, and a row keeps its number. */
unsigned int rows_count(struct rows *rows);

/* With the set's lock held. */

/* Row @index, from 0, into @counts, which are all zeroes. */
void rows_read(struct cset *set, unsigned int index,
	       struct perfctr_count *counts);
/* Fills in target_id and ended. */
void rows_describe(struct cset *set, unsigned int index,
		   struct perfctr_set_state *state);
/* The target's parts are about to be released. */
void rows_keep_target(struct target *target);
/* The set is ending: takes the last counts of its heirs, and admits no more. */
void rows_stop(struct cset *set);

/* These visit the parts of a thread, for sets with rows or without. */

/* The thread, @child, has yet to run. */
void rows_note_birth(struct counter *counter, struct perf_event *part,
		     void *child);
/* perf is about to take the part from the current thread. */
void rows_note_leaving(struct counter *counter, struct perf_event *part,
		       void *unused);

#endif
