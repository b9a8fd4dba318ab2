// SPDX-License-Identifier: LGPL-2.1-or-later
/* The ranking as a result, for text, CSV and JSON. */
#include <math.h>

#include "cli/message.h"
#include "cli/option_table.h"
#include "hotspots.h"

/* In the order of their bits. The names after the first are perf's. */
static const struct {
	const char *name, *others, *csv;
	/* A short column, and then a name that may be very long. */
	struct result_column place, title;
} keys[] = {
	{ "function",
	  "symbol sym",
	  "function,module",
	  { .name = "place", .heading = "Module" },
	  { .name = "brief", .heading = "Function" } },
	{ "line",
	  "srcline",
	  "function,module,file,line",
	  { .name = "place", .heading = "Line" },
	  { .name = "brief", .heading = "Function" } },
	{ "module",
	  "dso",
	  "module",
	  { .name = "place", .heading = "Module" },
	  { .name = "module", .heading = "Path" } },
	{ "thread",
	  "pid tid",
	  "thread,pid,tid",
	  { .name = "ids", .heading = "PID/TID" },
	  { .name = "thread", .heading = "Thread" } },
	{ "comm", "", "thread", {}, { .name = "thread", .heading = "Thread" } },
	{ "cpu", "", "cpu", {}, { "cpu", "CPU", RESULT_RIGHT, 0, 0 } },
};

#define NR_KEYS (sizeof(keys) / sizeof(*keys))
#define for_each_key(i, bits)                      \
	for (unsigned int i = 0; i < NR_KEYS; i++) \
		if ((bits) >> i & 1)

/* A line's row has its function, a function's its module, and a thread's its name. */
int hotspots_parse_keys(const char *list, unsigned int *bits)
{
	char *rest = strdupa(list ?: ""), *name, word[16];
	unsigned int i;

	*bits = 0;
	while ((name = strtok_r(rest, ", \t\r\n", &rest))) {
		option_scan_word(name, word);
		for (i = 0; i < NR_KEYS; i++)
			if (!strcmp(keys[i].name, word) ||
			    has_word(keys[i].others, word))
				break;
		if (i < NR_KEYS)
			*bits |= 1U << i;
		else if (strcmp(word, "overhead"))
			return fail_usage(
				"--sort takes function, line, module, thread, comm or cpu, not '%s'",
				name);
	}
	if (*bits & BY_LINE)
		*bits &= ~BY_FUNCTION;
	if (*bits & (BY_LINE | BY_FUNCTION))
		*bits &= ~BY_MODULE;
	if (*bits & BY_THREAD)
		*bits &= ~BY_COMM;
	*bits = *bits ?: BY_FUNCTION;
	return 0;
}

static void add_key_columns(struct result_table *table, unsigned int bits)
{
	for_each_key(i, bits)
	{
		if (keys[i].place.name)
			result_text_column(table, keys[i].place);
		result_text_column(table, keys[i].title);
	}
}

static void add_text_columns(struct result_table *table,
			     const struct hotspots *hotspots,
			     const struct event_tree *tree)
{
	const struct result_column self = { "self_percent", "Self",
					    RESULT_PERCENT, 7, 0 };
	const struct result_column total = { "total_percent", "Total",
					     RESULT_PERCENT, 7, 0 };
	const struct result_column samples = { "samples", "Samples",
					       RESULT_RIGHT, 10, 1 };

	result_text_column(table, self);
	if (hotspots->has_callers && hotspots->keys & FRAME_KEYS)
		result_text_column(table, total);
	result_text_column(table, samples);
	if (hotspots->nr_inputs > 1)
		result_spread_columns(table, counts_time(tree) ?
						     RESULT_DURATION :
						     RESULT_GROUPED);
	add_key_columns(table, hotspots->keys & THREAD_KEYS);
	add_key_columns(table, hotspots->keys & FRAME_KEYS);
}

