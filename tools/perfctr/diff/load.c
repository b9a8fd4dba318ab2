// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts one side's tree into the common one. */
#include <sys/param.h>

#include "diff.h"
#include "trace_input.h"

struct side {
	struct diff *diff;
	int side;
	unsigned int amount;
	const char *(*name_of)(void *label);
};

static void add_below(const struct side *side, struct call_node *into,
		      const struct call_node *parent)
{
	struct diff *diff = side->diff;

	call_node_for_each_child(node, parent) {
		struct call_node *own = allocated(call_tree_child(
			&diff->tree, into,
			label_named(&diff->names, side->name_of(node->label))));
		uint64_t self = node->amounts[side->amount].self;

		if (self == PERFCTR_NO_VALUE)
			diff->is_incomplete = true;
		else
			own->amounts[side->side].self += self;
		add_below(side, own, node);
	}
}

static const char *name_of_frame(void *label)
{
	return label_frame_name(label);
}

static int add_event(struct diff *diff, int side, struct hotspots *hotspots)
{
	const struct side how = { diff, side, EVENTS, name_of_frame };
	struct view view = { .hotspots = hotspots, .format = RESULT_CSV };
	const struct event_tree *tree;
	struct coverage coverage;

	view.first = hotspots_find_event(hotspots, diff->event);
	if (!view.first)
		return -ECANCELED;
	view.end = view.first + 1;
	tree = *view.first;
	coverage = hotspots_coverage(hotspots, tree);
	diff->event = hotspots_string(&diff->names, tree->event.name);
	diff->is_time = counts_time(tree);
	diff->is_incomplete |= hotspots->info.state >
			       PERFCTR_RECORDING_UNFINISHED;
	diff->periods[side] =
		(double)events_in(tree->root) / MAX(samples_of(tree), 1);
	diff->coverages[side] = coverage_describe(&coverage);
	call_node_for_each_child(thread, tree->root)
		add_below(&how, diff->root, thread);
	hotspots_warn_of_losses(&view);
	return 0;
}

static int load_recordings(struct diff *diff, int side,
			   const struct inputs *inputs,
			   const struct options *options)
{
	struct hotspots hotspots = { .full_names = options->full_names,
				     .no_inline = options->no_inline };
	int error = hotspots_parse_keys(options->sort, &hotspots.keys) ?:
			    filter_parse(&hotspots.filter, options);

	if (!error && hotspots.keys & THREAD_KEYS)
		error = fail_usage(
			"diff goes by function, line or module; choose threads with --comms");
	for (unsigned int i = 0; !error && i < inputs->count; i++)
		error = hotspots_add(&hotspots, inputs->paths[i], 0);
	hotspots_finish(&hotspots);
	if (!error)
		error = add_event(diff, side, &hotspots);
	hotspots_free(&hotspots);
	return error;
}

static const char *name_of_region(void *label)
{
	return ((struct trace_label *)label)->name->text;
}

static int add_regions(struct diff *diff, int side, const struct trace *trace,
		       const char *path)
{
	struct side how = { diff, side, 0, name_of_region };

	diff->event = diff->event ?: "time";
	diff->is_time = !strcasecmp(diff->event, "time");
	for (unsigned int i = 0; i < trace->nr_events; i++)
		if (!strcasecmp(diff->event, trace->events[i]))
			how.amount = 1 + i;
	if (!diff->is_time && !how.amount)
		return fail(
			"%s has no event '%s'; 'perfctr report' shows those that it has",
			path, diff->event);
	add_below(&how, diff->root, trace->root);
	diff->coverages[side] = coverage_describe(&trace->coverage);
	diff->is_incomplete |= trace->is_incomplete;
	diff->is_of_regions = true;
	return 0;
}

static int load_traces(struct diff *diff, int side, const struct inputs *inputs)
{
	struct trace *trace =
		trace_input_open(inputs, (struct trace_options){});
	int error = !trace || trace_input_read(trace) ?
			    fail_library() :
			    add_regions(diff, side, trace, *inputs->paths);

	trace_close(trace);
	return error;
}

int diff_load(struct diff *diff, int side, const struct inputs *inputs,
	      const struct options *options)
{
	diff->tree.node_size = sizeof(struct call_node);
	diff->tree.nr_amounts = NR_DIFF_AMOUNTS;
	diff->root = allocated(call_tree_child(&diff->tree, NULL, diff));
	diff->event = diff->event ?: options->events;
	return inputs->kind == INPUT_TRACE ?
		       load_traces(diff, side, inputs) :
		       load_recordings(diff, side, inputs, options);
}

/* A frame is as wide as the larger side, so that what has gone shows too. */
void diff_finish(struct diff *diff)
{
	call_node_for_each_below(node, diff->root)
		node->amounts[DIFF_WIDTH].self = MAX(
			node->amounts[DIFF_A].self, node->amounts[DIFF_B].self);
	call_tree_sum_totals(&diff->tree, diff->root);
}

void diff_free(struct diff *diff)
{
	pair_table_free(&diff->rows, free);
	call_tree_free(&diff->tree, NULL);
	hotspots_free(&diff->names);
}
