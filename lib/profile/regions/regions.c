// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The two ways into a thread's window. A plain begin or end is one reading.
 * Anything else is a call, which has a reading on both sides, so that a reader
 * can take out what it cost, however much that was.
 */
#include <perfctr/inline.h>

#include "tracer.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* On arm64 a relaxed atomic load takes more instructions. */
#define READ_ONCE(variable) (*(const volatile typeof(variable) *)&(variable))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define EVENT_WORDS words_for(sizeof(struct trace_event))
/* The caller's stack pointer. */
#define FRAME ((uintptr_t)__builtin_dwarf_cfa())

ALWAYS_INLINE void take(void)
{
	tracer_local.ready = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

ALWAYS_INLINE void give_back(struct tracer_thread *thread)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	tracer_local.ready = thread;
}

ALWAYS_INLINE uint64_t *put_reading(struct tracer_thread *thread,
				    uint64_t *record, unsigned int type,
				    uint32_t site)
{
	int status = 0;

	record[1] = trace_ticks();
	if (thread->nr_events)
		status = perfctr_set_read(thread->set, record + 2);
	return record_commit(record, type,
			     status < 0 ? PERFCTR_STATUS_LOST : status,
			     2 + thread->nr_events, site);
}

void tracer_read(struct tracer_thread *thread, uint64_t *record,
		 unsigned int type)
{
	put_reading(thread, record, type, 0);
}

/* Once a ring's chunk is old enough to replace, the next region begins by a call. */
ALWAYS_INLINE void watch_ring(struct tracer_thread *thread, uint64_t ticks)
{
	if (unlikely(ticks >= thread->segment_ends))
		thread->begin_limit = NULL;
}

/*
 * perfctr_read_page(), but with no retry, and with each count finished before
 * the next is read. Otherwise x86 runs out of registers, and saves six of them.
 */
ALWAYS_INLINE bool read_pair(const struct perfctr_page *page,
			     uint64_t counts[2])
{
	uint64_t sequence = perfctr_read_begin(page);

	counts[0] = perfctr_read_slot(&page->slots[0], &sequence);
	__asm__ __volatile__("" : "+r"(counts[0]));
	counts[1] = perfctr_read_slot(&page->slots[1], &sequence);
	__asm__ __volatile__("" : "+r"(counts[1]));
	return !perfctr_read_failed(page, sequence);
}

/*
 * The usual pair of counters, with no call. A page of the file costs the kernel
 * as much as 100 of these, so the record is short whenever it can be.
 */
ALWAYS_INLINE bool put_pair(struct tracer_thread *thread, bool is_begin,
			    uint32_t site)
{
	uint64_t *record = thread->cursor, counts[2], ticks;
	struct trace_short_reading *low = (void *)record;

	if (unlikely(!read_pair(thread->pair, counts)))
		return false;
	/* After the counts, so that it bounds how far they have come. */
	ticks = trace_ticks();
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
	return 2 + thread->nr_events + thread->nesting.depth * EVENT_WORDS;
}

/* A ring's chunk repeats what is open, so that it can be read without the last. */
static void carry_open_tasks(struct tracer_thread *thread)
{
	const struct nesting *open = &thread->nesting;

	write_call(thread);
	for (size_t i = 0; i < open->depth; i++)
		if (task_at(open, i)->site)
			thread->cursor = record_commit(
				thread->cursor, TRACE_TASK_BEGIN, TRACE_CARRIED,
				EVENT_WORDS, task_at(open, i)->site);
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
NOINLINE struct tracer_thread *find_thread(bool is_end)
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
		thread = find_thread(false);
		if (!thread)
			return NULL;
	}
	take();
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
	thread->cursor = put_reading(thread, thread->cursor, TRACE_RETURN, 0);
	give_back(thread);
}

NOINLINE void enter_by_call(struct perfctr_site *site, const void *caller,
			    struct opening opening)
{
	perfctr_tracer_emit(&(struct emission){ .type = TRACE_TASK_BEGIN,
						.site = site,
						.caller = caller,
						.opening = opening });
}

