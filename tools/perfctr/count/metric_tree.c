// SPDX-License-Identifier: LGPL-2.1-or-later
#include "metric_tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

struct builder {
	struct perfctr_metric *const *metrics;
	unsigned int count;
	bool *is_placed;
	struct tree_node *nodes;
	unsigned int nr_nodes;
};

static bool is_topdown(const struct perfctr_metric *metric)
{
	const char *groups = perfctr_metric_details(metric)->groups;

	return *groups &&
	       (strcasestr(groups, "TopdownL") ||
		strcasestr(groups, "PipelineL")) &&
	       !strcmp(perfctr_metric_info(metric)->unit, "%");
}

/* On a hybrid CPU a name is CORE_TYPE/NAME/. */
static bool is_child(const struct perfctr_metric *child,
		     const struct perfctr_metric *parent)
{
	const char *type = perfctr_metric_details(parent)->core_type;
	const char *name = perfctr_metric_info(parent)->name;
	char group[256];

	if (child == parent || !is_topdown(child) || !is_topdown(parent) ||
	    strcmp(type, perfctr_metric_details(child)->core_type))
		return false;
	name += *type ? strlen(type) + 1 : 0;
	snprintf(group, sizeof(group), "%.*s_group",
		 (int)strlen(name) - !!*type, name);
	return perfctr_metric_is_in(child, group);
}

static void place(struct builder *builder, unsigned int index, int parent)
{
	const struct perfctr_metric *metric = builder->metrics[index];
	unsigned int own = builder->nr_nodes++;

	builder->is_placed[index] = true;
	builder->nodes[own] = (struct tree_node){
		metric, is_topdown(metric),
		parent < 0 ? 0 : builder->nodes[parent].depth + 1, parent
	};
	for (unsigned int i = 0; i < builder->count; i++)
		if (!builder->is_placed[i] &&
		    is_child(builder->metrics[i], metric))
			place(builder, i, own);
}

static bool has_parent(const struct builder *builder, unsigned int index)
{
	for (unsigned int i = 0; i < builder->count; i++)
		if (is_child(builder->metrics[index], builder->metrics[i]))
			return true;
	return false;
}

struct tree_node *metric_tree_new(struct perfctr_metric *const *metrics,
				  unsigned int count)
{
	bool is_placed[count + 1];
	struct builder builder = {
		metrics, count, memset(is_placed, 0, count),
		allocated(calloc(count + 1, sizeof(*builder.nodes))), 0
	};

	for (unsigned int i = 0; i < count; i++)
		if (!is_placed[i] && !has_parent(&builder, i))
			place(&builder, i, -1);
	/* A file may have made two metrics each other's parent. */
	for (unsigned int i = 0; i < count; i++)
		if (!is_placed[i])
			place(&builder, i, -1);
	return builder.nodes;
}
