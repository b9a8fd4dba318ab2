// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes a result of a comparison. docs/tool.md describes its fields. */
#include <math.h>

#include "compare.h"

#define VALUE_WIDTH 15

#define OF_BOTH(name) ",a_" name ",b_" name
/* clang-format off */
#define CSV_COLUMNS \
	"name,a,b,unit,status,change_percent,uncertainty_percent,a_stddev,b_stddev,runs,kind,verdict,version" \
	OF_BOTH("modes") OF_BOTH("cpu_seconds") OF_BOTH("covered_percent") \
	OF_BOTH("missed_kernel_percent") OF_BOTH("missed_user_percent") \
	OF_BOTH("missed_children_percent") OF_BOTH("left_out")
/* clang-format on */

static const char *const prefixes[NR_SIDES] = { "a_", "b_" };

struct report {
	const struct comparison *comparison;
	enum result_format format;
	struct result_row *top;
	unsigned int status; /* of all that is shown, for the notes */
	bool lacks_rate;
};

static struct result_table *add_table(const struct report *report,
				      const char *name, bool has_headings)
{
	const struct result_column columns[] = {
		{ "name", NULL, RESULT_LEFT,
		  selection_width(&report->comparison->selection), 0 },
		{ "shown a", has_headings ? "A" : NULL, RESULT_RIGHT,
		  VALUE_WIDTH, 1 },
		{ "shown b", has_headings ? "B" : NULL, RESULT_RIGHT,
		  VALUE_WIDTH, 1 },
		{ "shown unit", NULL, RESULT_LEFT, 3, 1 },
		{ "change", has_headings ? "change" : NULL, RESULT_RIGHT, 9,
		  1 },
		{ "remarks", NULL, RESULT_LEFT, 0, 1 },
		{}
	};
	struct result_table *table;

	result_line(report->top, "\n");
	table = result_table(report->top, name);
	result_text_columns(table, columns);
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
		     unsigned int item, enum side side,
		     const struct stats *stats)
{
	const struct selection *selection = &report->comparison->selection;
	const struct account *account = &report->comparison->accounts[side];
	struct coverage coverage = account_coverage(
		account, account_item_modes(account, selection, item));
	bool is_a = side == SIDE_A;

	result_number(row, is_a ? "a" : "b", stats->mean);
	result_number(row, is_a ? "a_stddev" : "b_stddev", stats_stddev(stats));
	result_label(row, is_a ? "shown a" : "shown b", "%s",
		     isnan(stats->mean) ?
			     "-" :
			     selection_show(selection, item, stats->mean,
					    stats_decimals(stats))
				     .text);
	if (report->format == RESULT_CSV)
		result_coverage_as(row, prefixes[side], &coverage);
	else
		result_string(row, is_a ? "a_modes" : "b_modes",
			      coverage_modes_name(coverage.modes));
}

static void add_item(struct report *report, struct result_table *table,
		     unsigned int item)
{
	static const char *const verdicts[] = {
		[VERDICT_PASS] = "pass",
		[VERDICT_UNSURE] = "unsure",
		[VERDICT_UNSURE_OF_KERNEL] = "unsure",
		[VERDICT_FAIL] = "fail",
		[VERDICT_INCOMPLETE] = "incomplete",
		[VERDICT_BLIND] = "incomplete",
	};
	const struct comparison *comparison = report->comparison;
	const struct selection *selection = &comparison->selection;
	const struct stats *of_a = &comparison->stats[SIDE_A][item];
	const struct stats *of_b = &comparison->stats[SIDE_B][item];
	struct stats a = account_rate(&comparison->accounts[SIDE_A], of_a);
	struct stats b = account_rate(&comparison->accounts[SIDE_B], of_b);
	enum verdict verdict = comparison_verdict(comparison, item);
	struct change change = change_between(&a, &b);
	struct result_row *row;

	if (isnan(a.mean + b.mean) && !isnan(of_a->mean + of_b->mean)) {
		if (report->format == RESULT_TEXT &&
		    selection->has_default_metrics)
			return;
		report->lacks_rate = true;
	}
	report->status |= status_to_explain(of_a->status | of_b->status);
	row = result_row(table);
	result_string(row, "name", selection_name(selection, item));
	add_side(report, row, item, SIDE_A, &a);
	add_side(report, row, item, SIDE_B, &b);
	result_string(row, "unit", selection_unit(selection, item));
	result_label(row, "shown unit", "%s",
		     selection_shown_unit(selection, item));
	result_string(row, "status",
		      perfctr_metric_status_name(a.status | b.status));
	add_change(row, &change, a.status | b.status);
	result_label(row, "kind",
		     item < selection_first_metric(selection) ? "event" :
								"metric");
	if (verdict != VERDICT_NONE)
		result_string(row, "verdict", verdicts[verdict]);
}

static void add_items(struct report *report)
{
	const struct selection *selection = &report->comparison->selection;
	struct result_table *table = add_table(report, "events", true);
	unsigned int item = 0;

	while (item < selection_first_metric(selection))
		add_item(report, table, item++);
	table = selection->nr_metrics ? add_table(report, "metrics", false) :
					result_table(report->top, "metrics");
	while (item < selection_size(selection))
		add_item(report, table, item++);
}

static void add_coverage(const struct report *report, enum side side)
{
	const struct comparison *comparison = report->comparison;
	const struct account *account = &comparison->accounts[side];
	struct coverage coverage = account_coverage(
		account, account_modes(account, &comparison->selection));

	result_coverage_as(report->top, prefixes[side], &coverage);
	result_line(report->top, "%c: %s", 'A' + side,
		    coverage_describe(&coverage).text);
}

int comparison_print(struct listing *listing,
		     const struct comparison *comparison)
{
	unsigned int runs = comparison->stats[SIDE_A]->runs;
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	struct report report = { .comparison = comparison,
				 .format = listing->format,
				 .top = top };

	result_string(top, "a", comparison->commands[SIDE_A]);
	result_string(top, "b", comparison->commands[SIDE_B]);
	result_number(top, "runs", runs);
	result_number(top, "fail_above", comparison->limit);
	result_line(top, "A: %s", comparison->commands[SIDE_A]);
	result_line(top, "B: %s", comparison->commands[SIDE_B]);
	add_items(&report);
	result_line(top, "\n");
	add_coverage(&report, SIDE_A);
	add_coverage(&report, SIDE_B);
	account_explain_modes(top, &comparison->accounts[SIDE_B],
			      &comparison->selection);
	result_line(top,
		    "Means of %u runs each, with 95%% confidence intervals.",
		    runs);
	result_line(
		top,
		"\"more\" and \"less\" mark the changes that lie outside theirs.");
	if (report.lacks_rate)
		result_line(top, RATE_NOTE);
	explain_statuses(top, &comparison->selection, report.status);
	return listing_write(listing, result, CSV_COLUMNS);
}
