// SPDX-License-Identifier: LGPL-2.1-or-later
/* An item's details, under the names that they have in JSON, and its arrows. */
#include "flows.h"
#include "perfetto.h"

enum {
	EVENT_ANNOTATION = 4,
	EVENT_FLOW = 47,

	ANNOTATION_BOOL = 2,
	ANNOTATION_UNSIGNED = 3,
	ANNOTATION_SIGNED = 4,
	ANNOTATION_REAL = 5,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
	ANNOTATION_MEMBER = 11,
	ANNOTATION_ELEMENT = 12
};

/* @field says whether it is the event's own, or a member of another. */
static size_t open_named(struct protobuf *event, unsigned int field,
			 const char *name)
{
	size_t start = protobuf_open(event, field);

	protobuf_string(event, ANNOTATION_NAME, name);
	return start;
}

static void add_number(struct protobuf *event, unsigned int field,
		       const char *name, uint64_t number)
{
	size_t start = open_named(event, field, name);

	protobuf_number(event, ANNOTATION_UNSIGNED, number);
	protobuf_close(event, start);
}

static void add_string(struct protobuf *event, unsigned int field,
		       const char *name, const char *text)
{
	size_t start = open_named(event, field, name);

	protobuf_string(event, ANNOTATION_STRING, text);
	protobuf_close(event, start);
}

static void add_flag(struct protobuf *event, const char *name)
{
	size_t start = open_named(event, EVENT_ANNOTATION, name);

	protobuf_number(event, ANNOTATION_BOOL, true);
	protobuf_close(event, start);
}

static void add_amounts(struct protobuf *event, unsigned int field,
			const struct trace *trace,
			const struct trace_item *item)
{
	bool is_total = field == EVENT_ANNOTATION;
	const uint64_t *amounts = is_total ? item->total : item->self;
	const struct trace_heap_use *heap = is_total ? &item->total_heap :
						       &item->self_heap;

	add_number(event, field, "ns", amounts[0]);
	for (unsigned int i = 0; item->counted && i < trace->nr_events; i++) {
		if (amounts[1 + i] == PERFCTR_NO_VALUE)
			add_string(event, field, trace->events[i],
				   trace_why_no_value(trace, 1 + i));
		else
			add_number(event, field, trace->events[i],
				   amounts[1 + i]);
	}
	if (!heap->allocations && !heap->frees)
		return;
	add_number(event, field, "allocations", heap->allocations);
	add_number(event, field, "allocated_bytes", heap->allocated_bytes);
	add_number(event, field, "frees", heap->frees);
	add_number(event, field, "freed_bytes", heap->freed_bytes);
}

static void add_sizes(struct protobuf *event, const struct trace_sizes *sizes)
{
	size_t all = open_named(event, EVENT_ANNOTATION, "sizes");
	char name[24];

	for (size_t i = 0; i < sizes->count; i++) {
		size_t one;

		snprintf(name, sizeof(name), "%" PRIu64, sizes->rows[i].size);
		one = open_named(event, ANNOTATION_MEMBER, name);
		add_number(event, ANNOTATION_MEMBER, "allocations",
			   sizes->rows[i].allocations);
		add_number(event, ANNOTATION_MEMBER, "frees",
			   sizes->rows[i].frees);
		protobuf_close(event, one);
	}
	protobuf_close(event, all);
}

static void add_measures(struct protobuf *event, const struct trace *trace,
			 const struct trace_item *item)
{
	size_t self;

	add_amounts(event, EVENT_ANNOTATION, trace, item);
	self = open_named(event, EVENT_ANNOTATION, "self");
	add_amounts(event, ANNOTATION_MEMBER, trace, item);
	protobuf_close(event, self);
	if (item->sizes.count)
		add_sizes(event, &item->sizes);
	if (item->status)
		add_string(event, EVENT_ANNOTATION, "status",
			   perfctr_metric_status_name(item->status));
	if (item->open)
		add_flag(event, "open");
	if (item->clipped)
		add_flag(event, "clipped");
}

static void add_source(struct protobuf *event, unsigned int field,
		       const struct trace_site *site)
{
	if (!*site->file)
		return;
	add_string(event, field, "file", site->file);
	add_number(event, field, "line", site->line);
}

static void add_value(struct protobuf *event, const struct trace_value *value)
{
	char digits[24];

	if (value->type == TRACE_TEXT) {
		protobuf_string(event, ANNOTATION_STRING, value->text);
	} else if (value->type == TRACE_REAL) {
		protobuf_fixed(event, ANNOTATION_REAL, value->unsigned_number);
	} else if (value->type == TRACE_SIGNED || value->signed_number >= 0) {
		protobuf_number(event, ANNOTATION_SIGNED, value->signed_number);
	} else {
		/* Perfetto's numbers are all signed in the end. */
		snprintf(digits, sizeof(digits), "%" PRIu64,
			 value->unsigned_number);
		protobuf_string(event, ANNOTATION_STRING, digits);
	}
}

static void add_data(struct protobuf *event, const struct trace_item *item)
{
	size_t data = open_named(event, EVENT_ANNOTATION, "data");

	for (unsigned int i = 0; i < item->nr_arguments; i++) {
		const char *key = item->arguments[i].key;
		/* A member without a name is an error. */
		size_t one =
			open_named(event, ANNOTATION_MEMBER, *key ? key : "_");

		add_value(event, &item->arguments[i].value);
		protobuf_close(event, one);
	}
	protobuf_close(event, data);
}

static void add_stack(struct protobuf *event, const struct trace_item *item)
{
	size_t stack = open_named(event, EVENT_ANNOTATION, "stack");

	for (unsigned int i = 0; i < item->stack_depth; i++) {
		size_t frame = protobuf_open(event, ANNOTATION_ELEMENT);

		add_string(event, ANNOTATION_MEMBER, "function",
			   item->stack[i]->name->text);
		add_source(event, ANNOTATION_MEMBER, item->stack[i]);
		protobuf_close(event, frame);
	}
	protobuf_close(event, stack);
}

void perfetto_add_arguments(struct protobuf *event, const struct trace *trace,
			    const struct trace_item *item)
{
	add_string(event, EVENT_ANNOTATION, "kind",
		   trace_kind_name(item->kind));
	if (trace_item_lasts(item))
		add_measures(event, trace, item);
	add_source(event, EVENT_ANNOTATION, item->site);
	if (item->nr_arguments)
		add_data(event, item);
	if (item->stack_depth)
		add_stack(event, item);
}

/* An arrow has no words of its own, so the slice at its later end lists them. */
void perfetto_add_flows(struct protobuf *event, const struct trace_item *item)
{
	struct protobuf sentences = {};
	struct flow *flow;
	size_t start;

	while ((flow = flows_take(item))) {
		protobuf_fixed(event, EVENT_FLOW, flow->id);
		if (item->at.ns != flow->last_ns)
			continue;
		start = protobuf_open(&sentences, ANNOTATION_ELEMENT);
		add_string(&sentences, ANNOTATION_MEMBER, "head", flow->head);
		add_string(&sentences, ANNOTATION_MEMBER, "is", flow->relation);
		add_string(&sentences, ANNOTATION_MEMBER, "tail", flow->tail);
		protobuf_close(&sentences, start);
	}
	if (!sentences.size)
		return;
	start = open_named(event, EVENT_ANNOTATION, "relations");
	protobuf_append(event, sentences.bytes, sentences.size);
	protobuf_close(event, start);
	free(sentences.bytes);
}
