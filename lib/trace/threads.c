// SPDX-License-Identifier: LGPL-2.1-or-later
/* The threads that are being decoded: what each counted, and its end. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

static void adopt_costs(double *sums, const struct trace_costs *costs,
			const struct trace_setup *setup)
{
	for (unsigned int i = 0; i <= setup->nr_events; i++)
		sums[i] = (double)(costs->gaps[TRACE_EDGE_BEGIN][TRACE_EDGE_END]
					      [i] +
				   costs->gaps[TRACE_EDGE_END][TRACE_EDGE_BEGIN]
					      [i]) /
			  TRACE_COST_SCALE;
	sums[0] *= 1e9 / setup->clock.hz;
}

static void adopt_setup(struct decoder *decoder,
			const struct trace_setup *setup)
{
	struct trace *trace = &decoder->trace;

	trace->nr_events = setup->nr_events;
	trace->modes = setup->modes;
	for (unsigned int i = 0; i < setup->nr_events; i++)
		trace->events[i] = trace_string(decoder, setup->events[i]);
	for (int form = 0; form < TRACE_NR_FORMS; form++)
		adopt_costs(decoder->region_costs[form], &setup->costs[form],
			    setup);
}

/* The first setup with counters gives the trace its events and its costs. */
static bool has_the_events(const struct trace_thread *thread)
{
	struct decoder *decoder = thread->process->decoder;
	const struct trace_setup *setup = thread->setup;
	struct trace *trace = &decoder->trace;
	bool is_same;

	if (!trace->nr_events && !decoder->has_final_events)
		adopt_setup(decoder, setup);
	is_same = setup->nr_events == trace->nr_events;
	for (unsigned int i = 0; is_same && i < setup->nr_events; i++)
		is_same = !strcmp(trace->events[i], setup->events[i]);
	if (is_same || !setup->nr_events)
		return is_same;
	if (!decoder->met_other_events)
		trace_warn(
			decoder,
			"showing times alone for processes that counted other events, such as %u",
			thread->process->pid);
	decoder->met_other_events = true;
	return false;
}

void trace_update_thread(struct trace_thread *thread,
			 const struct trace_writer *writer)
{
	thread->cpu_ns = writer->cpu_ns;
	thread->sees_heap |= writer->flags & TRACE_CHUNK_HEAP;
	thread->process->decoder->trace.has_heap |= thread->sees_heap;
}

struct trace_thread *trace_add_thread(struct trace_process *process,
				      const struct trace_writer *writer)
{
	const struct trace_dictionary *dictionary = process->sites->dictionary;
	struct decoder *decoder = process->decoder;
	struct trace_thread *thread;

	if (writer->setup - 1 >= dictionary->nr_setups ||
	    writer->nr_events > TRACE_MAX_EVENTS)
		return NULL;
	thread = trace_allocate(decoder, sizeof(*thread));
	if (!thread)
		return NULL;
	thread->process = process;
	thread->setup = dictionary->setups[writer->setup - 1];
	thread->serial = ++decoder->nr_threads;
	thread->tid = writer->tid;
	thread->nr_recorded = writer->nr_events;
	thread->nr_amounts = 1;
	if (has_the_events(thread) &&
	    writer->nr_events == thread->setup->nr_events)
		thread->nr_amounts += writer->nr_events;
	if (thread->nr_amounts > 1 && thread->setup->dead) {
		thread->lost = thread->setup->dead;
		thread->status = PERFCTR_METRIC_NOT_COUNTED;
		decoder->trace.dead |= thread->setup->dead;
	}
	thread->stack.process = process;
	thread->stack.track = trace_add_track(
		decoder, &(struct trace_track){
				 .pid = trace_shown_id(process, process->pid),
				 .tid = trace_shown_id(process, writer->tid),
				 .host = process->source.host,
				 .rank = process->source.rank,
				 .group = process->name,
				 .name = writer->name });
	trace_update_thread(thread, writer);
	return thread;
}

static void free_thread(struct trace_thread *thread)
{
	trace_pop_all(thread, &thread->stack);
	trace_leave_switches(thread);
	trace_leave_teams(thread);
	trace_account_for(thread);
	free(thread);
}

void trace_remove_thread(struct trace_thread *thread)
{
	struct decoder *decoder = thread->process->decoder;

	/* Its open tasks last as long as the process, which is not known yet. */
	if (thread->stack.depth && !thread->has_exited) {
		thread->next = decoder->unfinished;
		decoder->unfinished = thread;
		return;
	}
	free_thread(thread);
}

void trace_close_threads(struct decoder *decoder)
{
	while (decoder->unfinished) {
		struct trace_thread *thread = decoder->unfinished;

		decoder->unfinished = thread->next;
		free_thread(thread);
	}
	while (decoder->itt_stacks) {
		struct trace_stack *stack = decoder->itt_stacks;

		decoder->itt_stacks = stack->next;
		trace_pop_all(NULL, stack);
		free(stack);
	}
	tdestroy(decoder->track_keys, free);
	decoder->track_keys = NULL;
}
