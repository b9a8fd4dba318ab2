// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The trees of callers and of callees. Either starts at the function of the filter
 * if there is one, and otherwise at the ends of the stacks.
 */
#include "cli/message.h"
#include "hotspots.h"

struct shaper {
	const struct view *view;
	struct call_tree tree;
	struct call_node *root;
	struct result_table *table;
	size_t nr_rows;
};

static struct call_node *child_of(struct shaper *shaper,
				  struct call_node *parent, void *label)
{
	return allocated(call_tree_child(&shaper->tree, parent, label));
}

static bool is_frame(const struct call_node *node)
{
	return node->parent->parent;
}

/* Without a filter, every frame is wanted. */
static bool is_start(const struct call_node *node)
{
	return ((struct label *)node->label)->is_wanted;
}

static struct call_node *add_callees(struct shaper *shaper,
				     const struct call_node *node)
{
	struct call_node *parent = is_frame(node->parent) ?
					   add_callees(shaper, node->parent) :
					   shaper->root;

	if (parent == shaper->root && !is_start(node))
		return parent;
	return child_of(shaper, parent, node->label);
}

static void add_stack(struct shaper *shaper, const struct call_node *end)
{
	struct call_node *node = shaper->root, *own = NULL;

	if (shaper->view->shape == VIEW_CALLEES)
		own = node = add_callees(shaper, end);
	for (const struct call_node *at = end; !own && is_frame(at);
	     at = at->parent)
		if (node != shaper->root || is_start(at))
			node = child_of(shaper, node, at->label);
	/* Among callers, Self is the first function's own part of each path. */
	for (; node; node = node->parent) {
		bool is_own = own ? node == own : is_start(end);

		for (int i = 0; i < NR_AMOUNTS; i++) {
			node->amounts[i].total += end->amounts[i].self;
			node->amounts[i].self += is_own ? end->amounts[i].self :
							  0;
		}
	}
}

static int hotter_first(const struct call_node *a, const struct call_node *b)
{
	if (events_in(a) != events_in(b))
		return events_in(a) > events_in(b) ? -1 : 1;
	return label_compare(a->label, b->label);
}

static void add_rows(struct shaper *shaper, const struct call_node *parent,
		     size_t position, unsigned int depth)
{
	const struct view *view = shaper->view;
	size_t left = depth ? SIZE_MAX : view->max_rows;

	call_node_for_each_child(node, parent) {
		double share = percent_of(shaper->root, events_in(node));
		struct result_row *row;

		if (share < view->least_percent || !left--)
			break;
		row = result_row(shaper->table);
		result_set_parent(row, position, depth);
		result_number(row, "depth", depth);
		result_fixed(row, "self_percent",
			     percent_of(shaper->root,
					node->amounts[EVENTS].self),
			     2);
		result_fixed(row, "total_percent", share, 2);
		result_number(row, "samples", node->amounts[SAMPLES].total);
		result_number(row, "count", events_in(node));
		hotspots_name_row(row, view->hotspots->keys, NULL, node->label);
		add_rows(shaper, node, shaper->nr_rows++, depth + 1);
	}
}

void hotspots_add_tree(struct result_table *table, const struct view *view,
		       const struct event_tree *tree)
{
	const struct result_column columns[] = {
		{ "total_percent", "Total", RESULT_PERCENT, 7, 0 },
		{ "self_percent", "Self", RESULT_PERCENT, 7, 0 },
		{ "place", view->hotspots->keys & BY_LINE ? "Line" : "Module",
		  RESULT_LEFT, 0, 0 },
		{ "brief",
		  view->shape == VIEW_CALLERS ? "Function, and its callers" :
						"Function, and its callees",
		  RESULT_TREE, 0, 0 },
		{}
	};
	struct shaper shaper = {
		.view = view,
		.tree = { sizeof(struct call_node), NR_AMOUNTS, {} },
		.table = table
	};

	shaper.root = child_of(&shaper, NULL, &shaper);
	call_node_for_each_below(node, tree->root)
		if (node->amounts[SAMPLES].self)
			add_stack(&shaper, node);
	if (call_tree_sort(shaper.root, hotter_first))
		allocated(NULL);
	if (shaper.root->children)
		result_text_columns(table, columns);
	add_rows(&shaper, shaper.root, 0, 0);
	call_tree_free(&shaper.tree, NULL);
}
