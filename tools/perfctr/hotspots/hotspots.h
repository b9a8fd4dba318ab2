/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording, summed up as a call tree for each event. Its size depends on the
 * distinct stacks alone.
 */
#ifndef TOOL_HOTSPOTS_H
#define TOOL_HOTSPOTS_H

#include <perfctr/recording.h>
#include <stdbool.h>

#include "lib/util/call_tree.h"
#include "lib/util/coverage.h"

#define UNKNOWN_NAME "[unknown]"

enum grouping {
	BY_FUNCTION,
	BY_LINE,
	BY_MODULE,
	BY_THREAD
};

/* A function, a line, a module or a thread. */
struct label {
	const char *name; /* of a line, that of its function */
	const struct perfctr_module *module; /* NULL for a thread */
	const char *file; /* NULL but for a known line */
	unsigned int line;
	int pid, tid; /* 0 if threads of one name are merged */
	char *frame_name; /* once label_frame_name() has made it */

	/* For one event at a time: see hotspots_rank(). */
	uint64_t samples, self, total;
	unsigned int on_stack;
	bool ranked;
};

/* The amounts of a node. Events are the sum of the samples' periods. */
enum {
	EVENTS,
	SAMPLES,
	NR_AMOUNTS
};

struct event_tree {
	const struct perfctr_recording_event *event;
	struct call_node *root; /* whose children are threads */
};

struct hotspots {
	struct perfctr_recording *recording;
	enum grouping grouping;
	bool has_callers;
	struct event_tree *trees;
	unsigned int nr_trees;

	void *labels; /* for tsearch() */
	size_t nr_labels;
	struct pair_table threads; /* their labels */
	struct call_tree calls;
	struct pair_table stacks; /* by thread and hash */
	struct pair_table symbols; /* by module, to close them */
};

/* Sums up the recording. Returns 0, or says why not and fails. */
int hotspots_load(struct hotspots *hotspots);
void hotspots_free(struct hotspots *hotspots);

/* The labels of a tree, hottest first and ending with NULL, for free(). */
struct label **hotspots_rank(const struct hotspots *hotspots,
			     const struct event_tree *tree);
struct coverage hotspots_coverage(const struct hotspots *hotspots,
				  const struct event_tree *tree);
/* Orders every node's children by name, so that output is repeatable. */
void hotspots_sort(struct call_node *root);

struct label *label_of_place(struct hotspots *hotspots,
			     struct perfctr_place *place);
struct label *label_of_thread(struct hotspots *hotspots,
			      const struct perfctr_sample *sample);
int label_compare(const void *left, const void *right);
/* What to call it as a frame of a stack. */
char *label_frame_name(struct label *label);

static inline uint64_t samples_of(const struct event_tree *tree)
{
	return tree->root->amounts[SAMPLES].total;
}

static inline uint64_t events_in(const struct call_node *node)
{
	return node->amounts[EVENTS].total;
}

static inline double percent_of(const struct event_tree *tree, uint64_t events)
{
	return events_in(tree->root) ? 100.0 * events / events_in(tree->root) :
				       0;
}

/* Which of the trees to print, and at most how many rows of each. */
struct view {
	const struct hotspots *hotspots;
	struct event_tree *first, *end;
	size_t max_rows;
};

extern const char *const grouping_names[];

struct result *hotspots_result(const struct view *view,
			       enum result_format format);
/* These two show the first tree only. */
void print_folded(const struct view *view, FILE *out);
void print_flame_graph(const struct view *view, FILE *out);

#endif
