// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chrome's trace events, as Perfetto reads them. */
#include <errno.h>

#include "export.h"
#include "flows.h"
#include "ties.h"

/* The events of one item. Each starts with a comma. */
static struct line events;

static int start(struct export *export)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", export->out);
	return 0;
}

static void write_events(struct export *export, const void *bytes, size_t size)
{
	static bool is_first = true;

	if (!size)
		return;
	fwrite((const char *)bytes + is_first, 1, size - is_first, export->out);
	is_first = false;
}

static inline __attribute__((always_inline)) void
add_microseconds(const char *before, uint64_t ns)
{
	const char fraction[] = { '.', '0' + ns / 100 % 10, '0' + ns / 10 % 10,
				  '0' + ns % 10 };

	line_number(&events, before, ns / 1000);
	line_add(&events, fraction, sizeof(fraction));
}

static void open_event(char phase, const struct trace_track *track,
		       const char *name)
{
	line_text(&events, ",\n{\"ph\":\"");
	line_add(&events, &phase, 1);
	line_number(&events, "\",\"pid\":", track->pid);
	line_number(&events, ",\"tid\":", track->tid);
	line_json(&events, ",\"name\":", name);
}

static void open_timed(char phase, const struct trace_track *track,
		       const char *name, const char *category, uint64_t ns)
{
	open_event(phase, track, name);
	line_json(&events, ",\"cat\":", category);
	add_microseconds(",\"ts\":", ns);
}

static void open_item(char phase, const struct trace_item *item, uint64_t ns)
{
	static struct phrases openings;
	const struct trace_name *name = item->at.name;
	struct line *opening =
		phrase_for(&openings, name, item->at.track, phase);
	size_t start = events.size;

	if (opening->size) {
		line_append(&events, opening);
	} else {
		open_event(phase, item->at.track, name->text);
		line_json(&events, ",\"cat\":", name->domain);
		line_add(opening, events.bytes + start, events.size - start);
	}
	add_microseconds(",\"ts\":", ns);
}

static void add_counts(const struct trace *trace, const uint64_t *amounts)
{
	for (unsigned int i = 0; i < trace->nr_events; i++) {
		line_json(&events, ",", trace->events[i]);
		if (amounts[1 + i] == PERFCTR_NO_VALUE)
			line_json(&events, ":",
				  trace_why_no_value(trace, 1 + i));
		else
			line_number(&events, ":", amounts[1 + i]);
	}
}

static void add_heap(const struct trace_heap_use *use)
{
	if (!use->allocations && !use->frees)
		return;
	line_number(&events, ",\"allocations\":", use->allocations);
	line_number(&events, ",\"allocated_bytes\":", use->allocated_bytes);
	line_number(&events, ",\"frees\":", use->frees);
	line_number(&events, ",\"freed_bytes\":", use->freed_bytes);
}

static void add_amounts(const struct trace *trace,
			const struct trace_item *item)
{
	line_number(&events, ",\"ns\":", item->total[0]);
	if (item->counted)
		add_counts(trace, item->total);
	add_heap(&item->total_heap);
	line_number(&events, ",\"self\":{\"ns\":", item->self[0]);
	if (item->counted)
		add_counts(trace, item->self);
	add_heap(&item->self_heap);
	line_text(&events, "}");
	for (size_t i = 0; i < item->sizes.count; i++) {
		const struct trace_size *row = &item->sizes.rows[i];

		line_number(&events, i ? ",\"" : ",\"sizes\":{\"", row->size);
		line_number(&events, "\":{\"allocations\":", row->allocations);
		line_number(&events, ",\"frees\":", row->frees);
		line_text(&events, i + 1 == item->sizes.count ? "}}" : "}");
	}
	if (item->status)
		line_json(&events, ",\"status\":",
			  perfctr_metric_status_name(item->status));
	if (item->open)
		line_text(&events, ",\"open\":true");
	if (item->clipped)
		line_text(&events, ",\"clipped\":true");
}

static void add_source(const struct trace_site *site)
{
	static struct phrases sources;
	struct line *source =
		phrase_for(&sources, site->file, NULL, site->line);

	if (!*site->file)
		return;
	if (!source->size) {
		line_json(source, ",\"file\":", site->file);
		line_number(source, ",\"line\":", site->line);
	}
	line_append(&events, source);
}

