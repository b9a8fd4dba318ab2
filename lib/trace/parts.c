// SPDX-License-Identifier: LGPL-2.1-or-later
/* How the work is spread: over the ranks of a job, and the threads of a team. */
#include <sys/param.h>

#include "decode.h"

/* Above any real pid, and below the ids of ITT's tracks. */
#define FIRST_MADE_UP_ID 0x20000000

struct team_share {
	struct trace_name *name;
	uint64_t ns;
};

uint32_t trace_shown_id(struct trace_process *process, uint32_t id)
{
	struct decoder *decoder = process->decoder;
	uint64_t space = process->source.id_space;
	uintptr_t shown;

	if (!space || (!decoder->options.visit && !decoder->options.per_thread))
		return id;
	/* The tables hold one more, since 0 is no value. */
	shown = (uintptr_t)pair_table_get(&decoder->shown_ids, space, id);
	if (shown)
		return shown - 1;
	shown = pair_table_get(&decoder->taken_ids, id, 0) ?
			FIRST_MADE_UP_ID + decoder->shown_ids.count :
			id;
	if (!pair_table_put(&decoder->shown_ids, space, id,
			    (void *)(shown + 1)) ||
	    (shown == id &&
	     !pair_table_put(&decoder->taken_ids, id, 0, decoder)))
		decoder->error = -ENOMEM;
	return shown;
}

/* A team goes by name, since its first thread has callers that the others lack. */
void trace_add_share(struct trace_stack *stack, const struct trace_node *node,
		     uint64_t ns)
{
	struct trace_name *name =
		((struct trace_label *)node->call.label)->name;
	struct team_share *share;

	if (node->is_recursive)
		return;
	share = pair_table_get(&stack->shares, name->index, 0) ?:
			pair_table_add(&stack->shares, name->index, 0,
				       sizeof(*share));
	if (share)
		*share = (struct team_share){ name, share->ns + ns };
	else
		stack->process->decoder->error = -ENOMEM;
}

void trace_add_to_team(struct trace_stack *stack, const struct trace_task *task)
{
	uint64_t ns = task->item.total[0];

	if (!task->item.at.name->is_wait) {
		trace_add_share(stack, task->node,
				ns - MIN(task->waited_ns, ns));
		return;
	}
	/* Waits make all threads take as long as the slowest, so they are left out. */
	for (unsigned int i = 0; i < stack->depth; i++)
		stack->tasks[i].waited_ns += ns;
}

void trace_leave_teams(struct trace_thread *thread)
{
	struct pair_table *shares = &thread->stack.shares;

	for (size_t i = 0; i < shares->room; i++) {
		struct team_share *share = shares->slots[i].value;

		if (share)
			spread_add(&share->name->team, share->ns, thread->tid);
	}
	pair_table_free(shares, free);
}

/* Returns the part's time in its outermost regions. */
static double add_to_ranks(struct call_node *root, int rank)
{
	double all = 0;

	call_node_for_each_below(call, root) {
		struct trace_node *node = trace_node_of(call);
		uint64_t ns = call->amounts->total - node->earlier_ns;

		if (node->times.count == node->earlier_calls)
			continue;
		if (rank >= 0)
			spread_add(&node->ranks, ns, rank);
		all += call->parent == root ? ns : 0;
		node->earlier_ns = call->amounts->total;
		node->earlier_calls = node->times.count;
	}
	return all;
}

void trace_end_part(struct decoder *decoder, const struct origin *origin,
		    int place)
{
	int rank = origin ? rank_of(origin, place) : ORIGIN_NO_RANK;
	struct trace *trace = &decoder->trace;
	double ns;

	trace_close_threads(decoder);
	trace_close_links(decoder);
	ns = add_to_ranks(trace->root, rank);
	for (const struct trace_track *track = trace->tracks;
	     decoder->options.per_thread && track; track = track->next)
		ns += add_to_ranks(track->root, rank);
	if (origin && ranks_add(&trace->ranks, origin, place, ns))
		decoder->error = -ENOMEM;
	for (const struct trace_process *process = decoder->processes; process;
	     process = process->next)
		decoder->account.lacks_exit |= !process->has_exited;
	trace_free_processes(decoder);
	/* An exporter has written its headings. */
	decoder->has_final_events = decoder->options.visit;
}
