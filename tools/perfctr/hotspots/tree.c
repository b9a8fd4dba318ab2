// SPDX-License-Identifier: LGPL-2.1-or-later
/* From samples to call trees. */
#include <inttypes.h>
#include <sys/param.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "hotspots.h"

#define PROGRESS_STEP 4096
#define HASH_PRIME 0x100000001b3
#define ENDS_EARLY (PERFCTR_STACK_NO_TABLES | PERFCTR_STACK_TOO_DEEP)

static struct call_node *child_of(struct hotspots *hotspots,
				  struct call_node *parent, void *label)
{
	return allocated(call_tree_child(&hotspots->calls, parent, label));
}

/* A short cut to a node: walking down would miss the cache at every frame. */
struct stack {
	struct call_node *end; /* NULL if a filter leaves it out */
	struct row *row;
	unsigned int depth;
	bool ends_early;
	struct call_node *places[];
};

/* Labels the frames on the way. */
static uint64_t hash_frames(struct hotspots *hotspots,
			    const struct perfctr_sample *sample)
{
	uint64_t hash = !!(sample->stack & ENDS_EARLY);

	for (unsigned int i = 0; i < sample->nr_frames; i++) {
		struct perfctr_place *place = sample->frames[i];

		if (!place->user)
			place->user = labels_of_place(hotspots, place);
		hash = (hash ^ hash >> 32 ^ (uintptr_t)place->user) *
		       HASH_PRIME;
	}
	return hash;
}

static bool is_stack_of(const struct stack *stack,
			const struct perfctr_sample *sample)
{
	bool same = stack->depth == sample->nr_frames &&
		    stack->ends_early == !!(sample->stack & ENDS_EARLY);

	for (unsigned int i = 0; same && i < stack->depth; i++)
		same = stack->places[i] == sample->frames[i]->user;
	return same;
}

static bool is_wanted(const struct filter *filter, const struct stack *stack)
{
	const char *path =
		((struct label *)stack->places[0]->label)->module->path;

	if (!filter_has_name(filter->modules, path) &&
	    !filter_has_name(filter->modules, basename(path)))
		return false;
	for (unsigned int i = 0; i < stack->depth; i++)
		for (struct call_node *at = stack->places[i]; at;
		     at = at->parent)
			if (((struct label *)at->label)->is_wanted)
				return true;
	return false;
}

static struct call_node *descend(struct hotspots *hotspots,
				 struct call_node *node,
				 const struct call_node *place)
{
	if ((hotspots->keys & FRAME_KEYS) == BY_MODULE)
		return place->label == node->label ?
			       node :
			       child_of(hotspots, node, place->label);
	if (place->parent)
		node = descend(hotspots, node, place->parent);
	hotspots->has_callers |= !!place->parent;
	return child_of(hotspots, node, place->label);
}

static struct stack *new_stack(struct hotspots *hotspots,
			       struct event_tree *tree, struct label *thread,
			       const struct perfctr_sample *sample)
{
	struct stack *stack = allocated(
		calloc(1, sizeof(*stack) +
				  sample->nr_frames * sizeof(*stack->places)));
	struct call_node *node;

	stack->depth = sample->nr_frames;
	stack->ends_early = sample->stack & ENDS_EARLY;
	for (unsigned int i = 0; i < stack->depth; i++)
		stack->places[i] = sample->frames[i]->user;
	if (!is_wanted(&hotspots->filter, stack))
		return stack;
	node = child_of(hotspots, tree->root, thread);
	if (stack->ends_early)
		node = child_of(hotspots, node,
				label_named(hotspots, "[incomplete stack]"));
	for (unsigned int i = stack->depth; i--;)
		node = descend(hotspots, node, stack->places[i]);
	stack->end = node;
	stack->row = hotspots_row(hotspots, tree, thread, node->label);
	hotspots->has_callers |= stack->depth > 1;
	return stack;
}

