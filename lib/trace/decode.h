/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns records into items, for the reader of files and for summary mode. */
#ifndef TRACE_DECODE_H
#define TRACE_DECODE_H

#include "trace.h"

/* A thread's time so far in each state up to TRACE_IN_DOUBT, outside the library. */
struct trace_off_cpu {
	uint64_t ns[TRACE_IN_DOUBT + 1];
};

/* How far a thread has got through its switches. */
struct trace_schedule {
	const struct trace_switch_block *const *block, *const *end;
	size_t word, next_gap;
	enum trace_state state;
	uint64_t since, ns, next_ns;
	uint64_t gap_from, gap_to; /* the first that is not over at @ns */
};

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
	uint64_t waited_ns; /* at barriers, for the rest of its team */
	struct trace_off_cpu off_cpu;
};

/* The open tasks of a track. */
struct trace_stack {
	struct trace_track *track;
	struct trace_process *process;
	struct trace_task *tasks;
	unsigned int depth, capacity;
	/* The latest begin or end; a task that starts before it does not nest. */
	uint64_t floor;
	/* Of a thread: its time in each name, as a struct team_share. */
	struct pair_table shares;
	struct trace_stack *next;
};

/* A reading, as far as the costs on its two sides depend on it. */
#define trace_side(edge, form) ((form)*TRACE_NR_EDGES + (edge))
#define TRACE_NR_SIDES trace_side(0, TRACE_NR_FORMS)

/* How some threads measured. */
struct trace_setup {
	struct trace_clock clock;
	unsigned int modes;
	char *events[TRACE_MAX_EVENTS];
	unsigned int nr_events;
	uint32_t dead; /* a bit for each amount */
	struct trace_costs costs[TRACE_NR_FORMS];
	/* From one reading to the next, by their trace_side(). */
	uint64_t gaps[TRACE_NR_SIDES][TRACE_NR_SIDES][TRACE_MAX_AMOUNTS];
};

/* The definitions of one file, by their numbers less 1. Start from zero. */
struct trace_dictionary {
	struct trace_setup **setups;
	struct trace_site_record **sites;
	uint32_t nr_setups, nr_sites;
};

/* The sites of a dictionary, as far as this trace has needed them. */
struct trace_sites {
	struct decoder *decoder;
	struct trace_dictionary *dictionary, own;
	struct trace_site **known;
	uint32_t nr_known;
	struct trace_sites *next;
};

/* What the processes of one file share. */
struct trace_source {
	const char *host;
	int rank;
	bool shows_rank;
	uint64_t id_space; /* equal pids of two spaces are two processes */
	uint64_t shift; /* from its CLOCK_MONOTONIC to the trace's */
	const struct trace_switches *switches; /* or NULL */
};

struct trace_process {
	struct trace_source source;
	struct decoder *decoder;
	struct trace_sites *sites;
	uint32_t pid;
	bool stopped, has_exited;
	const char *name;
	uint64_t last_ns;
	struct trace_process *next;
};

struct trace_thread {
	struct trace_process *process;
	const struct trace_setup *setup;
	struct trace_stack stack;
	uint64_t serial;
	uint32_t tid;
	unsigned int nr_recorded; /* counts in each reading */
	unsigned int nr_amounts; /* 1, or 1 and the trace's events */
	bool knows_open_tasks;
	bool has_exited;
	bool sees_heap;
	uint64_t cpu_ns;
	/* Its first reading, and its amounts in tasks. */
	uint64_t first[TRACE_MAX_AMOUNTS], inside[TRACE_MAX_AMOUNTS];

	/* As of the latest reading. Item 0 is in ticks. */
	unsigned int type;
	unsigned int side;
	uint64_t last_long[3]; /* ticks and counts, for packed readings */
	unsigned int status;
	uint32_t lost;
	uint64_t ns;
	uint64_t counts[TRACE_MAX_AMOUNTS];
	uint64_t costs[TRACE_MAX_AMOUNTS]; /* times TRACE_COST_SCALE */
	struct trace_off_cpu off_cpu;
	struct trace_schedule schedule;
	struct trace_thread *next;
};

