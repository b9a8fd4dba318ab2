// SPDX-License-Identifier: LGPL-2.1-or-later
/* Prints a comparison. docs/tool.md describes the formats. */
#include <math.h>
#include <string.h>

#include "compare.h"

struct line {
	const char *name;
	const char *unit;
	const char *verdict;
	const struct tally *a;
	const struct tally *b;
	struct change change;
	unsigned int status;
	bool is_event;
};

static struct line line_of(const struct comparison *comparison,
			   unsigned int item)
{
	static const char *const verdicts[] = {
		[VERDICT_NONE] = "",
		[VERDICT_PASS] = "pass",
		[VERDICT_UNSURE] = "unsure",
		[VERDICT_FAIL] = "fail",
		[VERDICT_INCOMPLETE] = "incomplete",
	};
	const struct selection *selection = &comparison->selection;
	const struct tally *a = &comparison->tallies[SIDE_A].items[item];
	const struct tally *b = &comparison->tallies[SIDE_B].items[item];

	return (struct line){
		.name = selection_name(selection, item),
		.unit = selection_unit(selection, item),
		.verdict = verdicts[comparison_verdict(comparison, item)],
		.a = a,
		.b = b,
		.change = change_between(a, b),
		.status = a->status | b->status,
		.is_event = item < selection_nr_events(selection),
	};
}

static struct grouped shown(const struct line *line, const struct tally *tally)
{
	if (isnan(tally->mean))
		return (struct grouped){ "-" };
	if (!strcmp(line->unit, "ns"))
		return listing_grouped(tally->mean / 1e6, 3);
	if (line->is_event && !*line->unit)
		return listing_grouped(tally->mean, tally_decimals(tally));
	return listing_rounded(tally->mean);
}

static void print_text_line(FILE *out, const struct line *line, int width)
{
	const struct change *change = &line->change;

	quote_terminal(out, line->name);
	fprintf(out, "%*s %15s %15s %-3s", width - (int)strlen(line->name), "",
		shown(line, line->a).text, shown(line, line->b).text,
		strcmp(line->unit, "ns") ? line->unit : "ms");
	if (isnan(change->percent))
		fprintf(out, " %9s",
			isnan(change->difference) ? "-" : "from 0");
	else
		fprintf(out, " %+8.2Lf%%", change->percent);
	if (!isnan(change->percent_margin))
		fprintf(out, " +- %5.2Lf%%", change->percent_margin);
	if (fabsl(change->difference) > change->difference_margin)
		fputs(change->difference > 0 ? "  more" : "  less", out);
	if (line->status)
		fprintf(out, "  %s", perfctr_metric_status_name(line->status));
	fputc('\n', out);
}

static void print_text(FILE *out, const struct comparison *comparison)
{
	const struct selection *selection = &comparison->selection;
	int width = selection_width(selection);
	unsigned int i, status = 0;

	for (i = 0; i < NR_SIDES; i++) {
		fprintf(out, "%c: ", 'A' + i);
		quote_terminal(out, comparison->commands[i]);
		fputc('\n', out);
	}
	fprintf(out, "\n%*s %15s %15s     %9s\n", width, "", "A", "B",
		"change");
	for (i = 0; i < selection_size(selection); i++) {
		struct line line = line_of(comparison, i);

		if (i == selection_nr_events(selection))
			fputc('\n', out);
		print_text_line(out, &line, width);
		status |= line.status;
	}
	fprintf(out,
		"\nMeans of %u runs each, with 95%% confidence intervals.\n"
		"\"more\" and \"less\" mark the changes that lie outside theirs.\n",
		comparison->tallies[SIDE_A].items->runs);
	tally_print_notes(out, status);
}

static void print_csv(FILE *out, const struct comparison *comparison)
{
	unsigned int i;

	fputs("name,a,b,unit,status,change_percent,uncertainty_percent,a_stddev,b_stddev,runs,kind,verdict,version\n",
	      out);
	for (i = 0; i < selection_size(&comparison->selection); i++) {
		struct line line = line_of(comparison, i);

		quote_csv(out, line.name);
		listing_csv_number(out, line.a->mean);
		listing_csv_number(out, line.b->mean);
		listing_csv_string(out, line.unit);
		listing_csv_string(out,
				   perfctr_metric_status_name(line.status));
		listing_csv_number(out, line.change.percent);
		listing_csv_number(out, line.change.percent_margin);
		listing_csv_number(out, tally_deviation(line.a));
		listing_csv_number(out, tally_deviation(line.b));
		fprintf(out, ",%u,%s,%s,%d\n", line.a->runs,
			line.is_event ? "event" : "metric", line.verdict,
			LISTING_VERSION);
	}
}

static void print_json_items(FILE *out, const struct comparison *comparison,
			     unsigned int first, unsigned int end)
{
	unsigned int i;

	for (i = first; i < end; i++) {
		struct line line = line_of(comparison, i);

		fprintf(out, "%s\n  {\"name\": ", i > first ? "," : "");
		quote_json(out, line.name);
		listing_json_number(out, "a", line.a->mean);
		listing_json_number(out, "b", line.b->mean);
		listing_json_string(out, "unit", line.unit);
		listing_json_string(out, "status",
				    perfctr_metric_status_name(line.status));
		listing_json_number(out, "change_percent", line.change.percent);
		listing_json_number(out, "uncertainty_percent",
				    line.change.percent_margin);
		listing_json_number(out, "a_stddev", tally_deviation(line.a));
		listing_json_number(out, "b_stddev", tally_deviation(line.b));
		if (*line.verdict)
			listing_json_string(out, "verdict", line.verdict);
		fputc('}', out);
	}
}

static void print_json(FILE *out, const struct comparison *comparison)
{
	const struct selection *selection = &comparison->selection;

	fprintf(out, "{\"version\": %d", LISTING_VERSION);
	listing_json_string(out, "a", comparison->commands[SIDE_A]);
	listing_json_string(out, "b", comparison->commands[SIDE_B]);
	listing_json_number(out, "runs",
			    comparison->tallies[SIDE_A].items->runs);
	listing_json_number(out, "fail_above", comparison->limit);
	fputs(", \"events\": [", out);
	print_json_items(out, comparison, 0, selection_nr_events(selection));
	fputs("], \"metrics\": [", out);
	print_json_items(out, comparison, selection_nr_events(selection),
			 selection_size(selection));
	fputs("]}\n", out);
}

void comparison_print(FILE *out, enum listing_format format,
		      const struct comparison *comparison)
{
	if (format == LISTING_JSON)
		print_json(out, comparison);
	else if (format == LISTING_CSV)
		print_csv(out, comparison);
	else
		print_text(out, comparison);
}
