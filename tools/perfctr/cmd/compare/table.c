// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes a result of a comparison. docs/tool.md describes its fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "compare.h"

#define VALUE_WIDTH 15
/* Text leaves out the smaller changes of regions that have no limit. */
#define LEAST_SHOWN_PERCENT 0.5

#define OF_BOTH(name) ",a_" name ",b_" name
/* clang-format off */
#define CSV_COLUMNS \
	"name,a,b,unit,status,change_percent,uncertainty_percent,a_stddev,b_stddev,runs,kind,verdict,version" \
	OF_BOTH("modes") OF_BOTH("cpu_seconds") OF_BOTH("covered_percent") \
	OF_BOTH("missed_kernel_percent") OF_BOTH("missed_user_percent") \
	OF_BOTH("missed_children_percent") OF_BOTH("left_out") \
	",region,limit," ORIGIN_COLUMNS("a_") "," ORIGIN_COLUMNS("b_")
/* clang-format on */

static const char *const prefixes[NR_SIDES] = { "a_", "b_" };

enum section {
	EVENTS,
	METRICS,
	REGIONS,
	NR_SECTIONS
};

struct report {
	const struct comparison *comparison;
	int format;
	struct result_row *top;
	int name_width;
	bool has_headings;
	unsigned int status; /* of all that is shown, for the notes */
	bool lacks_rate;
};

static struct result_table *add_table(struct report *report, const char *name)
{
	bool is_markdown = report->format == COMPARE_MARKDOWN;
	const struct result_column columns[] = {
		{ "title", NULL, RESULT_LEFT, report->name_width, 0 },
		{ "shown a", "A", RESULT_RIGHT, VALUE_WIDTH, 1 },
		{ "shown b", "B", RESULT_RIGHT, VALUE_WIDTH, 1 },
		{ "shown unit", NULL, RESULT_LEFT, 3, 1 },
		{ "change", "change", RESULT_RIGHT, 9, 1 },
		{ "remarks", NULL, RESULT_LEFT, 0, 1 },
		{ "verdict", "verdict", RESULT_LEFT, 0, 0 },
	};
	struct result_table *table;

	result_line(report->top, "\n");
	table = result_table(report->top, name);
	for (size_t i = 0;
	     i < sizeof(columns) / sizeof(*columns) - !is_markdown; i++) {
		struct result_column column = columns[i];

		if (report->has_headings && !is_markdown)
			column.heading = NULL;
		result_text_column(table, column);
	}
	report->has_headings = true;
	return table;
}

static void add_change(struct result_row *row, const struct change *change,
		       unsigned int status)
{
	const char *direction = "";
	char margin[64] = "";

	result_number(row, "change_percent", change->percent);
	result_number(row, "uncertainty_percent", change->percent_margin);
	if (isnan(change->percent))
		result_label(row, "change",
			     isnan(change->difference) ? "-" : "from 0");
	else
		result_label(row, "change", "%+.2Lf%%", change->percent);
	if (!isnan(change->percent_margin))
		snprintf(margin, sizeof(margin), "+- %5.2Lf%%",
			 change->percent_margin);
	if (fabsl(change->difference) > change->difference_margin)
		direction = change->difference > 0 ? "  more" : "  less";
	result_label(row, "remarks", "%s%s%s%s", margin, direction,
		     status ? "  " : "",
		     status ? perfctr_metric_status_name(status) : "");
}

static void add_side(const struct report *report, struct result_row *row,
		     const struct pair *pair, int side)
{
	const struct measure *measure = pair->of[side];
	const struct stats *stats = &pair->stats[side];
	long double value = measure ? stats->mean : NAN;
	bool is_a = side == SIDE_A;

	result_number(row, is_a ? "a" : "b", value);
	result_number(row, is_a ? "a_stddev" : "b_stddev", stats_stddev(stats));
	result_label(row, is_a ? "shown a" : "shown b", "%s",
		     isnan(value) ? "-" :
				    show_value(value, measure->unit,
					       measure->is_metric,
					       stats_decimals(stats))
					    .text);
	if (measure && report->format == RESULT_CSV)
		result_coverage_as(row, prefixes[side], &measure->coverage);
	else if (measure)
		result_string(row, is_a ? "a_modes" : "b_modes",
			      coverage_modes_name(measure->coverage.modes));
}

static bool lacks_rate(const struct pair *pair)
{
	return (pair->of[SIDE_A] && pair->of[SIDE_A]->lacks_rate) ||
	       (pair->of[SIDE_B] && pair->of[SIDE_B]->lacks_rate);
}

static bool is_shown(const struct report *report, const struct pair *pair)
{
	const struct comparison *comparison = report->comparison;

	if (report->format == RESULT_CSV || report->format == RESULT_JSON ||
	    pair->verdict)
		return true;
	if (lacks_rate(pair))
		return !comparison->selection.has_default_metrics;
	if (!*pair->any->region || comparison->limits.lacks_whole_run)
		return true;
	return !(fabsl(change_between(pair->stats, pair->stats + 1).percent) <
		 LEAST_SHOWN_PERCENT);
}

