// SPDX-License-Identifier: LGPL-2.1-or-later
/* The ranking as text, CSV and JSON. */
#include <inttypes.h>
#include <string.h>

#include "hotspots.h"
#include "lib/util/quote.h"

#define FORMAT_VERSION 1
#define MAX_COLUMN_WIDTH 28

const char *const grouping_names[] = { "function", "line", "module", "thread",
				       NULL };

static size_t count_rows(struct label **labels)
{
	size_t count = 0;

	while (labels[count])
		count++;
	return count;
}

static size_t rows_to_show(const struct view *view, struct label **labels)
{
	size_t count = count_rows(labels);

	return count < view->max_rows ? count : view->max_rows;
}

/* The short column, between the figures and a name that may be very long. */
static char *middle_column(const struct label *label, enum grouping grouping)
{
	char *text;
	int ret;

	if (grouping == BY_THREAD)
		ret = asprintf(&text, "%d/%d", label->pid, label->tid);
	else if (label->file)
		ret = asprintf(&text, "%s:%u", basename(label->file),
			       label->line);
	else
		ret = asprintf(&text, "%s", basename(label->module->path));
	return allocated(ret < 0 ? NULL : text);
}

static int middle_width(struct label **labels, size_t count,
			enum grouping grouping, int width)
{
	for (size_t i = 0; i < count; i++) {
		char *text = middle_column(labels[i], grouping);
		int length = strlen(text);

		if (length > width && length <= MAX_COLUMN_WIDTH)
			width = length;
		free(text);
	}
	return width;
}

static void print_text_rows(const struct view *view,
			    const struct event_tree *tree,
			    struct label **labels)
{
	static const char *const headings[][2] = {
		[BY_FUNCTION] = { "Module", "Function" },
		[BY_LINE] = { "Line", "Function" },
		[BY_MODULE] = { "Module", "Path" },
		[BY_THREAD] = { "PID/TID", "Thread" },
	};
	enum grouping by = view->hotspots->grouping;
	bool totals = view->hotspots->has_callers && by != BY_THREAD;
	size_t count = rows_to_show(view, labels);
	int width = middle_width(labels, count, by, strlen(headings[by][0]));

	printf("\n   Self%s    Samples  %-*s  %s\n", totals ? "    Total" : "",
	       width, headings[by][0], headings[by][1]);
	for (size_t i = 0; i < count; i++) {
		const struct label *label = labels[i];
		char *middle = middle_column(label, by);
		int padding = width - strlen(middle);

		printf("%6.2f%%", percent_of(tree, label->self));
		if (totals)
			printf("  %6.2f%%", percent_of(tree, label->total));
		printf(" %10" PRIu64 "  ", label->samples);
		quote_terminal(stdout, middle);
		printf("%*s  ", padding > 0 ? padding : 0, "");
		quote_terminal(stdout, by == BY_MODULE ? label->module->path :
							 label->name);
		putchar('\n');
		free(middle);
	}
	if (labels[count])
		printf("(%zu more)\n", count_rows(labels + count));
}

void print_text(const struct view *view)
{
	for (struct event_tree *tree = view->first; tree < view->end; tree++) {
		struct label **labels = hotspots_rank(view->hotspots, tree);

		if (tree != view->first)
			putchar('\n');
		quote_terminal(stdout, tree->event->name);
		printf(": %" PRIu64 " sample%s, for %" PRIu64 " events\n",
		       tree->samples, tree->samples == 1 ? "" : "s",
		       tree->root.total);
		if (*labels)
			print_text_rows(view, tree, labels);
		free(labels);
	}
}

static void print_csv_text(const char *text)
{
	putchar(',');
	quote_csv(stdout, text);
}

