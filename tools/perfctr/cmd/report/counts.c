// SPDX-License-Identifier: LGPL-2.1-or-later
/* Saved counts, summed over the ranks of a job. */
#include <math.h>
#include <string.h>

#include "measures/measures.h"
#include "report.h"

static struct result_table *add_table(struct result_row *top, const char *name,
				      const struct measures *measures,
				      bool has_headings)
{
	static const struct result_column columns[] = {
		{ "shown", "Total", RESULT_RIGHT, 18, 0 },
		{ "shown unit", "", RESULT_LEFT, 4, 1 },
		{ "shown min", "Min", RESULT_RIGHT, 15, 1 },
		{ "shown mean", "Mean", RESULT_RIGHT, 15, 1 },
		{ "shown max", "Max", RESULT_RIGHT, 15, 1 },
		{ "imbalance_percent", "Imbalance", RESULT_PERCENT, 9, 0 },
		{ "max_rank", "Rank", RESULT_RIGHT, 4, 0 },
		{ "title", "", RESULT_LEFT, 0, 0 },
	};
	size_t count = sizeof(columns) / sizeof(*columns);
	struct result_table *table;

	result_line(top, "\n");
	table = result_table(top, name);
	for (size_t i = 0; i < count; i++) {
		struct result_column column = columns[i];

		column.heading = has_headings ? column.heading : NULL;
		if (measures->ranks.count > 1 || i < 2 || i == count - 1)
			result_text_column(table, column);
	}
	return table;
}

static void show(struct result_row *row, const char *field,
		 const struct measure *measure, long double value)
{
	result_label(row, field, "%s",
		     isnan(measure->stats.mean) ?
			     "-" :
			     show_value(value, measure->unit,
					measure->is_metric, 0)
				     .text);
}

static void add_row(struct result_row *row, const struct measure *measure,
		    unsigned int nr_ranks)
{
	const char *status = perfctr_metric_status_name(measure->stats.status);
	struct spread spread = measure->ranks;

	/* Where one rank has no value, nothing is known of the spread. */
	if (isnan(spread.sum))
		spread = (struct spread){ NAN, 0, NAN, nr_ranks, 0 };
	result_string(row, "name", measure->name);
	result_string(row, "region", *measure->region ? measure->region : NULL);
	result_number(row, "value", measure->stats.mean);
	result_string(row, "unit", measure->unit);
	result_string(row, "status", status);
	result_string(row, "modes",
		      coverage_modes_name(measure->coverage.modes));
	result_label(row, "kind", measure->is_metric ? "metric" : "event");
	result_spread(row, &spread, nr_ranks);
	show(row, "shown", measure, measure->stats.mean);
	show(row, "shown min", measure, spread_least(&spread, nr_ranks));
	show(row, "shown mean", measure, spread.sum / nr_ranks);
	show(row, "shown max", measure, spread.most);
	result_label(row, "shown unit", "%s",
		     show_unit(measure->unit, measure->is_metric));
	result_label(row, "title", "%s%s%s%s%s", measure->region,
		     *measure->region ? ": " : "", measure->name,
		     measure->stats.status ? "  " : "",
		     measure->stats.status ? status : "");
}

static bool has_means(const struct measures *measures)
{
	for (unsigned int i = 0; i < measures->count; i++)
		if (!measure_adds_up(measures->all[i]))
			return true;
	return false;
}

static struct result *make_result(const struct measures *measures)
{
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	double slowest = 0;

	for (unsigned int i = 0; i < measures->ranks.count; i++)
		slowest = fmax(slowest, measures->ranks.all[i].ns);
	result_number(top, "exit_status", measures->exit_status);
	result_number(top, "elapsed", slowest / 1e9);
	result_coverage(top, &measures->coverage);
	result_ranks(top, &measures->ranks);
	for (int is_metric = 0; is_metric < 2; is_metric++) {
		struct result_table *table =
			add_table(top, is_metric ? "metrics" : "events",
				  measures, !is_metric);

		for (unsigned int i = 0; i < measures->count; i++)
			if (measures->all[i]->is_metric == is_metric)
				add_row(result_row(table), measures->all[i],
					measures->ranks.count);
	}
	result_line(top, "\n%s", coverage_describe(&measures->coverage).text);
	if (measures->ranks.count > 1 && has_means(measures))
		result_line(
			top,
			"The total of a metric that is no rate is the mean of the ranks.");
	if (measures->exit_status)
		result_line(top, "A command exited with %d.",
			    measures->exit_status);
	result_ranks_lines(top, &measures->ranks, "elapsed");
	return result;
}

int report_counts(const struct inputs *inputs, const struct options *options,
		  struct listing *listing)
{
	struct measures measures = {};
	int result = measures_load_json(&measures, inputs);

	(void)options;
	if (!result)
		result =
			listing_write(listing, make_result(&measures), "name,value,unit,status,kind,region," SPREAD_COLUMNS ",version," COVERAGE_COLUMNS "," ORIGIN_COLUMNS("")) ?:
				measures.is_incomplete;
	measures_free(&measures);
	return result;
}
