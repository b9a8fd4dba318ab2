// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tree of regions, for people or as CSV. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/quote.h"
#include "trace.h"

#define COUNT_WIDTH 14
#define TIME_WIDTH 10

struct printer {
	const struct trace *trace;
	const struct trace_table *table;
	const struct trace_lane *lane;
	struct perfctr_metric *metrics[TRACE_MAX_METRICS];
	unsigned int nr_metrics;
	FILE *out;
};

static int add_metric(struct printer *printer, struct perfctr_event_list *list,
		      const char *definition)
{
	struct perfctr_metric *metric = perfctr_metric_new(definition);

	if (!metric || perfctr_metric_bind(metric, list, 0)) {
		perfctr_metric_free(metric);
		return -1;
	}
	printer->metrics[printer->nr_metrics++] = metric;
	return 0;
}

static int bind_metrics(struct printer *printer)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
	const struct trace_table *table = printer->table;
	const char *name;
	int result = 0;

	if (!list)
		return -1;
	/* Another machine's own events may mean nothing on this one. */
	for (unsigned int i = 0; i < printer->trace->nr_events; i++)
		if (perfctr_event_list_add(list, printer->trace->events[i]))
			perfctr_event_list_add(list, "r0");
	for (unsigned int i = 0; !result && i < table->nr_metrics; i++)
		result = add_metric(printer, list, table->metrics[i]);
	for (unsigned int i = 0;
	     !table->nr_metrics && printer->nr_metrics < TRACE_MAX_METRICS &&
	     (name = perfctr_metric_builtin(i));
	     i++)
		add_metric(printer, list, name);
	perfctr_event_list_free(list);
	return result;
}

/* Returns NaN if there is no value. */
static double metric_of(const struct printer *printer, unsigned int index,
			const struct trace_node *node)
{
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS] = { 0 };
	double value;

	for (unsigned int i = 0; i < printer->trace->nr_events; i++) {
		counts[i].value = node->total[1 + i];
		counts[i].time_enabled = counts[i].time_running = 1;
		if (counts[i].value == PERFCTR_NO_VALUE || !node->counted_calls)
			counts[i].status = PERFCTR_STATUS_LOST;
	}
	perfctr_metric_evaluate(printer->metrics[index], counts,
				node->total[0] / 1e9, &value);
	return value;
}

static const char *metric_name(const struct printer *printer, unsigned int i)
{
	return perfctr_metric_info(printer->metrics[i])->name;
}

static int width_for(const char *heading, int least)
{
	return (int)strlen(heading) > least ? (int)strlen(heading) : least;
}

static void print_time(FILE *out, int width, double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	unsigned int unit = 0;

	for (; ns >= 1000 && unit < 3; unit++)
		ns /= 1000;
	fprintf(out, "%*.*f %-*s", width ? width - 3 : 0, unit ? 2 : 0, ns,
		width ? 2 : 0, units[unit]);
}

static void print_count(FILE *out, int width, const struct trace_node *node,
			uint64_t count)
{
	if (!node->counted_calls || count == PERFCTR_NO_VALUE)
		fprintf(out, " %*s", width, node->counted_calls ? "lost" : "-");
	else
		fprintf(out, " %*" PRIu64, width, count);
}

static void print_name(FILE *out, const struct trace_name *name)
{
	if (strcmp(name->domain, "default") &&
	    strcmp(name->domain, name->text)) {
		quote_terminal(out, name->domain);
		fputs(": ", out);
	}
	quote_terminal(out, name->text);
}

static void print_heading(const struct printer *printer)
{
	const struct trace *trace = printer->trace;
	FILE *out = printer->out;

	fprintf(out, "%10s %*s %*s", "calls", TIME_WIDTH, "time", TIME_WIDTH,
		"self");
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		const char *event = trace->events[i];

		fprintf(out, " %*s",
			width_for(event, COUNT_WIDTH) - (int)strlen(event), "");
		quote_terminal(out, event);
		fprintf(out, " %*s", COUNT_WIDTH, "self");
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++)
		fprintf(out, " %8s", metric_name(printer, i));
	if (trace->has_heap)
		fprintf(out, " %10s %12s %12s %12s", "blocks", "bytes", "self",
			"kept");
	fputs("  region\n", out);
}

