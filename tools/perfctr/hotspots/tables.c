// SPDX-License-Identifier: LGPL-2.1-or-later
/* The ranking as a result, for text, CSV and JSON. */
#include <inttypes.h>
#include <math.h>
#include <perfctr/set.h>
#include <string.h>

#include "cli/message.h"
#include "hotspots.h"

const char *const grouping_names[] = { "function", "line", "module", "thread",
				       NULL };

static const struct {
	const char *csv;
	/* A short column, and then a name that may be very long. */
	struct result_column place, name;
} groupings[] = {
	[BY_FUNCTION] = { "function,module",
			  { .name = "place", .heading = "Module" },
			  { .name = "function", .heading = "Function" } },
	[BY_LINE] = { "function,module,file,line",
		      { .name = "place", .heading = "Line" },
		      { .name = "function", .heading = "Function" } },
	[BY_MODULE] = { "module",
			{ .name = "place", .heading = "Module" },
			{ .name = "module", .heading = "Path" } },
	[BY_THREAD] = { "thread,pid,tid",
			{ .name = "place", .heading = "PID/TID" },
			{ .name = "thread", .heading = "Thread" } },
};

struct coverage hotspots_coverage(const struct hotspots *hotspots,
				  const struct event_tree *tree)
{
	const struct perfctr_recording_event *event = tree->event;

	return (struct coverage){
		.modes = (event->user_mode ? COVERAGE_USER : 0) |
			 (event->kernel_mode ? COVERAGE_KERNEL : 0),
		.cpu_ns = event->cpu_ns,
		.missed_ns = { [GAP_KERNEL] = event->kernel_ns,
			       [GAP_USER] = event->user_ns,
			       [GAP_CHILDREN] = event->children_ns,
			       [GAP_PAUSED] = event->paused_ns,
			       [GAP_LOST] = event->lost_ns },
		.left_out =
			perfctr_recording_info(hotspots->recording)->left_out,
	};
}

static void add_text_columns(struct result_table *table,
			     const struct hotspots *hotspots)
{
	const struct result_column self = { "self_percent", "Self",
					    RESULT_PERCENT, 7, 0 };
	const struct result_column total = { "total_percent", "Total",
					     RESULT_PERCENT, 7, 0 };
	const struct result_column samples = { "samples", "Samples",
					       RESULT_RIGHT, 10, 1 };

	result_text_column(table, self);
	if (hotspots->has_callers && hotspots->grouping != BY_THREAD)
		result_text_column(table, total);
	result_text_column(table, samples);
	result_text_column(table, groupings[hotspots->grouping].place);
	result_text_column(table, groupings[hotspots->grouping].name);
}

static void fill_row(struct result_row *row, const struct event_tree *tree,
		     const struct label *label, enum grouping grouping)
{
	result_fixed(row, "self_percent", percent_of(tree, label->self), 2);
	result_fixed(row, "total_percent", percent_of(tree, label->total), 2);
	result_number(row, "samples", label->samples);
	result_number(row, "count", label->self);
	if (grouping == BY_THREAD) {
		result_string(row, "thread", label->name);
		result_number(row, "pid", label->pid);
		result_number(row, "tid", label->tid);
		result_label(row, "place", "%d/%d", label->pid, label->tid);
		return;
	}
	if (grouping != BY_MODULE)
		result_string(row, "function", label->name);
	result_string(row, "module", label->module->path);
	if (grouping == BY_LINE) {
		result_string(row, "file", label->file);
		result_number(row, "line",
			      label->file ? label->line : (double)NAN);
	}
	if (label->file)
		result_label(row, "place", "%s:%u", basename(label->file),
			     label->line);
	else
		result_label(row, "place", "%s", basename(label->module->path));
}

static void add_rows(struct result_row *event, const struct view *view,
		     const struct event_tree *tree)
{
	struct label **labels = hotspots_rank(view->hotspots, tree);
	struct result_table *table;
	size_t count;

	if (*labels)
		result_line(event, "%s", "");
	table = result_table(event, "rows");
	if (*labels)
		add_text_columns(table, view->hotspots);
	for (count = 0; labels[count]; count++)
		if (count < view->max_rows)
			fill_row(result_row(table), tree, labels[count],
				 view->hotspots->grouping);
	if (count > view->max_rows)
		result_line(event, "(%zu more)", count - view->max_rows);
	free(labels);
}

static void fill_event(struct result_row *row, const struct view *view,
		       const struct event_tree *tree, enum result_format format)
{
	struct coverage coverage = hotspots_coverage(view->hotspots, tree);
	const struct perfctr_recording_event *event = tree->event;

	result_string(row, "event", event->name);
	result_number(row, "samples", samples_of(tree));
	result_number(row, "count", events_in(tree->root));
	result_number(row, "lost", event->lost);
	result_number(row, "throttled", event->throttled);
	result_string(row, "status",
		      event->status ? perfctr_status_name(event->status) : "");
	result_coverage(row, &coverage);
	if (tree != view->first)
		result_line(row, "%s", "");
	result_line(row, "%s: %" PRIu64 " sample%s, for %" PRIu64 " events%s%s",
		    event->name, samples_of(tree),
		    samples_of(tree) == 1 ? "" : "s", events_in(tree->root),
		    event->status ? ", " : "",
		    event->status ? perfctr_status_name(event->status) : "");
	result_line(row, "%s", coverage_describe(&coverage).text);
	add_rows(row, view, tree);
	if (format == RESULT_CSV && !samples_of(tree))
		warn_user("%s has no samples. %s", event->name,
			  coverage_describe(&coverage).text);
}

struct result *hotspots_result(const struct view *view,
			       enum result_format format)
{
	static const char *const states[] = {
		[PERFCTR_RECORDING_COMPLETE] = "complete",
		[PERFCTR_RECORDING_UNFINISHED] = "unfinished",
		[PERFCTR_RECORDING_TRUNCATED] = "truncated",
		[PERFCTR_RECORDING_DAMAGED] = "damaged",
	};
	const struct perfctr_recording_info *info =
		perfctr_recording_info(view->hotspots->recording);
	enum grouping grouping = view->hotspots->grouping;
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	struct result_table *events;

	result_csv_columns(result,
			   "event,self_percent,total_percent,samples,count");
	result_csv_columns(result, groupings[grouping].csv);
	result_csv_columns(result, "version,status," COVERAGE_COLUMNS);
	result_string(top, "by", grouping_names[grouping]);
	result_string(top, "state", states[info->state]);
	result_number(top, "records_lost", info->records_lost);
	events = result_table(top, "events");
	for (struct event_tree *tree = view->first; tree < view->end; tree++)
		fill_event(result_row(events), view, tree, format);
	return result;
}
