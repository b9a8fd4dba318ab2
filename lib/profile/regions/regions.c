// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The two ways into a thread's window. A plain begin or end is one reading.
 * Anything else is a call, which has a reading on both sides, so that a reader
 * can take out what it cost, however much that was.
 */
#include <errno.h>
#include <perfctr/inline.h>

#include "recorder.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

ALWAYS_INLINE void take(void)
{
	recorder_local.ready = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

ALWAYS_INLINE void give_back(struct recorder_thread *thread)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	recorder_local.ready = thread;
}

ALWAYS_INLINE uint64_t *put_reading(struct recorder_thread *thread,
				    uint64_t *record, unsigned int type,
				    uint32_t site)
{
	int status = 0;

	record[1] = recorder_ticks();
	if (thread->nr_events)
		status = perfctr_set_read(thread->set, record + 2);
	return record_commit(record, type,
			     status < 0 ? PERFCTR_STATUS_LOST : status,
			     2 + thread->nr_events, site);
}

void recorder_read(struct recorder_thread *thread, uint64_t *record,
		   unsigned int type)
{
	put_reading(thread, record, type, 0);
}

/* The usual pair of counters, with no call and so no stack frame. */
ALWAYS_INLINE bool put_pair(struct recorder_thread *thread, uint64_t ticks,
			    unsigned int type, uint32_t site)
{
	const struct perfctr_reader *reader = (const void *)thread->set;
	uint64_t *record = thread->cursor;

	if (unlikely(thread->nr_events != 2 ||
		     reader->thread != perfctr_this_thread() ||
		     !perfctr_read_page(reader->page, reader->offsets,
					record + 2, 2)))
		return false;
	record[1] = ticks;
	thread->cursor = record_commit(record, type, 0, 4, site);
	return true;
}

static void write_call(struct recorder_thread *thread)
{
	size_t words = 2 + thread->nr_events;

	memcpy(thread->cursor + 1, thread->call + 1,
	       (words - 1) * sizeof(uint64_t));
	__atomic_store_n(thread->cursor, thread->call[0], __ATOMIC_RELEASE);
	thread->cursor += words;
	thread->call_written = true;
}

static int advance(struct recorder_thread *thread)
{
	if (recorder.directory)
		return files_advance(thread);
	pthread_mutex_lock(&recorder.lock);
	summary_advance(thread);
	pthread_mutex_unlock(&recorder.lock);
	return 0;
}

static int make_room(struct recorder_thread *thread, size_t words)
{
	return thread->cursor + words < thread->limit ? 0 : advance(thread);
}

/* A segment repeats what is open, so that it can be read without the last. */
static int turn_ring(struct recorder_thread *thread)
{
	const size_t words = words_for(sizeof(struct trace_event));
	const struct nesting *open = &thread->nesting;
	int error;

	files_finish(thread);
	thread->segment++;
	error = files_start_segment(thread);
	if (error)
		return error;
	write_call(thread);
	for (unsigned int i = 0; i < open->depth && i < TRACE_MAX_DEPTH; i++) {
		error = make_room(thread, words);
		if (error)
			return error;
		if (open->sites[i])
			thread->cursor = record_commit(thread->cursor,
						       TRACE_TASK_BEGIN,
						       TRACE_CARRIED, words,
						       open->sites[i]);
	}
	return 0;
}

struct recorder_thread *call_begin(void)
{
	struct recorder_thread *thread = recorder_local.ready;

	if (unlikely(!thread)) {
		thread = recorder_thread_start();
		if (!thread)
			return NULL;
	}
	take();
	recorder_read(thread, thread->call, TRACE_CALL);
	thread->call_written = false;
	thread->saved_errno = errno;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE,
			       &thread->saved_cancel_state);
	return thread;
}

uint64_t *call_reserve(struct recorder_thread *thread, size_t words)
{
	int error = 0;

	if (thread->failed)
		return NULL;
	if (!thread->call_written) {
		if (thread->call[1] >= thread->segment_ends)
			error = turn_ring(thread);
		else
			write_call(thread);
	}
	/* The call's last reading must fit below the limit as well. */
	if (!error)
		error = make_room(thread, words + 2 + thread->nr_events);
	if (error) {
		thread->failed = true;
		recorder_stop(error);
		return NULL;
	}
	return thread->cursor;
}

void call_end(struct recorder_thread *thread)
{
	thread->fast_until =
		recorder.stacks || thread->ignored ? 0 : thread->segment_ends;
	pthread_setcancelstate(thread->saved_cancel_state, NULL);
	errno = thread->saved_errno;
	if (unlikely(thread->failed))
		return;
	if (thread->call_written)
		thread->cursor =
			put_reading(thread, thread->cursor, TRACE_RETURN, 0);
	give_back(thread);
}

NOINLINE void enter_by_call(struct perfctr_site *site, const void *caller)
{
	perfctr_recorder_emit(&(struct emission){
		.type = TRACE_TASK_BEGIN, .site = site, .caller = caller });
}

NOINLINE void enter_with_any_events(struct recorder_thread *thread,
				    uint32_t site)
{
	thread->cursor = put_reading(thread, thread->cursor, TRACE_BEGIN, site);
	give_back(thread);
}

ALWAYS_INLINE void enter(struct perfctr_site *site, const void *caller)
{
	uint32_t number = __atomic_load_n(&site->number, __ATOMIC_RELAXED);
	struct recorder_thread *thread = recorder_local.ready;
	unsigned int depth;
	uint64_t ticks;

	if (unlikely(!number || !thread))
		goto by_call;
	take();
	ticks = recorder_ticks();
	depth = thread->nesting.depth;
	if (unlikely(thread->cursor >= thread->limit ||
		     ticks >= thread->fast_until || depth >= TRACE_MAX_DEPTH ||
		     __atomic_load_n(&recorder.paused, __ATOMIC_RELAXED))) {
		give_back(thread);
		goto by_call;
	}
	thread->nesting.sites[depth] = number;
	thread->nesting.depth = depth + 1;
	if (likely(put_pair(thread, ticks, TRACE_BEGIN, number)))
		give_back(thread);
	else
		enter_with_any_events(thread, number);
	return;

by_call:
	enter_by_call(site, caller ?: __builtin_return_address(0));
}

void perfctr_region_enter(struct perfctr_site *site)
{
	enter(site, NULL);
}

void perfctr_recorder_enter(struct perfctr_site *site, const void *caller)
{
	enter(site, caller);
}

NOINLINE void renew_window(void)
{
	struct recorder_thread *thread = call_begin();

	call_reserve(thread, 0);
	call_end(thread);
}

ALWAYS_INLINE void finish_leaving(struct recorder_thread *thread)
{
	bool full = thread->cursor >= thread->limit;

	give_back(thread);
	if (unlikely(full))
		renew_window();
}

NOINLINE void leave_with_any_events(struct recorder_thread *thread)
{
	thread->cursor = put_reading(thread, thread->cursor, TRACE_END, 0);
	finish_leaving(thread);
}

void perfctr_region_leave(void)
{
	struct recorder_thread *thread = recorder_local.ready;
	unsigned int depth;

	if (unlikely(!thread || !thread->nesting.depth))
		return;
	take();
	depth = --thread->nesting.depth;
	if (unlikely(depth >= TRACE_MAX_DEPTH || !thread->nesting.sites[depth]))
		give_back(thread);
	else if (likely(put_pair(thread, recorder_ticks(), TRACE_END, 0)))
		finish_leaving(thread);
	else
		leave_with_any_events(thread);
}