static void print_row(const struct printer *printer,
		      const struct trace_node *node, int depth)
{
	const struct trace_heap_use *heap = &node->total_heap;
	const struct trace *trace = printer->trace;
	FILE *out = printer->out;

	fprintf(out, "%10" PRIu64 " ", node->times.count);
	print_time(out, TIME_WIDTH, node->total[0]);
	fputc(' ', out);
	print_time(out, TIME_WIDTH, node->self[0]);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		print_count(out, width_for(trace->events[i], COUNT_WIDTH), node,
			    node->total[1 + i]);
		print_count(out, COUNT_WIDTH, node, node->self[1 + i]);
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++) {
		int width = width_for(metric_name(printer, i), 8);
		double value = metric_of(printer, i, node);

		if (isnan(value))
			fprintf(out, " %*s", width, "-");
		else
			fprintf(out, " %*.2f", width, value);
	}
	if (trace->has_heap)
		fprintf(out,
			" %10" PRIu64 " %12" PRIu64 " %12" PRIu64 " %12" PRId64,
			heap->allocations, heap->allocated_bytes,
			node->self_heap.allocated_bytes,
			(int64_t)(heap->allocated_bytes - heap->freed_bytes));
	fprintf(out, "  %*s", 2 * depth, "");
	print_name(out, node->name);
	if (node->kind != TRACE_ITEM_TASK)
		fprintf(out, " [%s]", trace_kind_name(node->kind));
	if (node->open_calls)
		fprintf(out, " [%" PRIu64 " open]", node->open_calls);
	if (node->counted_calls && node->counted_calls < node->times.count)
		fprintf(out, " [%" PRIu64 " counted]", node->counted_calls);
	if (node->status)
		fprintf(out, " [%s]", perfctr_status_name(node->status));
	fputc('\n', out);
}

static void print_path(FILE *out, const struct trace_node *node)
{
	if (node->parent->name) {
		print_path(out, node->parent);
		fputc('/', out);
	}
	quote_terminal(out, node->name->text);
}

static void print_csv_heading(const struct printer *printer)
{
	const struct trace *trace = printer->trace;
	FILE *out = printer->out;
	char self[TRACE_MAX_TEXT];

	fputs("pid,tid,path,domain,name,kind,file,line", out);
	if (printer->table->sizes) {
		fputs(",size,allocations,frees,version\n", out);
		return;
	}
	fputs(",calls,open_calls,counted_calls,status,ns,self_ns,min_ns,max_ns,mean_ns",
	      out);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		snprintf(self, sizeof(self), "self_%s", trace->events[i]);
		fputc(',', out);
		quote_csv(out, trace->events[i]);
		fputc(',', out);
		quote_csv(out, self);
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++) {
		fputc(',', out);
		quote_csv(out, metric_name(printer, i));
	}
	fputs(",allocations,allocated_bytes,frees,freed_bytes"
	      ",self_allocations,self_allocated_bytes,self_frees,self_freed_bytes"
	      ",self_peak_bytes,version\n",
	      out);
}

static void print_csv_key(const struct printer *printer,
			  const struct trace_node *node)
{
	const struct trace_name *name = node->name;
	FILE *out = printer->out, *memory;
	char *path = NULL;
	size_t size;

	if (printer->lane)
		fprintf(out, "%u,%u,", printer->lane->pid, printer->lane->tid);
	else
		fputs(",,", out);
	memory = open_memstream(&path, &size);
	if (memory) {
		print_path(memory, node);
		if (!fclose(memory))
			quote_csv(out, path);
		free(path);
	}
	fputc(',', out);
	quote_csv(out, name->domain);
	fputc(',', out);
	quote_csv(out, name->text);
	fprintf(out, ",%s,", trace_kind_name(node->kind));
	quote_csv(out, name->file);
	fprintf(out, ",%u", name->line);
}

static void print_csv_count(FILE *out, const struct trace_node *node,
			    uint64_t count)
{
	fputc(',', out);
	if (node->counted_calls && count != PERFCTR_NO_VALUE)
		fprintf(out, "%" PRIu64, count);
}

static void print_csv_heap(FILE *out, const struct trace_heap_use *use)
{
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
		use->allocations, use->allocated_bytes, use->frees,
		use->freed_bytes);
}

static void print_csv_row(const struct printer *printer,
			  const struct trace_node *node, int depth)
{
	FILE *out = printer->out;

	(void)depth;
	print_csv_key(printer, node);
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s",
		node->times.count, node->open_calls, node->counted_calls,
		node->counted_calls ? perfctr_status_name(node->status) : "");
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%.0f,%.0f,%.0f", node->total[0],
		node->self[0], node->times.least, node->times.most,
		node->times.sum / node->times.count);
	for (unsigned int i = 1; i <= printer->trace->nr_events; i++) {
		print_csv_count(out, node, node->total[i]);
		print_csv_count(out, node, node->self[i]);
	}
	for (unsigned int i = 0; i < printer->nr_metrics; i++) {
		double value = metric_of(printer, i, node);

		fputc(',', out);
		if (!isnan(value))
			fprintf(out, "%.6g", value);
	}
	print_csv_heap(out, &node->total_heap);
	print_csv_heap(out, &node->self_heap);
	fprintf(out, ",%" PRIu64 "," TRACE_OUTPUT_VERSION "\n",
		node->peak_bytes);
}

