/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns records into items, for the reader of files and for summary mode. */
#ifndef PROFILE_TRACE_DECODE_H
#define PROFILE_TRACE_DECODE_H

#include "trace.h"

/* A task or span that has not ended. */
struct trace_task {
	struct trace_item item;
	struct trace_node *node;
	struct trace_id id;
	/* The thread whose readings these are; 0 if the program gave the time. */
	uint64_t reader;
	uint64_t counts[TRACE_MAX_AMOUNTS];
	uint64_t costs[TRACE_MAX_AMOUNTS];
	uint64_t inner[TRACE_MAX_AMOUNTS];
};

/* The open tasks of a lane. */
struct trace_stack {
	struct trace_lane *lane;
	struct trace_process *process;
	struct trace_task *tasks;
	unsigned int depth, capacity;
	/* The latest begin or end; a task that starts before it does not nest. */
	uint64_t floor;
	struct trace_stack *next;
};

struct trace_process_site {
	struct trace_site site;
	struct trace_stack *track;
};

struct trace_process {
	struct decoder *decoder;
	uint32_t pid;
	bool stopped;
	const char *name;
	struct trace_clock clock;
	const char *events[TRACE_MAX_EVENTS];
	unsigned int nr_events;
	struct trace_costs costs;
	struct trace_process_site **sites;
	uint32_t nr_sites;
	uint64_t last_ns;
	struct trace_process *next;
};

struct trace_thread {
	struct trace_process *process;
	struct trace_stack stack;
	uint64_t serial;
	unsigned int nr_recorded; /* counts in each reading */
	unsigned int nr_amounts; /* 1, or 1 and the trace's events */
	bool knows_open_tasks;
	bool has_exited;

	/* As of the latest reading. Item 0 is in ticks. */
	unsigned int type;
	unsigned int status;
	uint32_t lost;
	uint64_t ns;
	uint64_t counts[TRACE_MAX_AMOUNTS];
	uint64_t costs[TRACE_MAX_AMOUNTS]; /* times TRACE_COST_SCALE */
	struct trace_thread *next;
};

struct decoder {
	struct trace trace;
	struct trace_options options;
	int error;
	uint64_t order;

	/* Trees for tsearch(). */
	void *strings, *names, *nodes, *modules, *spans, *ids;
	struct trace_name **last_name;
	struct trace_lane **last_lane;
	unsigned int nr_names, nr_lanes;
	struct trace_lane any_lane;
	struct trace_process_site unknown_site;

	struct trace_process *processes;
	struct trace_thread *unfinished;
	struct trace_stack *tracks;
	uint64_t nr_threads;
	size_t nr_spans, nr_relations;
	struct known_id **recent_ids;
	uint64_t nr_ids;

	uint64_t open_tasks, dropped_spans, dropped_relations,
		dropped_arguments;
	bool met_unknown_site, met_other_events;
	struct stream *streams;
	size_t nr_streams;
};

static inline struct decoder *decoder_of(struct trace *trace)
{
	return (struct decoder *)trace;
}

/* model.c. Running out of memory gives NULL, and is noted in the decoder. */
struct trace *trace_new(const struct trace_options *options);
void trace_warn(struct decoder *decoder, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void *trace_allocate(struct decoder *decoder, size_t size);
/* Makes room for one more in an array that only ever grows by one. */
void *trace_grow(struct decoder *decoder, void *array, size_t count,
		 size_t size);
/* Returns @key's equal in the tree, which gets a copy if it has none. */
void *trace_intern(struct decoder *decoder, void **tree, const void *key,
		   size_t size, int (*compare)(const void *, const void *));
const char *trace_string(struct decoder *decoder, const char *text);
struct trace_name *trace_name_of(struct decoder *decoder, const char *domain,
				 const char *text);
struct trace_lane *trace_add_lane(struct decoder *decoder,
				  const struct trace_lane *like);
struct trace_node *trace_node_in(struct decoder *decoder,
				 struct trace_node *parent,
				 struct trace_name *name, enum trace_kind kind);
void trace_statistic_add(struct trace_statistic *statistic, double value);
/* Closes what is open. Returns 0 or an errno. */
int trace_finish(struct trace *trace);

/* definitions.c */
struct trace_process *
trace_add_process(struct trace *trace,
		  const struct trace_process_header *header);
/* This and trace_decode() return false for a record that makes no sense. */
bool trace_define(struct trace_process *process,
		  const union trace_head *record);
struct trace_process_site *trace_site_at(struct trace_process *process,
					 uint32_t number);
void trace_free_processes(struct decoder *decoder);

/* decode.c */
struct trace_thread *trace_add_thread(struct trace_process *process,
				      const struct trace_thread_header *header);
bool trace_decode(struct trace_thread *thread, const union trace_head *record);
/* No more records will come. */
void trace_remove_thread(struct trace_thread *thread);
void trace_close_threads(struct decoder *decoder);

/* tasks.c. @ns is the program's own time, or 0 for the thread's reading. */
void trace_task_start(struct trace_task *task, struct trace_thread *thread,
		      enum trace_kind kind, const struct trace_site *site,
		      struct trace_lane *lane, uint64_t ns);
void trace_task_stop(struct trace_task *task, struct decoder *decoder,
		     const struct trace_thread *thread, uint64_t ns);
struct trace_task *trace_push(struct trace_thread *thread,
			      struct trace_stack *stack,
			      const struct trace_site *site, uint64_t ns);
void trace_pop(struct trace_thread *thread, struct trace_stack *stack,
	       uint64_t ns);
void trace_pop_all(struct trace_thread *thread, struct trace_stack *stack);
void trace_charge(struct trace_thread *thread, bool is_free, uint64_t size);
/* Counts the item, shows it to the visitor, and frees what it holds. */
void trace_deliver(struct decoder *decoder, struct trace_item *item);

/* sizes.c */
void trace_sizes_add(struct decoder *decoder, struct trace_sizes *sizes,
		     uint64_t size, bool is_free);
void trace_sizes_sort(struct trace_sizes *sizes);

/* links.c */
struct trace_task *trace_span_begin(struct trace_thread *thread,
				    struct trace_lane *lane,
				    const struct trace_site *site,
				    const struct trace_event *event);
void trace_span_end(struct trace_thread *thread, const struct trace_site *site,
		    const struct trace_event *event);
struct trace_task *trace_span_with_id(struct trace_process *process,
				      const char *domain,
				      const struct trace_id *id);
void trace_note_id(struct trace_process *process, const struct trace_id *id,
		   const struct trace_place *place);
/* The head is @head_id, unless @head says where it is. */
void trace_relate(struct trace_process *process, const struct trace_place *head,
		  const struct trace_id *head_id, unsigned int relation,
		  const struct trace_id *tail_id);
void trace_close_links(struct decoder *decoder);

/* reader.c */
void trace_free_streams(struct decoder *decoder);

#endif
