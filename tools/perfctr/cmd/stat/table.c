// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes a result of the stats. docs/tool.md describes its fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stat.h"

#define CSV_COLUMNS                                                                                                       \
	"name,value,unit,status,time_enabled,time_running,raw,stddev,runs,kind,cpu,thread,time,version," COVERAGE_COLUMNS \
	",socket,above_threshold,cgroup," ORIGIN_COLUMNS("")

#define TIME_WIDTH 10
#define VALUE_WIDTH 18
#define UNIT_WIDTH 4
#define THREAD_WIDTH 24
#define CPU_WIDTH 7

struct report {
	const struct stat_request *request;
	const struct stat_results *results;
	struct result *result;
	unsigned int status; /* of all that is shown, for the notes */
	bool lacks_rate;
};

static const char *name_subject(const struct report *report)
{
	const struct stat_request *request = report->request;
	char *text = NULL;
	const char *kept;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return "";
	if (request->target.kind == TARGET_COMMAND) {
		for (char **word = request->target.command; *word; word++)
			fprintf(out, "%s%s%s",
				word == request->target.command ? "'" : " ",
				*word, word[1] ? "" : "'");
	} else if (request->target.cgroups.count) {
		if (request->target.cgroups.count > 1)
			fprintf(out, "%u cgroups",
				request->target.cgroups.count);
		else
			fprintf(out, "cgroup %s",
				request->target.cgroups.items->name);
		if (request->target.cpus)
			fprintf(out, " on CPU %s", request->target.cpus);
	} else if (request->target.kind == TARGET_CPUS) {
		fprintf(out, "%s%s", request->target.cpus ? "CPU " : "all CPUs",
			request->target.cpus ?: "");
	} else {
		fputs(request->target.kind == TARGET_THREADS ? "thread" :
							       "process",
		      out);
		for (unsigned int i = 0; i < request->target.nr_ids; i++)
			fprintf(out, "%c%d", i ? ',' : ' ',
				request->target.ids[i]);
	}
	kept = result_keep(report->result, "%s", fclose(out) ? "" : text);
	free(text);
	return kept;
}

static int place_width(const struct stat_request *request)
{
	const struct cgroup_list *cgroups = &request->target.cgroups;
	size_t width = request->options->per_thread ? THREAD_WIDTH : CPU_WIDTH;

	for (unsigned int i = 0; i < cgroups->count; i++)
		width = MAX(width, strlen(cgroups->items[i].name));
	return width;
}

static struct result_table *add_table(const struct report *report,
				      struct result_row *row, const char *name,
				      bool has_places)
{
	const struct stat_request *request = report->request;
	const struct result_column columns[] = {
		{ "when", NULL, RESULT_RIGHT, TIME_WIDTH, 0 },
		{ "place", NULL, RESULT_LEFT, place_width(request),
		  !!request->options->interval_ms },
		{ "shown", NULL, RESULT_RIGHT, VALUE_WIDTH,
		  has_places || request->options->interval_ms },
		{ "shown unit", NULL, RESULT_LEFT, UNIT_WIDTH, 1 },
		{ "name", NULL, RESULT_TREE,
		  selection_width(&request->selection), 1 },
		{ "remarks", NULL, RESULT_LEFT, 0, 0 },
		{}
	};
	struct result_table *table = result_table(row, name);

	if (request->options->interval_ms)
		result_text_column(table, columns[0]);
	result_text_columns(table, columns + (has_places ? 1 : 2));
	return table;
}

/* The value, the error of the mean and any status, as text shows them. */
static void add_labels(struct result_row *row, const struct stats *stats,
		       struct number_text value, const char *unit, bool has_bar)
{
	const char *status = perfctr_metric_status_name(stats->status);
	char error[32] = "", share[48] = "";

	result_label(row, "shown unit", "%s", unit);
	if (isnan(stats->mean)) {
		result_label(row, "shown", "<%s>", status);
		return;
	}
	result_label(row, "shown", "%s", value.text);
	if (stats->runs > 1 && stats->mean)
		snprintf(error, sizeof(error), "+- %6.2Lf%%%s",
			 100 * stats_error(stats) / fabsl(stats->mean),
			 stats->status ? "  " : "");
	if (stats->status & PERFCTR_STATUS_MULTIPLEXED &&
	    stats->time_enabled > 0)
		snprintf(share, sizeof(share), ", counted %.1Lf%% of the time",
			 100 * stats->time_running / stats->time_enabled);
	result_label(row, "remarks", "%s%s%s%s%s",
		     has_bar		   ? topdown_draw(stats).text :
		     stats_is_above(stats) ? "high" :
					     "",
		     has_bar || stats_is_above(stats) ? "  " : "", error,
		     stats->status ? status : "", share);
}

