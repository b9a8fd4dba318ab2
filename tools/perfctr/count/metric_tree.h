/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Metrics that divide up their parent, as top-down's do. */
#ifndef TOOL_COUNT_METRIC_TREE_H
#define TOOL_COUNT_METRIC_TREE_H

#include <perfctr/metrics.h>
#include <stdbool.h>

struct tree_node {
	const struct perfctr_metric *metric;
	bool is_topdown;
	unsigned int depth;
	int parent; /* its index, or -1 */
};

/* Returns a node for each metric, for free(), with children after their parent. */
struct tree_node *metric_tree_new(struct perfctr_metric *const *metrics,
				  unsigned int count);

#endif
