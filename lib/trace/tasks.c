// SPDX-License-Identifier: LGPL-2.1-or-later
/* A task from its begin to its end: its amounts, and its place in the tree. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

static uint64_t at_least(uint64_t value, uint64_t least)
{
	return value > least ? value : least;
}

static void add_heap_use(struct trace_heap_use *sum,
			 const struct trace_heap_use *use)
{
	sum->allocations += use->allocations;
	sum->allocated_bytes += use->allocated_bytes;
	sum->frees += use->frees;
	sum->freed_bytes += use->freed_bytes;
}

void trace_deliver(struct decoder *decoder, struct trace_item *item)
{
	struct trace *trace = &decoder->trace;

	if (item->at.ns < trace->first_ns)
		trace->first_ns = item->at.ns;
	trace->last_ns = at_least(trace->last_ns, item->end);
	/* Only a visitor has anything kept for it. */
	if (!decoder->options.visit)
		return;
	trace_sizes_sort(&item->sizes);
	if (!decoder->error &&
	    decoder->options.visit(item, decoder->options.data))
		decoder->error = -ECANCELED;
	for (unsigned int i = 0; i < item->nr_arguments; i++)
		if (item->arguments[i].value.type == TRACE_TEXT)
			free(item->arguments[i].value.text);
	free(item->arguments);
	free(item->stack);
	free(item->sizes.rows);
}

void trace_task_start(struct trace_task *task, struct trace_thread *thread,
		      enum trace_kind kind, const struct trace_site *site,
		      struct trace_track *track, uint64_t ns)
{
	size_t size = thread->nr_amounts * sizeof(uint64_t);

	task->item = (struct trace_item){
		.kind = kind,
		.at = { site->name, track, ns ?: thread->ns },
		.site = site,
		.begin_order = thread->process->decoder->order++,
	};
	task->id = (struct trace_id){ 0 };
	task->reader = ns ? 0 : thread->serial;
	memcpy(task->counts, thread->counts, size);
	memcpy(task->costs, thread->costs, size);
	memset(task->inner, 0, sizeof(task->inner));
	task->waited_ns = 0;
	task->off_cpu = thread->off_cpu;
}

/*
 * Fills in the amounts. @thread is NULL unless its reading is the task's end.
 * Its outermost tasks are summed in @inside.
 */
static void measure(struct trace_task *task, struct decoder *decoder,
		    const struct trace_thread *thread, uint64_t *inside)
{
	struct trace_item *item = &task->item;
	unsigned int nr_amounts;

	if (thread && thread->serial != task->reader)
		thread = NULL;
	nr_amounts = thread ? thread->nr_amounts : 1;
	item->counted = nr_amounts > 1;
	item->status = item->counted ? thread->status : 0;
	for (unsigned int i = 0; i < nr_amounts; i++) {
		uint64_t raw = i ? thread->counts[i] - task->counts[i] :
				   item->end - item->at.ns;
		uint64_t cost = thread ? thread->costs[i] - task->costs[i] : 0;

		if (i && thread->lost >> i & 1) {
			item->total[i] = item->self[i] = PERFCTR_NO_VALUE;
			continue;
		}
		cost = (cost + TRACE_COST_SCALE / 2) / TRACE_COST_SCALE;
		if (thread && !i)
			cost = (__int128)cost * 1000000000 /
			       thread->setup->clock.hz;
		item->total[i] =
			at_least(at_least(raw, cost) - cost,
				 task->inner[i] < raw ? task->inner[i] : raw);
		item->self[i] = at_least(item->total[i], task->inner[i]) -
				task->inner[i];
		if (inside) {
			decoder->trace.subtracted[i] += raw - item->total[i];
			inside[i] += item->total[i];
		}
	}
	if (thread && decoder->trace.has_switches)
		trace_split_time(task, thread);
}

static void count_and_deliver(struct trace_task *task, struct decoder *decoder)
{
	struct trace_item *item = &task->item;
	struct trace_node *node = task->node;

	item->end_order = decoder->order++;
	decoder->open_tasks += item->open;
	trace_statistic_add(&item->at.name->times, item->total[0]);
	trace_statistic_add(&node->times, item->total[0]);
	trace_mark_used(node);
	node->counted_calls += item->counted;
	node->open_calls += item->open;
	node->status |= item->status;
	node->sees_heap |= item->sees_heap;
	for (unsigned int i = 0; i <= decoder->trace.nr_events; i++) {
		trace_add_amount(&node->call.amounts[i].total, item->total[i]);
		trace_add_amount(&node->call.amounts[i].self, item->self[i]);
	}
	if (item->sees_heap)
		add_heap_use(&node->total_heap, &item->total_heap);
	trace_deliver(decoder, item);
}

void trace_task_stop(struct trace_task *task, struct decoder *decoder,
		     const struct trace_thread *thread, uint64_t ns)
{
	task->item.end =
		at_least(ns || !thread ? ns : thread->ns, task->item.at.ns);
	measure(task, decoder, ns ? NULL : thread, NULL);
	count_and_deliver(task, decoder);
}

