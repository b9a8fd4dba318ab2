// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions as a result, in text, CSV or JSON. */
#include <inttypes.h>
#include <math.h>
#include <perfctr/metrics.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "decode.h"
#include "lib/util/error.h"

#define COUNT_WIDTH 14
#define TIME_WIDTH 10
/* A longer report is written in pages, which bounds its memory. */
#define ROWS_IN_A_PAGE 2048

struct printer {
	const struct trace *trace;
	const struct trace_report *report;
	const struct trace_track *track;
	struct perfctr_metric *metrics[TRACE_MAX_METRICS];
	unsigned int nr_metrics;
	FILE *out;
	size_t nr_rows;
	bool has_headings;
	int error;

	/* The page in hand. */
	struct result *result;
	struct result_table *rows;
	unsigned int flags;
};

/* Fields go by number, since events and metrics may have any name, or the same. */
#define FIELDS(p)                                                             \
	p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9", \
		p "a", p "b", p "c", p "d", p "e", p "f"
static const char *const total_fields[TRACE_MAX_EVENTS] = { FIELDS("total ") };
static const char *const self_fields[TRACE_MAX_EVENTS] = { FIELDS("self ") };
static const char *const metric_fields[TRACE_MAX_METRICS] = {
	FIELDS("metric 0"), FIELDS("metric 1")
};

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

/* Returns NaN if there is no value. */
static double metric_of(const struct printer *printer, unsigned int index,
			const struct trace_node *node, unsigned int *status)
{
	struct perfctr_count counts[TRACE_MAX_EVENTS] = { 0 };
	double value;

	for (unsigned int i = 0; i < printer->trace->nr_events; i++) {
		counts[i].value = node->call.amounts[1 + i].total;
		counts[i].time_enabled = counts[i].time_running = 1;
		if (counts[i].value == PERFCTR_NO_VALUE || !node->counted_calls)
			counts[i].status = PERFCTR_STATUS_LOST;
	}
	*status = node->status |
		  perfctr_metric_evaluate(printer->metrics[index], counts,
					  node->call.amounts[0].total / 1e9,
					  &value);
	if (!(*status & PERFCTR_METRIC_ONE_MODE))
		return value;
	*status |= PERFCTR_METRIC_UNDEFINED;
	return NAN;
}

static const char *metric_name(const struct printer *printer, unsigned int i)
{
	return perfctr_metric_info(printer->metrics[i])->name;
}

static void add_csv_columns(const struct printer *printer)
{
	const struct trace *trace = printer->trace;
	struct result *result = printer->result;

	result_csv_columns(result, "pid,tid,path,domain,name,kind,file,line");
	if (printer->report->sizes) {
		result_csv_columns(
			result,
			"size,allocations,frees,version," COVERAGE_COLUMNS);
		return;
	}
	result_csv_columns(
		result,
		"calls,open_calls,counted_calls,status,ns,self_ns,min_ns,max_ns,mean_ns");
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		result_csv_column(result, total_fields[i], trace->events[i]);
		result_csv_column(result, self_fields[i],
				  result_keep(result, "self_%s",
					      trace->events[i]));
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		result_csv_column(result, metric_fields[i],
				  metric_name(printer, i));
	result_csv_columns(
		result,
		"allocations,allocated_bytes,frees,freed_bytes,self_allocations,"
		"self_allocated_bytes,self_frees,self_freed_bytes,self_peak_bytes,"
		"version," COVERAGE_COLUMNS ",overlapped_calls,outside_status");
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		const char *name =
			result_keep(result, "outside_%s", trace->events[i]);

		result_csv_column(result, name, name);
	}
	result_csv_columns(
		result,
		ORIGIN_COLUMNS(
			"") "," SPREAD_COLUMNS
			    ",team_threads,team_ns,slowest_tid,slowest_ns,team_imbalance_percent");
	result_csv_columns(result, "running_ns,waiting_ns,sleeping_ns");
}

/* A thread is of one rank. */
static bool has_spread(const struct printer *printer)
{
	return printer->trace->ranks.count > 1 &&
	       printer->trace->root->children;
}

/* The tables of threads and of later pages line up under the first's headings. */
static void add_text_column(const struct printer *printer, const char *name,
			    const char *heading, enum result_style style,
			    int width)
{
	bool is_first = !strcmp(name, "calls") || !strcmp(name, "size");

	result_text_column(printer->rows,
			   (struct result_column){
				   name, printer->has_headings ? NULL : heading,
				   style, MAX(width, (int)strlen(heading)),
				   !is_first && style >= RESULT_RIGHT });
}

