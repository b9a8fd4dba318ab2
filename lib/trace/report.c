// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions as a result, in text, CSV or JSON. */
#include <perfctr/metrics.h>
#include <string.h>

#include "lib/util/error.h"
#include "report.h"

/* A longer report is written in pages, which bounds its memory. */
#define ROWS_IN_A_PAGE 2048

/* Those that were asked for, or else our own copies of the built-in ones. */
static void choose_metrics(struct printer *printer)
{
	const struct trace_report *report = printer->report;
	const struct trace *trace = printer->trace;
	const char *name;

	for (; printer->nr_metrics < report->nr_metrics; printer->nr_metrics++)
		printer->metrics[printer->nr_metrics] =
			report->metrics[printer->nr_metrics];
	for (unsigned int i = 0;
	     !report->nr_metrics && (name = perfctr_metric_builtin(i)); i++) {
		struct perfctr_metric *metric = perfctr_metric_new(name);

		if (metric && !perfctr_metric_bind_names(metric, trace->events,
							 trace->nr_events))
			printer->metrics[printer->nr_metrics++] = metric;
		else
			perfctr_metric_free(metric);
	}
}

static void start_table(struct printer *printer)
{
	printer->rows = result_table(result_top(printer->result), "regions");
	report_add_text_columns(printer);
	printer->has_headings = true;
}

static void start_page(struct printer *printer)
{
	struct result *result = printer->result = result_new();

	if (printer->report->title) {
		result_line(result_top(result), "\n%s", printer->report->title);
		result_line(result_top(result), "\n");
	}
	report_add_csv_columns(printer);
	trace_describe(printer->trace, result);
	if (printer->report->format == RESULT_JSON && !printer->flags) {
		trace_add_costs(printer->trace, result);
		trace_add_counters(printer->trace, result);
	}
	start_table(printer);
}

static void write_page(struct printer *printer, unsigned int flags)
{
	if (!printer->error)
		printer->error =
			result_write(printer->result, printer->report->format,
				     printer->flags | flags, printer->out);
	printer->flags = RESULT_LATER_ROWS;
	result_free(printer->result);
}

static struct result_row *new_row(struct printer *printer)
{
	if (!(++printer->nr_rows % ROWS_IN_A_PAGE) && !printer->report->title) {
		write_page(printer, RESULT_MORE_ROWS);
		start_page(printer);
	}
	return result_row(printer->rows);
}

static void add_region(struct printer *printer, struct trace_node *node)
{
	const struct trace_node *parent = trace_node_of(node->call.parent);
	struct result_row *row;

	node->position = printer->nr_rows;
	node->depth = parent->call.parent ? parent->depth + 1 : 0;
	row = new_row(printer);
	result_set_parent(row, parent->position, node->depth);
	report_set_region(printer, row, node);
}

static void add_sizes(struct printer *printer, struct trace_node *node)
{
	trace_sizes_sort(&node->sizes);
	for (size_t i = 0; i < node->sizes.count; i++) {
		const struct trace_size *size = &node->sizes.rows[i];
		struct result_row *row = new_row(printer);

		report_set_identity(printer, row, node);
		result_number(row, "size", size->size);
		result_number(row, "allocations", size->allocations);
		result_number(row, "frees", size->frees);
	}
}

static int longest_first(const struct call_node *a, const struct call_node *b)
{
	if (a->amounts->total != b->amounts->total)
		return a->amounts->total < b->amounts->total ? 1 : -1;
	return strcmp(text_of(a->label), text_of(b->label));
}

static void add_tree(struct printer *printer, struct call_node *root)
{
	if (call_tree_sort(root, longest_first))
		printer->error = -ENOMEM;
	call_node_for_each_below(call, root) {
		struct trace_node *node = trace_node_of(call);

		if (printer->error || !node->is_used)
			continue;
		if (printer->report->sizes)
			add_sizes(printer, node);
		else
			add_region(printer, node);
	}
}

static void add_trees(struct printer *printer)
{
	const struct trace *trace = printer->trace;

	add_tree(printer, trace->root);
	for (const struct trace_track *track = trace->tracks; track;
	     track = track->next) {
		if (track->root == trace->root || !track->root->children)
			continue;
		if (printer->report->format == RESULT_TEXT) {
			result_line(result_top(printer->result),
				    "\n%s %u, %s %u:", track->group, track->pid,
				    track->name, track->tid);
			start_table(printer);
		}
		printer->track = track;
		add_tree(printer, track->root);
	}
}

static void add_outside(struct printer *printer)
{
	const struct trace *trace = printer->trace;

	if (!trace->nr_events)
		return;
	if (printer->track) {
		result_line(result_top(printer->result), "\nAll threads:");
		start_table(printer);
	}
	report_set_outside(trace, result_row(printer->rows));
}

static bool is_estimate(const struct printer *printer, unsigned int index)
{
	const struct perfctr_count counts[TRACE_MAX_EVENTS] = { 0 };
	double unused;

	return perfctr_metric_evaluate(printer->metrics[index], counts, 0,
				       &unused) &
	       PERFCTR_METRIC_ESTIMATE;
}

static int print_report(struct printer *printer)
{
	const struct trace_report *report = printer->report;
	bool has_notes = report->format == RESULT_TEXT && !report->sizes;

	start_page(printer);
	add_trees(printer);
	if (has_notes) {
		add_outside(printer);
		trace_add_teams(printer->trace, printer->result);
		trace_add_counters(printer->trace, printer->result);
	}
	result_line(result_top(printer->result), "\n%s",
		    coverage_describe(&printer->trace->coverage).text);
	for (unsigned int i = 0; has_notes && i < printer->nr_metrics; i++)
		if (is_estimate(printer, i))
			result_line(
				result_top(printer->result),
				"%s is estimated: its formula is an approximation.",
				metric_name(printer, i));
	if (has_notes)
		trace_add_costs(printer->trace, printer->result);
	result_ranks_lines(result_top(printer->result), &printer->trace->ranks,
			   "in regions");
	write_page(printer, 0);
	if (printer->error)
		return error_explain(-printer->error,
				     "cannot write the report: %m");
	return 0;
}

int trace_write_report(struct trace *trace, const struct trace_report *report,
		       FILE *out)
{
	struct printer printer = { .trace = trace,
				   .report = report,
				   .out = out };
	int error;

	choose_metrics(&printer);
	error = print_report(&printer);
	for (unsigned int i = report->nr_metrics; i < printer.nr_metrics; i++)
		perfctr_metric_free(printer.metrics[i]);
	return error;
}
