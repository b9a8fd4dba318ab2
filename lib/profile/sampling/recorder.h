/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SAMPLING_RECORDER_H
#define PERFCTR_SAMPLING_RECORDER_H

#include <linux/perfctr_ring.h>
#include <perfctr/events.h>
#include <perfctr/sampling.h>

#include "accounts.h"
#include "usage.h"
#include "writer.h"

#define NR_OWN_THREADS 3

struct perfctr_recorder {
	struct perfctr_event_list *events;
	struct perfctr_set *set;
	unsigned int flags;
	int pid;
	unsigned int stack_kb; /* 0 unless it unwinds */
	bool shows_kernel; /* samples may have its addresses */
	bool samples_a_command; /* and so a child of the caller */

	struct perfctr_ring *ring;
	char *data;
	size_t data_size;
	/* A copy of the ring's, which the sampled program could overwrite. */
	uint64_t tail;

	/* Which samples to keep. */
	uint64_t max_samples;
	uint32_t cpus[PERFCTR_CPU_WORDS];
	bool has_own_threads;
	uint32_t own_threads[NR_OWN_THREADS];

	uint64_t time; /* of the last sample */
	struct perfctr_set_state state; /* whose losses are in the file */
	struct writer writer;
	struct output totals;

	/* For the accounts. The first are as they were when sampling began. */
	struct accounts_event accounts[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_set_state first;
	struct usage first_usage, usage;
	/* The ring's at first, and once it is halted how far they have grown. */
	uint64_t paused_events[PERFCTR_SET_MAX_EVENTS];
	bool halted;
	char left_out[512];
	struct usage noted;
};

extern const struct output_kind totals_kind;

/* perfctr_recorder_open(), but paused until recorder_begin(). */
struct perfctr_recorder *
recorder_prepare(const struct perfctr_sampling_options *options);
void recorder_begin(struct perfctr_recorder *recorder);

/* perfctr_recorder_drain(), which returns 0 or a negative errno. */
int recorder_drain(struct perfctr_recorder *recorder);

/* Writes a sample with its callers in place of its copy of the stack. */
void recorder_write_unwound(struct perfctr_recorder *recorder,
			    const struct ring_sample *sample,
			    const struct space *space);

/* Ends the sampling, so that the rest is not taken for a pause. */
void recorder_halt(struct perfctr_recorder *recorder);
void recorder_read_usage(struct perfctr_recorder *recorder);
/* Keeps errno. */
void recorder_free(struct perfctr_recorder *recorder);

#endif
