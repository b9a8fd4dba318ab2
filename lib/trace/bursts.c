// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Sums up a run of packed readings for a summary, which takes its time from the
 * measured program. The three amounts are small, and go through the arithmetic
 * of tasks.c side by side. Only what the run leaves open becomes a real task.
 */
#include <sys/param.h>

#include "decode.h"

#define NR_AMOUNTS 3
#define COST_SHIFT __builtin_ctz(TRACE_COST_SCALE)
/* With these, nothing that a run adds up can pass 31 bits. */
#define MOST_READINGS 1024
#define LARGEST_GAP (1 << 20)
#define DEEPEST 64

/* An open task. The first stands for what is around the run. */
struct frame {
	trace_lanes own; /* the program's amounts, times TRACE_COST_SCALE */
	trace_lanes inner;
	struct trace_node *node;
	uint64_t word;
};

struct run {
	struct trace_thread *thread;
	uint64_t costs[NR_AMOUNTS]; /* the thread's, before the run */
	/* To a begin and to an end: from the last reading, a begin, an end. */
	trace_lanes gaps[3][2];
	trace_lanes outermost; /* those tasks' amounts with the costs left in */
	struct trace_node *with_calls;
	struct frame frames[DEEPEST];
};

static inline trace_lanes lanes_of(uint64_t word)
{
	typedef uint16_t fields __attribute__((vector_size(16)));
	typedef uint64_t words __attribute__((vector_size(16)));

	return (trace_lanes)__builtin_shufflevector((fields)(words){ word },
						    (fields){ 0 }, 0, 8, 1, 9,
						    2, 10, 3, 11);
}

static inline trace_lanes larger(trace_lanes a, trace_lanes b)
{
	trace_lanes excess = a - b;

	return a - (excess & excess >> 31);
}

static inline int32_t tag_of(uint64_t word)
{
	return (int64_t)word >> 48;
}

/* The key of 0 that a node starts with is an end's, so it matches no begin. */
static inline bool is_last_callee(const struct trace_node *caller,
				  uint64_t word)
{
	return (uint32_t)(tag_of(word) - TRACE_TAG_END) ==
	       caller->burst.callee_key;
}

static bool find_gaps(struct run *run)
{
	const unsigned int sides[] = {
		run->thread->side,
		trace_side(TRACE_EDGE_BEGIN, TRACE_FORM_PACKED),
		trace_side(TRACE_EDGE_END, TRACE_FORM_PACKED)
	};
	uint64_t gap, all = 0;

	for (int from = 0; from < 3; from++)
		for (int to = 0; to < 2; to++) {
			run->gaps[from][to] = (trace_lanes){ 0 };
			for (int i = 0; i < NR_AMOUNTS; i++) {
				gap = run->thread->setup->gaps[sides[from]]
							      [sides[1 + to]][i];
				run->gaps[from][to][i] = gap;
				all |= gap;
			}
		}
	return all < LARGEST_GAP;
}

static const struct trace_site *site_of(const struct run *run, int32_t tag)
{
	return trace_site_at(run->thread->process, -tag);
}

/* Returns false for a task that must go the long way. */
static __attribute__((noinline)) bool
find_callee(struct run *run, struct trace_node *caller, int32_t tag)
{
	struct trace_name *name;
	struct trace_node *node;

	if (tag >= 0 || tag < -TRACE_MAX_PACKED_SITE)
		return false;
	name = site_of(run, tag)->name;
	if (name->is_wait)
		return false;
	node = trace_node_in(run->thread->process->decoder, &caller->call, name,
			     TRACE_ITEM_TASK);
	if (!node)
		return false;
	caller->burst.callee_key = tag - TRACE_TAG_END;
	caller->burst.callee = node;
	return true;
}

/* Brings the thread to the reading in @word, with @own for the program's part. */
static void move_thread(const struct run *run, uint64_t word, trace_lanes own)
{
	struct trace_thread *thread = run->thread;
	trace_lanes amounts = lanes_of(word);
	trace_lanes costs = (amounts << COST_SHIFT) - own;
	uint64_t ns;

	for (int i = 0; i < NR_AMOUNTS; i++) {
		thread->counts[i] = thread->last_long[i] + amounts[i];
		thread->costs[i] = run->costs[i] + costs[i];
	}
	ns = trace_clock_ns(&thread->setup->clock, thread->counts[0]);
	thread->ns = MAX(thread->ns, ns);
	thread->process->last_ns = MAX(thread->process->last_ns, ns);
	thread->type = tag_of(word) == TRACE_TAG_END ? TRACE_END : TRACE_BEGIN;
	thread->side =
		trace_side(trace_edge_of(thread->type), TRACE_FORM_PACKED);
}

static uint64_t amount_in(const struct run *run, trace_lanes lanes, int i)
{
	uint64_t amount = (uint32_t)lanes[i], hz = run->thread->setup->clock.hz;

	return i ? amount : (amount * 1000000000 + hz / 2) / hz;
}

static void add_calls(const struct run *run, struct trace_node *node)
{
	struct trace_thread *thread = run->thread;
	struct trace_burst_sums *sums = &node->burst;

	for (int i = 0; i < NR_AMOUNTS; i++) {
		trace_add_amount(&node->call.amounts[i].total,
				 amount_in(run, sums->total, i));
		trace_add_amount(&node->call.amounts[i].self,
				 amount_in(run, sums->self, i));
	}
	trace_add_share(&thread->stack, node, amount_in(run, sums->total, 0));
	thread->process->decoder->order += 2 * sums->calls;
	node->times.count += sums->calls;
	node->counted_calls += sums->calls;
	node->status |= thread->status;
	node->sees_heap |= thread->sees_heap;
	trace_mark_used(node);
	sums->total = sums->self = (trace_lanes){ 0 };
	sums->calls = 0;
}

