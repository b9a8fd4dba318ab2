// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names whose own amounts differ most, as a result. */
#include <math.h>

#include "cli/message.h"
#include "diff.h"
#include "lib/util/number.h"

/* How many standard deviations of the sampling make a change. */
#define NOISE_LIMIT 2.5

struct diff_row {
	const struct label *label;
	struct call_amount sides[NR_DIFF_AMOUNTS];
	unsigned int on_stack;
};

static void add_rows(struct diff *diff, const struct call_node *parent)
{
	call_node_for_each_child(node, parent) {
		uintptr_t key = (uintptr_t)node->label;
		struct diff_row *row =
			pair_table_get(&diff->rows, key, 0) ?:
				allocated(pair_table_add(&diff->rows, key, 0,
							 sizeof(*row)));

		row->label = node->label;
		for (int side = DIFF_A; side <= DIFF_B; side++) {
			row->sides[side].self += node->amounts[side].self;
			if (!row->on_stack)
				row->sides[side].total +=
					node->amounts[side].total;
		}
		row->on_stack++;
		add_rows(diff, node);
		row->on_stack--;
	}
}

static double change_of(const struct diff_row *row)
{
	return (double)row->sides[DIFF_B].self - row->sides[DIFF_A].self;
}

static int larger_change_first(const void *left, const void *right)
{
	const struct diff_row *a = *(struct diff_row *const *)left;
	const struct diff_row *b = *(struct diff_row *const *)right;
	double first = fabs(change_of(a)), second = fabs(change_of(b));

	if (first != second)
		return first > second ? -1 : 1;
	return label_compare(a->label, b->label);
}

static struct number_text show(const struct diff *diff, double amount)
{
	return diff->is_time ? number_duration(fabs(amount)) :
			       number_grouped(fabs(amount), 0);
}

static const char *verdict_of(const struct diff *diff,
			      const struct diff_row *row)
{
	double variance = row->sides[DIFF_A].self * diff->periods[DIFF_A] +
			  row->sides[DIFF_B].self * diff->periods[DIFF_B];

	if (fabs(change_of(row)) <= NOISE_LIMIT * sqrt(variance))
		return "";
	return change_of(row) > 0 ? "more" : "less";
}

static void fill_row(struct result_row *out, const struct diff *diff,
		     const struct diff_row *row)
{
	double change = change_of(row),
	       whole = diff->root->amounts[DIFF_A].total;

	result_string(out, "name", row->label->name);
	result_number(out, "a", row->sides[DIFF_A].self);
	result_number(out, "b", row->sides[DIFF_B].self);
	result_number(out, "change", change);
	result_fixed(out, "change_percent", 100 * change / whole, 2);
	result_number(out, "a_total", row->sides[DIFF_A].total);
	result_number(out, "b_total", row->sides[DIFF_B].total);
	result_string(out, "verdict", verdict_of(diff, row));
	result_label(out, "shown", "%c%s", change < 0 ? '-' : '+',
		     show(diff, change).text);
	if (whole)
		result_label(out, "share", "%+.2f%%", 100 * change / whole);
}

static void add_heading(struct result_row *top, const struct diff *diff)
{
	double a = diff->root->amounts[DIFF_A].total;
	double b = diff->root->amounts[DIFF_B].total;

	result_string(top, "event", diff->event);
	result_number(top, "a", a);
	result_number(top, "b", b);
	result_line(top, a ? "%s: from %s to %s, %+.2f%%" : "%s: from %s to %s",
		    diff->event, show(diff, a).text, show(diff, b).text,
		    100 * (b - a) / a);
	result_line(top, "A: %s", diff->coverages[DIFF_A].text);
	result_line(top, "B: %s", diff->coverages[DIFF_B].text);
	result_line(top, "\n");
}

struct result *diff_result(struct diff *diff, size_t max_rows)
{
	enum result_style style = diff->is_time ? RESULT_DURATION :
						  RESULT_GROUPED;
	const struct result_column columns[] = {
		{ "a", "A", style, 10, 0 },
		{ "b", "B", style, 10, 0 },
		{ "shown", "Change", RESULT_RIGHT, 10, 0 },
		{ "share", "Of all A", RESULT_RIGHT, 0, 0 },
		{ "verdict", "", RESULT_LEFT, 4, 0 },
		{ "name", diff->is_of_regions ? "Region" : "Function",
		  RESULT_LEFT, 0, 0 },
		{}
	};
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	struct result_table *table;
	struct diff_row **rows;
	size_t count = 0;

	add_rows(diff, diff->root);
	rows = allocated(calloc(diff->rows.count + 1, sizeof(*rows)));
	for (size_t i = 0; i < diff->rows.room; i++) {
		struct diff_row *row = diff->rows.slots[i].value;

		if (row && (row->sides[DIFF_A].self || row->sides[DIFF_B].self))
			rows[count++] = row;
	}
	qsort(rows, count, sizeof(*rows), larger_change_first);
	result_csv_columns(
		result,
		"event,name,a,b,change,change_percent,a_total,b_total,verdict,version");
	add_heading(top, diff);
	table = result_table(top, "rows");
	result_text_columns(table, columns);
	for (size_t i = 0; i < count && i < max_rows; i++)
		fill_row(result_row(table), diff, rows[i]);
	if (count > max_rows)
		result_line(top, "(%zu more)", count - max_rows);
	if (!diff->is_of_regions)
		result_line(
			top,
			"\n\"more\" and \"less\" mark the changes that are too large to be chance in the sampling.");
	free(rows);
	return result;
}
