// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chrome's trace events, as Perfetto reads them. */
#include <errno.h>

#include "export.h"

#define MICROSECONDS "%" PRIu64 ".%03u"
#define SPLIT_NS(ns) (ns) / 1000, (unsigned int)((ns) % 1000)

static int start(struct export *export)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", export->out);
	return 0;
}

static void open_event(FILE *out, char phase, const struct trace_track *track)
{
	static bool is_first = true;

	fprintf(out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":",
		is_first ? "" : ",", phase, track->pid, track->tid);
	is_first = false;
}

static void open_timed(FILE *out, char phase, const struct trace_track *track,
		       const char *name, const char *category, uint64_t ns)
{
	open_event(out, phase, track);
	quote_json(out, name);
	fputs(",\"cat\":", out);
	quote_json(out, category);
	fprintf(out, ",\"ts\":" MICROSECONDS, SPLIT_NS(ns));
}

static void open_item(FILE *out, char phase, const struct trace_item *item,
		      uint64_t ns)
{
	open_timed(out, phase, item->at.track, item->at.name->text,
		   item->at.name->domain, ns);
}

static void print_counts(FILE *out, const struct trace *trace,
			 const uint64_t *amounts)
{
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		fputc(',', out);
		quote_json(out, trace->events[i]);
		if (amounts[1 + i] == PERFCTR_NO_VALUE)
			fprintf(out, ":\"%s\"",
				trace_why_no_value(trace, 1 + i));
		else
			fprintf(out, ":%" PRIu64, amounts[1 + i]);
	}
}

static void print_heap(FILE *out, const struct trace_heap_use *use)
{
	if (use->allocations || use->frees)
		fprintf(out,
			",\"allocations\":%" PRIu64
			",\"allocated_bytes\":%" PRIu64 ",\"frees\":%" PRIu64
			",\"freed_bytes\":%" PRIu64,
			use->allocations, use->allocated_bytes, use->frees,
			use->freed_bytes);
}

static void print_amounts(FILE *out, const struct trace *trace,
			  const struct trace_item *item)
{
	fprintf(out, ",\"ns\":%" PRIu64, item->total[0]);
	if (item->counted)
		print_counts(out, trace, item->total);
	print_heap(out, &item->total_heap);
	fprintf(out, ",\"self\":{\"ns\":%" PRIu64, item->self[0]);
	if (item->counted)
		print_counts(out, trace, item->self);
	print_heap(out, &item->self_heap);
	fputc('}', out);
	for (size_t i = 0; i < item->sizes.count; i++) {
		const struct trace_size *row = &item->sizes.rows[i];

		fprintf(out,
			"%s\"%" PRIu64 "\":{\"allocations\":%" PRIu64
			",\"frees\":%" PRIu64 "}%s",
			i ? "," : ",\"sizes\":{", row->size, row->allocations,
			row->frees, i + 1 == item->sizes.count ? "}" : "");
	}
	if (item->status)
		fprintf(out, ",\"status\":\"%s\"",
			perfctr_metric_status_name(item->status));
	if (item->open)
		fputs(",\"open\":true", out);
	if (item->clipped)
		fputs(",\"clipped\":true", out);
}

static void print_source(FILE *out, const struct trace_site *site)
{
	if (!*site->file)
		return;
	fputs(",\"file\":", out);
	quote_json(out, site->file);
	fprintf(out, ",\"line\":%u", site->line);
}

/* The program's own are under "data", where they cannot clash with ours. */
static void print_arguments(FILE *out, const struct trace *trace,
			    const struct trace_item *item)
{
	fprintf(out, ",\"args\":{\"kind\":\"%s\"", trace_kind_name(item->kind));
	if (trace_item_lasts(item))
		print_amounts(out, trace, item);
	print_source(out, item->site);
	if (item->nr_arguments) {
		fputs(",\"data\":", out);
		print_json_arguments(out, item);
	}
	for (unsigned int i = 0; i < item->stack_depth; i++) {
		fputs(i ? ",{\"function\":" : ",\"stack\":[{\"function\":",
		      out);
		quote_json(out, item->stack[i]->name->text);
		print_source(out, item->stack[i]);
		fputs(i + 1 == item->stack_depth ? "}]" : "}", out);
	}
	fputs("}}", out);
}