static struct stack *find_stack(struct hotspots *hotspots,
				struct event_tree *tree,
				const struct perfctr_sample *sample)
{
	struct label *thread = label_of_thread(hotspots, sample);
	uint64_t hash, key = (uint64_t)tree->number << 32 | thread->number;
	struct stack *stack;

	if (!thread->is_wanted)
		return NULL;
	hash = hash_frames(hotspots, sample);
	while ((stack = pair_table_get(&hotspots->stacks, key, hash)) &&
	       !is_stack_of(stack, sample))
		hash++;
	return stack ?:
		       allocated(pair_table_put(&hotspots->stacks, key, hash,
						new_stack(hotspots, tree,
							  thread, sample)));
}

static void add_sample(struct hotspots *hotspots, struct event_tree *tree,
		       const struct perfctr_sample *sample)
{
	struct stack *stack = filter_takes_sample(&hotspots->filter, sample) ?
				      find_stack(hotspots, tree, sample) :
				      NULL;

	if (!stack || !stack->end) {
		tree->filtered_out++;
		return;
	}
	/* Totals come afterwards, so that a sample touches no node but its last. */
	stack->end->amounts[EVENTS].self += sample->period;
	stack->end->amounts[SAMPLES].self++;
	stack->row->in_this_input += sample->period;
	tree->no_tables += !!(sample->stack & PERFCTR_STACK_NO_TABLES);
	tree->too_deep += !!(sample->stack & PERFCTR_STACK_TOO_DEEP);
	tree->no_frame += !!(sample->stack & PERFCTR_STACK_NO_FRAME);
	if (hotspots->visit)
		hotspots->visit(sample, tree, stack->end, hotspots->data);
}

static void add_event(struct perfctr_recording_event *sum,
		      const struct perfctr_recording_event *event)
{
	sum->lost += event->lost;
	sum->throttled += event->throttled;
	sum->status |= event->status;
	sum->user_mode |= event->user_mode;
	sum->kernel_mode |= event->kernel_mode;
	sum->cpu_ns += event->cpu_ns;
	sum->user_ns += event->user_ns;
	sum->kernel_ns += event->kernel_ns;
	sum->children_ns += event->children_ns;
	sum->paused_ns += event->paused_ns;
	sum->lost_ns += event->lost_ns;
}

/* Events of one name in one recording stay apart. */
static struct event_tree *tree_for(struct hotspots *hotspots, const char *name)
{
	struct event_tree *tree = NULL;

	for (unsigned int i = 0; !tree && i < hotspots->nr_trees; i++)
		if (hotspots->trees[i]->last_input != hotspots->nr_inputs &&
		    !strcmp(hotspots->trees[i]->event.name, name))
			tree = hotspots->trees[i];
	if (!tree) {
		tree = allocated(calloc(1, sizeof(*tree)));
		tree->event.name = hotspots_string(hotspots, name);
		tree->root = child_of(hotspots, NULL, tree);
		tree->number = hotspots->nr_trees;
		hotspots->trees = allocated(reallocarray(
			hotspots->trees, hotspots->nr_trees + 1, sizeof(tree)));
		hotspots->trees[hotspots->nr_trees++] = tree;
	}
	tree->last_input = hotspots->nr_inputs;
	return tree;
}

static void end_input(struct hotspots *hotspots, struct event_tree *tree)
{
	double sum = 0;

	for (size_t i = 0; i < tree->rows.room; i++) {
		struct row *row = tree->rows.slots[i].value;

		if (!row || !row->in_this_input)
			continue;
		spread_add(&row->spread, row->in_this_input, hotspots->part);
		sum += row->in_this_input;
		row->in_this_input = 0;
	}
	spread_add(&tree->spread, sum, hotspots->part);
}

static int add_samples(struct hotspots *hotspots,
		       const struct perfctr_recording_info *info)
{
	struct perfctr_recording *recording = hotspots->recording;
	struct event_tree *trees[info->nr_events];
	const struct perfctr_sample *sample;
	uint64_t done = 0;
	int ret;

	for (unsigned int i = 0; i < info->nr_events; i++) {
		const struct perfctr_recording_event *event =
			perfctr_recording_event(recording, i);

		trees[i] = tree_for(hotspots, event->name);
		add_event(&trees[i]->event, event);
	}
	filter_start(&hotspots->filter, info);
	progress_start("Reading samples", info->samples);
	while ((ret = perfctr_recording_next(recording, &sample)) > 0) {
		add_sample(hotspots, trees[sample->event], sample);
		if (++done % PROGRESS_STEP == 0)
			progress_update(done);
	}
	progress_clear();
	for (unsigned int i = 0; i < info->nr_events; i++)
		end_input(hotspots, trees[i]);
	return ret ? fail_library() : 0;
}

