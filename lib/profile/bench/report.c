// SPDX-License-Identifier: LGPL-2.1-or-later
/* Benchmarks as a table, and as JSON. docs/benchmarks.md describes the fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "lib/util/coverage.h"
#include "lib/util/number.h"
#include "lib/util/origin.h"
#include "lib/util/output.h"
#include "lib/util/warn.h"

#define FIGURE_WIDTH 10

static void show_figure(struct result_row *row, const char *name,
			const struct item *item, double figure)
{
	if (isnan(figure))
		result_label(row, name, "-");
	else if (!item->is_metric && figure == floor(figure))
		result_label(row, name, "%s", number_grouped(figure, 0).text);
	else
		result_label(row, name, "%s", number_rounded(figure).text);
}

static void show_benchmark(struct result_row *top,
			   const struct benchmark *benchmark)
{
	static const struct result_column columns[] = {
		{ "median", "median", RESULT_RIGHT, FIGURE_WIDTH, 0 },
		{ "min", "min", RESULT_RIGHT, FIGURE_WIDTH, 0 },
		{ "spread", "spread", RESULT_RIGHT, FIGURE_WIDTH, 0 },
		{ "name", "for one run", RESULT_LEFT, 0, 0 },
		{}
	};
	struct result_table *table;

	result_line(top, "%s: %s runs in each of %u passes", benchmark->name,
		    number_grouped(benchmark->items->value.runs, 0).text,
		    benchmark->nr_passes);
	table = result_table(top, NULL);
	result_text_columns(table, columns);
	for (unsigned int i = 0; i < benchmark->nr_items; i++) {
		const struct item *item = &benchmark->items[i];
		unsigned int status = item->value.status;
		struct result_row *row = result_row(table);

		show_figure(row, "median", item, item->value.median);
		show_figure(row, "min", item, item->value.min);
		show_figure(row, "spread", item, item->value.spread);
		result_label(row, "name", "%s%s%s%s%s%s", item->name,
			     *item->unit ? ", in " : "", item->unit,
			     status ? " (" : "",
			     status ? perfctr_metric_status_name(status) : "",
			     status ? ")" : "");
	}
	if (benchmark->next)
		result_line(top, "\n");
}

int benchmarks_print(const struct benchmark *list, FILE *out)
{
	struct result *result = result_new();
	int error;

	for (; list; list = list->next)
		show_benchmark(result_top(result), list);
	error = result_write(result, RESULT_TEXT, 0, out);
	result_free(result);
	return error ? error_explain(-error,
				     "cannot print the benchmarks: %m") :
		       0;
}

static void add_item(struct result_row *row, const struct item *item)
{
	result_string(row, "name", item->name);
	result_number(row, "value", item->value.median);
	result_string(row, "unit", item->unit);
	result_string(row, "status",
		      perfctr_metric_status_name(item->value.status));
	result_string(row, "modes", coverage_modes_name(item->modes));
	result_number(row, "min", item->value.min);
	result_number(row, "max", item->value.max);
	result_number(row, "spread", item->value.spread);
	if (!item->is_metric)
		result_number(row, "overhead", item->value.overhead);
}

static void add_benchmark(struct result_row *row,
			  const struct benchmark *benchmark)
{
	struct result_table *events, *metrics;

	result_string(row, "name", benchmark->name);
	result_number(row, "runs", benchmark->items->value.runs);
	result_number(row, "passes", benchmark->nr_passes);
	events = result_table(row, "events");
	metrics = result_table(row, "metrics");
	for (unsigned int i = 0; i < benchmark->nr_items; i++)
		add_item(result_row(benchmark->items[i].is_metric ? metrics :
								    events),
			 &benchmark->items[i]);
}

static int write_json(const struct benchmark *list, FILE *out)
{
	struct result *result = result_new();
	struct origin origin = ORIGIN_UNKNOWN;
	struct result_table *table;
	int error;

	origin_find(&origin);
	result_origin(result_top(result), "", &origin);
	table = result_table(result_top(result), "benchmarks");
	for (; list; list = list->next)
		add_benchmark(result_row(table), list);
	error = result_write(result, RESULT_JSON, 0, out);
	result_free(result);
	return error;
}

static int save_as(struct output *output, const struct benchmark *list,
		   const char *path)
{
	int error = output_open(output, path, &output_text, NULL);

	if (error)
		return error_explain(-error, "%s", output->message);
	error = write_json(list, output->stream);
	if (error) {
		output_discard(output);
		return error_explain(-error, "cannot write %s: %m", path);
	}
	error = output_close(output);
	if (error)
		return error_explain(-error, "%s", output->message);
	if (output->diverted)
		warn_as("perfctr", "%s", output->message);
	return 0;
}

int benchmarks_save(const struct benchmark *list, const char *path)
{
	struct output *output = calloc(1, sizeof(*output));
	int error = output ? save_as(output, list, path) : bench_fail_memory();

	free(output);
	return error;
}
