// SPDX-License-Identifier: LGPL-2.1-or-later
/* Follows a thread's switches from each of its readings to the next. */
#include <sys/param.h>

#include "switches.h"

static uint64_t ns_at(const struct trace_thread *thread, uint64_t ticks)
{
	if (ticks == UINT64_MAX)
		return UINT64_MAX;
	return trace_clock_ns(&thread->setup->clock,
			      thread->process->source.switches->first_ticks +
				      ticks);
}

static void look_ahead(const struct trace_thread *thread,
		       struct trace_schedule *schedule)
{
	schedule->next_ns = UINT64_MAX;
	if (schedule->block != schedule->end)
		schedule->next_ns = ns_at(
			thread, (*schedule->block)->words[schedule->word] >>
					TRACE_SWITCH_KIND_BITS);
}

static enum trace_state state_after(enum trace_state state, unsigned int kind)
{
	if (state == TRACE_UNSEEN && kind != PERFCTR_SWITCH_BORN)
		return state;
	switch (kind) {
	case PERFCTR_SWITCH_IN:
		return TRACE_RUNNING;
	case PERFCTR_SWITCH_BORN:
	case PERFCTR_SWITCH_PREEMPTED:
		return TRACE_WAITING;
	case PERFCTR_SWITCH_BLOCKED:
		return TRACE_SLEEPING;
	case PERFCTR_SWITCH_WOKEN:
		/* It may have been woken before it could go to sleep. */
		return state == TRACE_SLEEPING ? TRACE_WAITING : state;
	default:
		return TRACE_UNSEEN;
	}
}

/* Returns the state that the next switch leads to, and moves past it. */
static enum trace_state take_switch(const struct trace_thread *thread,
				    struct trace_schedule *schedule)
{
	const struct trace_switch_block *block = *schedule->block;
	uint64_t word = block->words[schedule->word];

	if (++schedule->word == block->nr_words) {
		schedule->block++;
		schedule->word = 0;
	}
	look_ahead(thread, schedule);
	return state_after(schedule->state,
			   word & ((1 << TRACE_SWITCH_KIND_BITS) - 1));
}

static size_t first_block_of(const struct trace_switches *switches,
			     uint32_t own_tid)
{
	size_t low = 0, high = switches->nr_blocks;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (switches->blocks[middle]->own_tid < own_tid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int likelihood(const struct trace_schedule *schedule)
{
	return (schedule->state != TRACE_UNSEEN) +
	       (schedule->state == TRACE_RUNNING);
}

/* Each pid namespace may have a thread of this id. Ours runs at its first reading. */
static void find_switches(struct trace_thread *thread)
{
	const struct trace_switches *switches =
		thread->process->source.switches;
	struct trace_schedule best = { .state = TRACE_UNSEEN }, other;
	size_t i = first_block_of(switches, thread->tid);
	bool is_tied = false;

	while (i < switches->nr_blocks &&
	       switches->blocks[i]->own_tid == thread->tid) {
		other = (struct trace_schedule){ .block = &switches->blocks[i],
						 .state = TRACE_UNSEEN };
		while (i < switches->nr_blocks &&
		       switches->blocks[i]->own_tid == thread->tid &&
		       switches->blocks[i]->tid == (*other.block)->tid)
			i++;
		other.end = &switches->blocks[i];
		look_ahead(thread, &other);
		while (other.block != other.end && other.next_ns <= thread->ns)
			other.state = take_switch(thread, &other);
		if (likelihood(&other) < likelihood(&best))
			continue;
		is_tied = likelihood(&other) == likelihood(&best);
		best = other;
	}
	if (is_tied || !best.block)
		best = (struct trace_schedule){ .state = TRACE_UNSEEN,
						.next_ns = UINT64_MAX };
	/* Its switch in may have been lost. */
	if (best.state != TRACE_UNSEEN)
		best.state = TRACE_RUNNING;
	best.ns = best.since = thread->ns;
	thread->schedule = best;
}

/* Does a gap lie in the time from where the thread has got to, up to @ns? */
static bool meets_gap(struct trace_thread *thread, uint64_t ns)
{
	const struct trace_switches *switches =
		thread->process->source.switches;
	struct trace_schedule *schedule = &thread->schedule;

	while (schedule->gap_to <= schedule->ns &&
	       schedule->next_gap < switches->nr_gaps) {
		const struct trace_gap *gap =
			&switches->gaps[schedule->next_gap++];

		schedule->gap_from = ns_at(thread, gap->from);
		schedule->gap_to = ns_at(thread, gap->to);
	}
	return ns > schedule->gap_from;
}

/* Ends the thread's state at where it has got to, and shows it if it is off a CPU. */
static void enter_state(struct trace_thread *thread, enum trace_state state)
{
	struct trace_schedule *schedule = &thread->schedule;
	struct decoder *decoder = thread->process->decoder;
	uint64_t length = schedule->ns - schedule->since;

	if (state == schedule->state)
		return;
	if (schedule->state < TRACE_NR_OFF_CPU && length &&
	    decoder->options.visit) {
		const struct trace_site *site =
			&thread->process->source.switches
				 ->sites[schedule->state];
		struct trace_item item = {
			.kind = TRACE_ITEM_OVERLAPPED,
			.at = { site->name, thread->stack.track,
				schedule->since },
			.site = site,
			.end = schedule->ns,
			.begin_order = decoder->order,
			.end_order = decoder->order + 1,
			.total = { length },
			.self = { length },
		};

		decoder->order += 2;
		trace_deliver(decoder, &item);
	}
	schedule->state = state;
	schedule->since = schedule->ns;
}

static void pass_time(struct trace_thread *thread, uint64_t ns, bool counts)
{
	struct trace_schedule *schedule = &thread->schedule;

	if (ns <= schedule->ns)
		return;
	if (schedule->state != TRACE_UNSEEN && meets_gap(thread, ns))
		enter_state(thread, TRACE_IN_DOUBT);
	if (counts && schedule->state != TRACE_RUNNING)
		thread->off_cpu.ns[MIN(schedule->state, TRACE_IN_DOUBT)] +=
			ns - schedule->ns;
	schedule->ns = ns;
}

void trace_follow_switches(struct trace_thread *thread, uint64_t ns,
			   bool counts)
{
	struct trace_schedule *schedule = &thread->schedule;

	if (!schedule->ns)
		find_switches(thread);
	while (schedule->block != schedule->end && schedule->next_ns <= ns) {
		pass_time(thread, schedule->next_ns, counts);
		enter_state(thread, take_switch(thread, schedule));
	}
	pass_time(thread, ns, counts);
	/* It has just made a reading. */
	if (schedule->state == TRACE_IN_DOUBT)
		enter_state(thread, TRACE_RUNNING);
}

void trace_leave_switches(struct trace_thread *thread)
{
	if (thread->schedule.ns)
		enter_state(thread, TRACE_UNSEEN);
}

void trace_split_time(const struct trace_task *task,
		      const struct trace_thread *thread)
{
	uint64_t left = task->item.total[0];
	struct trace_node *node = task->node;

	if (!thread->process->source.switches ||
	    thread->off_cpu.ns[TRACE_IN_DOUBT] !=
		    task->off_cpu.ns[TRACE_IN_DOUBT]) {
		node->lacks_split = true;
		thread->process->decoder->unsplit_tasks++;
		return;
	}
	for (int i = 0; i < TRACE_NR_OFF_CPU; i++) {
		uint64_t ns =
			MIN(thread->off_cpu.ns[i] - task->off_cpu.ns[i], left);

		node->off_cpu_ns[i] += ns;
		left -= ns;
	}
	node->split_calls++;
}
