// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The two ways into a thread's window. A plain begin or end is one reading.
 * Anything else is a call, which has a reading on both sides, so that a reader
 * can take out what it cost, however much that was.
 */
#include <errno.h>
#include <limits.h>
#include <perfctr/inline.h>

#include "recorder.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* On arm64 a relaxed atomic load takes more instructions. */
#define READ_ONCE(variable) (*(const volatile typeof(variable) *)&(variable))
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

/* Once the ring is due to turn, the next region begins by a call. */
ALWAYS_INLINE void watch_ring(struct recorder_thread *thread, uint64_t ticks)
{
	if (unlikely(ticks >= thread->segment_ends))
		thread->begin_limit = NULL;
}

/*
 * The usual pair of counters, with no call. A page of the file costs the kernel
 * as much as 100 of these, so the record is short whenever it can be.
 */
ALWAYS_INLINE bool put_pair(struct recorder_thread *thread, bool is_begin,
			    uint32_t site)
{
	uint64_t *record = thread->cursor, counts[2], ticks;
	struct trace_short_reading *low = (void *)record;

	if (unlikely(!perfctr_read_page(thread->pair, NULL, counts, 2)))
		return false;
	/* After the counts, so that it bounds how far they have come. */
	ticks = recorder_ticks();
	if (likely(ticks - thread->long_ticks < thread->short_period)) {
		low->counts[0] = counts[0];
		low->counts[1] = counts[1];
		__atomic_store_n(record,
				 (uint64_t)site << 32 | (uint32_t)(ticks << 8) |
					 (is_begin ? TRACE_SHORT_BEGIN :
						     TRACE_SHORT_END),
				 __ATOMIC_RELEASE);
		thread->cursor = record + 2;
		return true;
	}
	record[1] = thread->long_ticks = ticks;
	record[2] = counts[0];
	record[3] = counts[1];
	thread->cursor = record_commit(
		record, is_begin ? TRACE_BEGIN : TRACE_END, 0, 4, site);
	watch_ring(thread, ticks);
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
	thread->idle_call = NULL;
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

/*
 * A call that records nothing still has a cost to take out. A run of them is
 * kept as one, whose first reading moves on by what the program did in between,
 * so that a pause or a domain that is left out does not fill the disk.
 */
static void write_idle_call(struct recorder_thread *thread)
{
	size_t words = 2 + thread->nr_events;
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
		if (thread->call[i] > last[i] + recorder.call_gap[i - 1])
			first[i] += thread->call[i] - last[i] -
				    recorder.call_gap[i - 1];
	thread->cursor = last;
}

void call_end(struct recorder_thread *thread)
{
	if (!thread->call_written && !thread->failed)
		write_idle_call(thread);
	/* A stack is taken inside a call, but calibration needs plain begins. */
	thread->begin_limit = (recorder.stacks && !thread->calibrating) ||
					      thread->ignored ?
				      NULL :
				      thread->limit;
	pthread_setcancelstate(thread->saved_cancel_state, NULL);
	errno = thread->saved_errno;
	if (unlikely(thread->failed))
		return;
	thread->cursor = put_reading(thread, thread->cursor, TRACE_RETURN, 0);
	give_back(thread);
}

NOINLINE void enter_by_call(struct perfctr_site *site, const void *caller)
{
	perfctr_recorder_emit(&(struct emission){
		.type = TRACE_TASK_BEGIN, .site = site, .caller = caller });
}

ALWAYS_INLINE void put_any_events(struct recorder_thread *thread,
				  unsigned int type, uint32_t site)
{
	uint64_t *record = thread->cursor;

	thread->cursor = put_reading(thread, record, type, site);
	watch_ring(thread, record[1]);
}

NOINLINE void enter_with_any_events(struct recorder_thread *thread,
				    uint32_t site)
{
	put_any_events(thread, TRACE_BEGIN, site);
	give_back(thread);
}

ALWAYS_INLINE void enter(struct perfctr_site *site, const void *caller)
{
	uint32_t number = READ_ONCE(site->number);
	struct recorder_thread *thread = recorder_local.ready;
	unsigned int depth;

	if (unlikely(!number) || unlikely(!thread) ||
	    unlikely(READ_ONCE(recorder.paused)))
		goto by_call;
	take();
	depth = thread->nesting.depth;
	if (unlikely(thread->cursor >= thread->begin_limit ||
		     depth >= TRACE_MAX_DEPTH)) {
		give_back(thread);
		goto by_call;
	}
	thread->nesting.sites[depth] = number;
	thread->nesting.depth = depth + 1;
	if (likely(put_pair(thread, true, number)))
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

NOINLINE void leave_unrecorded(struct recorder_thread *thread)
{
	/* An end with no begin. */
	if (thread->nesting.depth == UINT_MAX)
		thread->nesting.depth = 0;
	give_back(thread);
	call_end(call_begin());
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
	put_any_events(thread, TRACE_END, 0);
	finish_leaving(thread);
}

void perfctr_region_leave(void)
{
	struct recorder_thread *thread = recorder_local.ready;
	unsigned int depth;

	if (unlikely(!thread))
		return;
	take();
	depth = --thread->nesting.depth;
	if (unlikely(depth >= TRACE_MAX_DEPTH || !thread->nesting.sites[depth]))
		leave_unrecorded(thread);
	else if (likely(put_pair(thread, false, 0)))
		finish_leaving(thread);
	else
		leave_with_any_events(thread);
}
