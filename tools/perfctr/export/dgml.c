// SPDX-License-Identifier: LGPL-2.1-or-later
/* Visual Studio's directed graph markup: a domain contains its names. */
#include <stdlib.h>

#include "graph.h"

static void open_domain(FILE *out, unsigned int number, const char *domain)
{
	fprintf(out,
		"<Node Id=\"d%u\" Category=\"CodeSchema_Namespace\" Group=\"Expanded\" Label=\"",
		number);
	quote_xml(out, domain);
	fputs("\"/>\n", out);
}

static void print_name(FILE *out, unsigned int domain,
		       const struct trace_name *name)
{
	const struct trace_statistic *numbers = graph_statistic(name);

	(void)domain;
	fprintf(out, "<Node Id=\"n%u\" Category=\"CodeSchema_%s\" Label=\"",
		name->index, name->times.count ? "Method" : "Type");
	quote_xml(out, name->text);
	fprintf(out, "\" Count=\"%" PRIu64, numbers->count ?: name->marks);
	if (numbers->count)
		fprintf(out, "\" Min=\"%.15g\" Max=\"%.15g\" Avg=\"%.15g",
			numbers->least, numbers->most,
			numbers->sum / numbers->count);
	if (*name->file) {
		fputs("\" Src=\"", out);
		quote_xml(out, name->file);
		fprintf(out, ":%u", name->line);
	}
	fputs("\"/>\n", out);
}

static void print_membership(FILE *out, unsigned int domain,
			     const struct trace_name *name)
{
	fprintf(out,
		"<Link Source=\"d%u\" Target=\"n%u\" Category=\"Contains\"/>\n",
		domain, name->index);
}

static void print_edge(FILE *out, const struct edge *edge)
{
	fprintf(out, "<Link Source=\"%c%u\" Target=\"n%u\" Label=\"%s\" %s/>\n",
		edge->kind == EDGE_EXECUTES ? 't' : 'n', edge->from, edge->to,
		edge->label,
		edge->kind == EDGE_RELATION ? "Stroke=\"Red\"" :
					      "Category=\"CodeSchema_Calls\"");
}

static int finish(struct export *export)
{
	static const struct graph_printer nodes = { open_domain, print_name,
						    "" };
	static const struct graph_printer links = { NULL, print_membership,
						    "" };
	FILE *out = export->out;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	      "<DirectedGraph xmlns=\"http://schemas.microsoft.com/vs/2009/dgml\" Title=\"",
	      out);
	quote_xml(out, coverage_describe(&export->trace->coverage).text);
	fputs("\">\n<Nodes>\n", out);
	if (graph_print_names(export, &nodes))
		return -ECANCELED;
	for (const struct trace_track *track = export->trace->tracks; track;
	     track = track->next) {
		fprintf(out, "<Node Id=\"t%u\" Label=\"", track->index);
		quote_xml(out, track->name);
		fprintf(out, " %u\"/>\n", track->tid);
	}
	fputs("</Nodes>\n<Links>\n", out);
	if (graph_print_names(export, &links))
		return -ECANCELED;
	graph_print_edges(out, print_edge);
	fputs("</Links>\n</DirectedGraph>\n", out);
	return 0;
}

const struct export_format dgml_format = { .item = graph_add,
					   .finish = finish };
