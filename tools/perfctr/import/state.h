/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parts of the importer share. */
#ifndef TOOL_IMPORT_STATE_H
#define TOOL_IMPORT_STATE_H

#include "cli/message.h"
#include "drift.h"
#include "import.h"
#include "lib/util/pair_table.h"
#include "source.h"

#define THREAD_NAME_SIZE 16
#define MARKER_DOMAIN "trace_marker"

/* Something that has begun. It has not, while it has no name. */
struct slice {
	struct trace_name *name;
	uint64_t ns, order;
	uint64_t inner_ns;
	char *text; /* its real name, if there were too many */
};

enum thread_state {
	THREAD_UNSEEN,
	THREAD_UNKNOWN,
	THREAD_RUNNING,
	THREAD_SLEEPING,
	THREAD_WAITING,
	THREAD_DEAD
};

struct thread {
	uint32_t tid, pid; /* the second is 0 if it is not known */
	char name[THREAD_NAME_SIZE];
	const struct trace_track *track;
	struct trace_name *label;
	bool is_traced;
	bool has_own_switches; /* from perfctr trace --switches */

	/* The state counts only if there has been no gap since. */
	enum thread_state state;
	uint64_t gaps, since, off_since;
	bool is_blocked; /* its sleep is uninterruptible */

	struct slice *slices; /* from trace_marker */
	unsigned int depth, room, too_deep;
	uint64_t floor;
};

struct interrupt {
	struct slice slice;
	uint64_t number;
	uint32_t tid;
};

struct cpu {
	const struct trace_track *tasks, *interrupts;
	struct thread *running;
	uint64_t since, ns;
	struct interrupt hard, soft;
};

/* The begin or the end of one of the trace's tasks. */
struct edge {
	uint64_t ns;
	uint32_t tid;
	bool is_end;
	bool is_witnessed; /* its thread was running then */
};

struct edges {
	struct edge *all;
	size_t count, room;
	uint64_t seen, skip; /* of 2^skip tasks, one is kept */
};

struct import_clock {
	struct trace_clock ticks; /* the trace's; all zero if it has none */
	struct drift drift;
	bool in_ticks, has_sync;
	int64_t offset;
	/* The events of some CPU may be missing before this. */
	uint64_t whole_from;
	bool needs_proof;
	/* How much earlier and later the events could be, for all that is known. */
	uint64_t could_be_earlier, could_be_later;
};

struct import {
	struct source source;
	struct trace *trace;
	const struct import_sink *sink;
	struct import_clock clock;
	struct edges edges;
	struct pair_table threads;
	struct cpu *cpus[FTRACE_MAX_CPUS];
	struct pending *pending;
	uint64_t first_ns,
		last_ns; /* on ftrace's clock, until that is aligned */
	uint64_t now, order;
	unsigned int nr_names; /* that the trace had */
	bool has_too_many_names;
	bool has_switches, is_after_gap;
	int error;
	uint64_t nr_events, nr_useful, nr_gaps, nr_lost, nr_dropped;
};

/* rows.c */
/* Returns NULL for tid 0, which is any CPU's idle task. */
struct thread *import_thread(struct import *import, uint32_t tid);
struct cpu *import_cpu(struct import *import, unsigned int number);
const struct trace_track *import_thread_row(struct import *import,
					    struct thread *thread);
const struct trace_track *
import_cpu_row(struct import *import, unsigned int number, bool of_interrupts);
/* The row of the event's thread, or else of its CPU. */
const struct trace_track *import_row(struct import *import,
				     const struct ftrace_event *event);
struct trace_name *import_name(struct import *import, const char *domain,
			       const char *text);
/* Begins now. Its name is the users' own, and there may be any number of those. */
struct slice import_slice(struct import *import, const char *domain,
			  const char *text);
/* An item that ends now. */
struct trace_item import_item(struct import *import, enum trace_kind kind,
			      const struct trace_track *track,
			      const struct slice *slice);
void import_deliver(struct import *import, struct trace_item *item,
		    bool begins_with_parent);

#define NUMBER_ARGUMENT(key, number)                                  \
	{                                                             \
		key,                                                  \
		{                                                     \
			.type = TRACE_SIGNED, .signed_number = number \
		}                                                     \
	}
#define TEXT_ARGUMENT(key, string)                                   \
	{                                                            \
		key,                                                 \
		{                                                    \
			.type = TRACE_TEXT, .text = (char *)(string) \
		}                                                    \
	}

/* edges.c */
void edges_add(struct edges *edges, const struct trace_item *item);
void edges_sort(struct edges *edges);
/* The place of the thread's first edge at or after @ns, or of what follows its last. */
size_t edges_find(const struct edges *edges, uint32_t tid, uint64_t ns);
/* Whether a slice is known to overlap none of the thread's tasks in part. */
bool edges_allow(const struct edges *edges, uint32_t tid, uint64_t begin,
		 uint64_t end);

/* clock.c */
void import_clock_survey(struct import *import,
			 const struct ftrace_event *event);
void import_clock_load(struct import *import, const struct inputs *inputs);
/* After the survey. */
int import_clock_choose(struct import *import);
/* After the trace has been read. */
int import_clock_check_overlap(const struct import *import);
uint64_t import_clock_ns(const struct import_clock *clock, uint64_t time);
/* The thread was off any CPU from @from until now. */
void import_clock_check(struct import *import, const struct thread *thread,
			uint64_t from);
void import_clock_conclude(const struct import *import);

/* The rest take their events. With NULL, all but the first end what is open. */
/* interrupts.c */
void import_interrupt(struct import *import, const struct ftrace_event *event);
/* schedule.c, which is shown every event */
void import_schedule(struct import *import, const struct ftrace_event *event);
/* It is not known when the CPU's thread stopped running. */
void import_forget_running(struct import *import, unsigned int number);
/* markers.c */
void import_marker(struct import *import, const struct ftrace_event *event);
/* pending.c: block requests and asynchronous slices */
void import_pending(struct import *import, const struct ftrace_event *event);

#define import_for_each_thread(thread, import)                       \
	for (size_t slot = 0; slot < (import)->threads.room; slot++) \
		for (struct thread *thread =                         \
			     (import)->threads.slots[slot].value;    \
		     thread; thread = NULL)

#endif
