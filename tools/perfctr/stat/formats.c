// SPDX-License-Identifier: LGPL-2.1-or-later
/* The reports for programs. docs/tool.md describes them. */
#include <math.h>

#include "stat.h"

void stat_print_columns(FILE *out)
{
	fputs("name,value,unit,status,time_enabled,time_running,raw,stddev,runs,kind,cpu,thread,time,version\n",
	      out);
}

static void print_csv_line(FILE *out, const struct stat_options *options,
			   const struct stat_results *results,
			   const struct stat_row *row, unsigned int item)
{
	const struct selection *selection = &options->selection;
	const struct tally *tally = &row->tallies.items[item];
	double id = row == results->rows ? (double)NAN : row->id;

	quote_csv(out, selection_name(selection, item));
	listing_csv_number(out, tally->mean);
	listing_csv_string(out, selection_unit(selection, item));
	listing_csv_string(out, perfctr_metric_status_name(tally->status));
	listing_csv_number(out, roundl(tally->time_enabled));
	listing_csv_number(out, roundl(tally->time_running));
	listing_csv_number(out, tally->raw);
	listing_csv_number(out, tally_deviation(tally));
	listing_csv_number(out, tally->runs);
	listing_csv_string(out, item < selection_nr_events(selection) ?
					"event" :
					"metric");
	listing_csv_number(out, options->per_cpu ? id : NAN);
	listing_csv_number(out, options->per_thread ? id : NAN);
	listing_csv_number(out, results->time);
	fprintf(out, ",%d\n", LISTING_VERSION);
}

void stat_print_csv(FILE *out, const struct stat_options *options,
		    const struct stat_results *results)
{
	unsigned int row, item;

	/* No total beside its parts, so that a column can be summed. */
	for (row = results->nr_rows > 1; row < results->nr_rows; row++)
		for (item = 0; item < selection_size(&options->selection);
		     item++)
			print_csv_line(out, options, results,
				       &results->rows[row], item);
}

static void print_json_item(FILE *out, const struct selection *selection,
			    unsigned int item, const struct tally *tally)
{
	fputs("{\"name\": ", out);
	quote_json(out, selection_name(selection, item));
	listing_json_number(out, "value", tally->mean);
	listing_json_string(out, "unit", selection_unit(selection, item));
	listing_json_string(out, "status",
			    perfctr_metric_status_name(tally->status));
	if (item < selection_nr_events(selection)) {
		listing_json_number(out, "time_enabled",
				    roundl(tally->time_enabled));
		listing_json_number(out, "time_running",
				    roundl(tally->time_running));
		listing_json_number(out, "raw", tally->raw);
	}
	listing_json_number(out, "stddev", tally_deviation(tally));
	fputc('}', out);
}

/* @gap goes before each item: a new line, or nothing. */
static void print_json_row(FILE *out, const struct selection *selection,
			   const struct stat_row *row, const char *gap)
{
	unsigned int item, nr_events = selection_nr_events(selection);

	fputs(", \"events\": [", out);
	for (item = 0; item < nr_events; item++) {
		fprintf(out, "%s%s", item ? "," : "", gap);
		print_json_item(out, selection, item,
				&row->tallies.items[item]);
	}
	fputs("], \"metrics\": [", out);
	for (; item < selection_size(selection); item++) {
		fprintf(out, "%s%s", item > nr_events ? "," : "", gap);
		print_json_item(out, selection, item,
				&row->tallies.items[item]);
	}
	fputc(']', out);
}

static void print_json_parts(FILE *out, const struct stat_options *options,
			     const struct stat_results *results,
			     const char *gap)
{
	const char *key = options->per_cpu ? "cpu" : "thread";
	unsigned int i;

	fprintf(out, ", \"%ss\": [", key);
	for (i = 1; i < results->nr_rows; i++) {
		const struct stat_row *row = &results->rows[i];

		fprintf(out, "%s%s{\"%s\": %u", i > 1 ? "," : "", gap, key,
			row->id);
		if (options->per_thread)
			listing_json_string(out, "name", row->name);
		print_json_row(out, &options->selection, row, gap);
		fputc('}', out);
	}
	fputc(']', out);
}

void stat_print_json(FILE *out, const struct stat_options *options,
		     const struct stat_results *results)
{
	/* Several objects in a file make JSON Lines. */
	const char *gap = options->interval_ms || options->append ? "" : "\n  ";
	char **word;

	fprintf(out, "{\"version\": %d, \"command\": [", LISTING_VERSION);
	for (word = options->command; word && *word; word++) {
		fputs(word == options->command ? "" : ", ", out);
		quote_json(out, *word);
	}
	fputc(']', out);
	listing_json_number(out, "exit_status",
			    options->command && results->user.runs ?
				    (double)results->exit_status :
				    NAN);
	listing_json_number(out, "runs", results->elapsed.runs);
	listing_json_number(out, "elapsed", results->elapsed.mean);
	if (options->interval_ms)
		listing_json_number(out, "time", results->time);
	print_json_row(out, &options->selection, results->rows, gap);
	if (results->nr_rows > 1)
		print_json_parts(out, options, results, gap);
	fputs("}\n", out);
}