static void print_sizes(const struct printer *printer,
			const struct trace_node *node, int depth)
{
	FILE *out = printer->out;

	(void)depth;
	for (size_t i = 0; i < node->sizes.count; i++) {
		const struct trace_size *row = &node->sizes.rows[i];

		if (printer->table->csv) {
			print_csv_key(printer, node);
			fprintf(out,
				",%" PRIu64 ",%" PRIu64 ",%" PRIu64
				"," TRACE_OUTPUT_VERSION,
				row->size, row->allocations, row->frees);
		} else {
			fprintf(out,
				"%12" PRIu64 " %12" PRIu64 " %12" PRIu64 "  ",
				row->size, row->allocations, row->frees);
			print_path(out, node);
		}
		fputc('\n', out);
	}
}

static int longest_first(const void *a, const void *b)
{
	const struct trace_node *left = *(struct trace_node *const *)a;
	const struct trace_node *right = *(struct trace_node *const *)b;

	return (left->total[0] < right->total[0]) - (left->total[0] > right->total[0]) ?:
		       strcmp(left->name->text, right->name->text);
}

typedef void print_fn(const struct printer *printer,
		      const struct trace_node *node, int depth);

static int print_children(const struct printer *printer, print_fn *print,
			  const struct trace_node *parent, int depth)
{
	struct trace_node **sorted, *node;
	size_t count = 0;
	int result = 0;

	for (node = parent->children; node; node = node->next)
		count++;
	sorted = calloc(count + 1, sizeof(*sorted));
	if (!sorted)
		return perfctr_error_set(ENOMEM, "out of memory");
	for (count = 0, node = parent->children; node; node = node->next)
		if (node->times.count)
			sorted[count++] = node;
	qsort(sorted, count, sizeof(*sorted), longest_first);
	for (size_t i = 0; !result && i < count; i++) {
		print(printer, sorted[i], depth);
		result = print_children(printer, print, sorted[i], depth + 1);
	}
	free(sorted);
	return result;
}

static int print_trees(struct printer *printer, print_fn *print)
{
	const struct trace_lane *lane = printer->trace->lanes;
	int result = print_children(printer, print, &printer->trace->root, 0);
	FILE *out = printer->out;

	for (; lane && !result; lane = lane->next) {
		if (!lane->root.children)
			continue;
		if (!printer->table->csv) {
			fputc('\n', out);
			quote_terminal(out, lane->group);
			fprintf(out, " %u, ", lane->pid);
			quote_terminal(out, lane->name);
			fprintf(out, " %u:\n", lane->tid);
		}
		printer->lane = lane;
		result = print_children(printer, print, &lane->root, 0);
	}
	return result;
}

static void print_instants(const struct trace *trace, FILE *out)
{
	const struct trace_name *name;
	bool headed = false;

	for (name = trace->names; name; name = name->next) {
		const struct trace_statistic *values = &name->values;

		if (!name->marks && !values->count)
			continue;
		if (!headed)
			fprintf(out, "\n%10s %12s %12s %12s  %s\n", "times",
				"least", "mean", "most", "counter or marker");
		headed = true;
		fprintf(out, "%10" PRIu64, name->marks + values->count);
		if (values->count)
			fprintf(out, " %12.6g %12.6g %12.6g  ", values->least,
				values->sum / values->count, values->most);
		else
			fprintf(out, " %12s %12s %12s  ", "-", "-", "-");
		print_name(out, name);
		fputc('\n', out);
	}
}

static void print_amounts(const struct trace *trace, const double *amounts,
			  FILE *out)
{
	print_time(out, 0, amounts[0]);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		fprintf(out, ", %.0f ", amounts[1 + i]);
		quote_terminal(out, trace->events[i]);
	}
}

static void print_cost(const struct trace *trace, FILE *out)
{
	double all[TRACE_MAX_AMOUNTS];

	for (unsigned int i = 0; i < TRACE_MAX_AMOUNTS; i++)
		all[i] = trace->subtracted[i];
	fputs("\nMeasuring cost, already subtracted\n  each region: ", out);
	print_amounts(trace, trace->region_cost, out);
	fputs("\n  in all:      ", out);
	print_amounts(trace, all, out);
	fputc('\n', out);
}

int perfctr_trace_print_table(struct trace *trace,
			      const struct trace_table *table, FILE *out)
{
	struct printer printer = { .trace = trace, .table = table, .out = out };
	int result = bind_metrics(&printer);

	if (result)
		goto out;
	if (table->csv) {
		print_csv_heading(&printer);
		result = print_trees(&printer, table->sizes ? print_sizes :
							      print_csv_row);
	} else if (table->sizes) {
		fprintf(out, "%12s %12s %12s  region\n", "size", "allocations",
			"frees");
		result = print_trees(&printer, print_sizes);
	} else {
		print_heading(&printer);
		result = print_trees(&printer, print_row);
		print_instants(trace, out);
		print_cost(trace, out);
	}
out:
	for (unsigned int i = 0; i < printer.nr_metrics; i++)
		perfctr_metric_free(printer.metrics[i]);
	return result;
}
