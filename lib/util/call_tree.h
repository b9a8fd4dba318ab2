/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A call tree, behind the reports of both samples and regions. A node is a label
 * under one chain of callers, and has a row of amounts.
 *
 * The tree compares labels by address alone, so its owner interns them. Trees
 * with the same labels then line up: to merge, compare or invert them, walk one
 * and ask another for the same path with call_tree_child().
 */
#ifndef UTIL_CALL_TREE_H
#define UTIL_CALL_TREE_H

#include <stdio.h>

#include "pair_table.h"

struct call_amount {
	uint64_t self, total; /* without and with its callees */
};

/* A root has no parent. A tree may have several, as for threads or events. */
struct call_node {
	struct call_node *parent, *children, *sibling;
	void *label;
	struct call_amount *amounts;
};

/**
 * struct call_tree - set the first two, and zero the rest
 * @node_size: of the owner's structure that starts with a struct call_node
 * @nr_amounts: in each node
 * @nodes: by parent and label
 */
struct call_tree {
	size_t node_size;
	unsigned int nr_amounts;
	struct pair_table nodes;
};

/* Finds the node, or adds it zeroed. NULL for @parent gives a root. */
struct call_node *call_tree_child(struct call_tree *tree,
				  struct call_node *parent, void *label);

/* @release, if not NULL, frees a node in place of free(). */
void call_tree_free(struct call_tree *tree, void (*release)(void *node));

/* Depth first, with each caller before its callees. NULL after the last. */
struct call_node *call_node_next(const struct call_node *node,
				 const struct call_node *root);

#define call_node_for_each_below(node, root)                            \
	for (struct call_node *node = call_node_next(root, root); node; \
	     node = call_node_next(node, root))

#define call_node_for_each_child(node, parent)                  \
	for (struct call_node *node = (parent)->children; node; \
	     node = node->sibling)

/* Works out every total from the amounts that nodes have themselves. */
void call_tree_sum_totals(const struct call_tree *tree, struct call_node *root);

/* Orders the children of each node from @root down. Returns 0 or -ENOMEM. */
int call_tree_sort(struct call_node *root,
		   int (*compare)(const struct call_node *a,
				  const struct call_node *b));

/* Writes the labels from below the root to @node, with @separator between. */
void call_node_write_path(FILE *out, const struct call_node *node,
			  char separator, const char *(*name_of)(void *label));

#endif
