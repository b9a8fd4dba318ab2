// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Anything but a plain begin or end is a call. It has a reading on both sides,
 * so that a reader can take out what it cost, however much that was.
 */
#include "tracer.h"

#define EVENT_WORDS words_for(sizeof(struct trace_event))

static void write_call(struct tracer_thread *thread)
{
	size_t words = 2 + thread->nr_events;

	memcpy(thread->cursor + 1, thread->call + 1,
	       (words - 1) * sizeof(uint64_t));
	__atomic_store_n(thread->cursor, thread->call[0], __ATOMIC_RELEASE);
	thread->cursor += words;
	thread->call_written = true;
	thread->idle_call = NULL;
}

static size_t words_to_carry(const struct tracer_thread *thread)
{
	return 2 + thread->nr_events +
	       nesting_depth(&thread->nesting) * EVENT_WORDS;
}

/* A ring's chunk repeats what is open, so that it can be read without the last. */
static void carry_open_tasks(struct tracer_thread *thread)
{
	const struct nesting *open = &thread->nesting;

	write_call(thread);
	for (size_t i = 0; i < nesting_depth(open); i++)
		if (task_at(open, i)->site)
			thread->cursor = record_commit(
				thread->cursor, TRACE_TASK_BEGIN, TRACE_CARRIED,
				EVENT_WORDS,
				site_number(task_at(open, i)->site));
}

bool call_move(struct tracer_thread *thread, size_t words)
{
	struct tracer_hold hold;
	int error;

	tracer_hold(&hold);
	error = segment_start(thread, words + (tracer.ring_ticks ?
						       words_to_carry(thread) :
						       0));
	if (error) {
		thread->failed = true;
		tracer_stop(error);
	} else if (tracer.ring_ticks) {
		carry_open_tasks(thread);
	}
	tracer_release(&hold);
	return !error;
}

/* The state is not ready: it is yet to be made, or it has been taken. */
struct tracer_thread *call_find_thread(bool is_end)
{
	struct tracer_thread *thread = tracer_local.thread;

	if (tracer_local.held || (thread && thread->failed))
		return NULL;
	if (!thread)
		return is_end ? NULL : tracer_thread_start();
	if (!jumps_may_be_in_handler()) {
		jumps_recover(thread);
		return tracer_local.ready;
	}
	if (!is_end && !tracer_is_muted(thread))
		tracer_lose(TRACE_LOSS_HANDLER);
	return NULL;
}

struct tracer_thread *call_begin(void)
{
	struct tracer_thread *thread = tracer_local.ready;

	if (unlikely(!thread)) {
		thread = call_find_thread(false);
		if (!thread)
			return NULL;
	}
	take_state();
	tracer_read(thread, thread->call, TRACE_CALL);
	thread->call_written = false;
	return thread;
}

uint64_t *call_reserve(struct tracer_thread *thread, size_t words)
{
	if (thread->failed)
		return NULL;
	/* The call's last reading must fit below the limit as well. */
	words += 2 + thread->nr_events;
	if (!thread->call_written) {
		if (thread->call[1] < thread->segment_ends)
			write_call(thread);
		else if (!call_move(thread, words))
			return NULL;
	}
	if (thread->cursor + words >= thread->limit &&
	    !call_move(thread, words))
		return NULL;
	return thread->cursor;
}

/*
 * A call that records nothing still has a cost to take out. A run of them is
 * kept as one, whose first reading moves on by what the program did in between,
 * so that a pause or a domain that is left out does not fill the disk.
 */
static void write_idle_call(struct tracer_thread *thread)
{
	size_t words = 2 + thread->nr_events;
	const uint64_t *gaps = thread->setup->call_gap;
	uint64_t *first = thread->idle_call, *last;

	if (!first || first + 2 * words != thread->cursor ||
	    first[0] != thread->call[0]) {
		first = thread->cursor;
		/* Not if that has moved the window. */
		if (call_reserve(thread, 0) == first + words &&
		    first[0] == thread->call[0])
			thread->idle_call = first;
		return;
	}
	last = first + words;
	__atomic_store_n(last, TRACE_NOTHING, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	for (size_t i = 1; i < words; i++)
		if (thread->call[i] > last[i] + gaps[i - 1])
			first[i] += thread->call[i] - last[i] - gaps[i - 1];
	thread->cursor = last;
}

static void set_begin_limit(struct tracer_thread *thread)
{
	/* Pairs with perfctr_tracer_pause(): one of us sees the other's store. */
	__atomic_store_n(&thread->begin_limit, thread->limit, __ATOMIC_SEQ_CST);
	/* A stack is taken inside a call, but calibration needs plain begins. */
	if (!thread->calibrating &&
	    (tracer.stacks || thread->ignored ||
	     __atomic_load_n(&tracer.paused, __ATOMIC_SEQ_CST)))
		thread->begin_limit = NULL;
}

void call_end(struct tracer_thread *thread)
{
	if (!thread->call_written && !thread->failed)
		write_idle_call(thread);
	set_begin_limit(thread);
	if (unlikely(thread->failed))
		return;
	tracer_put_reading(thread, TRACE_RETURN, TRACE_FORM_LONG, 0);
	give_back(thread);
}
