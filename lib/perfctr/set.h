/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SET_INTERNAL_H
#define PERFCTR_SET_INTERNAL_H

/* The library is far smaller than the reach of one instruction. */
#define PERFCTR_TABLE_IS_NEAR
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

/* Reads into @values, or pauses, or resumes. */
typedef int perfctr_call_fn(struct perfctr_set *set, uint64_t *values,
			    const struct perfctr_shortcut *shortcuts);

struct perfctr_call {
	perfctr_call_fn *function;
	const struct perfctr_shortcut *shortcuts;
};

/* Values of a set's state, beside its owner and PAUSED() of that. */
#define NO_OWNER 2
#define AT_ZERO 0
/* No thread has this pointer. A negative is the cheaper to test, but needs 64 bits. */
#define PAUSED(owner) (sizeof(uintptr_t) == 8 ? -(owner) : (owner) + 1)

/*
 * A running set reads as the kernel's totals plus the offsets, and a paused one
 * as its snapshot. reader.thread is the state. Each change is a single store, after
 * the data that it publishes, so that a signal handler can read at any point.
 */
struct perfctr_set {
	struct perfctr_reader reader;
	struct perfctr_call read, pause, resume;
	struct perfctr_snapshot snapshot;
	/* The thread that may use the page. */
	uintptr_t owner;
	unsigned int nr_events;
	/* A bit for each event that is never in the page. */
	uint32_t software;
	int fd;
	bool multiplexed;
	/* It is not on one thread, so each row has offsets of its own. */
	bool has_rows;
	struct perfctr_times time_offsets[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_listener *listener;
	/* NULL until the first reset or pause. */
	struct perfctr_rows *rows;
};

static inline bool set_is_paused(const struct perfctr_set *set)
{
	return set->reader.thread == AT_ZERO ||
	       set->reader.thread == PAUSED(set->owner);
}

static inline void set_enter(struct perfctr_set *set, uintptr_t state)
{
	PERFCTR_BARRIER();
	set->reader.thread = state;
	PERFCTR_BARRIER();
}

/* set_calls.c has the quickest way for each size of set, and falls back on these. */
void perfctr_set_choose_calls(struct perfctr_set *set);
perfctr_call_fn perfctr_set_read_by_kernel;
int perfctr_set_pause_slowly(struct perfctr_set *set);
int perfctr_set_resume_slowly(struct perfctr_set *set);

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
