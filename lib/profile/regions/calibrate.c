// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Measures what the recorder adds between one reading and the next, by making
 * the calls that a program would make, with nothing in between.
 */
#include <errno.h>
#include <stdlib.h>

#include "recorder.h"

/* The dearest rounds are dropped: they were cold or interrupted. */
#define ROUNDS (TRACE_COST_SCALE + 8)
#define READINGS_PER_ROUND 14

/* Each of begin, end and call follows each of the three. */
static __attribute__((noinline)) void run_round(void)
{
	static struct perfctr_site known = { .number = 1 }, unknown;

#define ENTER(site) \
	(perfctr_regions_enabled() ? perfctr_region_enter(site) : (void)0)
	ENTER(&known);
	ENTER(&known);
	perfctr_region_end();
	perfctr_region_end();
	ENTER(&known);
	ENTER(&unknown);
	ENTER(&unknown);
	ENTER(&known);
	perfctr_region_end();
	ENTER(&unknown);
	perfctr_region_end();
#undef ENTER
	/* Not a tail call, which would put the epilogue in the last gap. */
	__asm__ __volatile__("");
}

static int compare_gaps(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

/* From the reading at @first to the next, in the same place of every round. */
static uint64_t typical_gap(const uint64_t *first, size_t words)
{
	uint64_t gaps[ROUNDS], sum = 0;

	for (int i = 0; i < ROUNDS; i++, first += READINGS_PER_ROUND * words)
		gaps[i] = first[words] - first[0];
	qsort(gaps, ROUNDS, sizeof(*gaps), compare_gaps);
	for (int i = 0; i < TRACE_COST_SCALE; i++)
		sum += gaps[i];
	return sum;
}

static void define_costs(const uint64_t *readings, size_t words)
{
	struct trace_costs costs = {
		.head = { .type = TRACE_COSTS,
			  .words = words_for(sizeof(costs)) },
	};

	for (int i = 1; i < READINGS_PER_ROUND; i++, readings += words) {
		union trace_head from = { .word = readings[0] };
		union trace_head to = { .word = readings[words] };
		uint64_t *gaps = costs.gaps[trace_edge_of(from.type)]
					   [trace_edge_of(to.type)];

		if (from.type == TRACE_CALL)
			continue;
		for (size_t item = 1; item < words; item++)
			gaps[item - 1] = typical_gap(readings + item, words);
	}
	for (size_t i = 0; i < words - 1; i++)
		recorder.call_gap[i] =
			(costs.gaps[TRACE_EDGE_CALL][TRACE_EDGE_CALL][i] +
			 TRACE_COST_SCALE / 2) /
			TRACE_COST_SCALE;
	recorder_define(&costs.head);
}

/* Returns false if some are missing: the recording has been stopped. */
static bool lengthen_all(const uint64_t *from, uint64_t *to, size_t words)
{
	for (int i = 0; i < ROUNDS * READINGS_PER_ROUND; i++, to += words) {
		const union trace_head *record = (const void *)from;

		if (!*from)
			return false;
		if (trace_is_short(record))
			trace_lengthen(record, to - words + 1, to);
		else
			memcpy(to, from, words * sizeof(*to));
		from += trace_words(record);
	}
	return true;
}

int recorder_calibrate(struct recorder_thread *thread)
{
	size_t words = 2 + thread->nr_events;
	size_t room = (ROUNDS + 1) * READINGS_PER_ROUND * words;
	uint64_t *readings = calloc(2 * room, sizeof(*readings));
	bool paused = recorder.paused;

	if (!readings)
		return ENOMEM;
	thread->cursor = readings;
	thread->limit = readings + room;
	thread->begin_limit = thread->limit;
	thread->segment_ends = UINT64_MAX;
	thread->calibrating = true;
	recorder_local.ready = thread;
	/* A child may start in a pause. No other thread is recording yet. */
	recorder.paused = false;
	for (int i = 0; i < ROUNDS; i++)
		run_round();
	recorder.paused = paused;
	recorder_local.ready = NULL;
	thread->calibrating = false;
	thread->begin_limit = NULL;
	thread->long_ticks = 0;
	if (lengthen_all(readings, readings + room, words))
		define_costs(readings + room, words);
	free(readings);
	return 0;
}
