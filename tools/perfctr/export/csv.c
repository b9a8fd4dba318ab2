// SPDX-License-Identifier: LGPL-2.1-or-later
/* A row for each task, span, marker, counter value and relation, as it ends. */
#include <stdlib.h>
#include <unistd.h>

#include "export.h"

static void (*quote)(FILE *out, const char *text);
/* The fields that are the same in every row. */
static char *ending;
static struct line row;

static void print_field(FILE *out, const char *text)
{
	fputc(',', out);
	quote(out, text);
}

static int make_ending(const struct coverage *coverage)
{
	struct result *result = result_new();
	size_t size;
	FILE *line = open_memstream(&ending, &size);
	int error;

	result_csv_columns(result, "version," COVERAGE_COLUMNS);
	result_coverage(result_row(result_table(result_top(result), NULL)),
			coverage);
	error = !line ||
		result_write(result, RESULT_CSV, RESULT_CONTINUED, line);
	result_free(result);
	if (error || fclose(line))
		return fail("out of memory");
	ending[size - 1] = '\0';
	return 0;
}

static int start(struct export *export)
{
	const struct trace *trace = export->trace;
	char self[TRACE_MAX_TEXT];

	quote = isatty(fileno(export->out)) ? quote_csv_for_terminal :
					      quote_csv;
	fputs("kind,pid,tid,thread,domain,name,parent,begin_ns,end_ns,ns,self_ns",
	      export->out);
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		snprintf(self, sizeof(self), "self_%s", trace->events[i]);
		print_field(export->out, trace->events[i]);
		print_field(export->out, self);
	}
	fputs(",status,open,allocations,allocated_bytes,frees,freed_bytes,file,line,value,version," COVERAGE_COLUMNS
	      ",host,rank\n",
	      export->out);
	return make_ending(&export->coverage);
}

static void add_field(struct line *line, const char *text)
{
	line_text(line, ",");
	if (!*text)
		return;
	/* quote_csv() would not change it; the signs that start a formula are below A. */
	if ((*text >= 'A' || *text == '/') && line_is_plain(text))
		line_text(line, text);
	else
		line_quote(line, text, quote);
}

static void add_count(const struct trace_item *item, uint64_t count)
{
	if (item->counted && count != PERFCTR_NO_VALUE)
		line_number(&row, ",", count);
	else
		line_text(&row, ",");
}

static void add_heap(const struct trace_item *item)
{
	const struct trace_heap_use *heap = &item->total_heap;

	if (!item->sees_heap) {
		line_text(&row, ",,,,");
		return;
	}
	line_number(&row, ",", heap->allocations);
	line_number(&row, ",", heap->allocated_bytes);
	line_number(&row, ",", heap->frees);
	line_number(&row, ",", heap->freed_bytes);
}

static void add_value(const struct trace_item *item)
{
	static struct line value;

	if (item->kind == TRACE_ITEM_COUNTER) {
		line_text(&row, ",");
		line_json_value(&row, &item->value);
		return;
	}
	if (item->kind != TRACE_ITEM_RELATION && !item->nr_arguments) {
		line_text(&row, ",");
		return;
	}
	value.size = 0;
	if (item->kind == TRACE_ITEM_RELATION) {
		line_text(&value, item->relation);
		line_text(&value, " ");
		line_text(&value, item->tail.name->text);
	} else {
		line_json_arguments(&value, item);
	}
	line_add(&value, "", 1);
	add_field(&row, value.bytes);
}

static void add_names(const struct trace_item *item)
{
	static struct phrases phrases;
	const struct trace_track *track = item->at.track;
	struct line *names = phrase_for(&phrases, item->at.name, item->parent,
					(uintptr_t)track);

	if (!names->size) {
		line_number(names, ",", track->pid);
		line_number(names, ",", track->tid);
		add_field(names, track->name);
		add_field(names, item->at.name->domain);
		add_field(names, item->at.name->text);
		add_field(names, item->parent ? item->parent->text : "");
	}
	line_append(&row, names);
}

static void add_source(const char *file, unsigned int line)
{
	static struct phrases phrases;
	struct line *source = phrase_for(&phrases, file, NULL, line);

	if (!source->size) {
		add_field(source, file);
		line_number(source, ",", line);
	}
	line_append(&row, source);
}

static void add_ending(const struct trace_track *track)
{
	static struct phrases phrases;
	struct line *rest =
		phrase_for(&phrases, track->host, NULL, track->rank);

	if (!rest->size) {
		line_text(rest, ",");
		line_text(rest, ending);
		add_field(rest, track->host);
		line_text(rest, ",");
		if (track->rank >= 0)
			line_number(rest, "", track->rank);
		line_text(rest, "\n");
	}
	line_append(&row, rest);
}

static int print_item(struct export *export, const struct trace_item *item)
{
	row.size = 0;
	line_text(&row, trace_kind_name(item->kind));
	add_names(item);
	line_number(&row, ",", item->at.ns);
	line_number(&row, ",", item->end);
	line_number(&row, ",", item->total[0]);
	line_number(&row, ",", item->self[0]);
	for (unsigned int i = 1; i <= export->trace->nr_events; i++) {
		add_count(item, item->total[i]);
		add_count(item, item->self[i]);
	}
	add_field(&row, item->counted ?
				perfctr_metric_status_name(item->status) :
				"");
	line_text(&row, item->open ? ",1" : ",0");
	add_heap(item);
	add_source(item->site ? item->site->file : "",
		   item->site ? item->site->line : 0);
	add_value(item);
	add_ending(item->at.track);
	fwrite(row.bytes, 1, row.size, export->out);
	return 0;
}

const struct export_format csv_format = { .start = start,
					  .item = print_item,
					  .needs_coverage = true };
