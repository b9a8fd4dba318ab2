// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a report says of each region: its columns, and the fields of its row. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report.h"

#define COUNT_WIDTH 14
#define TIME_WIDTH 10

/* Fields go by number, since events and metrics may have any name, or the same. */
#define FIELDS(p)                                                             \
	p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9", \
		p "a", p "b", p "c", p "d", p "e", p "f"
static const char *const total_fields[TRACE_MAX_EVENTS] = { FIELDS("total ") };
static const char *const self_fields[TRACE_MAX_EVENTS] = { FIELDS("self ") };
static const char *const metric_fields[TRACE_MAX_METRICS] = {
	FIELDS("metric 0"), FIELDS("metric 1")
};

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

void report_add_csv_columns(const struct printer *printer)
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

void report_add_text_columns(const struct printer *printer)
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

void report_set_identity(struct printer *printer, struct result_row *row,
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

void report_set_region(struct printer *printer, struct result_row *row,
		       const struct trace_node *node)
{
	if (printer->report->format == RESULT_TEXT)
		set_printed(printer, row, "region", node, print_region);
	else
		report_set_identity(printer, row, node);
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

void report_set_outside(const struct trace *trace, struct result_row *row)
{
	for (unsigned int i = 0; i < trace->nr_events; i++)
		set_count(trace, row, total_fields[i], i, trace->outside[i]);
	if (trace->outside_status)
		result_label(row, "region", "(outside any region) [%s]",
			     perfctr_metric_status_name(trace->outside_status));
	else
		result_label(row, "region", "(outside any region)");
}
