// SPDX-License-Identifier: LGPL-2.1-or-later
#include "call_tree.h"

#include "quote.h"

struct call_node *call_tree_child(struct call_tree *tree,
				  struct call_node *parent, void *label)
{
	struct call_node *node = pair_table_get(&tree->nodes, (uintptr_t)parent,
						(uintptr_t)label);

	if (node)
		return node;
	node = pair_table_add(&tree->nodes, (uintptr_t)parent, (uintptr_t)label,
			      tree->node_size +
				      tree->nr_amounts *
					      sizeof(struct call_amount));
	if (!node)
		return NULL;
	node->parent = parent;
	node->label = label;
	node->amounts = (void *)node + tree->node_size;
	if (parent) {
		node->sibling = parent->children;
		parent->children = node;
	}
	return node;
}

void call_tree_free(struct call_tree *tree, void (*release)(void *node))
{
	pair_table_free(&tree->nodes, release ?: free);
}

struct call_node *call_node_next(const struct call_node *node,
				 const struct call_node *root)
{
	if (node->children)
		return node->children;
	while (node != root && !node->sibling)
		node = node->parent;
	return node == root ? NULL : node->sibling;
}

void call_tree_sum_totals(const struct call_tree *tree, struct call_node *root)
{
	for (unsigned int i = 0; i < tree->nr_amounts; i++)
		root->amounts[i].total = root->amounts[i].self;
	call_node_for_each_child(child, root) {
		call_tree_sum_totals(tree, child);
		for (unsigned int i = 0; i < tree->nr_amounts; i++)
			root->amounts[i].total += child->amounts[i].total;
	}
}

static int compare_entries(const void *a, const void *b, void *data)
{
	int (*compare)(const struct call_node *, const struct call_node *) =
		data;

	return compare(*(struct call_node *const *)a,
		       *(struct call_node *const *)b);
}

int call_tree_sort(struct call_node *root,
		   int (*compare)(const struct call_node *a,
				  const struct call_node *b))
{
	for (struct call_node *node = root; node;
	     node = call_node_next(node, root)) {
		struct call_node **children;
		size_t count = 0, i = 0;

		call_node_for_each_child(child, node)
			count++;
		if (count < 2)
			continue;
		children = calloc(count, sizeof(*children));
		if (!children)
			return -ENOMEM;
		call_node_for_each_child(child, node)
			children[i++] = child;
		qsort_r(children, count, sizeof(*children), compare_entries,
			compare);
		for (node->children = NULL; i--; node->children = children[i])
			children[i]->sibling = node->children;
		free(children);
	}
	return 0;
}

void call_node_write_path(FILE *out, const struct call_node *node,
			  char separator, const char *(*name_of)(void *label))
{
	if (node->parent->parent) {
		call_node_write_path(out, node->parent, separator, name_of);
		fputc(separator, out);
	}
	quote_terminal(out, name_of(node->label));
}
