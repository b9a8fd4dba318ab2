// SPDX-License-Identifier: LGPL-2.1-or-later
/* The report for people. */
#include <math.h>
#include <string.h>

#include "stat.h"

#define VALUE_WIDTH 18
#define UNIT_WIDTH 4
#define THREAD_WIDTH 24
#define CPU_WIDTH 7

static void print_subject(FILE *out, const struct stat_options *options)
{
	unsigned int i;

	switch (options->subject) {
	case STAT_COMMAND:
		for (i = 0; options->command[i]; i++) {
			fputc(i ? ' ' : '\'', out);
			quote_terminal(out, options->command[i]);
		}
		fputc('\'', out);
		break;
	case STAT_CPUS:
		fprintf(out, "%s%s", options->cpus ? "CPU " : "all CPUs",
			options->cpus ?: "");
		break;
	default:
		fputs(options->subject == STAT_THREADS ? "thread" : "process",
		      out);
		for (i = 0; i < options->nr_ids; i++)
			fprintf(out, "%c%d", i ? ',' : ' ', options->ids[i]);
	}
}

static bool is_user_mode(const struct selection *selection)
{
	unsigned int i;

	for (i = 0; i < selection_nr_events(selection); i++)
		if (perfctr_event_list_events(selection->events)[i].flags &
		    (PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR))
			return false;
	return true;
}

void stat_print_title(FILE *out, const struct stat_options *options)
{
	fputs("\nCounts for ", out);
	print_subject(out, options);
	fprintf(out, "%s:\n",
		is_user_mode(&options->selection) ? ", in user mode" : "");
}

static void print_place(FILE *out, const struct stat_options *options,
			const struct stat_results *results,
			const struct stat_row *row)
{
	int width = options->per_cpu ? CPU_WIDTH : THREAD_WIDTH;

	if (options->interval_ms)
		fprintf(out, "%10.3f ", results->time);
	if (results->nr_rows == 1)
		return;
	if (row == results->rows) {
		width -= fprintf(out, "total");
	} else if (options->per_cpu) {
		width -= fprintf(out, "CPU%u", row->id);
	} else {
		quote_terminal(out, row->name);
		width -= strlen(row->name) + fprintf(out, "-%u", row->id);
	}
	fprintf(out, "%*s", width, "");
}

/* What follows the name: the error of the mean, and any doubt. */
static void print_remarks(FILE *out, const struct tally *tally, int padding)
{
	bool has_error = tally->runs > 1 && tally->mean && !isnan(tally->mean);
	bool has_doubt = tally->status && !isnan(tally->mean);

	if (has_error || has_doubt)
		fprintf(out, "%*s", padding > 0 ? padding : 0, "");
	if (has_error)
		fprintf(out, "  +- %6.2Lf%%",
			100 * tally_error(tally) / fabsl(tally->mean));
	if (has_doubt)
		fprintf(out, "  %s", perfctr_metric_status_name(tally->status));
	if (has_doubt && tally->status & PERFCTR_STATUS_MULTIPLEXED &&
	    tally->time_enabled > 0)
		fprintf(out, ", counted %.1Lf%% of the time",
			100 * tally->time_running / tally->time_enabled);
	fputc('\n', out);
}

static void print_line(FILE *out, struct grouped value, const char *unit,
		       const char *name, int width, const struct tally *tally)
{
	if (isnan(tally->mean))
		snprintf(value.text, sizeof(value.text), "<%s>",
			 perfctr_metric_status_name(tally->status));
	fprintf(out, "%*s %-*s ", VALUE_WIDTH, value.text, UNIT_WIDTH, unit);
	quote_terminal(out, name);
	print_remarks(out, tally, width - strlen(name));
}

static void print_item(FILE *out, const struct selection *selection,
		       unsigned int item, const struct tally *tally)
{
	const char *unit = selection_unit(selection, item);
	struct grouped value =
		listing_grouped(tally->mean, tally_decimals(tally));

	if (!strcmp(unit, "ns")) {
		value = listing_grouped(tally->mean / 1e6, 3);
		unit = "ms";
	} else if (*unit || item >= selection_nr_events(selection)) {
		value = listing_rounded(tally->mean);
	}
	print_line(out, value, unit, selection_name(selection, item),
		   selection_width(selection), tally);
}

static unsigned int print_row(FILE *out, const struct stat_options *options,
			      const struct stat_results *results,
			      const struct stat_row *row)
{
	const struct selection *selection = &options->selection;
	bool spacious = results->nr_rows == 1 && !options->interval_ms;
	unsigned int i, status = 0;

	for (i = 0; i < selection_size(selection); i++) {
		if (spacious && i == selection_nr_events(selection))
			fputc('\n', out);
		print_place(out, options, results, row);
		print_item(out, selection, i, &row->tallies.items[i]);
		status |= row->tallies.items[i].status;
	}
	return status;
}

static void print_time(FILE *out, const struct stat_options *options,
		       const char *name, const struct tally *tally)
{
	print_line(out, listing_grouped(tally->mean, 6), "s", name,
		   selection_width(&options->selection), tally);
}

void stat_print_text(FILE *out, const struct stat_options *options,
		     const struct stat_results *results)
{
	unsigned int i, status = 0;

	/* The total comes last. */
	for (i = 1; i <= results->nr_rows; i++) {
		if (i == 1 || selection_size(&options->selection) > 1)
			fputc('\n', out);
		status |= print_row(out, options, results,
				    &results->rows[i % results->nr_rows]);
	}
	if (!results->user.runs)
		return;
	if (!options->interval_ms) {
		fputc('\n', out);
		print_time(out, options, "elapsed", &results->elapsed);
		if (options->subject == STAT_COMMAND) {
			print_time(out, options, "user", &results->user);
			print_time(out, options, "system", &results->system);
		}
	}
	fputc('\n', out);
	if (options->runs > 1)
		fprintf(out, "Mean of %u run%s, with its standard error.\n",
			results->elapsed.runs,
			results->elapsed.runs > 1 ? "s" : "");
	if (options->selection.lacks_pmu)
		fputs("This machine has no PMU, so there are no hardware events; see 'perfctr doctor'.\n",
		      out);
	tally_print_notes(out, status);
}
