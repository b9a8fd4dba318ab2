// SPDX-License-Identifier: LGPL-2.1-or-later
/* From a call tree to the rows of a table. */
#include "cli/message.h"
#include "hotspots.h"

struct row *hotspots_row(const struct hotspots *hotspots,
			 struct event_tree *tree, struct label *thread,
			 struct label *frame)
{
	struct row *row;

	thread = hotspots->keys & THREAD_KEYS ? thread : NULL;
	frame = hotspots->keys & FRAME_KEYS ? frame : NULL;
	row = pair_table_get(&tree->rows, (uintptr_t)thread, (uintptr_t)frame);
	if (row)
		return row;
	row = allocated(pair_table_add(&tree->rows, (uintptr_t)thread,
				       (uintptr_t)frame, sizeof(*row)));
	row->thread = thread;
	row->frame = frame;
	return row;
}

static void add_frames(const struct hotspots *hotspots, struct event_tree *tree,
		       struct label *thread, const struct call_node *parent)
{
	call_node_for_each_child(node, parent) {
		struct row *row =
			hotspots_row(hotspots, tree, thread, node->label);

		row->samples += node->amounts[SAMPLES].self;
		row->self += node->amounts[EVENTS].self;
		/* A recursive function counts once in a stack. */
		if (!row->on_stack++)
			row->total += events_in(node);
		add_frames(hotspots, tree, thread, node);
		row->on_stack--;
	}
}

static int compare_labels(const struct label *a, const struct label *b)
{
	return a ? label_compare(a, b) : 0;
}

static int hotter_first(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left;
	const struct row *b = *(struct row *const *)right;

	if (a->self != b->self)
		return a->self > b->self ? -1 : 1;
	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return compare_labels(a->thread, b->thread) ?:
		       compare_labels(a->frame, b->frame);
}

struct row **hotspots_rank(const struct hotspots *hotspots,
			   struct event_tree *tree)
{
	struct row **rows;
	size_t count = 0;

	call_node_for_each_child(thread, tree->root)
		add_frames(hotspots, tree, thread->label, thread);
	rows = allocated(calloc(tree->rows.count + 1, sizeof(*rows)));
	for (size_t i = 0; i < tree->rows.room; i++)
		if (tree->rows.slots[i].value)
			rows[count++] = tree->rows.slots[i].value;
	qsort(rows, count, sizeof(*rows), hotter_first);
	return rows;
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