/* Sums over the threads that have gone, by amount. */
struct trace_account {
	uint64_t inside[TRACE_MAX_AMOUNTS], outside[TRACE_MAX_AMOUNTS];
	uint64_t costs[TRACE_MAX_AMOUNTS];
	double inside_cpu_ns;
	struct trace_cpu_time cpu; /* of the processes that have exited */
	unsigned int status;
	bool lacks_counts; /* some thread does */
	bool lacks_exit; /* some process does */
	bool has_expired; /* a ring has let something go */
	struct trace_run run;
	bool has_run;
};

struct decoder {
	struct trace trace;
	struct trace_options options;
	int error;
	uint64_t order;
	/* What a begin and an end of each form add, and how many there were. */
	double region_costs[TRACE_NR_FORMS][TRACE_MAX_AMOUNTS];
	uint64_t nr_readings[TRACE_NR_FORMS];

	struct call_tree tree;
	/* Trees for tsearch(). */
	void *strings, *names, *modules, *spans, *ids, *track_keys;
	struct trace_name **last_name;
	struct trace_track **last_track;
	unsigned int nr_names, nr_tracks;
	struct trace_track any_track;
	struct trace_site unknown_site;
	struct trace_account account;

	struct trace_sites *sites;
	struct trace_process *processes;
	struct trace_thread *unfinished;
	struct trace_stack *itt_stacks; /* of the tracks that are no threads */
	uint64_t nr_threads;
	size_t nr_spans, nr_relations;
	struct known_id **recent_ids;
	uint64_t nr_ids;

	uint64_t open_tasks, dropped_spans, dropped_relations,
		dropped_arguments, unsplit_tasks;
	bool met_unknown_site, met_other_events;
	bool has_final_events;

