// SPDX-License-Identifier: LGPL-2.1-or-later
/* GraphViz: a box for each name, inside one for its domain. */
#include <stdlib.h>

#include "graph.h"

/* In a label, a backslash starts an escape and an ampersand an entity. */
static void quote_dot(FILE *out, const char *text)
{
	char *clean = printable(text);

	for (const char *next = clean; *next; next++) {
		if (*next == '"' || *next == '\\')
			fputc('\\', out);
		fputc(*next, out);
		if (*next == '&')
			fputs("amp;", out);
	}
	free(clean);
}

static void open_domain(FILE *out, unsigned int number, const char *domain)
{
	fprintf(out, "\tsubgraph cluster_%u {\n\t\tlabel=\"", number);
	quote_dot(out, domain);
	fputs("\";\n", out);
}

static void print_name(FILE *out, unsigned int domain,
		       const struct trace_name *name)
{
	const struct trace_statistic *numbers = graph_statistic(name);

	(void)domain;
	fprintf(out, "\t\tn%u [label=\"", name->index);
	quote_dot(out, name->text);
	fprintf(out, "\\ncount %" PRIu64, numbers->count ?: name->marks);
	if (numbers->count)
		fprintf(out, "\\nmin %.6g, avg %.6g, max %.6g%s",
			numbers->least, numbers->sum / numbers->count,
			numbers->most, name->times.count ? " ns" : "");
	if (*name->file) {
		fputs("\\n", out);
		quote_dot(out, name->file);
		fprintf(out, ":%u", name->line);
	}
	fprintf(out, "\"%s];\n", name->times.count ? "" : ", style=rounded");
}

static void print_edge(FILE *out, const struct edge *edge)
{
	static const char *const colors[] = { [EDGE_EXECUTES] = "gray",
					      [EDGE_CALLS] = "black",
					      [EDGE_RELATION] = "red" };

	fprintf(out, "\t%c%u -> n%u [label=\"%s\", color=%s];\n",
		edge->kind == EDGE_EXECUTES ? 't' : 'n', edge->from, edge->to,
		edge->label, colors[edge->kind]);
}

static int finish(struct export *export)
{
	static const struct graph_printer printer = { open_domain, print_name,
						      "\t}\n" };
	FILE *out = export->out;

	fputs("digraph trace {\n\trankdir=LR;\n\tnode [shape=box];\n", out);
	fputs("\tlabel=\"", out);
	quote_dot(out, coverage_describe(&export->trace->coverage).text);
	fputs("\";\n", out);
	if (graph_print_names(export, &printer))
		return -ECANCELED;
	for (const struct trace_track *track = export->trace->tracks; track;
	     track = track->next) {
		fprintf(out, "\tt%u [shape=ellipse, label=\"", track->index);
		quote_dot(out, track->name);
		fprintf(out, "\\n%u\"];\n", track->tid);
	}
	graph_print_edges(out, print_edge);
	fputs("}\n", out);
	return 0;
}

const struct export_format dot_format = { .item = graph_add, .finish = finish };
