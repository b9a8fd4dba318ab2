// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rows, names and items that the imported events become. */
#include <string.h>
#include <sys/param.h>

#include "lib/trace/decode.h"
#include "lib/trace/timeline.h"
#include "state.h"

/* Between the ids that a trace makes up for threads and those of ITT's tracks. */
#define CPUS_PID 0x3f000000
/* Some programs number each slice in its name, and a name stays in memory. */
#define MAX_NAMES 100000

struct thread *import_thread(struct import *import, uint32_t tid)
{
	struct thread *thread = pair_table_get(&import->threads, tid, 0);

	if (thread || !tid)
		return thread;
	thread = allocated(
		pair_table_add(&import->threads, tid, 0, sizeof(*thread)));
	thread->tid = tid;
	return thread;
}

struct cpu *import_cpu(struct import *import, unsigned int number)
{
	if (!import->cpus[number])
		import->cpus[number] = allocated(calloc(1, sizeof(struct cpu)));
	return import->cpus[number];
}

const struct trace_track *import_thread_row(struct import *import,
					    struct thread *thread)
{
	struct trace_track like = { .pid = thread->pid ?: thread->tid,
				    .tid = thread->tid,
				    .name = thread->name,
				    .group = thread->name,
				    .host = "",
				    .rank = ORIGIN_NO_RANK };
	const struct thread *leader;

	if (thread->track)
		return thread->track;
	leader = pair_table_get(&import->threads, like.pid, 0);
	if (leader && leader->track) {
		like.group = leader->track->group;
		like.host = leader->track->host;
		like.rank = leader->track->rank;
	} else if (leader && *leader->name) {
		like.group = leader->name;
	}
	thread->track = allocated(trace_make_track(import->trace, &like));
	return thread->track;
}

const struct trace_track *
import_cpu_row(struct import *import, unsigned int number, bool of_interrupts)
{
	struct cpu *cpu = import_cpu(import, number);
	const struct trace_track **row = of_interrupts ? &cpu->interrupts :
							 &cpu->tasks;
	char name[32];

	if (*row)
		return *row;
	snprintf(name, sizeof(name), "CPU %u%s", number,
		 of_interrupts ? " interrupts" : "");
	*row = allocated(trace_make_track(
		import->trace,
		&(struct trace_track){ .pid = CPUS_PID,
				       .tid = CPUS_PID + 1 + 2 * number +
					      of_interrupts,
				       .name = name,
				       .group = "CPUs",
				       .host = "",
				       .rank = ORIGIN_NO_RANK }));
	return *row;
}

const struct trace_track *import_row(struct import *import,
				     const struct ftrace_event *event)
{
	struct thread *thread = import_thread(import, event->task.tid);

	return thread ? import_thread_row(import, thread) :
			import_cpu_row(import, event->cpu, true);
}

struct trace_name *import_name(struct import *import, const char *domain,
			       const char *text)
{
	return allocated(trace_make_name(import->trace, domain, text));
}

struct slice import_slice(struct import *import, const char *domain,
			  const char *text)
{
	bool is_extra = import->has_too_many_names;
	struct slice slice = {
		.name = import_name(import, domain, is_extra ? domain : text),
		.ns = import->now,
		.order = import->order++,
		.text = is_extra ? allocated(strdup(text)) : NULL,
	};

	import->has_too_many_names |= slice.name->index + 1 >=
				      import->nr_names + MAX_NAMES;
	return slice;
}

struct trace_item import_item(struct import *import, enum trace_kind kind,
			      const struct trace_track *track,
			      const struct slice *slice)
{
	static const struct trace_site nowhere = { .file = "" };
	uint64_t end = MAX(import->now, slice->ns), ns = end - slice->ns;

	return (struct trace_item){ .kind = kind,
				    .at = { slice->name, track, slice->ns },
				    .site = &nowhere,
				    .end = end,
				    .begin_order = slice->order ?:
								  import->order++,
				    .nests = kind == TRACE_ITEM_TASK,
				    .scope = TRACE_SCOPE_THREAD,
				    .total = { ns },
				    .self = { ns - MIN(ns, slice->inner_ns) } };
}

void import_deliver(struct import *import, struct trace_item *item,
		    bool begins_with_parent)
{
	struct trace *trace = import->trace;
	struct trace_statistic *times = &item->at.name->times;

	item->end_order = import->order++;
	trace->first_ns = MIN(trace->first_ns, item->at.ns);
	trace->last_ns = MAX(trace->last_ns, item->end);
	if (trace_item_lasts(item))
		trace_statistic_add(times, item->total[0]);
	else if (item->kind == TRACE_ITEM_COUNTER)
		trace_statistic_add(&item->at.name->values, item->value.real);
	else
		item->at.name->marks++;
	if (!import->error &&
	    import->sink->item(item, begins_with_parent, import->sink->data))
		import->error = -ECANCELED;
}
