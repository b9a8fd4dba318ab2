/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A trace, as the report and the exporters see it: a stream of finished items,
 * and a call tree and totals that remain afterwards.
 *
 * This code is compiled into the tool and, for summaries, into
 * libperfctr-profile; files/ goes into the tool alone. Here a task is a region
 * that nests, as in ITT, and a span one that need not. Calls that fail give NULL
 * or a negative errno, and perfctr_error_message() explains.
 */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include <perfctr/metrics.h>
#include <stdbool.h>
#include <stdio.h>

#include "format.h"
#include "lib/util/call_tree.h"
#include "lib/util/coverage.h"
#include "lib/util/ranks.h"
#include "lib/util/spread.h"

/* Time in nanoseconds, and then each event. */
#define TRACE_MAX_AMOUNTS (1 + TRACE_MAX_EVENTS)

/* A NaN is in @count, and in none of the rest. */
struct trace_statistic {
	uint64_t count, nr_numbers;
	double least, most, sum;
};

/* The first three are the values of enum trace_span. */
enum trace_kind {
	TRACE_ITEM_OVERLAPPED,
	TRACE_ITEM_FRAME,
	TRACE_ITEM_REGION,
	TRACE_ITEM_TASK,
	TRACE_ITEM_MARKER,
	TRACE_ITEM_COUNTER,
	TRACE_ITEM_RELATION
};

static inline const char *trace_kind_name(enum trace_kind kind)
{
	static const char *const names[] = { "overlapped", "frame",  "region",
					     "task",	   "marker", "counter",
					     "relation" };

	return names[kind];
}

/* The label of a node in the call tree. */
struct trace_label {
	struct trace_name *name;
	enum trace_kind kind;
};

/* A domain and a name, the same object in every process. */
struct trace_name {
	const char *domain; /* equal domains are the same pointer */
	const char *text;
	const char *file; /* of its first site, or "" */
	unsigned int line;
	unsigned int index;
	struct trace_statistic times; /* as a task or span */
	struct trace_statistic values; /* as a counter */
	uint64_t marks;
	bool is_wait; /* at a barrier, for the rest of a team */
	uint64_t construct; /* the offset of the parallel construct that has this name */
	struct spread team; /* of the threads that had it as a task, by tid */
	struct trace_label labels[TRACE_ITEM_TASK + 1]; /* by kind */
	struct trace_name *next;
	void *data; /* the visitor's; it is passed to free() */
};

struct trace_site {
	struct trace_name *name;
	const char *file;
	unsigned int line;
};

struct trace_heap_use {
	uint64_t allocations, allocated_bytes;
	uint64_t frees, freed_bytes;
};

struct trace_size {
	uint64_t size, allocations, frees;
};

struct trace_sizes {
	struct trace_size *rows; /* by size */
	size_t count, sorted; /* the same, once a task or the trace has ended */
};

/*
 * With perfctr trace --switches, a visitor gets each time that a thread was off a CPU
 * as a TRACE_ITEM_OVERLAPPED of this domain: "waiting for a CPU" or "sleeping".
 */
#define TRACE_SWITCH_DOMAIN "sched"

enum trace_state {
	TRACE_WAITING,
	TRACE_SLEEPING,
	TRACE_NR_OFF_CPU,
	TRACE_IN_DOUBT = TRACE_NR_OFF_CPU, /* switches may have been lost */
	TRACE_UNSEEN, /* its switches are not being recorded */
	TRACE_RUNNING
};

/* Ticks and two counts, as a packed reading has them. The last is spare. */
typedef int32_t trace_lanes __attribute__((vector_size(16)));

/* What trace_sum_burst() keeps in a node. */
struct trace_burst_sums {
	trace_lanes total, self;
	uint32_t calls;
	uint32_t callee_key; /* of the last task that began in it */
	struct trace_node *callee;
	struct trace_node *next; /* that has calls */
};

/* Every task with the same name and the same callers. */
struct trace_node {
	struct call_node call;
	struct trace_statistic times;
	uint64_t counted_calls, open_calls, crossed_calls;
	unsigned int status;
	bool sees_heap;
	bool is_used; /* it has calls, or a node below it has */
	struct trace_heap_use total_heap, self_heap;
	uint64_t peak_bytes;
	struct trace_sizes sizes;
	/* The calls whose switches are known, and their time off a CPU. */
	uint64_t split_calls, off_cpu_ns[TRACE_NR_OFF_CPU];
	bool lacks_split; /* those of some other call ought to be */
	bool is_recursive; /* a caller has the same name */
	/* Its time in each rank, and in all those that have been read. */
	struct spread ranks;
	uint64_t earlier_ns, earlier_calls;
	struct trace_burst_sums burst;
	/* Its row in the report. */
	size_t position;
	unsigned int depth;
};

static inline struct trace_node *trace_node_of(const struct call_node *call)
{
	return (struct trace_node *)call;
}

/* A row of the timeline: a thread, or an ITT track with a made-up pid and tid. */
struct trace_track {
	uint32_t pid, tid;
	const char *group; /* the process's name, or the track's group */
	const char *name;
	const char *host;
	int rank; /* or ORIGIN_NO_RANK */
	unsigned int index;
	struct call_node *root; /* the trace's, unless each thread has its own */
	struct trace_track *next;
};

struct trace_value {
	enum trace_payload type;
	union {
		int64_t signed_number;
		uint64_t unsigned_number;
		double real;
		char *text;
	};
};