ALWAYS_INLINE void put_any_events(struct tracer_thread *thread,
				  unsigned int type, uint32_t site)
{
	uint64_t *record = thread->cursor;

	thread->cursor = put_reading(thread, record, type, site);
	watch_ring(thread, record[1]);
}

/* The record comes first: after a jump, a reader can only close tasks. */
ALWAYS_INLINE void finish_entering(struct tracer_thread *thread, size_t depth)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	thread->nesting.depth = depth + 1;
	give_back(thread);
}

NOINLINE void enter_with_any_events(struct tracer_thread *thread, uint32_t site)
{
	put_any_events(thread, TRACE_BEGIN, site);
	finish_entering(thread, thread->nesting.depth);
}

ALWAYS_INLINE void enter(struct perfctr_site *site, const void *caller,
			 bool is_scope)
{
	const struct opening opening = { FRAME,
					 is_scope ? (uintptr_t)site : 0 };
	uint32_t number = READ_ONCE(site->number);
	struct tracer_thread *thread;
	struct open_task *task;
	size_t depth;

	if (unlikely(!number))
		goto by_call;
	thread = READ_ONCE(tracer_local.ready);
	if (unlikely(!thread))
		goto by_call;
	take();
	depth = thread->nesting.depth;
	if (unlikely(thread->cursor >= thread->begin_limit ||
		     depth >= TRACE_MAX_DEPTH)) {
		give_back(thread);
		goto by_call;
	}
	task = task_at(&thread->nesting, depth);
	/* Or the compiler works the address out again for each member. */
	__asm__("" : "+r"(task));
	task->opening = opening;
	task->site = number;
	if (likely(put_pair(thread, true, number)))
		finish_entering(thread, depth);
	else
		enter_with_any_events(thread, number);
	return;

by_call:
	enter_by_call(site, caller ?: __builtin_return_address(0), opening);
}

void perfctr_region_enter(struct perfctr_site *site)
{
	enter(site, NULL, false);
}

void perfctr_region_enter_scope(struct perfctr_site *site)
{
	enter(site, NULL, true);
}

void perfctr_tracer_enter(struct perfctr_site *site, const void *caller)
{
	enter(site, caller, false);
}

NOINLINE void renew_window(void)
{
	struct tracer_thread *thread = call_begin();

	call_reserve(thread, 0);
	call_end(thread);
}

NOINLINE void leave_by_call(struct opening opening)
{
	if (tracer_local.ready || find_thread(true))
		perfctr_tracer_emit(&(struct emission){ .type = TRACE_TASK_END,
							.opening = opening });
}

ALWAYS_INLINE void finish_leaving(struct tracer_thread *thread)
{
	bool full = thread->cursor >= thread->limit;

	give_back(thread);
	if (unlikely(full))
		renew_window();
}

NOINLINE void leave_with_any_events(struct tracer_thread *thread)
{
	put_any_events(thread, TRACE_END, 0);
	finish_leaving(thread);
}

ALWAYS_INLINE void leave(const struct perfctr_site *scope, bool is_scope)
{
	struct tracer_thread *thread = tracer_local.ready;
	const struct opening *innermost;
	size_t depth;

	if (unlikely(!thread))
		goto by_call;
	take();
	depth = thread->nesting.depth;
	innermost = &thread->nesting.slots[depth].opening;
	/* Coroutines that run the same function differ only in their frames. */
	if (unlikely(is_scope ? innermost->scope != (uintptr_t)scope ||
					innermost->frame != FRAME :
				!frames_are_near(innermost->frame, FRAME)))
		goto no_match;
	thread->nesting.depth = depth - 1;
	if (likely(put_pair(thread, false, 0)))
		finish_leaving(thread);
	else
		leave_with_any_events(thread);
	return;

no_match:
	give_back(thread);
by_call:
	leave_by_call((struct opening){ FRAME, (uintptr_t)scope });
}

void perfctr_region_leave(void)
{
	leave(NULL, false);
}

void perfctr_region_leave_scope(const struct perfctr_site *site)
{
	leave(site, true);
}
