// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From ftrace's clock to the trace's, which is CLOCK_MONOTONIC. Text does not name
 * its clock, and ftrace's default looks like the right one. So a guess is put to
 * the test: a thread cannot begin or end a task while it is off the CPU.
 */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "cli/progress.h"
#include "lib/trace/timeline.h"
#include "lib/util/number.h"
#include "state.h"

#define TOLERANCE_NS 10000
/* For a trace that has no record of its drift. */
#define DRIFT_DIVISOR 10000
/* Between reading the clock and writing it to trace_marker. */
#define MAX_SYNC_DELAY_NS 1000000
#define MAX_DISTANCE_NS 1000000000

#define REMEDY                                                           \
	"record with 'trace-cmd record -C mono', or after 'echo mono > " \
	"/sys/kernel/tracing/trace_clock'"
#define ALONE "'-i none' converts it without the trace"

/* Of several inputs, the one whose clock the trace goes by has the drift. */
void import_clock_load(struct import *import, const struct inputs *inputs)
{
	struct import_clock *clock = &import->clock;
	char path[PATH_MAX];

	if (!trace_find_clock(import->trace, &clock->ticks))
		return;
	for (unsigned int i = 0; i < inputs->count; i++) {
		int error;

		snprintf(path, sizeof(path), "%s/" DRIFT_FILE,
			 inputs->paths[i]);
		error = drift_read(&clock->drift, path);
		if (error == -EBADMSG)
			warn_user(
				"%s is damaged, so the import may be some microseconds off for each minute; record again",
				path);
		if (!error && !memcmp(&clock->drift.clock, &clock->ticks,
				      sizeof(clock->ticks)))
			return;
	}
	clock->drift.count = 0;
}

void import_clock_survey(struct import *import,
			 const struct ftrace_event *event)
{
	struct import_clock *clock = &import->clock;
	int64_t offset = event->number - event->time;

	clock->in_ticks |= event->in_ticks;
	if (import->is_after_gap)
		clock->whole_from = event->time;
	if (event->kind != FTRACE_CLOCK_SYNC)
		return;
	/* The marker that was written soonest is the best. */
	if (!clock->has_sync || offset > clock->offset)
		clock->offset = offset;
	clock->has_sync = true;
}

uint64_t import_clock_ns(const struct import_clock *clock, uint64_t time)
{
	int64_t ns = clock->in_ticks ? trace_clock_ns(&clock->ticks, time) :
				       time + clock->offset;

	if (!clock->in_ticks && ns > 0)
		ns = drift_apply(&clock->drift, ns);
	return MAX(ns, 0);
}

static int choose_for_trace(struct import *import)
{
	struct import_clock *clock = &import->clock;
	const char *name = import->source.clock;
	bool may_be_mono = !*name || !strcmp(name, "boot");

	if (!strcmp(name, "mono") || !strcmp(name, "x86-tsc")) {
		clock->has_sync = false;
	} else if (may_be_mono || (clock->has_sync && !clock->in_ticks)) {
		clock->needs_proof = true;
		if (may_be_mono && clock->offset < TOLERANCE_NS &&
		    clock->offset > -MAX_SYNC_DELAY_NS)
			clock->has_sync = false;
	} else {
		return fail(
			"%s has times of the clock '%s', which cannot be aligned with the trace; " REMEDY,
			import->source.name, name);
	}
	return 0;
}

int import_clock_choose(struct import *import)
{
	struct import_clock *clock = &import->clock;

	if (clock->ticks.hz && choose_for_trace(import))
		return -ECANCELED;
	if (!clock->ticks.hz && clock->in_ticks)
		return fail(
			"%s has times in ticks of unknown length, and there is no trace to tell; " REMEDY,
			import->source.name);
	if (!clock->ticks.hz || !clock->has_sync)
		clock->offset = 0;
	import->first_ns = import_clock_ns(clock, import->first_ns);
	import->last_ns = import_clock_ns(clock, import->last_ns);
	clock->whole_from = clock->whole_from ?
				    import_clock_ns(clock, clock->whole_from) :
				    import->first_ns;
	clock->could_be_earlier = clock->could_be_later = UINT64_MAX;
	return 0;
}

int import_clock_check_overlap(const struct import *import)
{
	const struct trace *trace = import->trace;
	bool is_later = import->first_ns > trace->last_ns;
	uint64_t distance = is_later ? import->first_ns - trace->last_ns :
			    trace->first_ns > import->last_ns ?
				       trace->first_ns - import->last_ns :
				       0;

	if (!import->clock.ticks.hz || !trace->last_ns ||
	    distance <= (import->clock.needs_proof ? 0 : MAX_DISTANCE_NS))
		return 0;
	return fail(
		"%s %s %s %s, so it is of another run or on another clock; " REMEDY
		"; " ALONE,
		import->source.name, is_later ? "begins" : "ends",
		number_duration(distance).text,
		is_later ? "after the trace ends" : "before the trace begins");
}

static const struct edge *edge_at(const struct import *import, size_t place,
				  const struct thread *thread)
{
	const struct edges *edges = &import->edges;

	return place < edges->count && edges->all[place].tid == thread->tid ?
		       &edges->all[place] :
		       NULL;
}

static uint64_t between(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

void import_clock_check(struct import *import, const struct thread *thread,
			uint64_t from)
{
	struct import_clock *clock = &import->clock;
	uint64_t to = import->now, margin = TOLERANCE_NS;
	const struct edge *before, *edge;
	size_t place;

	if (to > clock->ticks.ns && !clock->drift.count)
		margin += (to - clock->ticks.ns) / DRIFT_DIVISOR;
	if (!clock->needs_proof || !thread->is_traced ||
	    from < clock->whole_from || to <= from + 2 * margin)
		return;
	place = edges_find(&import->edges, thread->tid, from + margin);
	before = edge_at(import, place - 1, thread);
	while ((edge = edge_at(import, place, thread)) && !edge->is_witnessed)
		place++;
	if (edge && edge->ns < to - margin && !import->error) {
		progress_clear();
		import->error = fail(
			"%s is not on the trace's clock: thread %u begins or ends a region %s into a time off the CPU; " REMEDY
			". If it is, and the program gives times of its own, put the line of trace_clock in front of the text",
			import->source.name, thread->tid,
			number_duration(edge->ns - from).text);
	}
	if (before && before->is_witnessed)
		clock->could_be_earlier =
			MIN(clock->could_be_earlier, between(before->ns, from));
	if (edge)
		clock->could_be_later =
			MIN(clock->could_be_later, between(to, edge->ns));
}

void import_clock_conclude(const struct import *import)
{
	const struct import_clock *clock = &import->clock;
	uint64_t doubt = MAX(clock->could_be_earlier, clock->could_be_later);
	const char *guess = clock->in_ticks ? "taken for x86-tsc" :
			    clock->has_sync ? "set by its clock sync marker" :
					      "taken for mono";

	if (!clock->needs_proof)
		return;
	if (doubt == UINT64_MAX)
		warn_user(
			"the clock of %s was %s, and no switch of the program's threads confirms that; if in doubt, " REMEDY,
			import->source.name, guess);
	else
		tell_user(
			"the clock of %s was %s, which the program's switches confirm to within %s",
			import->source.name, guess,
			number_duration(MAX(doubt, TOLERANCE_NS)).text);
}