static void add_text_columns(const struct printer *printer)
{
	const struct trace *trace = printer->trace;

	if (printer->report->sizes) {
		add_text_column(printer, "size", "size", RESULT_RIGHT, 12);
		add_text_column(printer, "allocations", "allocations",
				RESULT_RIGHT, 12);
		add_text_column(printer, "frees", "frees", RESULT_RIGHT, 12);
		add_text_column(printer, "path", "region", RESULT_LEFT, 0);
		return;
	}
	add_text_column(printer, "calls", "calls", RESULT_RIGHT, 10);
	add_text_column(printer, "ns", "time", RESULT_DURATION, TIME_WIDTH);
	add_text_column(printer, "self_ns", "self", RESULT_DURATION,
			TIME_WIDTH);
	if (trace->has_switches) {
		add_text_column(printer, "running_ns", "running",
				RESULT_DURATION, TIME_WIDTH);
		add_text_column(printer, "waiting_ns", "waiting",
				RESULT_DURATION, TIME_WIDTH);
		add_text_column(printer, "sleeping_ns", "sleeping",
				RESULT_DURATION, TIME_WIDTH);
	}
	if (has_spread(printer))
		result_spread_columns(printer->rows, RESULT_DURATION);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		add_text_column(printer, total_fields[i], trace->events[i],
				RESULT_RIGHT, COUNT_WIDTH);
		add_text_column(printer, self_fields[i], "self", RESULT_RIGHT,
				COUNT_WIDTH);
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		add_text_column(printer, metric_fields[i],
				metric_name(printer, i), RESULT_RIGHT, 8);
	if (trace->has_heap) {
		add_text_column(printer, "allocations", "blocks", RESULT_RIGHT,
				10);
		add_text_column(printer, "allocated_bytes", "bytes",
				RESULT_RIGHT, 12);
		add_text_column(printer, "self_allocated_bytes", "self",
				RESULT_RIGHT, 12);
		add_text_column(printer, "kept", "kept", RESULT_RIGHT, 12);
	}
	add_text_column(printer, "region", "region", RESULT_TREE, 0);
}

static void start_table(struct printer *printer)
{
	printer->rows = result_table(result_top(printer->result), "regions");
	add_text_columns(printer);
	printer->has_headings = true;
}

static void start_page(struct printer *printer)
{
	struct result *result = printer->result = result_new();

	if (printer->report->title) {
		result_line(result_top(result), "\n%s", printer->report->title);
		result_line(result_top(result), "\n");
	}
	add_csv_columns(printer);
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

static const char *text_of(void *label)
{
	return ((struct trace_label *)label)->name->text;
}

static void print_path(FILE *out, const struct trace_node *node)
{
	call_node_write_path(out, &node->call, '/', text_of);
}

static void print_region(FILE *out, const struct trace_node *node)
{
	const struct trace_label *label = node->call.label;

	if (trace_shows_domain(label->name))
		fprintf(out, "%s: ", label->name->domain);
	fputs(label->name->text, out);
	if (label->kind != TRACE_ITEM_TASK)
		fprintf(out, " [%s]", trace_kind_name(label->kind));
	if (node->open_calls)
		fprintf(out, " [%" PRIu64 " open]", node->open_calls);
	if (node->crossed_calls)
		fprintf(out, " [%" PRIu64 " overlapped]", node->crossed_calls);
	if (node->counted_calls && node->counted_calls < node->times.count)
		fprintf(out, " [%" PRIu64 " counted]", node->counted_calls);
	if (node->status)
		fprintf(out, " [%s]", perfctr_metric_status_name(node->status));
}

static void set_printed(struct printer *printer, struct result_row *row,
			const char *name, const struct trace_node *node,
			void (*print)(FILE *out, const struct trace_node *node))
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (out)
		print(out, node);
	if (!out || fclose(out))
		printer->error = -ENOMEM;
	result_string(row, name, text);
	free(text);
}

static void set_identity(struct printer *printer, struct result_row *row,
			 const struct trace_node *node)
{
	const struct trace_label *label = node->call.label;

	set_printed(printer, row, "path", node, print_path);
	if (printer->report->format == RESULT_TEXT)
		return;
	if (printer->track) {
		if (printer->track->rank >= 0)
			result_number(row, "rank", printer->track->rank);
		result_number(row, "pid", printer->track->pid);
		result_number(row, "tid", printer->track->tid);
		result_string(row, "thread", printer->track->name);
	}
	result_string(row, "domain", label->name->domain);
	result_string(row, "name", label->name->text);
	result_string(row, "kind", trace_kind_name(label->kind));
	result_string(row, "file", label->name->file);
	result_number(row, "line", label->name->line);
}

static void set_heap(struct result_row *row, const struct trace_node *node)
{
	const struct trace_heap_use *all = &node->total_heap;
	const struct trace_heap_use *self = &node->self_heap;
	const struct {
		const char *name;
		long double value;
	} fields[] = {
		{ "allocations", all->allocations },
		{ "allocated_bytes", all->allocated_bytes },
		{ "frees", all->frees },
		{ "freed_bytes", all->freed_bytes },
		{ "kept", (int64_t)(all->allocated_bytes - all->freed_bytes) },
		{ "self_allocations", self->allocations },
		{ "self_allocated_bytes", self->allocated_bytes },
		{ "self_frees", self->frees },
		{ "self_freed_bytes", self->freed_bytes },
		{ "self_peak_bytes", node->peak_bytes },
	};

	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++)
		result_number(row, fields[i].name,
			      node->sees_heap ? fields[i].value : NAN);
}