/* The program's own are under "data", where they cannot clash with ours. */
static void add_arguments(const struct trace *trace,
			  const struct trace_item *item)
{
	line_text(&events, ",\"args\":{\"kind\":\"");
	line_text(&events, trace_kind_name(item->kind));
	line_text(&events, "\"");
	if (trace_item_lasts(item))
		add_amounts(trace, item);
	add_source(item->site);
	if (item->nr_arguments) {
		line_text(&events, ",\"data\":");
		line_json_arguments(&events, item);
	}
	for (unsigned int i = 0; i < item->stack_depth; i++) {
		line_json(&events,
			  i ? ",{\"function\":" : ",\"stack\":[{\"function\":",
			  item->stack[i]->name->text);
		add_source(item->stack[i]);
		line_text(&events, i + 1 == item->stack_depth ? "}]" : "}");
	}
	line_text(&events, "}}");
}

/*
 * A flow event binds to the innermost slice that its thread has by then in the file.
 * So it follows its own slice at once, or an instant that stands for one elsewhere.
 */
static void add_flows(const struct export *export,
		      const struct trace_item *item)
{
	bool is_on_thread = item->nests || (item->kind == TRACE_ITEM_MARKER &&
					    item->scope != TRACE_SCOPE_GLOBAL &&
					    item->scope != TRACE_SCOPE_PROCESS);
	struct flow *flow;

	while ((flow = flows_take(item))) {
		bool starts = flow_starts_here(flow, item,
					       export->begins_with_parent);

		if (!is_on_thread) {
			open_timed('i', item->at.track, item->at.name->text,
				   "relation", item->at.ns);
			line_text(&events, ",\"s\":\"t\"}");
			is_on_thread = true;
		}
		open_timed(starts ? 's' : 'f', item->at.track, flow->relation,
			   "relation", item->at.ns);
		line_number(&events,
			    starts ? ",\"id\":" : ",\"bp\":\"e\",\"id\":",
			    flow->id);
		line_json(&events, ",\"args\":{\"head\":", flow->head);
		line_json(&events, ",\"tail\":", flow->tail);
		line_text(&events, "}}");
	}
}

static void add_slice(const struct trace *trace, const struct trace_item *item)
{
	char id[48];

	if (item->nests) {
		open_item('X', item, item->at.ns);
		add_microseconds(",\"dur\":", item->end - item->at.ns);
		add_arguments(trace, item);
		return;
	}
	snprintf(id, sizeof(id), ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}",
		 item->begin_order);
	open_item('b', item, item->at.ns);
	line_text(&events, id);
	add_arguments(trace, item);
	open_item('e', item, item->end);
	line_text(&events, id);
	line_text(&events, "}");
}

static int print_item(struct export *export, const struct trace_item *item)
{
	events.size = 0;
	switch (item->kind) {
	case TRACE_ITEM_MARKER:
		open_item('i', item, item->at.ns);
		line_json(&events, ",\"s\":",
			  item->scope == TRACE_SCOPE_GLOBAL  ? "g" :
			  item->scope == TRACE_SCOPE_PROCESS ? "p" :
							       "t");
		add_arguments(export->trace, item);
		add_flows(export, item);
		break;
	case TRACE_ITEM_COUNTER:
		if (!is_json_number(&item->value))
			return 0;
		/* A series for each domain, since a track ignores categories. */
		open_item('C', item, item->at.ns);
		line_json(&events, ",\"args\":{", item->at.name->domain);
		line_text(&events, ":");
		line_json_value(&events, &item->value);
		line_text(&events, "}}");
		break;
	case TRACE_ITEM_RELATION:
		return 0;
	default:
		add_slice(export->trace, item);
		add_flows(export, item);
	}
	ties_write(export, item, events.bytes, events.size, write_events);
	return 0;
}

static void add_name(const struct trace_track *track, const char *what,
		     const char *name)
{
	open_event('M', track, what);
	line_json(&events, ",\"args\":{\"name\":", name);
	line_text(&events, "}}");
}

static void add_process(const struct trace_track *track)
{
	add_name(track, "process_name", track->group);
	if (track->rank < 0)
		return;
	open_event('M', track, "process_sort_index");
	line_number(&events, ",\"args\":{\"sort_index\":", track->rank);
	line_text(&events, "}}");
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

	ties_finish(export, write_events);
	flows_free();
	for (track = export->trace->tracks; track;
	     last = track, track = track->next) {
		events.size = 0;
		if (!last || last->pid != track->pid ||
		    last->group != track->group)
			add_process(track);
		add_name(track, "thread_name", track->name);
		write_events(export, events.bytes, events.size);
	}
	fputs("\n],\"otherData\":", export->out);
	if (print_account(export))
		return -ECANCELED;
	fputs("}\n", export->out);
	return 0;
}

const struct export_format chrome_format = { .survey = flows_survey,
					     .start = start,
					     .item = print_item,
					     .finish = finish };
