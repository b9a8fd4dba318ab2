// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Measures what the tracer adds between one reading and the next, by making
 * the calls that a program would make, with nothing in between.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/coverage.h"
#include "tracer.h"

/* The dearest rounds are dropped: they were cold or interrupted. */
#define ROUNDS (TRACE_COST_SCALE + 8)
#define READINGS_PER_ROUND 14

/* Each of begin, end and call follows each of the three. */
static __attribute__((noinline)) void run_round(void)
{
	static struct perfctr_site known = { .number = -1 };

#define ENTER(site) \
	(perfctr_regions_enabled() ? perfctr_region_enter(site) : (void)0)
	ENTER(&known);
	ENTER(&known);
	perfctr_region_end();
	perfctr_region_end();
	ENTER(&known);
	perfctr_region_mark("");
	perfctr_region_mark("");
	ENTER(&known);
	perfctr_region_end();
	perfctr_region_mark("");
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

static void define_costs(struct tracer_setup *setup, enum trace_form form,
			 const uint64_t *readings, size_t words)
{
	const size_t nr_items = words - 1;
	struct trace_costs_record costs = {
		.head = { .type = TRACE_COSTS,
			  .detail = form,
			  .words = 1 + TRACE_NR_GAPS * nr_items,
			  .site = setup->number },
	};
	const uint64_t *between_calls =
		costs.items + (TRACE_NR_GAPS - 1) * nr_items;

	for (int i = 1; i < READINGS_PER_ROUND; i++, readings += words) {
		union trace_head from = { .word = readings[0] };
		union trace_head to = { .word = readings[words] };
		uint64_t *gaps = costs.items +
				 (trace_edge_of(from.type) * TRACE_NR_EDGES +
				  trace_edge_of(to.type)) *
					 nr_items;

		if (from.type == TRACE_CALL)
			continue;
		for (size_t item = 1; item < words; item++)
			gaps[item - 1] = typical_gap(readings + item, words);
	}
	for (size_t i = 0; form == TRACE_FORM_LONG && i < nr_items; i++)
		setup->call_gap[i] = (between_calls[i] + TRACE_COST_SCALE / 2) /
				     TRACE_COST_SCALE;
	tracer_define(&costs.head);
}

/* Returns false if some are missing: the recording has been stopped. */
static bool unpack_all(const uint64_t *from, uint64_t *to, size_t words)
{
	const uint64_t *last_long = to;

	for (int i = 0; i < ROUNDS * READINGS_PER_ROUND; i++, to += words) {
		const union trace_head *record = (const void *)from;

		if (!*from)
			return false;
		if (trace_is_packed(record))
			trace_unpack(*from, last_long + 1, to);
		else
			last_long = memcpy(to, from, words * sizeof(*to));
		from += trace_words(record);
	}
	return true;
}

/* Leaves no burst behind, since the next reading goes somewhere else. */
static int calibrate_form(struct tracer_thread *thread, enum trace_form form)
{
	size_t words = 2 + thread->nr_events;
	size_t room = (ROUNDS + 1) * READINGS_PER_ROUND * words;
	uint64_t *readings = calloc(2 * room, sizeof(*readings));

	if (!readings)
		return -ENOMEM;
	thread->form = form;
	thread->cursor = readings;
	thread->limit = readings + room;
	thread->begin_limit = thread->limit;
	thread->segment_ends = UINT64_MAX;
	thread->calibrating = true;
	tracer_local.ready = thread;
	for (int i = 0; i < ROUNDS; i++)
		run_round();
	tracer_local.ready = NULL;
	thread->calibrating = false;
	thread->begin_limit = NULL;
	thread->idle_call = NULL;
	readings_init(thread);
	if (unpack_all(readings, readings + room, words))
		define_costs(thread->setup, form, readings + room, words);
	free(readings);
	return 0;
}

static int calibrate(struct tracer_thread *thread)
{
	enum trace_form best = thread->form;
	int error = 0;

	for (enum trace_form form = 0; !error && form <= best; form++)
		error = calibrate_form(thread, form);
	return error;
}

static void define_event(uint32_t setup, const char *name, bool is_dead)
{
	struct {
		union trace_head head;
		char name[TRACE_MAX_TEXT];
	} record = { .head = { .type = TRACE_EVENT_NAME,
			       .detail = is_dead ? TRACE_EVENT_DEAD : 0,
			       .site = setup } };

	snprintf(record.name, sizeof(record.name), "%s", name);
	record.head.words = 1 + words_for(strlen(record.name) + 1);
	tracer_define(&record.head);
}

/* The modes that every event counts. Time alone, with no list, sees both. */
static unsigned int modes_of(const struct perfctr_event_list *list)
{
	unsigned int every = COVERAGE_USER | COVERAGE_KERNEL;

	for (unsigned int i = 0; list && i < perfctr_event_list_size(list);
	     i++) {
		unsigned int flags = perfctr_event_list_events(list)[i].flags;

		if (perfctr_event_list_modes(list, i) == PERFCTR_MODES_NONE)
			continue;
		if (!(flags & PERFCTR_EVENT_USER))
			every &= ~COVERAGE_USER;
		if (!(flags & PERFCTR_EVENT_KERNEL))
			every &= ~COVERAGE_KERNEL;
	}
	/* Some count one mode and some the other. */
	return every ?: COVERAGE_USER | COVERAGE_KERNEL;
}

int tracer_define_setup(struct tracer_thread *thread)
{
	struct trace_setup_record record = {
		.head = { .type = TRACE_SETUP,
			  .detail =
				  modes_of(thread->set ? tracer.events : NULL),
			  .words = words_for(sizeof(record)) },
		.clock = tracer.clock,
	};
	int error = store_define(&record.head);

	if (error)
		return error;
	thread->setup->number = record.head.site;
	error = calibrate(thread);
	/* The last call of the calibration has left its reading. */
	for (unsigned int i = 0; i < thread->nr_events; i++)
		define_event(
			record.head.site,
			perfctr_event_list_names(tracer.events)[i],
			!thread->call[2 + i] &&
				perfctr_event_is_dead(perfctr_event_list_events(
							      tracer.events) +
						      i));
	return error;
}