/* The tasks that have ended directly in @frame are in the innermost real one. */
static void add_inner(const struct run *run, const struct frame *frame)
{
	struct trace_thread *thread = run->thread;
	struct trace_stack *stack = &thread->stack;

	for (int i = 0; i < NR_AMOUNTS; i++) {
		uint64_t amount = amount_in(run, frame->inner, i);

		if (stack->depth) {
			trace_add_amount(
				&stack->tasks[stack->depth - 1].inner[i],
				amount);
			continue;
		}
		thread->inside[i] += amount;
		thread->process->decoder->trace.subtracted[i] +=
			amount_in(run, run->outermost, i) - amount;
	}
}

static void finish(struct run *run, const struct frame *innermost)
{
	struct trace_thread *thread = run->thread;

	for (struct trace_node *node = run->with_calls; node;
	     node = node->burst.next)
		add_calls(run, node);
	add_inner(run, run->frames);
	for (const struct frame *frame = run->frames + 1; frame <= innermost;
	     frame++) {
		move_thread(run, frame->word, frame->own);
		if (!trace_push(thread, &thread->stack,
				site_of(run, tag_of(frame->word)), 0))
			return;
		add_inner(run, frame);
	}
}

/* @own and @amounts are what has been added since @task began in @outer. */
static inline void end_task(struct run *run, struct frame *outer,
			    struct frame task, trace_lanes own,
			    trace_lanes amounts)
{
	struct trace_burst_sums *sums = &task.node->burst;
	/* The cost is rounded half up, so what it leaves is rounded half down. */
	trace_lanes total = larger(
		(own + (TRACE_COST_SCALE / 2 - 1)) >> COST_SHIFT, task.inner);

	if (__builtin_expect(!sums->calls++, 0)) {
		sums->next = run->with_calls;
		run->with_calls = task.node;
	}
	sums->total += total;
	sums->self += total - task.inner;
	outer->inner += total;
	if (outer == run->frames)
		run->outermost += amounts;
}

static const uint64_t *sum(struct run *run, const uint64_t *next,
			   const uint64_t *end)
{
	const trace_lanes *gaps = run->gaps[0];
	struct frame *frame = run->frames;
	trace_lanes costs = { 0 };
	uint64_t word, after;

	for (; next < end; next++) {
		word = *(const volatile uint64_t *)next;
		if (tag_of(word) == TRACE_TAG_END) {
			if (frame == run->frames)
				break;
			costs += gaps[1];
			end_task(run, frame - 1, *frame,
				 (lanes_of(word) << COST_SHIFT) - costs -
					 frame->own,
				 lanes_of(word) - lanes_of(frame->word));
			frame--;
			gaps = run->gaps[2];
			continue;
		}
		if (frame == run->frames + DEEPEST - 1)
			break;
		if (__builtin_expect(!is_last_callee(frame->node, word), 0)) {
			uint64_t lookup = word;

			if (tag_of(word) == TRACE_TAG_LOOKUP && next + 1 < end)
				word = ((const volatile uint64_t *)next)[1];
			if (tag_of(word) == TRACE_TAG_END ||
			    (!is_last_callee(frame->node, word) &&
			     !find_callee(run, frame->node, tag_of(word))))
				break;
			costs += (lanes_of(word) - lanes_of(lookup))
				 << COST_SHIFT;
			next += word != lookup;
		}
		costs += gaps[0];
		after = next + 1 < end ? ((const volatile uint64_t *)next)[1] :
					 0;
		/* Most tasks have none inside, and need no frame. */
		if (tag_of(after) == TRACE_TAG_END) {
			const struct frame leaf = {
				.node = frame->node->burst.callee
			};
			trace_lanes amounts = lanes_of(after) - lanes_of(word);

			end_task(run, frame, leaf,
				 (amounts << COST_SHIFT) - run->gaps[1][1],
				 amounts);
			costs += run->gaps[1][1];
			gaps = run->gaps[2];
			next++;
			continue;
		}
		frame[1] =
			(struct frame){ (lanes_of(word) << COST_SHIFT) - costs,
					{ 0 },
					frame->node->burst.callee,
					word };
		frame++;
		gaps = run->gaps[1];
	}
	if (gaps == run->gaps[0])
		return next;
	finish(run, frame);
	move_thread(run, next[-1], (lanes_of(next[-1]) << COST_SHIFT) - costs);
	return next;
}

const uint64_t *trace_sum_burst(struct trace_thread *thread,
				const uint64_t *next, const uint64_t *end)
{
	const struct trace_stack *stack = &thread->stack;
	const uint64_t *first = next;
	struct run run;

	if (thread->nr_amounts != NR_AMOUNTS || thread->lost || !thread->type ||
	    thread->type == TRACE_LOOKUP || tag_of(*next) == TRACE_TAG_END ||
	    stack->depth + DEEPEST > TRACE_MAX_DEPTH)
		return next;
	run.thread = thread;
	if (!find_gaps(&run))
		return next;
	for (int i = 0; i < NR_AMOUNTS; i++)
		run.costs[i] = thread->costs[i];
	run.outermost = (trace_lanes){ 0 };
	run.with_calls = NULL;
	run.frames[0] = (struct frame){
		.node = stack->depth ? stack->tasks[stack->depth - 1].node :
				       trace_node_of(stack->track->root)
	};
	next = sum(&run, next, next + MIN(end - next, MOST_READINGS));
	thread->process->decoder->nr_readings[TRACE_FORM_PACKED] +=
		next - first;
	return next;
}
