/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SET_INTERNAL_H
#define PERFCTR_SET_INTERNAL_H

#include <perfctr/inline.h>
#include <stdbool.h>

struct perfctr_times {
	uint64_t enabled;
	uint64_t running;
};

/* The counts at one moment. Only a multiplexed set keeps the times. */
struct perfctr_snapshot {
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	unsigned int status;
	uint32_t lost; /* a bit for each event */
	struct perfctr_times times[PERFCTR_SET_MAX_EVENTS];
};

struct perfctr_set_calls {
	int (*read)(const struct perfctr_set *set, uint64_t *values);
	int (*pause)(struct perfctr_set *set);
	int (*resume)(struct perfctr_set *set);
};

/*
 * A running set reads as the kernel's totals plus the offsets, and a paused one
 * as its snapshot. Each change of state is a single store, after the data that
 * it publishes, so that a signal handler can read at any point.
 */
struct perfctr_set {
	struct perfctr_reader reader;
	/* What reader.thread is while the set runs. */
	uintptr_t owner;
	/* NULL while the set runs. */
	const struct perfctr_snapshot *paused;
	struct perfctr_set_calls calls;
	unsigned int nr_events;
	int fd;
	bool multiplexed;
	/* It is not on one thread, so each row has offsets of its own. */
	bool has_rows;
	struct perfctr_snapshot snapshot;
	struct perfctr_times time_offsets[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_listener *listener;
	/* NULL until the first reset or pause. */
	struct perfctr_rows *rows;
};

struct perfctr_set_calls perfctr_set_calls_for(unsigned int nr_events);

/* Opens the set's descriptor. Returns the set's id. */
int perfctr_set_start(struct perfctr_set *set,
		      const struct perfctr_set_config *config,
		      const char *const *names);

/* The same, for a set whose overflows go to a callback. */
int perfctr_overflow_start(struct perfctr_set *set,
			   struct perfctr_set_config *config,
			   const char *const *names,
			   const struct perfctr_set_options *options);
/* After the set has ended. No callback runs or starts once this has returned. */
void perfctr_overflow_stop(struct perfctr_set *set);

/* set_rows.c. The first three do nothing to a set without rows. */

/* Adds the rows as last asked for to what is kept (1), or subtracts them (-1). */
void perfctr_rows_move(struct perfctr_set *set, int sign);
void perfctr_rows_clear(struct perfctr_set *set);
void perfctr_rows_free(struct perfctr_set *set);
/* Reads every row, and sums them. */
int perfctr_rows_ask(struct perfctr_set *set, struct perfctr_snapshot *totals);
/* Turns the kernel's counts for @row, from 1, into the user's. */
void perfctr_rows_apply(const struct perfctr_set *set, unsigned int row,
			struct perfctr_count *counts);

#endif
