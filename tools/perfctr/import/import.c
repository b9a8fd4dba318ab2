// SPDX-License-Identifier: LGPL-2.1-or-later
/* The two readings of the file, and what is said afterwards. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "state.h"

/* After any begin or end of the trace's own. */
#define FIRST_ORDER (1ULL << 48)

static struct thread *learn_name(struct import *import,
				 const struct ftrace_task *task, bool is_fresh)
{
	struct thread *thread = import_thread(import, task->tid);

	if (thread && task->name && (is_fresh || !*thread->name))
		*stpncpy(thread->name, task->name, THREAD_NAME_SIZE - 1) = '\0';
	return thread;
}

static int survey(struct ftrace_event *event, void *data)
{
	struct import *import = data;
	struct thread *thread;

	if (ftrace_is_gap(event)) {
		import->is_after_gap = true;
		return 0;
	}
	import_clock_survey(import, event);
	import->is_after_gap = false;
	import->nr_events++;
	import->nr_useful += event->kind != FTRACE_OTHER;
	import->has_switches |= event->kind == FTRACE_SWITCH;
	import->first_ns = MIN(import->first_ns, event->time);
	import->last_ns = MAX(import->last_ns, event->time);
	/* The first column comes from a cache, and a switch from the thread itself. */
	thread = learn_name(import, &event->task, event->kind == FTRACE_SWITCH);
	if (thread && event->pid)
		thread->pid = event->pid;
	learn_name(import, &event->other, true);
	return 0;
}

static int check_content(const struct import *import)
{
	const char *name = import->source.name;

	if (import->nr_useful)
		return 0;
	if (import->nr_events || import->source.is_binary ||
	    !import->source.nr_unknown)
		return fail(
			"%s has no event that goes on a timeline; record some, as with 'trace-cmd record -C mono -e sched -e irq -e block'",
			name);
	return fail(
		"%s is neither ftrace's text nor a trace.dat; unpack it if it is compressed, and leave ftrace's options latency-format, raw, hex and bin off",
		name);
}

struct import *import_open(const char *path, struct trace *trace,
			   const struct inputs *inputs)
{
	struct import *import = allocated(calloc(1, sizeof(*import)));

	import->trace = trace;
	import->first_ns = UINT64_MAX;
	import->order = FIRST_ORDER;
	import_clock_load(import, inputs);
	if (!source_open(&import->source, path) &&
	    !source_read(&import->source, survey, import) &&
	    !check_content(import) && !import_clock_choose(import))
		return import;
	import_close(import);
	return NULL;
}

void import_note(struct import *import, const struct trace_item *item)
{
	if (item->nests)
		edges_add(&import->edges, item);
	else if (item->kind == TRACE_ITEM_OVERLAPPED && item->at.track->tid &&
		 !strcmp(item->at.name->domain, "sched"))
		import_thread(import, item->at.track->tid)->has_own_switches =
			true;
}

static int adopt_threads(struct import *import)
{
	const struct trace_track *first = import->trace->tracks;
	bool shares_threads = false;

	for (const struct trace_track *track = first; track;
	     track = track->next) {
		struct thread *thread = import_thread(import, track->tid);

		if (strcmp(track->host, first->host))
			return fail(
				"the trace is of several machines, and %s is of one; name that machine's ranks alone",
				import->source.name);
		if (!thread)
			continue;
		shares_threads |= *thread->name || thread->pid;
		thread->track = track;
		thread->is_traced = true;
	}
	if (first && !shares_threads)
		warn_user(
			"%s has none of the program's threads; in a container they have other numbers, unless it shares the host's PID namespace",
			import->source.name);
	for (const struct trace_name *name = import->trace->names; name;
	     name = name->next)
		import->nr_names++;
	return 0;
}

/* What was open on that CPU may have ended, and any thread may have run there. */
static void note_gap(struct import *import, const struct ftrace_event *event)
{
	struct trace_argument count = NUMBER_ARGUMENT("count", event->number);
	struct cpu *cpu = import_cpu(import, event->cpu);
	struct slice slice = { .ns = import->now };
	struct trace_item item;

	import->nr_gaps++;
	import_forget_running(import, event->cpu);
	cpu->hard.slice.name = cpu->soft.slice.name = NULL;
	if (event->kind != FTRACE_LOST)
		return;
	import->nr_lost += event->number;
	slice.name = import_name(import, "ftrace", "lost events");
	item = import_item(import, TRACE_ITEM_MARKER,
			   import_cpu_row(import, event->cpu, true), &slice);
	item.arguments = &count;
	item.nr_arguments = !!event->number;
	import_deliver(import, &item, false);
}

static int convert(struct ftrace_event *event, void *data)
{
	struct import *import = data;
	struct cpu *cpu = import_cpu(import, event->cpu);

	if (ftrace_is_gap(event)) {
		note_gap(import, event);
		return import->error;
	}
	cpu->ns = MAX(cpu->ns, import_clock_ns(&import->clock, event->time));
	import->now = event->time = cpu->ns;
	import_schedule(import, event);
	switch (event->kind) {
	case FTRACE_IRQ_ENTRY ... FTRACE_SOFTIRQ_EXIT:
		import_interrupt(import, event);
		break;
	case FTRACE_BLOCK_QUEUE ... FTRACE_BLOCK_COMPLETE:
	case FTRACE_ASYNC_BEGIN:
	case FTRACE_ASYNC_END:
		import_pending(import, event);
		break;
	case FTRACE_BEGIN:
	case FTRACE_END:
	case FTRACE_COUNTER:
	case FTRACE_MARK:
		import_marker(import, event);
		break;
	default:
		break;
	}
	return import->error;
}

static void warn_of_gaps(const struct import *import)
{
	const struct source *source = &import->source;
	const char *unit = source->is_binary ? "event" : "line";

	if (import->nr_gaps)
		warn_user(
			"%s lacks events that ftrace lost or overwrote (%" PRIu64
			" that it counted); enlarge buffer_size_kb, or give trace-cmd -b",
			source->name, import->nr_lost);
	if (source->nr_unknown)
		warn_user("%ss of %s that made no sense: %" PRIu64
			  ", from %s %" PRIu64 " on",
			  unit, source->name, source->nr_unknown, unit,
			  source->first_unknown);
	if (import->nr_dropped)
		warn_user(
			"slices and counter values of %s that were left out, with too many open or too many names: %" PRIu64,
			source->name, import->nr_dropped);
}

int import_read(struct import *import, const struct import_sink *sink)
{
	int error = import_clock_check_overlap(import) ?: adopt_threads(import);

	if (error)
		return error;
	import->sink = sink;
	import->now = import->first_ns;
	edges_sort(&import->edges);
	import->error = source_read(&import->source, convert, import);
	/* After an error, this only frees. */
	import->now = import->last_ns;
	import_marker(import, NULL);
	import_pending(import, NULL);
	import_schedule(import, NULL);
	if (import->error)
		return import->error;
	import_clock_conclude(import);
	warn_of_gaps(import);
	return 0;
}

static void free_thread(void *thread)
{
	free(((struct thread *)thread)->slices);
	free(thread);
}

void import_close(struct import *import)
{
	if (!import)
		return;
	source_close(&import->source);
	pair_table_free(&import->threads, free_thread);
	for (int i = 0; i < FTRACE_MAX_CPUS; i++)
		free(import->cpus[i]);
	free(import->pending);
	free(import->edges.all);
	free(import);
}