static void add_item(struct report *report, struct result_table *table,
		     const struct stat_row *place, unsigned int item)
{
	const struct selection *selection = &report->request->selection;
	const struct account *account = &report->results->account;
	const struct stats *counted = &place->stats[item];
	/* The kernel's share of the time is known for the total alone. */
	struct stats stats = account_rate(
		place == report->results->rows ? account : NULL, counted);
	struct coverage coverage = account_coverage(
		account, account_item_modes(account, selection, item));
	bool is_event = item < selection_first_metric(selection);
	const char *unit = selection_unit(selection, item);
	enum result_format format = report->request->listing.format;
	const struct tree_node *node =
		is_event ?
			NULL :
			&selection->metrics[item -
					    selection_first_metric(selection)];
	struct result_row *row;

	if (isnan(stats.mean) && !isnan(counted->mean)) {
		if (format == RESULT_TEXT && selection->has_default_metrics)
			return;
		report->lacks_rate = true;
	}
	report->status |= status_to_explain(counted->status);
	row = result_row(table);
	result_string(row, "name", selection_name(selection, item));
	result_number(row, "value", stats.mean);
	result_string(row, "unit", unit);
	result_string(row, "status", perfctr_metric_status_name(stats.status));
	if (is_event) {
		result_number(row, "time_enabled", roundl(stats.time_enabled));
		result_number(row, "time_running", roundl(stats.time_running));
		result_number(row, "raw", stats.raw);
	}
	result_number(row, "stddev", stats_stddev(&stats));
	if (node && node->parent >= 0)
		result_set_parent(row, node->parent, node->depth);
	if (stats.nr_above || stats.nr_below)
		result_flag(row, "above_threshold", stats_is_above(&stats));
	result_label(row, "kind", is_event ? "event" : "metric");
	if (format == RESULT_CSV)
		result_coverage(row, &coverage);
	else
		result_string(row, "modes",
			      coverage_modes_name(coverage.modes));
	add_labels(row, &stats,
		   show_value(stats.mean, unit, !is_event,
			      stats_decimals(&stats)),
		   show_unit(unit, !is_event), node && node->is_topdown);
}

static void add_items(struct report *report, struct result_row *row,
		      const struct stat_row *place)
{
	const struct selection *selection = &report->request->selection;
	const struct stat_results *results = report->results;
	unsigned int item, nr_events = selection_first_metric(selection);
	bool has_places = results->nr_rows > 1;
	struct result_table *events, *metrics;

	if (place == results->rows + has_places ||
	    selection_size(selection) > 1)
		result_line(row, "\n");
	events = add_table(report, row, "events", has_places);
	if (!has_places && !report->request->options->interval_ms &&
	    selection->nr_metrics)
		result_line(row, "\n");
	metrics = add_table(report, row, "metrics", has_places);
	for (item = 0; item < selection_size(selection); item++)
		add_item(report, item < nr_events ? events : metrics, place,
			 item);
	/* No total beside the rows that it sums, so that a column can be summed. */
	if (has_places && place == results->rows) {
		result_omit_from_csv(events);
		result_omit_from_csv(metrics);
	}
}

static void add_places(struct report *report, struct result_row *top)
{
	const struct stat_results *results = report->results;
	const struct options *options = report->request->options;
	const char *kind = stat_place_kind(report->request);
	const struct cgroup_list *cgroups = &report->request->target.cgroups;
	struct result_table *places =
		result_table(top, result_keep(report->result, "%ss", kind));

	result_label(top, "place", "total");
	for (unsigned int i = 1; i < results->nr_rows; i++) {
		const struct stat_row *place = &results->rows[i];
		struct result_row *row = result_row(places);

		if (!cgroups->count)
			result_number(row, kind, place->id);
		if (cgroups->count) {
			result_string(row, kind, cgroups->items[i - 1].name);
			result_label(row, "place", "%s",
				     cgroups->items[i - 1].name);
		} else if (!options->per_thread) {
			result_label(row, "place", "%s%u",
				     options->per_cpu ? "CPU" : "S", place->id);
		} else {
			result_string(row, "name", place->name);
			/* The threads that got no row share one, whose id is 0. */
			result_label(row, "place",
				     place->id ? "%s%s%u" : "others",
				     place->name, *place->name ? "-" : "",
				     place->id);
		}
		add_items(report, row, place);
	}
}