struct trace_task *trace_push(struct trace_thread *thread,
			      struct trace_stack *stack,
			      const struct trace_site *site, uint64_t ns)
{
	struct decoder *decoder = thread->process->decoder;
	struct call_node *parent;
	struct trace_node *node;
	struct trace_task *task;

	if (stack->depth == TRACE_MAX_DEPTH)
		return NULL;
	if (stack->depth == stack->capacity) {
		task = trace_grow(decoder, stack->tasks, stack->capacity,
				  sizeof(*task));
		if (!task)
			return NULL;
		stack->tasks = task;
		stack->capacity++;
	}
	task = &stack->tasks[stack->depth];
	parent = stack->depth ? &task[-1].node->call : stack->track->root;
	node = trace_node_in(decoder, parent, site->name, TRACE_ITEM_TASK);
	if (!node)
		return NULL;
	stack->depth++;
	trace_task_start(task, thread, TRACE_ITEM_TASK, site, stack->track, ns);
	task->node = node;
	task->item.sees_heap = thread->sees_heap && stack == &thread->stack;
	task->item.parent = task > stack->tasks ? task[-1].item.at.name : NULL;
	/* On a thread, a time in the future could cut across later tasks. */
	task->item.nests = task->item.at.ns >= stack->floor &&
			   (stack != &thread->stack || ns <= thread->ns);
	if (task->item.nests)
		stack->floor = task->item.at.ns;
	return task;
}

static void pop(struct trace_stack *stack, struct trace_thread *reader,
		uint64_t end, uint64_t latest)
{
	struct trace_task *task = &stack->tasks[--stack->depth];
	struct trace_task *parent = stack->depth ? task - 1 : NULL;
	struct decoder *decoder = stack->process->decoder;
	struct trace_item *item = &task->item;

	item->end = at_least(end, item->at.ns);
	item->nests &= item->end >= stack->floor && item->end <= latest;
	if (item->nests)
		stack->floor = item->end;
	measure(task, decoder, reader,
		!parent && reader && stack == &reader->stack ? reader->inside :
							       NULL);
	if (parent) {
		parent->item.sees_heap |= item->sees_heap;
		add_heap_use(&parent->item.total_heap, &item->total_heap);
		if (item->nests ||
		    (!parent->reader && item->at.ns >= parent->item.at.ns))
			for (unsigned int i = 0; i <= decoder->trace.nr_events;
			     i++)
				trace_add_amount(&parent->inner[i],
						 item->total[i]);
	}
	if (reader && stack == &reader->stack)
		trace_add_to_team(stack, task);
	count_and_deliver(task, decoder);
}

void trace_pop(struct trace_thread *thread, struct trace_stack *stack,
	       uint64_t ns)
{
	if (stack->depth)
		pop(stack, ns ? NULL : thread, ns ?: thread->ns,
		    stack == &thread->stack ? thread->ns : UINT64_MAX);
}

void trace_pop_crossed(struct trace_thread *thread, unsigned int depth)
{
	struct trace_stack *stack = &thread->stack;
	struct trace_task *place = &stack->tasks[depth], task = *place;

	stack->depth--;
	memmove(place, place + 1, (stack->depth - depth) * sizeof(*place));
	/*
	 * Those that outlive it were never its callees, and move up beside it. Or
	 * coroutines that take turns would deepen the tree at every turn.
	 */
	for (struct trace_task *other = place;
	     other < stack->tasks + stack->depth; other++) {
		other->node = trace_node_in(stack->process->decoder, task.node->call.parent, other->item.at.name, TRACE_ITEM_TASK) ?: other->node;
		other->item.parent = task.item.parent;
	}
	/* The next task is now the outermost, and accounts for the rest. */
	if (!depth && stack->depth && task.reader && place->reader) {
		thread->inside[0] += place->item.at.ns - task.item.at.ns;
		for (unsigned int i = 1; i < thread->nr_amounts; i++)
			thread->inside[i] += place->counts[i] - task.counts[i];
	}
	task.item.nests = false;
	task.node->crossed_calls++;
	trace_task_stop(&task, stack->process->decoder, thread, 0);
	trace_add_to_team(stack, &task);
}

void trace_abandon(struct trace_thread *thread, uint64_t depth)
{
	struct trace_stack *stack = &thread->stack;

	while (stack->depth > depth) {
		stack->tasks[stack->depth - 1].item.open = true;
		trace_pop(thread, stack, 0);
	}
}

void trace_pop_all(struct trace_thread *thread, struct trace_stack *stack)
{
	uint64_t end = thread && thread->has_exited ? thread->ns :
						      stack->process->last_ns;

	if (thread && stack->depth && stack->process->source.switches)
		trace_follow_switches(thread, end, true);
	while (stack->depth) {
		stack->tasks[stack->depth - 1].item.open = true;
		pop(stack, thread, at_least(end, stack->floor), UINT64_MAX);
	}
	free(stack->tasks);
}

void trace_charge(struct trace_thread *thread, bool is_free, uint64_t size)
{
	struct decoder *decoder = thread->process->decoder;
	struct trace_heap_use use = { 0 }, *held;
	struct trace_task *task;

	if (!thread->stack.depth)
		return;
	task = &thread->stack.tasks[thread->stack.depth - 1];
	if (is_free)
		use = (struct trace_heap_use){ .frees = 1,
					       .freed_bytes = size };
	else
		use = (struct trace_heap_use){ .allocations = 1,
					       .allocated_bytes = size };
	decoder->trace.has_heap = thread->sees_heap = true;
	task->item.sees_heap = true;
	add_heap_use(&task->item.self_heap, &use);
	add_heap_use(&task->item.total_heap, &use);
	if (decoder->options.visit)
		trace_sizes_add(decoder, &task->item.sizes, size, is_free);
	else
		trace_sizes_add(decoder, &task->node->sizes, size, is_free);
	held = &task->node->self_heap;
	add_heap_use(held, &use);
	if (held->allocated_bytes > held->freed_bytes + task->node->peak_bytes)
		task->node->peak_bytes =
			held->allocated_bytes - held->freed_bytes;
}
