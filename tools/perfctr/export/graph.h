/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The graph that DGML and DOT draw: names and threads, and each edge once. */
#ifndef TOOL_EXPORT_GRAPH_H
#define TOOL_EXPORT_GRAPH_H

#include "export.h"

enum edge_kind {
	EDGE_EXECUTES,
	EDGE_CALLS,
	EDGE_RELATION
};

struct edge {
	enum edge_kind kind;
	unsigned int from; /* a track's index for EDGE_EXECUTES, else a name's */
	unsigned int to;
	const char *label;
};

typedef void print_edge_fn(FILE *out, const struct edge *edge);

/* How a format writes names. They come grouped by domain, numbered from 0. */
struct graph_printer {
	void (*open_domain)(FILE *out, unsigned int number, const char *domain);
	void (*name)(FILE *out, unsigned int domain,
		     const struct trace_name *name);
	const char *close_domain;
};

int graph_add(struct export *export, const struct trace_item *item);
int graph_print_names(struct export *export,
		      const struct graph_printer *printer);
void graph_print_edges(FILE *out, print_edge_fn *print);

/* A task's times, or else a counter's values. */
static inline const struct trace_statistic *
graph_statistic(const struct trace_name *name)
{
	return name->times.count ? &name->times : &name->values;
}

#endif
