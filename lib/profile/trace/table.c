// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions as a result, for people or as CSV. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/profile/metrics/columns.h"
#include "lib/util/number.h"
#include "lib/util/quote.h"
#include "trace.h"

#define COUNT_WIDTH 14
#define TIME_WIDTH 10
/* A longer report is written in parts, which bounds its memory. */
#define ROWS_IN_A_PART 2048

struct printer {
	const struct trace *trace;
	const struct trace_table *table;
	const struct trace_lane *lane;
	struct perfctr_metric *metrics[TRACE_MAX_METRICS];
	unsigned int nr_metrics;
	FILE *out;

	/* The part in hand. */
	struct result *result;
	struct result_table *rows;
	unsigned int nr_rows, flags;
	bool has_headings;
	int error;
};

/* Fields go by number, since events and metrics may have any name, or the same. */
#define KEYS(p)                                                                \
	{                                                                      \
		p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", \
			p "9", p "10", p "11", p "12", p "13", p "14", p "15"  \
	}
static const char *const total_keys[TRACE_MAX_EVENTS] = KEYS("total ");
static const char *const self_keys[TRACE_MAX_EVENTS] = KEYS("self ");
static const char *const outside_keys[TRACE_MAX_EVENTS] = KEYS("outside ");
static const char *const metric_keys[TRACE_MAX_METRICS] = KEYS("metric ");

static int add_metric(struct printer *printer, const char *definition)
{
	struct perfctr_metric *metric = perfctr_metric_new(definition);

	if (!metric || metric_bind_columns(metric, printer->trace->events,
					   printer->trace->nr_events)) {
		perfctr_metric_free(metric);
		return -1;
	}
	printer->metrics[printer->nr_metrics++] = metric;
	return 0;
}

static int bind_metrics(struct printer *printer)
{
	const struct trace_table *table = printer->table;
	const char *name;

	for (unsigned int i = 0; i < table->nr_metrics; i++)
		if (add_metric(printer, table->metrics[i]))
			return -1;
	for (unsigned int i = 0;
	     !table->nr_metrics && printer->nr_metrics < TRACE_MAX_METRICS &&
	     (name = perfctr_metric_builtin(i));
	     i++)
		add_metric(printer, name);
	return 0;
}

/* Returns NaN if there is no value. */
static double metric_of(const struct printer *printer, unsigned int index,
			const struct trace_node *node)
{
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS] = { 0 };
	unsigned int status;
	double value;

	for (unsigned int i = 0; i < printer->trace->nr_events; i++) {
		counts[i].value = node->total[1 + i];
		counts[i].time_enabled = counts[i].time_running = 1;
		if (counts[i].value == PERFCTR_NO_VALUE || !node->counted_calls)
			counts[i].status = PERFCTR_STATUS_LOST;
	}
	status = perfctr_metric_evaluate(printer->metrics[index], counts,
					 node->total[0] / 1e9, &value);
	return status & PERFCTR_METRIC_ONE_MODE ? NAN : value;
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
	if (printer->table->sizes) {
		result_csv_columns(
			result,
			"size,allocations,frees,version," COVERAGE_COLUMNS);
		return;
	}
	result_csv_columns(
		result,
		"calls,open_calls,counted_calls,status,ns,self_ns,min_ns,max_ns,mean_ns");
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		result_csv_column(result, total_keys[i], trace->events[i]);
		result_csv_column(result, self_keys[i],
				  result_keep(result, "self_%s",
					      trace->events[i]));
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		result_csv_column(result, metric_keys[i],
				  metric_name(printer, i));
	result_csv_columns(
		result,
		"allocations,allocated_bytes,frees,freed_bytes,self_allocations,"
		"self_allocated_bytes,self_frees,self_freed_bytes,self_peak_bytes,"
		"version," COVERAGE_COLUMNS ",overlapped_calls,outside_status");
	for (unsigned int i = 0; i < trace->nr_events; i++)
		result_csv_column(result, outside_keys[i],
				  result_keep(result, "outside_%s",
					      trace->events[i]));
}