static void add_time(struct result_table *table, const char *name,
		     const struct stats *stats, double per_second)
{
	struct result_row *row = result_row(table);

	result_label(row, "name", "%s", name);
	add_labels(row, stats, number_grouped(stats->mean / per_second, 6), "s",
		   false);
}

static void add_times(const struct report *report, struct result_row *top)
{
	const struct stat_results *results = report->results;
	struct result_table *table;

	result_line(top, "\n");
	table = add_table(report, top, NULL, false);
	result_omit_from_csv(table);
	add_time(table, "elapsed", &results->elapsed, 1);
	if (report->request->target.kind == TARGET_COMMAND) {
		add_time(table, "user", &results->account.user, 1e9);
		add_time(table, "system", &results->account.system, 1e9);
	}
}

static void add_notes(const struct report *report, struct result_row *top)
{
	const struct selection *selection = &report->request->selection;
	const struct account *whole = &report->results->whole;
	struct coverage coverage =
		account_coverage(whole, account_modes(whole, selection));
	unsigned int runs = report->results->elapsed.runs;

	result_line(top, "\n%s", coverage_describe(&coverage).text);
	account_explain_modes(top, whole, selection);
	if (report->request->options->repeat > 1)
		result_line(top, "Mean of %u run%s, with its standard error.",
			    runs, runs > 1 ? "s" : "");
	/* The shell would have said so, had the command been its own child. */
	if (report->results->signal)
		result_line(top, "The command died of signal %d (%s).",
			    report->results->signal,
			    strsignal(report->results->signal));
	if (selection->lacks_pmu)
		result_line(
			top,
			"This machine has no PMU, so there are no hardware events; see 'perfctr doctor'.");
	if (report->lacks_rate)
		result_line(top, RATE_NOTE);
	explain_statuses(top, selection, report->status);
	if (report->request->options->output)
		result_origin_line(top, "Counted on", &report->request->origin);
	if (!report->request->options->interval_ms)
		topdown_conclude(top, report->request,
				 report->results->rows->stats);
}

static int print_result(struct stat_request *request,
			const struct stat_results *results)
{
	struct report report = { .request = request,
				 .results = results,
				 .result = result_new() };
	struct result_row *top = result_top(report.result);
	unsigned int modes =
		account_modes(&results->account, &request->selection);
	struct coverage coverage = account_coverage(&results->account, modes);
	bool has_ended = results->whole.followed.runs;

	result_words(top, "command", request->target.command);
	result_number(top, "exit_status",
		      request->target.command && has_ended ?
			      (double)results->exit_status :
			      NAN);
	result_number(top, "runs", results->elapsed.runs);
	result_number(top, "elapsed", results->elapsed.mean);
	if (request->options->interval_ms) {
		result_number(top, "time", results->time);
		result_label(top, "when", "%.3f", results->time);
	}
	result_coverage(top, &coverage);
	result_origin(top, "", &request->origin);
	if (request->target.cgroups.count && !stat_place_kind(request))
		result_string(top, "cgroup",
			      request->target.cgroups.items->name);
	if (!request->listing.has_written)
		result_line(top, "\nCounts for %s%s:", name_subject(&report),
			    modes == COVERAGE_USER ? ", in user mode" : "");
	if (results->nr_rows > 1)
		add_places(&report, top);
	add_items(&report, top, results->rows);
	if (!request->options->interval_ms)
		add_times(&report, top);
	if (has_ended)
		add_notes(&report, top);
	return listing_write(&request->listing, report.result, CSV_COLUMNS);
}

int stat_print(struct stat_request *request, const struct stat_results *results)
{
	if (request->options->format == STAT_PROMETHEUS)
		return stat_print_prometheus(request, results);
	return print_result(request, results);
}