void hotspots_name_row(struct result_row *row, unsigned int bits,
		       const struct label *thread, const struct label *frame)
{
	if (bits & (BY_THREAD | BY_COMM))
		result_string(row, "thread", thread->name);
	if (bits & BY_THREAD) {
		result_number(row, "pid", thread->pid);
		result_number(row, "tid", thread->tid);
		result_label(row, "ids", "%d/%d", thread->pid, thread->tid);
	}
	if (bits & BY_CPU)
		result_number(row, "cpu",
			      thread->cpu < 0 ? (double)NAN : thread->cpu);
	if (!frame)
		return;
	if (!(bits & BY_MODULE))
		result_string(row, "function", frame->name);
	result_label(row, "brief", "%s", frame->brief);
	result_string(row, "module", frame->module->path);
	if (bits & BY_LINE) {
		result_string(row, "file", frame->file);
		result_number(row, "line",
			      frame->file ? frame->line : (double)NAN);
	}
	if (frame->file)
		result_label(row, "place", "%s:%u", basename(frame->file),
			     frame->line);
	else
		result_label(row, "place", "%s", basename(frame->module->path));
}

static void fill_row(struct result_row *out, const struct hotspots *hotspots,
		     const struct event_tree *tree, const struct row *row)
{
	result_fixed(out, "self_percent", percent_of(tree->root, row->self), 2);
	result_fixed(out, "total_percent", percent_of(tree->root, row->total),
		     2);
	result_number(out, "samples", row->samples);
	result_number(out, "count", row->self);
	hotspots_name_row(out, hotspots->keys, row->thread, row->frame);
	if (hotspots->nr_inputs > 1)
		result_spread(out, &row->spread, hotspots->nr_inputs);
}

static void add_rows(struct result_row *event, struct result_table *table,
		     const struct view *view, struct event_tree *tree)
{
	struct row **rows = hotspots_rank(view->hotspots, tree);
	size_t count, shown = 0;

	if (*rows)
		add_text_columns(table, view->hotspots, tree);
	for (count = 0; rows[count]; count++) {
		if (shown == view->max_rows ||
		    percent_of(tree->root, rows[count]->total) <
			    view->least_percent)
			continue;
		fill_row(result_row(table), view->hotspots, tree, rows[count]);
		shown++;
	}
	if (count > shown)
		result_line(event, "(%zu more)", count - shown);
	free(rows);
}

static void fill_event(struct result_row *row, const struct view *view,
		       struct event_tree *tree)
{
	struct result_table *table;

	if (tree != *view->first)
		result_line(row, "%s", "");
	hotspots_describe(row, view, tree);
	hotspots_explain_stacks(row, tree);
	if (samples_of(tree))
		result_line(row, "%s", "");
	table = result_table(row, "rows");
	if (view->shape == VIEW_FLAT)
		add_rows(row, table, view, tree);
	else
		hotspots_add_tree(table, view, tree);
}

struct result *hotspots_result(const struct view *view)
{
	static const char *const states[] = {
		[PERFCTR_RECORDING_COMPLETE] = "complete",
		[PERFCTR_RECORDING_UNFINISHED] = "unfinished",
		[PERFCTR_RECORDING_TRUNCATED] = "truncated",
		[PERFCTR_RECORDING_DAMAGED] = "damaged",
	};
	const struct hotspots *hotspots = view->hotspots;
	struct result *result = result_new();
	struct result_row *top = result_top(result);
	struct result_table *events;
	const char *by = "";

	result_csv_columns(result,
			   "event,self_percent,total_percent,samples,count");
	for_each_key(i, hotspots->keys)
	{
		result_csv_columns(result, keys[i].csv);
		by = result_keep(result, "%s%s%s", by, *by ? "," : "",
				 keys[i].name);
	}
	result_csv_columns(result, "version,status," COVERAGE_COLUMNS
				   ",incomplete_percent");
	if (view->shape != VIEW_FLAT)
		result_csv_columns(result, "depth");
	else if (hotspots->nr_inputs > 1)
		result_csv_columns(result, SPREAD_COLUMNS);
	result_csv_columns(result, ORIGIN_COLUMNS(""));
	result_string(top, "by", by);
	result_string(top, "state", states[hotspots->info.state]);
	result_number(top, "records_lost", hotspots->info.records_lost);
	result_ranks(top, &hotspots->ranks);
	events = result_table(top, "events");
	for (struct event_tree **tree = view->first; tree < view->end; tree++)
		fill_event(result_row(events), view, *tree);
	if (view->format == RESULT_TEXT &&
	    hotspots->keys & (BY_FUNCTION | BY_LINE))
		hotspots_explain_names(top, hotspots);
	if (hotspots->ranks.origin.date || hotspots->nr_inputs > 1)
		result_line(top, "\n");
	result_ranks_lines(top, &hotspots->ranks, "of CPU time");
	return result;
}
