// SPDX-License-Identifier: LGPL-2.1-or-later
/* Programs that do not return the way they came: signals, longjmp, coroutines. */
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

#include "tracer.h"

/* No compiler inlines a function into itself so many times. */
#define MOST_SCOPES_IN_A_FRAME 64

/* More than _start() has, and less than what lies between that and main(). */
#define START_FRAME_SIZE 128

/* Where the main thread's stack began. */
extern void *__libc_stack_end;

struct call_chain {
	bool has_signal;
	bool is_complete;
	uintptr_t outermost_frame;
};

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context,
				      void *data)
{
	struct call_chain *chain = data;
	int was_interrupted = 0;

	chain->is_complete = !_Unwind_GetIPInfo(context, &was_interrupted);
	chain->has_signal |= was_interrupted;
	chain->outermost_frame = _Unwind_GetCFA(context);
	return _URC_NO_REASON;
}

static struct call_chain unwind(void)
{
	struct call_chain chain = { 0 };
	struct tracer_hold hold;

	tracer_hold(&hold);
	_Unwind_Backtrace(note_frame, &chain);
	tracer_release(&hold);
	return chain;
}

bool jumps_may_be_in_handler(void)
{
	struct call_chain chain = unwind();
	struct sigaction action;
	sigset_t blocked;

	if (chain.has_signal || chain.is_complete)
		return chain.has_signal;
	/* Some code has no unwind tables. A handler runs with its signal blocked. */
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int signal = 1; signal < NSIG; signal++)
		if (sigismember(&blocked, signal) == 1 &&
		    !sigaction(signal, NULL, &action) &&
		    action.sa_handler != SIG_DFL &&
		    action.sa_handler != SIG_IGN)
			return true;
	return false;
}

void jumps_recover(struct tracer_thread *thread)
{
	const char *end = (char *)thread->window.chunk + thread->window.size;
	struct tracer_hold hold;

	tracer_hold(&hold);
	/* It may have finished a record and not moved on, or have half of one. */
	while (*thread->cursor)
		thread->cursor +=
			trace_words((union trace_head *)thread->cursor);
	memset(thread->cursor, 0,
	       MIN(end - (char *)thread->cursor, TRACE_MAX_RECORD));
	thread->idle_call = NULL;
	/* Jump after jump must not use up the room that is kept for an end. */
	thread->call_written = true;
	tracer_read(thread, thread->call, TRACE_CALL);
	if (thread->cursor < thread->limit ||
	    call_move(thread, 2 * (2 + thread->nr_events))) {
		tracer_local.ready = thread;
		call_begin();
		emit_ending(thread, TRACE_ABANDONED,
			    nesting_depth(&thread->nesting));
		call_end(thread);
	}
	tracer_release(&hold);
}

static struct stack_bounds find_own_stack(void)
{
	uintptr_t high = (uintptr_t)__libc_stack_end;
	struct tracer_hold hold;
	pthread_attr_t attributes;
	struct rlimit limit;
	size_t size = 0;
	void *low = NULL;

	/* For this thread pthread_getattr_np() would need a descriptor. */
	if (gettid() == getpid() && !getrlimit(RLIMIT_STACK, &limit))
		return (struct stack_bounds){
			high - MIN(limit.rlim_cur, 1UL << 30), high
		};
	tracer_hold(&hold);
	if (!pthread_getattr_np(pthread_self(), &attributes)) {
		pthread_attr_getstack(&attributes, &low, &size);
		pthread_attr_destroy(&attributes);
	}
	tracer_release(&hold);
	return (struct stack_bounds){ (uintptr_t)low, (uintptr_t)low + size };
}

static bool is_on_own_stack(struct tracer_thread *thread, uintptr_t frame)
{
	if (!thread->stack.high)
		thread->stack = find_own_stack();
	return frame >= thread->stack.low && frame < thread->stack.high;
}

/* Is @other on the same stack as @frame, which is on the one in use? */
static bool is_same_stack(struct tracer_thread *thread, uintptr_t frame,
			  uintptr_t other)
{
	if (frames_are_near(frame, other))
		return true;
	if (!is_on_own_stack(thread, frame) || !is_on_own_stack(thread, other))
		return false;
	/* A coroutine's stack may be an array in one of main()'s frames. */
	return thread->stack.high != (uintptr_t)__libc_stack_end ||
	       unwind().outermost_frame + START_FRAME_SIZE >=
		       thread->stack.high;
}

static struct opening opening_at(const struct nesting *nesting, int depth)
{
	const struct opening *opening = &task_at(nesting, depth)->opening;

	return (struct opening){ opening->frame & ~NOT_QUICK,
				 opening->scope & ~NOT_QUICK };
}

/* A scope has its own begin, or none: it may have begun before a fork. */
static int match_scope(const struct nesting *nesting, struct opening end)
{
	int found = -1;

	for (int depth = nesting_depth(nesting); depth--;) {
		struct opening begin = opening_at(nesting, depth);

		if (begin.scope != end.scope)
			continue;
		if (frames_are_near(begin.frame, end.frame))
			return depth;
		if (found < 0)
			found = depth;
	}
	return found;
}

int jumps_match_end(struct tracer_thread *thread, const struct emission *end)
{
	const struct nesting *nesting = &thread->nesting;
	uintptr_t frame = end->opening.frame;
	int innermost = nesting_depth(nesting) - 1, depth;

	if (end->opening.scope)
		return match_scope(nesting, end->opening);
	for (depth = innermost; depth >= 0; depth--)
		if (frames_are_near(opening_at(nesting, depth).frame, frame))
			break;
	/* On one stack, a function may end what another began. */
	if (depth < 0 || depth == innermost ||
	    is_same_stack(thread, frame, opening_at(nesting, innermost).frame))
		return innermost;
	return depth;
}

static void abandon_from(struct tracer_thread *thread, unsigned int depth)
{
	if (depth == nesting_depth(&thread->nesting))
		return;
	emit_ending(thread, TRACE_ABANDONED, depth);
	nesting_set_depth(&thread->nesting, depth);
}

void jumps_drop_inner(struct tracer_thread *thread, unsigned int depth)
{
	uintptr_t frame = opening_at(&thread->nesting, depth).frame;
	unsigned int kept = nesting_depth(&thread->nesting);

	for (; kept > depth + 1; kept--) {
		struct opening inner = opening_at(&thread->nesting, kept - 1);

		if (!inner.scope || !is_same_stack(thread, frame, inner.frame))
			break;
	}
	abandon_from(thread, kept);
}

void jumps_drop_repeats(struct tracer_thread *thread)
{
	struct opening last = opening_at(&thread->nesting, TRACE_MAX_DEPTH - 1);
	unsigned int first = TRACE_MAX_DEPTH, repeats = 0;

	for (unsigned int depth = TRACE_MAX_DEPTH; last.scope && depth--;) {
		struct opening other = opening_at(&thread->nesting, depth);

		if (!other.scope)
			break;
		if (other.scope == last.scope && other.frame == last.frame) {
			first = depth;
			repeats++;
		}
	}
	if (repeats > MOST_SCOPES_IN_A_FRAME)
		abandon_from(thread, first);
}
