/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Recordings, summed up as a call tree for each event. Its size depends on the
 * distinct stacks alone.
 */
#ifndef TOOL_HOTSPOTS_H
#define TOOL_HOTSPOTS_H

#include <perfctr/recording.h>
#include <stdbool.h>
#include <string.h>

#include "filter.h"
#include "lib/util/call_tree.h"
#include "lib/util/coverage.h"
#include "lib/util/output.h"
#include "lib/util/ranks.h"
#include "lib/util/spread.h"

#define UNKNOWN_NAME "[unknown]"
/* A function without a name goes by its module and its address there. */
#define UNNAMED_FORMAT "%s+0x%" PRIx64

/* The keys of --sort. The first three tell frames apart, and the rest threads. */
enum {
	BY_FUNCTION = 0x01,
	BY_LINE = 0x02,
	BY_MODULE = 0x04,
	BY_THREAD = 0x08,
	BY_COMM = 0x10,
	BY_CPU = 0x20,
	FRAME_KEYS = BY_FUNCTION | BY_LINE | BY_MODULE,
	THREAD_KEYS = BY_THREAD | BY_COMM | BY_CPU
};

/* One build of a file, in whichever recordings it is. */
struct module {
	const char *path, *build_id;
	unsigned int input; /* from 1, if its names are that recording's own */
	struct perfctr_symbols *symbols;
	bool was_opened;
	uint64_t unnamed_samples;
};

/* A function, a line or a module; or, with no module, some threads. */
struct label {
	const char *name, *brief; /* of a line, those of its function */
	struct module *module;
	const char *file; /* NULL but for a known line */
	unsigned int line;
	int part, pid, tid, cpu; /* 0, or -1 for the CPU, unless it is a key */

	bool is_unnamed, is_wanted;
	unsigned int number; /* from 1 */
	char *frame_name; /* once label_frame_name() has made it */
};

/* The amounts of a node. Events are the sum of the samples' periods. */
enum {
	EVENTS,
	SAMPLES,
	NR_AMOUNTS
};

/* A line of the table. Either label is NULL if no key tells such apart. */
struct row {
	struct label *thread, *frame;
	uint64_t samples, self, total;
	unsigned int on_stack;
	uint64_t in_this_input;
	struct spread spread;
};

struct event_tree {
	/* The sum of the recordings' events of one name. */
	struct perfctr_recording_event event;
	struct call_node *root; /* whose children are threads */
	unsigned int number, last_input;
	struct pair_table rows;
	struct spread spread;
	uint64_t filtered_out, no_tables, too_deep, no_frame; /* in samples */
};

/* Set what comes before @trees, and zero the rest. */
struct hotspots {
	unsigned int keys;
	bool full_names, no_inline;
	struct filter filter;
	/* Or NULL. @end is the node of the sample's innermost frame. */
	void (*visit)(const struct perfctr_sample *sample,
		      const struct event_tree *tree, struct call_node *end,
		      void *data);
	void *data;

	struct event_tree **trees;
	unsigned int nr_trees, nr_inputs;
	struct ranks ranks;
	bool has_callers;
	/* The gravest state, and the sums of the rest. */
	struct perfctr_recording_info info;
	struct perfctr_recording *recording; /* while it is being added */
	int part;

	void *strings, *modules, *labels; /* for tsearch() */
	struct label **all_labels; /* by their numbers less 1 */
	unsigned int nr_labels;
	struct pair_table threads; /* the labels of this recording's */
	/* A place's node here has the functions that it is inlined into above it. */
	struct call_tree inlines;
	struct call_tree calls;
	struct pair_table stacks; /* by thread and hash */
};

/*
 * Adds a recording, which stands for rank @part unless it has one. Says why if it fails. One that is truncated
 * or damaged is added as far as it goes, which is said too, and shows in the state.
 */
int hotspots_add(struct hotspots *hotspots, const char *path, int part);
/* Call it once, after the last. */
void hotspots_finish(struct hotspots *hotspots);
void hotspots_free(struct hotspots *hotspots);
/* The tree of that name, or with NULL the first; or says what there is. */
struct event_tree **hotspots_find_event(const struct hotspots *hotspots,
					const char *name);

