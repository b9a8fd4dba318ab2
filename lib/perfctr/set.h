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
	struct perfctr_snapshot snapshot;
	struct perfctr_times time_offsets[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_listener *listener;
};

struct perfctr_set_calls perfctr_set_calls_for(unsigned int nr_events);

/* Opens the set's descriptor. Returns the set's id, or -1 with a message. */
int perfctr_set_start(struct perfctr_set *set,
		      const struct perfctr_set_config *config,
		      const char *const *names);

/* The same, for a set whose overflows go to a callback. */
int perfctr_overflow_start(struct perfctr_set *set,
			   struct perfctr_set_config *config,
			   const char *const *names,
			   const struct perfctr_set_options *options);
/* No callback for the set runs or starts once this has returned. */
void perfctr_overflow_stop(struct perfctr_set *set);

#endif
