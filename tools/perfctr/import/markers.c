// SPDX-License-Identifier: LGPL-2.1-or-later
/* The slices, counters and marks that threads write to trace_marker. */
#include <sys/param.h>

#include "state.h"

static void deliver(struct import *import, struct trace_item *item,
		    struct slice *slice, bool begins_with_parent)
{
	struct trace_argument argument = TEXT_ARGUMENT("name", slice->text);

	item->arguments = &argument;
	item->nr_arguments = !!slice->text;
	import_deliver(import, item, begins_with_parent);
	free(slice->text);
}

static void begin(struct import *import, struct thread *thread,
		  const char *name)
{
	if (thread->depth == TRACE_MAX_DEPTH) {
		thread->too_deep++;
		import->nr_dropped++;
		return;
	}
	if (thread->depth == thread->room) {
		thread->room = 2 * thread->room ?: 2;
		thread->slices = allocated(reallocarray(
			thread->slices, thread->room, sizeof(struct slice)));
	}
	thread->slices[thread->depth++] =
		import_slice(import, MARKER_DOMAIN, name);
}

static void end(struct import *import, struct thread *thread, bool is_open)
{
	struct slice *slice = &thread->slices[--thread->depth];
	struct slice *parent = thread->depth ? slice - 1 : NULL;
	struct trace_item item = import_item(import, TRACE_ITEM_TASK,
					     import_thread_row(import, thread),
					     slice);

	item.open = is_open;
	item.nests =
		!thread->is_traced ||
		edges_allow(&import->edges, thread->tid, item.at.ns, item.end);
	if (parent) {
		item.parent = parent->name;
		parent->inner_ns += item.total[0];
	}
	deliver(import, &item, slice,
		item.nests && parent && parent->ns == slice->ns);
}

static void mark(struct import *import, const struct ftrace_event *event)
{
	bool is_counter = event->kind == FTRACE_COUNTER;
	const struct thread *thread = import_thread(import, event->task.tid);
	struct slice slice = import_slice(import, MARKER_DOMAIN, event->name);
	struct trace_item item = import_item(
		import, is_counter ? TRACE_ITEM_COUNTER : TRACE_ITEM_MARKER,
		import_row(import, event), &slice);

	item.value = (struct trace_value){ .type = TRACE_REAL,
					   .real = event->value };
	/* Under a shared name it would be mixed up with other counters. */
	if (is_counter && slice.text) {
		import->nr_dropped++;
		free(slice.text);
		return;
	}
	deliver(import, &item, &slice,
		!is_counter && thread && thread->depth &&
			thread->slices[thread->depth - 1].ns == slice.ns);
}

void import_marker(struct import *import, const struct ftrace_event *event)
{
	struct thread *writer;

	if (!event) {
		import_for_each_thread(thread, import) while (thread->depth)
			end(import, thread, true);
		return;
	}
	writer = import_thread(import, event->task.tid);
	if (event->kind == FTRACE_COUNTER || event->kind == FTRACE_MARK) {
		mark(import, event);
		return;
	}
	if (!writer)
		return;
	/* Two CPUs' clocks may differ by a little. */
	writer->floor = import->now = MAX(import->now, writer->floor);
	if (event->kind == FTRACE_BEGIN)
		begin(import, writer, event->name);
	else if (writer->too_deep)
		writer->too_deep--;
	else if (writer->depth)
		end(import, writer, false);
}