static void explain_state(const char *path,
			  const struct perfctr_recording_info *info)
{
	if (info->state == PERFCTR_RECORDING_UNFINISHED)
		warn_user(
			"%s is unfinished: its recorder is still running, was killed or ran out of space; this covers the %" PRIu64
			" samples that it wrote",
			path, info->samples);
	if (info->state == PERFCTR_RECORDING_TRUNCATED)
		fail("%s is truncated; this covers only the %" PRIu64
		     " samples that are left; copy it again, or record again",
		     path, info->samples);
	if (info->state == PERFCTR_RECORDING_DAMAGED)
		fail("%s is damaged at byte %" PRIu64
		     "; this covers only the %" PRIu64
		     " samples before that; copy it again, or record again",
		     path, info->data_end, info->samples);
}

int hotspots_add(struct hotspots *hotspots, const char *path, int part)
{
	struct perfctr_recording_info *sum = &hotspots->info;
	const struct perfctr_recording_info *info;
	const struct origin *origin;
	int error;

	hotspots->recording = perfctr_recording_open(path);
	if (!hotspots->recording)
		return fail_library();
	hotspots->inlines.node_size = sizeof(struct call_node);
	hotspots->calls.node_size = sizeof(struct call_node);
	hotspots->calls.nr_amounts = NR_AMOUNTS;
	hotspots->nr_inputs++;
	origin = perfctr_recording_origin(hotspots->recording);
	hotspots->part = rank_of(origin, part);
	info = perfctr_recording_info(hotspots->recording);
	error = add_samples(hotspots, info);
	explain_state(path, info);
	if (ranks_add(&hotspots->ranks, origin, part,
		      perfctr_recording_event(hotspots->recording, 0)->cpu_ns ?:
			      info->last_time - info->first_time))
		fatal("out of memory");
	sum->state = MAX(sum->state, info->state);
	sum->records_lost += info->records_lost;
	if (!sum->left_out || !*sum->left_out)
		sum->left_out = hotspots_string(hotspots, info->left_out);
	pair_table_free(&hotspots->threads, NULL);
	hotspots->threads = (struct pair_table){};
	perfctr_recording_close(hotspots->recording);
	return error;
}

void hotspots_finish(struct hotspots *hotspots)
{
	for (unsigned int i = 0; i < hotspots->nr_trees; i++) {
		struct call_node *root = hotspots->trees[i]->root;

		call_tree_sum_totals(&hotspots->calls, root);
		call_node_for_each_below(node, root) {
			struct label *label = node->label;

			if (label->is_unnamed)
				label->module->unnamed_samples +=
					node->amounts[SAMPLES].self;
		}
	}
}

struct event_tree **hotspots_find_event(const struct hotspots *hotspots,
					const char *name)
{
	char known[1024] = "";

	for (unsigned int i = 0; i < hotspots->nr_trees; i++) {
		const char *own = hotspots->trees[i]->event.name;

		if (!name || !strcasecmp(own, name))
			return &hotspots->trees[i];
		snprintf(known + strlen(known), sizeof(known) - strlen(known),
			 "%s%s", i ? ", " : "", own);
	}
	fail("no event '%s' was recorded; choose from %s", name, known);
	return NULL;
}

void hotspots_free(struct hotspots *hotspots)
{
	pair_table_free(&hotspots->stacks, free);
	call_tree_free(&hotspots->calls, NULL);
	call_tree_free(&hotspots->inlines, NULL);
	labels_free(hotspots);
	ranks_free(&hotspots->ranks);
	for (unsigned int i = 0; i < hotspots->nr_trees; i++) {
		pair_table_free(&hotspots->trees[i]->rows, free);
		free(hotspots->trees[i]);
	}
	free(hotspots->trees);
}