/* An arrow points forward in time, so the words say which end is which. */
static void print_flow(FILE *out, const struct trace_item *item)
{
	bool head_first = item->at.ns <= item->tail.ns;
	const struct trace_place *ends[] = {
		head_first ? &item->at : &item->tail,
		head_first ? &item->tail : &item->at
	};

	for (int i = 0; i < 2; i++) {
		open_timed(out, "sf"[i], ends[i] -> track, item -> relation,
			   "relation", ends[i]->ns);
		fprintf(out, ",\"id\":%" PRIu64 "%s,\"args\":{\"head\":",
			item->begin_order, i ? ",\"bp\":\"e\"" : "");
		quote_json(out, item->at.name->text);
		fputs(",\"tail\":", out);
		quote_json(out, item->tail.name->text);
		fputs("}}", out);
	}
}

static void print_slice(FILE *out, const struct trace *trace,
			const struct trace_item *item)
{
	if (item->nests) {
		open_item(out, 'X', item, item->at.ns);
		fprintf(out, ",\"dur\":" MICROSECONDS,
			SPLIT_NS(item->end - item->at.ns));
		print_arguments(out, trace, item);
		return;
	}
	open_item(out, 'b', item, item->at.ns);
	fprintf(out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}",
		item->begin_order);
	print_arguments(out, trace, item);
	open_item(out, 'e', item, item->end);
	fprintf(out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}}",
		item->begin_order);
}

static int print_item(struct export *export, const struct trace_item *item)
{
	FILE *out = export->out;

	switch (item->kind) {
	case TRACE_ITEM_MARKER:
		open_item(out, 'i', item, item->at.ns);
		fprintf(out, ",\"s\":\"%c\"",
			item->scope == TRACE_SCOPE_GLOBAL  ? 'g' :
			item->scope == TRACE_SCOPE_PROCESS ? 'p' :
							     't');
		print_arguments(out, export->trace, item);
		break;
	case TRACE_ITEM_COUNTER:
		if (!is_json_number(&item->value))
			break;
		/* A series for each domain, since a track ignores categories. */
		open_item(out, 'C', item, item->at.ns);
		fputs(",\"args\":{", out);
		quote_json(out, item->at.name->domain);
		fputc(':', out);
		print_value(out, &item->value, quote_json);
		fputs("}}", out);
		break;
	case TRACE_ITEM_RELATION:
		print_flow(out, item);
		break;
	default:
		print_slice(out, export->trace, item);
	}
	return 0;
}

static void print_name(FILE *out, const struct trace_track *track,
		       const char *what, const char *name)
{
	open_event(out, 'M', track);
	fprintf(out, "\"%s\",\"args\":{\"name\":", what);
	quote_json(out, name);
	fputs("}}", out);
}

static void print_process(FILE *out, const struct trace_track *track)
{
	print_name(out, track, "process_name", track->group);
	if (track->rank < 0)
		return;
	open_event(out, 'M', track);
	fprintf(out, "\"process_sort_index\",\"args\":{\"sort_index\":%d}}",
		track->rank);
}

static int print_account(const struct export *export)
{
	struct result *result = result_new();
	int error;

	trace_describe(export->trace, result);
	error = result_write(result, RESULT_JSON, RESULT_ONE_LINE, export->out);
	result_free(result);
	return error == -ENOMEM ? fail("out of memory") : 0;
}

static int finish(struct export *export)
{
	const struct trace_track *track, *last = NULL;

	for (track = export->trace->tracks; track;
	     last = track, track = track->next) {
		if (!last || last->pid != track->pid ||
		    last->group != track->group)
			print_process(export->out, track);
		print_name(export->out, track, "thread_name", track->name);
	}
	fputs("\n],\"otherData\":", export->out);
	if (print_account(export))
		return -ECANCELED;
	fputs("}\n", export->out);
	return 0;
}

const struct export_format chrome_format = { .start = start,
					     .item = print_item,
					     .finish = finish };