/* The tables of threads and of later parts line up under the first's headings. */
static void add_text_column(const struct printer *printer, const char *name,
			    const char *heading, enum result_style style,
			    int width)
{
	bool is_first = !strcmp(name, "calls") || !strcmp(name, "size");

	result_text_column(printer->rows,
			   (struct result_column){
				   name, printer->has_headings ? NULL : heading,
				   style, MAX(width, (int)strlen(heading)),
				   !is_first && style != RESULT_LEFT });
}

static void add_text_columns(const struct printer *printer)
{
	const struct trace *trace = printer->trace;

	if (printer->table->sizes) {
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
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		add_text_column(printer, total_keys[i], trace->events[i],
				RESULT_RIGHT, COUNT_WIDTH);
		add_text_column(printer, self_keys[i], "self", RESULT_RIGHT,
				COUNT_WIDTH);
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		add_text_column(printer, metric_keys[i],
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
	add_text_column(printer, "region", "region", RESULT_LEFT, 0);
}

static void set_count(const struct trace *trace, struct result_row *row,
		      const char *const *keys, unsigned int event,
		      uint64_t count)
{
	if (count == PERFCTR_NO_VALUE)
		result_count(row, keys[event], NAN,
			     trace_why_no_value(trace, 1 + event));
	else
		result_number(row, keys[event], count);
}

static void start_table(struct printer *printer)
{
	printer->rows = result_table(result_top(printer->result), "regions");
	add_text_columns(printer);
	printer->has_headings = true;
}

static void start_part(struct printer *printer)
{
	const struct trace *trace = printer->trace;
	struct result_row *top;

	printer->result = result_new();
	printer->nr_rows = 0;
	top = result_top(printer->result);
	if (printer->table->title) {
		result_line(top, "\n%s", printer->table->title);
		result_line(top, "%s", "");
	}
	add_csv_columns(printer);
	result_coverage(top, &trace->coverage);
	if (trace->nr_events)
		result_string(
			top, "outside_status",
			perfctr_metric_status_name(trace->outside_status));
	for (unsigned int i = 0; i < trace->nr_events; i++)
		set_count(trace, top, outside_keys, i, trace->outside[i]);
	start_table(printer);
}

static void write_part(struct printer *printer)
{
	if (!printer->error)
		printer->error = -result_write(
			printer->result,
			printer->table->csv ? RESULT_CSV : RESULT_TEXT,
			printer->flags, printer->out);
	printer->flags = RESULT_CONTINUED;
	result_free(printer->result);
}

static struct result_row *new_row(struct printer *printer)
{
	if (++printer->nr_rows > ROWS_IN_A_PART && !printer->table->title) {
		write_part(printer);
		start_part(printer);
	}
	return result_row(printer->rows);
}

static void print_path(FILE *out, const struct trace_node *node)
{
	if (node->parent->name) {
		print_path(out, node->parent);
		fputc('/', out);
	}
	quote_terminal(out, node->name->text);
}

static void print_name(FILE *out, const struct trace_name *name)
{
	if (strcmp(name->domain, "default") && strcmp(name->domain, name->text))
		fprintf(out, "%s: ", name->domain);
	fputs(name->text, out);
}

static void print_region(FILE *out, const struct trace_node *node)
{
	for (const struct trace_node *up = node->parent; up->name;
	     up = up->parent)
		fputs("  ", out);
	print_name(out, node->name);
	if (node->kind != TRACE_ITEM_TASK)
		fprintf(out, " [%s]", trace_kind_name(node->kind));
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
		printer->error = ENOMEM;
	result_string(row, name, text);
	free(text);
}

static void set_key(struct printer *printer, struct result_row *row,
		    const struct trace_node *node)
{
	set_printed(printer, row, "path", node, print_path);
	if (!printer->table->csv)
		return;
	if (printer->lane) {
		result_number(row, "pid", printer->lane->pid);
		result_number(row, "tid", printer->lane->tid);
	}
	result_string(row, "domain", node->name->domain);
	result_string(row, "name", node->name->text);
	result_string(row, "kind", trace_kind_name(node->kind));
	result_string(row, "file", node->name->file);
	result_number(row, "line", node->name->line);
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

static void set_details(struct result_row *row, const struct trace_node *node)
{
	result_number(row, "open_calls", node->open_calls);
	result_number(row, "counted_calls", node->counted_calls);
	result_number(row, "overlapped_calls", node->crossed_calls);
	if (node->counted_calls)
		result_string(row, "status",
			      perfctr_metric_status_name(node->status));
	result_fixed(row, "min_ns", node->times.least, 0);
	result_fixed(row, "max_ns", node->times.most, 0);
	result_fixed(row, "mean_ns", node->times.sum / node->times.count, 0);
}

static void add_region(struct printer *printer, const struct trace_node *node)
{
	struct result_row *row = new_row(printer);
	bool is_csv = printer->table->csv;

	result_number(row, "calls", node->times.count);
	result_number(row, "ns", node->total[0]);
	result_number(row, "self_ns", node->self[0]);
	for (unsigned int i = 0; i < printer->trace->nr_events; i++) {
		if (node->counted_calls) {
			set_count(printer->trace, row, total_keys, i,
				  node->total[1 + i]);
			set_count(printer->trace, row, self_keys, i,
				  node->self[1 + i]);
		} else {
			result_number(row, total_keys[i], NAN);
			result_number(row, self_keys[i], NAN);
		}
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		result_fixed(row, metric_keys[i], metric_of(printer, i, node),
			     is_csv ? -1 : 2);
	if (printer->trace->has_heap)
		set_heap(row, node);
	if (is_csv) {
		set_key(printer, row, node);
		set_details(row, node);
	} else {
		set_printed(printer, row, "region", node, print_region);
	}
}

static void add_sizes(struct printer *printer, const struct trace_node *node)
{
	for (size_t i = 0; i < node->sizes.count; i++) {
		const struct trace_size *size = &node->sizes.rows[i];
		struct result_row *row = new_row(printer);

		set_key(printer, row, node);
		result_number(row, "size", size->size);
		result_number(row, "allocations", size->allocations);
		result_number(row, "frees", size->frees);
	}
}

static int longest_first(const void *a, const void *b)
{
	const struct trace_node *left = *(struct trace_node *const *)a;
	const struct trace_node *right = *(struct trace_node *const *)b;

	if (left->total[0] != right->total[0])
		return left->total[0] < right->total[0] ? 1 : -1;
	return strcmp(left->name->text, right->name->text);
}

static void add_children(struct printer *printer,
			 const struct trace_node *parent)
{
	struct trace_node **sorted, *node;
	size_t count = 0;

	for (node = parent->children; node; node = node->next)
		count++;
	sorted = calloc(count + 1, sizeof(*sorted));
	if (!sorted) {
		printer->error = ENOMEM;
		return;
	}
	for (count = 0, node = parent->children; node; node = node->next)
		if (node->is_used)
			sorted[count++] = node;
	qsort(sorted, count, sizeof(*sorted), longest_first);
	for (size_t i = 0; !printer->error && i < count; i++) {
		if (printer->table->sizes)
			add_sizes(printer, sorted[i]);
		else
			add_region(printer, sorted[i]);
		add_children(printer, sorted[i]);
	}
	free(sorted);
}

static void add_trees(struct printer *printer)
{
	const struct trace_lane *lane;

	add_children(printer, &printer->trace->root);
	for (lane = printer->trace->lanes; lane; lane = lane->next) {
		if (!lane->root.children)
			continue;
		result_line(result_top(printer->result),
			    "\n%s %u, %s %u:", lane->group, lane->pid,
			    lane->name, lane->tid);
		start_table(printer);
		printer->lane = lane;
		add_children(printer, &lane->root);
	}
}

static void add_outside(struct printer *printer)
{
	const struct trace *trace = printer->trace;
	struct result_row *row;

	if (!trace->nr_events)
		return;
	if (printer->lane) {
		result_line(result_top(printer->result), "\nAll threads:");
		start_table(printer);
	}
	row = result_row(printer->rows);
	for (unsigned int i = 0; i < trace->nr_events; i++)
		set_count(trace, row, total_keys, i, trace->outside[i]);
	if (trace->outside_status)
		result_label(row, "region", "(outside any region) [%s]",
			     perfctr_metric_status_name(trace->outside_status));
	else
		result_label(row, "region", "(outside any region)");
}

static void print_instant(FILE *out, const struct trace_node *node)
{
	print_name(out, node->name);
}

static void set_value(struct result_row *row, const char *name,
		      const struct trace_statistic *values, double value)
{
	locale_t previous = number_enter_c_locale();

	result_label(row, name, values->count ? "%.6g" : "-", value);
	number_leave_c_locale(previous);
}

static void add_instants(struct printer *printer)
{
	static const struct result_column columns[] = {
		{ "times", "times", RESULT_RIGHT, 10, 0 },
		{ "least", "least", RESULT_RIGHT, 12, 1 },
		{ "mean", "mean", RESULT_RIGHT, 12, 1 },
		{ "most", "most", RESULT_RIGHT, 12, 1 },
		{ "name", "counter or marker", RESULT_LEFT, 0, 0 },
		{}
	};
	struct result_row *top = result_top(printer->result), *row;
	struct result_table *table = NULL;

	for (struct trace_name *name = printer->trace->names; name;
	     name = name->next) {
		const struct trace_statistic *values = &name->values;

		if (!name->marks && !values->count)
			continue;
		if (!table) {
			result_line(top, "%s", "");
			table = result_table(top, "instants");
			result_text_columns(table, columns);
		}
		row = result_row(table);
		result_number(row, "times", name->marks + values->count);
		set_value(row, "least", values, values->least);
		set_value(row, "mean", values, values->sum / values->count);
		set_value(row, "most", values, values->most);
		set_printed(printer, row, "name",
			    &(struct trace_node){ .name = name },
			    print_instant);
	}
}

static void add_amounts(const struct printer *printer, const char *heading,
			const double *amounts)
{
	const struct trace *trace = printer->trace;
	struct result *result = printer->result;
	const char *line = result_keep(result, "  %s%s", heading,
				       number_duration(amounts[0]).text);

	for (unsigned int i = 0; line && i < trace->nr_events; i++)
		line = result_keep(result, "%s, %s %s", line,
				   number_plain(amounts[1 + i], 0).text,
				   trace->events[i]);
	result_line(result_top(result), "%s", line ?: "");
}

static void add_cost(const struct printer *printer)
{
	double all[TRACE_MAX_AMOUNTS];

	for (unsigned int i = 0; i < TRACE_MAX_AMOUNTS; i++)
		all[i] = printer->trace->subtracted[i];
	result_line(result_top(printer->result),
		    "Measuring cost, already subtracted");
	add_amounts(printer, "each region: ", printer->trace->region_cost);
	add_amounts(printer, "in all:      ", all);
}

static void print_report(struct printer *printer)
{
	const struct trace_table *table = printer->table;
	bool is_tree = !table->csv && !table->sizes;

	start_part(printer);
	add_trees(printer);
	if (is_tree) {
		add_outside(printer);
		add_instants(printer);
	}
	result_line(result_top(printer->result), "\n%s",
		    coverage_describe(&printer->trace->coverage).text);
	if (is_tree)
		add_cost(printer);
	write_part(printer);
}

int perfctr_trace_print_table(struct trace *trace,
			      const struct trace_table *table, FILE *out)
{
	struct printer printer = { .trace = trace, .table = table, .out = out };
	int result = bind_metrics(&printer);

	if (!result)
		print_report(&printer);
	if (printer.error)
		result = perfctr_error_set(printer.error,
					   "cannot write the report: %s",
					   strerror(printer.error));
	for (unsigned int i = 0; i < printer.nr_metrics; i++)
		perfctr_metric_free(printer.metrics[i]);
	return result;
}