static void add_pair(struct report *report, struct result_row *row,
		     const struct pair *pair)
{
	struct change change =
		change_between(&pair->stats[SIDE_A], &pair->stats[SIDE_B]);
	unsigned int status = pair->stats[SIDE_A].status |
			      pair->stats[SIDE_B].status;
	const struct measure *measure = pair->any;

	report->lacks_rate |= lacks_rate(pair);
	if (!pair->of[SIDE_A] || !pair->of[SIDE_B])
		change = (struct change){ NAN, NAN, NAN, NAN };
	else if (!lacks_rate(pair))
		report->status |= status_to_explain(status);
	result_string(row, "name", measure->name);
	if (*measure->region)
		result_string(row, "region", measure->region);
	result_label(row, "title", "%s%s%s", measure->region,
		     *measure->region ? ": " : "", measure->name);
	add_side(report, row, pair, SIDE_A);
	add_side(report, row, pair, SIDE_B);
	result_string(row, "unit", measure->unit);
	result_label(row, "shown unit", "%s",
		     show_unit(measure->unit, measure->is_metric));
	result_string(row, "status", perfctr_metric_status_name(status));
	add_change(row, &change,
		   pair->of[SIDE_A] && pair->of[SIDE_B] ? status : 0);
	result_label(row, "kind", measure->is_metric ? "metric" : "event");
	if (pair->verdict == VERDICT_NONE)
		return;
	result_string(row, "verdict", verdict_name(pair->verdict));
	result_number(row, "limit", pair->limit);
}

static void add_pairs(struct report *report)
{
	static const char *const names[NR_SECTIONS] = { "events", "metrics",
							"regions" };
	const struct pair *pair, *first = report->comparison->pairs;
	const struct pair *end = first + report->comparison->nr_pairs;

	for (pair = first; pair < end; pair++) {
		int width = strlen(pair->any->region);

		width += (width ? 2 : 0) + strlen(pair->any->name);
		if (is_shown(report, pair))
			report->name_width =
				MAX(report->name_width, MIN(width, 60));
	}
	for (enum section section = 0; section < NR_SECTIONS; section++) {
		struct result_table *table = NULL;

		for (pair = first; pair < end; pair++) {
			if (section != (*pair->any->region   ? REGIONS :
					pair->any->is_metric ? METRICS :
							       EVENTS) ||
			    !is_shown(report, pair))
				continue;
			table = table ?: add_table(report, names[section]);
			add_pair(report, result_row(table), pair);
		}
		if (!table && section != REGIONS)
			result_table(report->top, names[section]);
	}
}

static void add_notes(const struct report *report)
{
	const struct comparison *comparison = report->comparison;
	const struct side *sides = comparison->sides;
	unsigned int of_a = sides[SIDE_A].measures.runs,
		     of_b = sides[SIDE_B].measures.runs;
	struct result_row *top = report->top;

	result_line(top, "\n");
	for (int i = 0; i < NR_SIDES; i++) {
		const struct measures *measures = &sides[i].measures;

		result_coverage_as(top, prefixes[i], &measures->coverage);
		result_origin(top, prefixes[i], &measures->ranks.origin);
		if (measures->kind != MEASURES_OF_BENCH)
			result_line(
				top, "%c: %s", 'A' + i,
				coverage_describe(&measures->coverage).text);
		if (!sides[i].words || comparison->options->output)
			result_origin_line(top,
					   i == SIDE_A ? "A: From" : "B: From",
					   &measures->ranks.origin);
	}
	if (sides[SIDE_B].stats)
		account_explain_modes(top, &sides[SIDE_B].account,
				      &comparison->selection);
	if (of_a != of_b)
		result_line(
			top,
			"Means of %u and %u runs, with 95%% confidence intervals.",
			of_a, of_b);
	else if (of_a > 1)
		result_line(
			top,
			"Means of %u runs each, with 95%% confidence intervals.",
			of_a);
	result_line(
		top,
		of_a + of_b > 2 ?
			"\"more\" and \"less\" mark the changes that lie outside theirs." :
			"One run of each, so there are no confidence intervals.");
	if (comparison->limits.prefers_steady &&
	    !isnan(limits_general(&comparison->limits)))
		result_line(
			top,
			"The limit is for instructions and branches; name any other event to judge it too.");
	if (report->lacks_rate)
		result_line(top, RATE_NOTE);
	if (comparison->selection.plan)
		explain_statuses(top, &comparison->selection, report->status);
}

/* Markdown is read far from the messages on standard error. */
static void add_failure(const struct pair *pair, const char *line,
			bool is_growth, void *top)
{
	if (is_growth)
		result_line(top, "- %s", line);
	else
		result_line(top, "%s: %s.",
			    pair->verdict == VERDICT_FAIL ? "Failed" :
							    "Not judged",
			    line);
}

int comparison_print(struct listing *listing,
		     const struct comparison *comparison,
		     const struct measures regions[NR_SIDES])
{
	const struct side *sides = comparison->sides;
	struct report report = { .comparison = comparison,
				 .format = comparison->options->format };
	struct result *result;

	if (report.format == COMPARE_JUNIT) {
		comparison_print_junit(listing->stream, comparison, regions);
		listing->has_written = true;
		return 0;
	}
	result = result_new();
	report.top = result_top(result);
	result_string(report.top, "a", sides[SIDE_A].operand);
	result_string(report.top, "b", sides[SIDE_B].operand);
	result_number(
		report.top, "runs",
		sides[sides[SIDE_A].words ? SIDE_A : SIDE_B].measures.runs);
	result_number(report.top, "fail_above",
		      limits_general(&comparison->limits));
	result_line(report.top, "A: %s", sides[SIDE_A].operand);
	result_line(report.top, "B: %s", sides[SIDE_B].operand);
	add_pairs(&report);
	if (report.format == COMPARE_MARKDOWN) {
		comparison_for_each_failure(comparison, regions, add_failure,
					    report.top);
		listing->format = RESULT_TEXT;
		listing->flags = RESULT_MARKDOWN;
	}
	add_notes(&report);
	return listing_write(listing, result, CSV_COLUMNS);
}
