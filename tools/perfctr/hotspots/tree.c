// SPDX-License-Identifier: LGPL-2.1-or-later
/* From samples to call trees, and from a tree to a ranking. */
#include <search.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "hotspots.h"

#define PROGRESS_STEP 4096
#define HASH_PRIME 0x100000001b3

static struct call_node *child_of(struct hotspots *hotspots,
				  struct call_node *parent, void *label)
{
	return allocated(call_tree_child(&hotspots->calls, parent, label));
}

/* A short cut to a node: walking down would miss the cache at every frame. */
struct stack {
	struct call_node *end;
	unsigned int depth;
	struct label *labels[];
};

/* Labels the frames on the way. */
static uint64_t hash_frames(struct hotspots *hotspots,
			    const struct perfctr_sample *sample)
{
	uint64_t hash = 0;

	for (unsigned int i = 0; i < sample->nr_frames; i++) {
		struct perfctr_place *place = sample->frames[i];

		if (!place->user)
			place->user = label_of_place(hotspots, place);
		hash = (hash ^ hash >> 32 ^ (uintptr_t)place->user) *
		       HASH_PRIME;
	}
	return hash;
}

static bool is_stack_of(const struct stack *stack,
			const struct perfctr_sample *sample)
{
	bool same = stack->depth == sample->nr_frames;

	for (unsigned int i = 0; same && i < stack->depth; i++)
		same = stack->labels[i] == sample->frames[i]->user;
	return same;
}

static struct stack *new_stack(struct hotspots *hotspots,
			       struct call_node *node,
			       const struct perfctr_sample *sample)
{
	struct stack *stack = allocated(malloc(
		sizeof(*stack) + sample->nr_frames * sizeof(*stack->labels)));

	stack->depth = sample->nr_frames;
	for (unsigned int i = stack->depth; i--;) {
		stack->labels[i] = sample->frames[i]->user;
		if (hotspots->grouping != BY_MODULE ||
		    stack->labels[i] != node->label)
			node = child_of(hotspots, node, stack->labels[i]);
	}
	stack->end = node;
	hotspots->has_callers |= stack->depth > 1;
	return stack;
}

static void add_sample(struct hotspots *hotspots,
		       const struct perfctr_sample *sample)
{
	struct event_tree *tree = &hotspots->trees[sample->event];
	struct call_node *thread = child_of(hotspots, tree->root,
					    label_of_thread(hotspots, sample));
	uint64_t hash = hash_frames(hotspots, sample);
	struct stack *stack;

	while ((stack = pair_table_get(&hotspots->stacks, (uintptr_t)thread,
				       hash)) &&
	       !is_stack_of(stack, sample))
		hash++;
	if (!stack)
		stack = allocated(pair_table_put(
			&hotspots->stacks, (uintptr_t)thread, hash,
			new_stack(hotspots, thread, sample)));
	/* Totals come afterwards, so that a sample touches no node but its last. */
	stack->end->amounts[EVENTS].self += sample->period;
	stack->end->amounts[SAMPLES].self++;
}

int hotspots_load(struct hotspots *hotspots)
{
	struct perfctr_recording *recording = hotspots->recording;
	const struct perfctr_recording_info *info =
		perfctr_recording_info(recording);
	const struct perfctr_sample *sample;
	uint64_t done = 0;
	int ret;

	hotspots->nr_trees = info->nr_events;
	hotspots->trees =
		allocated(calloc(info->nr_events, sizeof(*hotspots->trees)));
	hotspots->calls.node_size = sizeof(struct call_node);
	hotspots->calls.nr_amounts = NR_AMOUNTS;
	for (unsigned int i = 0; i < info->nr_events; i++) {
		struct event_tree *tree = &hotspots->trees[i];

		tree->event = perfctr_recording_event(recording, i);
		tree->root = child_of(hotspots, NULL, tree);
	}
	progress_start("Reading samples", info->samples);
	while ((ret = perfctr_recording_next(recording, &sample)) > 0) {
		add_sample(hotspots, sample);
		if (++done % PROGRESS_STEP == 0)
			progress_update(done);
	}
	progress_clear();
	for (unsigned int i = 0; i < info->nr_events; i++)
		call_tree_sum_totals(&hotspots->calls, hotspots->trees[i].root);
	return ret ? fail_library() : 0;
}

static void close_symbols(void *symbols)
{
	perfctr_symbols_close(symbols);
}

static void free_label(void *label)
{
	free(((struct label *)label)->frame_name);
	free(label);
}

void hotspots_free(struct hotspots *hotspots)
{
	pair_table_free(&hotspots->symbols, close_symbols);
	pair_table_free(&hotspots->stacks, free);
	call_tree_free(&hotspots->calls, NULL);
	pair_table_free(&hotspots->threads, NULL);
	tdestroy(hotspots->labels, free_label);
	free(hotspots->trees);
}

static void clear_label(const void *entry, VISIT visit, int depth)
{
	struct label *label = *(struct label *const *)entry;

	(void)visit, (void)depth;
	label->samples = label->self = label->total = 0;
	label->ranked = false;
}

struct ranking {
	struct label **labels;
	size_t count;
};

static void enter(struct ranking *ranking, struct label *label)
{
	if (!label->ranked)
		ranking->labels[ranking->count++] = label;
	label->ranked = true;
}

static void rank_frames(struct ranking *ranking, const struct call_node *parent)
{
	call_node_for_each_child(node, parent) {
		struct label *label = node->label;

		enter(ranking, label);
		label->samples += node->amounts[SAMPLES].self;
		label->self += node->amounts[EVENTS].self;
		/* A recursive function counts once in a stack. */
		if (!label->on_stack++)
			label->total += events_in(node);
		rank_frames(ranking, node);
		label->on_stack--;
	}
}

static void rank_thread(struct ranking *ranking, const struct call_node *thread)
{
	struct label *label = thread->label;

	enter(ranking, label);
	label->samples = thread->amounts[SAMPLES].total;
	label->self = label->total = events_in(thread);
}

static int hotter_first(const void *left, const void *right)
{
	const struct label *a = *(struct label *const *)left;
	const struct label *b = *(struct label *const *)right;

	if (a->self != b->self)
		return a->self > b->self ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return label_compare(a, b);
}

struct label **hotspots_rank(const struct hotspots *hotspots,
			     const struct event_tree *tree)
{
	struct ranking ranking = {
		.labels = allocated(calloc(hotspots->nr_labels + 1,
					   sizeof(*ranking.labels))),
	};

	twalk(hotspots->labels, clear_label);
	call_node_for_each_child(node, tree->root)
		if (hotspots->grouping == BY_THREAD)
			rank_thread(&ranking, node);
		else
			rank_frames(&ranking, node);
	qsort(ranking.labels, ranking.count, sizeof(*ranking.labels),
	      hotter_first);
	return ranking.labels;
}

static int compare_nodes(const struct call_node *a, const struct call_node *b)
{
	return label_compare(a->label, b->label);
}

void hotspots_sort(struct call_node *root)
{
	if (call_tree_sort(root, compare_nodes))
		allocated(NULL);
}