/* rank.c */
struct row *hotspots_row(const struct hotspots *hotspots,
			 struct event_tree *tree, struct label *thread,
			 struct label *frame);
/* The rows of a tree, hottest first and ending with NULL, for free(). */
struct row **hotspots_rank(const struct hotspots *hotspots,
			   struct event_tree *tree);
/* Orders every node's children by name, so that output is repeatable. */
void hotspots_sort(struct call_node *root);

/* labels.c */
const char *hotspots_string(struct hotspots *hotspots, const char *text);
struct module *module_of_place(struct hotspots *hotspots,
			       struct perfctr_place *place, bool needs_symbols);
struct call_node *labels_of_place(struct hotspots *hotspots,
				  struct perfctr_place *place);
struct label *label_of_thread(struct hotspots *hotspots,
			      const struct perfctr_sample *sample);
/* A frame that is no code, or that is known by its name alone. */
struct label *label_named(struct hotspots *hotspots, const char *name);
int label_compare(const void *left, const void *right);
/* What to call it as a frame of a stack. */
char *label_frame_name(struct label *label);
void labels_free(struct hotspots *hotspots);

static inline uint64_t samples_of(const struct event_tree *tree)
{
	return tree->root->amounts[SAMPLES].total;
}

static inline uint64_t events_in(const struct call_node *node)
{
	return node->amounts[EVENTS].total;
}

static inline double percent_of(const struct call_node *root, uint64_t events)
{
	return events_in(root) ? 100.0 * events / events_in(root) : 0;
}

static inline bool counts_time(const struct event_tree *tree)
{
	return strstr(tree->event.name, "-clock");
}

/* Which of the trees to print, and how much of each. */
struct view {
	struct hotspots *hotspots;
	struct event_tree **first, **end;
	size_t max_rows;
	enum {
		VIEW_FLAT,
		VIEW_CALLERS,
		VIEW_CALLEES
	} shape;
	double least_percent;
	enum result_format format;
};

/* notes.c */
struct coverage hotspots_coverage(const struct hotspots *hotspots,
				  const struct event_tree *tree);
/* The fields and lines about an event as a whole. */
void hotspots_describe(struct result_row *row, const struct view *view,
		       const struct event_tree *tree);
/* What is missing from its stacks: as lines of @row, or with NULL as warnings. */
void hotspots_explain_stacks(struct result_row *row,
			     const struct event_tree *tree);
void hotspots_explain_names(struct result_row *row,
			    const struct hotspots *hotspots);
void hotspots_warn_of_losses(const struct view *view);

/* tables.c */
int hotspots_parse_keys(const char *list, unsigned int *keys);
struct result *hotspots_result(const struct view *view);
/* Gives a row of a table the fields of its labels. */
void hotspots_name_row(struct result_row *row, unsigned int keys,
		       const struct label *thread, const struct label *frame);
/* callers.c */
void hotspots_add_tree(struct result_table *table, const struct view *view,
		       const struct event_tree *tree);

/* These show the first tree only. */
void print_folded(const struct view *view, FILE *out);
void print_pprof(const struct view *view, FILE *out);
extern const struct output_kind pprof_kind;

/* The Firefox Profiler takes each sample, so this must be the visitor. */
struct timeline;
struct timeline *timeline_attach(struct hotspots *hotspots);
void print_firefox(const struct view *view, struct timeline *timeline,
		   FILE *out);
void timeline_free(struct timeline *timeline);

/* In a graph of differences, the amounts of a node are these. */
enum {
	DIFF_WIDTH = EVENTS,
	DIFF_A,
	DIFF_B,
	NR_DIFF_AMOUNTS
};

struct flame_graph {
	struct call_node *root;
	const char *heading, *note;
	bool is_diff;
};
void print_flame_graph(const struct flame_graph *graph, FILE *out);

#endif