	struct trace_source source; /* of the file that is being added */
	struct pair_table shown_ids, taken_ids;
	struct trace_files *files;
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
/* The same, for something that the trace ought to have. */
#define trace_lack(decoder, ...)                \
	((decoder)->trace.is_incomplete = true, \
	 trace_warn(decoder, __VA_ARGS__))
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
struct trace_track *trace_add_track(struct decoder *decoder,
				    const struct trace_track *like);
struct trace_node *trace_node_in(struct decoder *decoder,
				 struct call_node *parent,
				 struct trace_name *name, enum trace_kind kind);
void trace_statistic_add(struct trace_statistic *statistic, double value);
/* Closes what is open. Returns 0 or a negative errno. */
int trace_finish(struct trace *trace);
void trace_free(struct trace *trace);

/* definitions.c */
/* Returns 0, -ENOMEM, or -EINVAL for a record that makes no sense. */
int trace_define(struct trace_dictionary *dictionary,
		 const union trace_head *record);
/* Finds the first @count strings of a site's record, if it has so many. */
bool trace_site_strings(const struct trace_site_record *record,
			const char **strings, int count);
/* With no @dictionary it has an empty one of its own. */
struct trace_sites *trace_add_sites(struct trace *trace,
				    struct trace_dictionary *dictionary);
struct trace_process *trace_add_process(struct trace_sites *sites, uint32_t pid,
					const char *name);
void trace_free_processes(struct decoder *decoder);

/* sites.c */
/* So that names come in the order of their definition. */
void trace_resolve_sites(struct trace_sites *sites);
const struct trace_site *trace_find_site(struct trace_process *process,
					 uint32_t number);
void trace_free_modules(struct decoder *decoder);

static inline const struct trace_site *
trace_site_at(struct trace_process *process, uint32_t number)
{
	const struct trace_sites *sites = process->sites;

	if (number - 1 < sites->nr_known && sites->known[number - 1])
		return sites->known[number - 1];
	return trace_find_site(process, number);
}

/* parts.c */
/* A pid or tid, or one made up if another space has it. */
uint32_t trace_shown_id(struct trace_process *process, uint32_t id);
/* Adds to a thread's time in the node's name. */
void trace_add_share(struct trace_stack *stack, const struct trace_node *node,
		     uint64_t ns);
/* Notes the time of a thread's task. */
void trace_add_to_team(struct trace_stack *stack,
		       const struct trace_task *task);
void trace_leave_teams(struct trace_thread *thread);
/* Closes all that the part has open, and frees its processes. @origin may be NULL. */
void trace_end_part(struct decoder *decoder, const struct origin *origin,
		    int place);

/* account.c */
void trace_note_exit(struct trace_process *process,
		     const struct trace_cpu_time *cpu);
void trace_account_for(const struct trace_thread *thread);
void trace_close_account(struct decoder *decoder);

/* threads.c */
/* Returns NULL too if @writer makes no sense. */
struct trace_thread *trace_add_thread(struct trace_process *process,
				      const struct trace_writer *writer);
/* Takes what a later chunk says of it. */
void trace_update_thread(struct trace_thread *thread,
			 const struct trace_writer *writer);
/* No more records will come. */
void trace_remove_thread(struct trace_thread *thread);
void trace_close_threads(struct decoder *decoder);

/* decode.c */
/* Returns false for a record that makes no sense. */
bool trace_decode(struct trace_thread *thread, const union trace_head *record);

/* bursts.c */
/*
 * Adds packed readings to the tree's totals much faster than trace_decode(), but
 * to no shortest or longest time, and shows no visitor. Returns the first record
 * that it has left.
 */
const uint64_t *trace_sum_burst(struct trace_thread *thread,
				const uint64_t *next, const uint64_t *end);

/* The time that the program gave, on the trace's clock; or 0. */
static inline uint64_t trace_given_ns(const struct trace_thread *thread,
				      const struct trace_event *event)
{
	return event->ns ? event->ns + thread->process->source.shift : 0;
}

/* A lost count stays lost in every sum. */
static inline void trace_add_amount(uint64_t *sum, uint64_t amount)
{
	if (__builtin_add_overflow(*sum, amount, sum))
		*sum = PERFCTR_NO_VALUE;
}

static inline void trace_mark_used(struct trace_node *node)
{
	for (; node && !node->is_used; node = trace_node_of(node->call.parent))
		node->is_used = true;
}

/* tasks.c. @ns is the program's own time, or 0 for the thread's reading. */
void trace_task_start(struct trace_task *task, struct trace_thread *thread,
		      enum trace_kind kind, const struct trace_site *site,
		      struct trace_track *track, uint64_t ns);
void trace_task_stop(struct trace_task *task, struct decoder *decoder,
		     const struct trace_thread *thread, uint64_t ns);
struct trace_task *trace_push(struct trace_thread *thread,
			      struct trace_stack *stack,
			      const struct trace_site *site, uint64_t ns);
void trace_pop(struct trace_thread *thread, struct trace_stack *stack,
	       uint64_t ns);
/* Ends the thread's task at @depth, and leaves those inside it open. */
void trace_pop_crossed(struct trace_thread *thread, unsigned int depth);
/* Gives up on the thread's tasks from @depth on. */
void trace_abandon(struct trace_thread *thread, uint64_t depth);
void trace_pop_all(struct trace_thread *thread, struct trace_stack *stack);
void trace_charge(struct trace_thread *thread, bool is_free, uint64_t size);
/* Counts the item, shows it to the visitor, and frees what it holds. */
void trace_deliver(struct decoder *decoder, struct trace_item *item);

/* off_cpu.c */
/* For a thread that has switches. Unless it @counts, the time is the library's. */
void trace_follow_switches(struct trace_thread *thread, uint64_t ns,
			   bool counts);
void trace_leave_switches(struct trace_thread *thread);
/* Adds to its node. The task has its total, and @thread read both of its ends. */
void trace_split_time(const struct trace_task *task,
		      const struct trace_thread *thread);

/* sizes.c */
void trace_sizes_add(struct decoder *decoder, struct trace_sizes *sizes,
		     uint64_t size, bool is_free);
void trace_sizes_sort(struct trace_sizes *sizes);

/* links.c */
struct trace_task *trace_span_begin(struct trace_thread *thread,
				    struct trace_track *track,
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

/* report_totals.c. Each adds a table for JSON, and the same as text. */
void trace_add_counters(const struct trace *trace, struct result *result);
void trace_add_costs(const struct trace *trace, struct result *result);
void trace_add_teams(const struct trace *trace, struct result *result);
/* Gives a row the fields of the name's team, if it has one. */
void trace_set_team(struct result_row *row, const struct trace *trace,
		    const struct trace_name *name);
/* Whether text puts the domain in front of the name. */
bool trace_shows_domain(const struct trace_name *name);

#endif