static void print_csv_row(const struct event_tree *tree,
			  const struct label *label, enum grouping grouping)
{
	quote_csv(stdout, tree->event->name);
	printf(",%.2f,%.2f,%" PRIu64 ",%" PRIu64, percent_of(tree, label->self),
	       percent_of(tree, label->total), label->samples, label->self);
	if (grouping != BY_MODULE)
		print_csv_text(label->name);
	if (grouping == BY_THREAD)
		printf(",%d,%d", label->pid, label->tid);
	else
		print_csv_text(label->module->path);
	if (label->file) {
		print_csv_text(label->file);
		printf(",%u", label->line);
	} else if (grouping == BY_LINE) {
		fputs(",,", stdout);
	}
	printf(",%d\n", FORMAT_VERSION);
}

void print_csv(const struct view *view)
{
	static const char *const columns[] = {
		[BY_FUNCTION] = "function,module",
		[BY_LINE] = "function,module,file,line",
		[BY_MODULE] = "module",
		[BY_THREAD] = "thread,pid,tid",
	};
	enum grouping grouping = view->hotspots->grouping;

	printf("event,self_percent,total_percent,samples,count,%s,version\n",
	       columns[grouping]);
	for (struct event_tree *tree = view->first; tree < view->end; tree++) {
		struct label **labels = hotspots_rank(view->hotspots, tree);
		size_t count = rows_to_show(view, labels);

		for (size_t i = 0; i < count; i++)
			print_csv_row(tree, labels[i], grouping);
		free(labels);
	}
}

static void print_json_text(const char *key, const char *text)
{
	printf(", \"%s\": ", key);
	quote_json(stdout, text);
}

static void print_json_row(const struct event_tree *tree,
			   const struct label *label, enum grouping grouping)
{
	printf("\n    {\"self_percent\": %.2f, \"total_percent\": %.2f, \"samples\": %" PRIu64
	       ", \"count\": %" PRIu64,
	       percent_of(tree, label->self), percent_of(tree, label->total),
	       label->samples, label->self);
	if (grouping == BY_THREAD) {
		print_json_text("thread", label->name);
		printf(", \"pid\": %d, \"tid\": %d}", label->pid, label->tid);
		return;
	}
	if (grouping != BY_MODULE)
		print_json_text("function", label->name);
	print_json_text("module", label->module->path);
	if (label->file) {
		print_json_text("file", label->file);
		printf(", \"line\": %u", label->line);
	} else if (grouping == BY_LINE) {
		fputs(", \"file\": null, \"line\": null", stdout);
	}
	putchar('}');
}

static void print_json_event(const struct view *view,
			     const struct event_tree *tree)
{
	struct label **labels = hotspots_rank(view->hotspots, tree);
	size_t count = rows_to_show(view, labels);

	fputs("\n  {\"event\": ", stdout);
	quote_json(stdout, tree->event->name);
	printf(", \"samples\": %" PRIu64 ", \"count\": %" PRIu64
	       ", \"lost\": %" PRIu64 ", \"throttled\": %" PRIu64
	       ", \"rows\": [",
	       tree->samples, tree->root.total, tree->event->lost,
	       tree->event->throttled);
	for (size_t i = 0; i < count; i++) {
		if (i)
			putchar(',');
		print_json_row(tree, labels[i], view->hotspots->grouping);
	}
	fputs("\n  ]}", stdout);
	free(labels);
}

void print_json(const struct view *view)
{
	static const char *const states[] = {
		[PERFCTR_RECORDING_COMPLETE] = "complete",
		[PERFCTR_RECORDING_UNFINISHED] = "unfinished",
		[PERFCTR_RECORDING_TRUNCATED] = "truncated",
		[PERFCTR_RECORDING_DAMAGED] = "damaged",
	};
	const struct perfctr_recording_info *info =
		perfctr_recording_info(view->hotspots->recording);

	printf("{\"version\": %d, \"by\": \"%s\", \"state\": \"%s\", \"records_lost\": %" PRIu64
	       ", \"events\": [",
	       FORMAT_VERSION, grouping_names[view->hotspots->grouping],
	       states[info->state], info->records_lost);
	for (struct event_tree *tree = view->first; tree < view->end; tree++) {
		if (tree != view->first)
			putchar(',');
		print_json_event(view, tree);
	}
	puts("\n]}");
}
