/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SAMPLING_RECORDER_H
#define PERFCTR_SAMPLING_RECORDER_H

#include <linux/perfctr_ring.h>
#include <perfctr/events.h>
#include <perfctr/sampling.h>

#include "writer.h"

struct perfctr_recorder {
	struct perfctr_event_list *events;
	struct perfctr_set *set;
	unsigned int flags;

	struct perfctr_ring *ring;
	char *data;
	size_t data_size;
	/* A copy of the ring's, which the sampled program could overwrite. */
	uint64_t tail;

	/* Which samples to keep. */
	uint64_t max_samples;
	uint32_t cpus[PERFCTR_CPU_WORDS];
	uint32_t ignored_tid; /* UINT32_MAX for none */

	uint64_t time; /* of the last sample */
	struct perfctr_set_state state; /* whose losses are in the file */
	struct writer writer;
};

/* perfctr_recorder_open(), but paused until perfctr_recorder_begin(). */
struct perfctr_recorder *
perfctr_recorder_prepare(const struct perfctr_sampling_options *options);
void perfctr_recorder_begin(struct perfctr_recorder *recorder);

/* Leaves the file, the ring and errno alone, as a forked child must. */
void perfctr_recorder_free(struct perfctr_recorder *recorder);

#endif
