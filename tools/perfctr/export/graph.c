// SPDX-License-Identifier: LGPL-2.1-or-later
#include "graph.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void *edges;

static int compare_edges(const void *a, const void *b)
{
	const struct edge *left = a, *right = b;

	if (left->kind != right->kind)
		return left->kind < right->kind ? -1 : 1;
	if (left->from != right->from)
		return left->from < right->from ? -1 : 1;
	if (left->to != right->to)
		return left->to < right->to ? -1 : 1;
	return strcmp(left->label, right->label);
}

int graph_add(struct export *export, const struct trace_item *item)
{
	struct edge edge = { EDGE_EXECUTES, item->at.track->index,
			     item->at.name->index, "executes" };
	struct edge *copy;

	(void)export;
	/* Having data tells a node from a name that is only a key or a caller. */
	name_data(item->at.name, 1);
	if (item->kind == TRACE_ITEM_RELATION)
		edge = (struct edge){ EDGE_RELATION, item->at.name->index,
				      item->tail.name->index, item->relation };
	else if (item->parent)
		edge = (struct edge){ EDGE_CALLS, item->parent->index,
				      item->at.name->index, "calls" };
	if (tfind(&edge, &edges, compare_edges))
		return 0;
	copy = malloc(sizeof(*copy));
	if (copy &&
	    tsearch(memcpy(copy, &edge, sizeof(edge)), &edges, compare_edges))
		return 0;
	free(copy);
	return fail("out of memory");
}

static int by_domain(const void *a, const void *b)
{
	const struct trace_name *left = *(const struct trace_name *const *)a;
	const struct trace_name *right = *(const struct trace_name *const *)b;

	return strcmp(left->domain, right->domain) ?:
		       strcmp(left->text, right->text);
}

int graph_print_names(struct export *export,
		      const struct graph_printer *printer)
{
	const struct trace_name **sorted, *name;
	unsigned int domain = 0;
	size_t count = 0;

	for (name = export->trace->names; name; name = name->next)
		count++;
	sorted = calloc(count + 1, sizeof(*sorted));
	if (!sorted)
		return fail("out of memory");
	for (count = 0, name = export->trace->names; name; name = name->next)
		if (name->data)
			sorted[count++] = name;
	qsort(sorted, count, sizeof(*sorted), by_domain);
	for (size_t i = 0; i < count; i++) {
		name = sorted[i];
		if (printer->open_domain &&
		    (!i || sorted[i - 1]->domain != name->domain))
			printer->open_domain(export->out, domain, name->domain);
		printer->name(export->out, domain, name);
		if (i + 1 == count || sorted[i + 1]->domain != name->domain) {
			fputs(printer->close_domain, export->out);
			domain++;
		}
	}
	free(sorted);
	return 0;
}

struct walk {
	FILE *out;
	print_edge_fn *print;
};

static void visit_edge(const void *node, VISIT when, void *data)
{
	const struct walk *walk = data;

	if (when == postorder || when == leaf)
		walk->print(walk->out, *(const struct edge *const *)node);
}

void graph_print_edges(FILE *out, print_edge_fn *print)
{
	twalk_r(edges, visit_edge, &(struct walk){ out, print });
}