struct trace_argument {
	const char *key;
	struct trace_value value;
};

struct trace_place {
	struct trace_name *name;
	const struct trace_track *track;
	uint64_t ns;
};

/**
 * struct trace_item - a task, span, marker, counter value or relation
 * @kind: which
 * @at: its name, and where and when it began; a relation's head
 * @site: where it is in the source
 * @end: when it ended
 * @begin_order: its begin's place among all begins and ends, to break ties
 * @end_order: likewise
 * @parent: the name of the task around it, or NULL
 * @nests: it is a task that overlaps no other of its track in part
 * @open: the recording ended first, so @end and the amounts are lower bounds
 * @clipped: it began before the oldest record in the ring
 * @counted: the amounts after the first are there; a lost one is PERFCTR_NO_VALUE
 * @sees_heap: its allocations were being watched
 * @status: their PERFCTR_STATUS_* bits, and PERFCTR_METRIC_NOT_COUNTED
 * @total: the amounts, without the measuring cost
 * @self: the same, without the tasks inside it
 * @total_heap: allocations in it and the tasks inside it
 * @self_heap: in it alone
 * @sizes: the same by size
 * @arguments: the program's keys and values
 * @nr_arguments: how many
 * @stack: the callers, innermost first
 * @stack_depth: how many
 * @scope: of a marker
 * @value: of a counter
 * @relation: the words between a relation's head and tail
 * @tail: the tail
 */
struct trace_item {
	enum trace_kind kind;
	struct trace_place at;
	const struct trace_site *site;
	uint64_t end;
	uint64_t begin_order, end_order;
	struct trace_name *parent;
	bool nests, open, clipped, counted, sees_heap;
	unsigned int status;
	uint64_t total[TRACE_MAX_AMOUNTS], self[TRACE_MAX_AMOUNTS];
	struct trace_heap_use total_heap, self_heap;
	struct trace_sizes sizes;
	struct trace_argument *arguments;
	unsigned int nr_arguments;
	const struct trace_site **stack;
	unsigned int stack_depth;
	enum trace_scope scope;
	struct trace_value value;
	const char *relation;
	struct trace_place tail;
};

static inline bool trace_item_lasts(const struct trace_item *item)
{
	return item->kind <= TRACE_ITEM_TASK;
}

/**
 * struct trace_options - how to read
 * @warn: told of whatever is missing or damaged
 * @visit: or NULL; given each item as it ends. Returns 0 to go on.
 * @progress: or NULL; told how many bytes have been read
 * @data: passed to @visit
 * @per_thread: give each thread or track a tree of its own
 */
struct trace_options {
	void (*warn)(const char *message);
	int (*visit)(const struct trace_item *item, void *data);
	void (*progress)(uint64_t done);
	void *data;
	bool per_thread;
};

struct trace {
	const char *events[TRACE_MAX_EVENTS];
	unsigned int nr_events;
	uint64_t bytes;
	uint64_t first_ns, last_ns; /* of the items so far */
	struct trace_name *names;
	struct trace_track *tracks; /* only with a visitor, or per_thread */
	struct call_node *root;
	bool has_heap, has_switches;
	/* What a plain begin and end add on average, and all that was taken out. */
	double region_cost[TRACE_MAX_AMOUNTS];
	uint64_t subtracted[TRACE_MAX_AMOUNTS];
	unsigned int modes;
	uint32_t dead; /* a bit for each amount that the machine did not count */

	/* The rest is known once it has been read. */
	struct ranks ranks;
	struct trace_losses losses;
	bool is_incomplete; /* it has losses or damage, which were warned of */
	struct coverage coverage;
	/* What each event counted outside any region, or PERFCTR_NO_VALUE. */
	uint64_t outside[TRACE_MAX_EVENTS];
	unsigned int outside_status;
};

/* Why an amount is PERFCTR_NO_VALUE. */
static inline const char *trace_why_no_value(const struct trace *trace,
					     unsigned int amount)
{
	return trace->dead >> amount & 1 ? "not counted" : "lost";
}

#define TRACE_MAX_METRICS 32

/**
 * struct trace_report - what to print
 * @title: or NULL. With one, the text is written in a single piece.
 * @metrics: bound to the trace's events; with none, the built-in ones that the events allow
 * @nr_metrics: how many
 * @sizes: list each region's allocations by size
 * @format: text, CSV or JSON
 */
struct trace_report {
	const char *title;
	struct perfctr_metric *const *metrics;
	unsigned int nr_metrics;
	bool sizes;
	enum result_format format;
};

struct trace *trace_open(const char *directory,
			 const struct trace_options *options);

/* Merges several. Their times are then on one clock, and their ids distinct. */
struct trace *trace_open_all(char *const *directories, unsigned int count,
			     const struct trace_options *options);

/* Reads it through, once. Fails with -ECANCELED if the visitor says stop. */
int trace_read(struct trace *trace);

/* In place of reading it, and many times faster. */
bool trace_has_relations(struct trace *trace);

/* @trace may be NULL. */
void trace_close(struct trace *trace);

int trace_write_report(struct trace *trace, const struct trace_report *report,
		       FILE *out);

/* Gives the top row the origin, the coverage, "complete" and the "outside_" fields. */
void trace_describe(const struct trace *trace, struct result *result);

/* Returns whether there were any. */
bool trace_warn_of_losses(const struct trace_losses *losses,
			  void (*warn)(const char *message));

#endif