/* The parts add up to the row's time, so they are of all its calls or of none. */
static void set_split(struct result_row *row, const struct trace_node *node)
{
	const uint64_t *off = node->off_cpu_ns;
	const struct {
		const char *name;
		uint64_t ns;
	} parts[] = {
		{ "running_ns", node->call.amounts->total - off[TRACE_WAITING] -
					off[TRACE_SLEEPING] },
		{ "waiting_ns", off[TRACE_WAITING] },
		{ "sleeping_ns", off[TRACE_SLEEPING] },
	};

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (node->split_calls == node->times.count)
			result_number(row, parts[i].name, parts[i].ns);
		else
			result_count(row, parts[i].name, NAN,
				     node->lacks_split ? "lost" : NULL);
}

static void set_details(struct result_row *row, const struct trace_node *node)
{
	const struct trace_statistic *times = &node->times;

	result_number(row, "open_calls", node->open_calls);
	result_number(row, "counted_calls", node->counted_calls);
	result_number(row, "overlapped_calls", node->crossed_calls);
	result_string(row, "status",
		      node->counted_calls ?
			      perfctr_metric_status_name(node->status) :
			      NULL);
	result_fixed(row, "min_ns", times->count ? times->least : NAN, 0);
	result_fixed(row, "max_ns", times->count ? times->most : NAN, 0);
	result_fixed(row, "mean_ns", times->sum / times->count, 0);
}

static void set_count(const struct trace *trace, struct result_row *row,
		      const char *name, unsigned int event, uint64_t count)
{
	if (count == PERFCTR_NO_VALUE)
		result_count(row, name, NAN,
			     trace_why_no_value(trace, 1 + event));
	else
		result_number(row, name, count);
}

/* JSON has a row for each event and metric, where the others have a column. */
static void set_counts(const struct printer *printer, struct result_row *region,
		       const struct trace_node *node)
{
	enum result_format format = printer->report->format;
	struct result_table *events = NULL, *metrics = NULL;
	const struct trace *trace = printer->trace;
	bool is_json = format == RESULT_JSON;
	struct result_row *row;
	unsigned int status;

	if (is_json) {
		events = result_table(region, "events");
		metrics = result_table(region, "metrics");
	}
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		const struct call_amount *amount = &node->call.amounts[1 + i];
		const char *total = is_json ? "value" : total_fields[i];
		const char *self = is_json ? "self" : self_fields[i];

		row = is_json ? result_row(events) : region;
		if (is_json)
			result_string(row, "name", trace->events[i]);
		if (node->counted_calls) {
			set_count(trace, row, total, i, amount->total);
			set_count(trace, row, self, i, amount->self);
		} else {
			result_number(row, total, NAN);
			result_number(row, self, NAN);
		}
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++) {
		row = is_json ? result_row(metrics) : region;
		if (is_json)
			result_string(row, "name", metric_name(printer, i));
		result_fixed(row, is_json ? "value" : metric_fields[i],
			     metric_of(printer, i, node, &status),
			     format == RESULT_TEXT ? 2 : -1);
		if (is_json)
			result_string(row, "status",
				      perfctr_metric_status_name(status));
	}
}

static void add_region(struct printer *printer, struct trace_node *node)
{
	const struct trace_node *parent = trace_node_of(node->call.parent);
	struct result_row *row;

	node->position = printer->nr_rows;
	node->depth = parent->call.parent ? parent->depth + 1 : 0;
	row = new_row(printer);
	result_set_parent(row, parent->position, node->depth);
	if (printer->report->format == RESULT_TEXT)
		set_printed(printer, row, "region", node, print_region);
	else
		set_identity(printer, row, node);
	result_number(row, "calls", node->times.count);
	result_number(row, "ns", node->call.amounts->total);
	result_number(row, "self_ns", node->call.amounts->self);
	if (printer->report->format != RESULT_TEXT) {
		set_details(row, node);
		trace_set_team(row, printer->trace,
			       ((struct trace_label *)node->call.label)->name);
	}
	if (has_spread(printer))
		result_spread(row, &node->ranks, printer->trace->ranks.count);
	if (printer->trace->has_switches)
		set_split(row, node);
	if (printer->trace->has_heap)
		set_heap(row, node);
	set_counts(printer, row, node);
}

static void add_sizes(struct printer *printer, struct trace_node *node)
{
	trace_sizes_sort(&node->sizes);
	for (size_t i = 0; i < node->sizes.count; i++) {
		const struct trace_size *size = &node->sizes.rows[i];
		struct result_row *row = new_row(printer);

		set_identity(printer, row, node);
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
	struct result_row *row;

	if (!trace->nr_events)
		return;
	if (printer->track) {
		result_line(result_top(printer->result), "\nAll threads:");
		start_table(printer);
	}
	row = result_row(printer->rows);
	for (unsigned int i = 0; i < trace->nr_events; i++)
		set_count(trace, row, total_fields[i], i, trace->outside[i]);
	if (trace->outside_status)
		result_label(row, "region", "(outside any region) [%s]",
			     perfctr_metric_status_name(trace->outside_status));
	else
		result_label(row, "region", "(outside any region)");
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
