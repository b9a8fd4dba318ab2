// SPDX-License-Identifier: LGPL-2.1-or-later
/* A row for each task, span, marker, counter value and relation, as it ends. */
#include <stdlib.h>
#include <unistd.h>

#include "export.h"

static void (*quote)(FILE *out, const char *text);
/* The fields that are the same in every row. */
static char *ending;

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

static void print_count(FILE *out, const struct trace_item *item,
			uint64_t count)
{
	if (item->counted && count != PERFCTR_NO_VALUE)
		fprintf(out, ",%" PRIu64, count);
	else
		fputc(',', out);
}

/* One field that holds a JSON object. */
static int print_arguments(FILE *out, const struct trace_item *item)
{
	char *text = NULL;
	size_t size;
	FILE *json = open_memstream(&text, &size);

	if (!json)
		return fail("out of memory");
	print_json_arguments(json, item);
	if (fclose(json))
		return fail("out of memory");
	quote(out, text);
	free(text);
	return 0;
}

static int print_item(struct export *export, const struct trace_item *item)
{
	const struct trace_heap_use *heap = &item->total_heap;
	const struct trace_track *track = item->at.track;
	char relation[2 * TRACE_MAX_TEXT];
	FILE *out = export->out;

	fprintf(out, "%s,%u,%u", trace_kind_name(item->kind), track->pid,
		track->tid);
	print_field(out, track->name);
	print_field(out, item->at.name->domain);
	print_field(out, item->at.name->text);
	print_field(out, item->parent ? item->parent->text : "");
	fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
		item->at.ns, item->end, item->total[0], item->self[0]);
	for (unsigned int i = 1; i <= export->trace->nr_events; i++) {
		print_count(out, item, item->total[i]);
		print_count(out, item, item->self[i]);
	}
	fprintf(out, ",%s,%d",
		item->counted ? perfctr_metric_status_name(item->status) : "",
		item->open);
	if (item->sees_heap)
		fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64,
			heap->allocations, heap->allocated_bytes, heap->frees,
			heap->freed_bytes);
	else
		fputs(",,,,", out);
	print_field(out, item->site ? item->site->file : "");
	fprintf(out, ",%u,", item->site ? item->site->line : 0);
	if (item->kind == TRACE_ITEM_COUNTER) {
		print_value(out, &item->value, quote);
	} else if (item->kind == TRACE_ITEM_RELATION) {
		snprintf(relation, sizeof(relation), "%s %s", item->relation,
			 item->tail.name->text);
		quote(out, relation);
	} else if (item->nr_arguments && print_arguments(out, item)) {
		return -ECANCELED;
	}
	fputc(',', out);
	fputs(ending, out);
	print_field(out, track->host);
	fprintf(out, track->rank < 0 ? ",\n" : ",%d\n", track->rank);
	return 0;
}

const struct export_format csv_format = { .start = start,
					  .item = print_item,
					  .needs_coverage = true };
