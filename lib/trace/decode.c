// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's records, one at a time. Nothing in them is trusted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "decode.h"

#define MAX_ARGUMENTS 256
/* Above any real pid. */
#define FIRST_TRACK_ID 0x40000000

static void take_reading(struct trace_thread *thread,
			 const struct trace_reading *reading)
{
	const struct trace_setup *setup = thread->setup;
	unsigned int type = reading->head.type, nr_amounts = thread->nr_amounts;
	uint64_t ns = trace_clock_ns(&setup->clock, reading->ticks);
	unsigned int form = reading->head.detail >> TRACE_FORM_SHIFT;
	unsigned int edge = trace_edge_of(type), side = trace_side(edge, form);
	const uint64_t *gaps = setup->gaps[thread->side][side];
	bool is_all_ours =
		type == TRACE_RETURN ||
		(type == TRACE_BEGIN && thread->type == TRACE_LOOKUP);
	bool has_gaps = thread->nr_recorded == setup->nr_events && thread->type;
	/* Two CPUs' clocks may differ by a little. */
	uint64_t count = MAX(reading->ticks, thread->counts[0]);

	for (unsigned int i = 0;; count = reading->counts[i - 1]) {
		if (count == PERFCTR_NO_VALUE)
			thread->lost |= 1U << i;
		if (is_all_ours)
			thread->costs[i] +=
				(count - thread->counts[i]) * TRACE_COST_SCALE;
		else if (has_gaps)
			thread->costs[i] += gaps[i];
		thread->counts[i] = count;
		if (++i == nr_amounts)
			break;
	}
	if (!thread->type)
		memcpy(thread->first, thread->counts, sizeof(thread->first));
	thread->type = type;
	thread->side = side;
	thread->status |= reading->head.detail & TRACE_STATUS_MASK;
	thread->process->decoder->nr_readings[form] +=
		edge != TRACE_EDGE_CALL && !is_all_ours;
	if (ns > thread->ns)
		thread->ns = ns;
	if (ns > thread->process->last_ns)
		thread->process->last_ns = ns;
	if (thread->process->source.switches)
		trace_follow_switches(thread, thread->ns, !is_all_ours);
}

struct track_key {
	struct trace_process *process;
	const void *name; /* the site of a track, or the domain of a group */
	struct trace_stack *stack;
};

static int compare_track_keys(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct track_key, stack));
}

static struct track_key *find_track_key(struct trace_process *process,
					const void *name)
{
	return trace_intern(process->decoder, &process->decoder->track_keys,
			    &(struct track_key){ process, name, NULL },
			    sizeof(struct track_key), compare_track_keys);
}

static struct trace_stack *stack_of_track(struct trace_process *process,
					  uint32_t number)
{
	const struct trace_site *site = trace_site_at(process, number);
	struct decoder *decoder = process->decoder;
	struct trace_track like = { .group = site->name->domain,
				    .name = site->name->text,
				    .host = process->source.host,
				    .rank = process->source.rank };
	struct track_key *key = find_track_key(process, site), *group;
	struct trace_stack *stack;

	if (!key || key->stack)
		return key ? key->stack : NULL;
	like.pid = like.tid = FIRST_TRACK_ID + decoder->nr_tracks;
	group = find_track_key(process, like.group);
	stack = group ? trace_allocate(decoder, sizeof(*stack)) : NULL;
	if (!stack)
		return NULL;
	if (group->stack)
		like.pid = group->stack->track->pid;
	group->stack = stack;
	stack->process = process;
	stack->track = trace_add_track(decoder, &like);
	stack->next = decoder->itt_stacks;
	decoder->itt_stacks = key->stack = stack;
	return stack;
}

static size_t payload_size(const struct trace_event *event)
{
	return event->head.words * sizeof(uint64_t) - sizeof(*event);
}

/* Any text is still the record's. */
static bool read_value(const struct trace_event *event,
		       struct trace_value *value)
{
	if (!payload_size(event) || event->payload_type < TRACE_SIGNED ||
	    event->payload_type > TRACE_TEXT)
		return false;
	value->type = event->payload_type;
	value->unsigned_number = event->payload[0];
	if (value->type != TRACE_TEXT)
		return true;
	value->text = (char *)event->payload;
	return memchr(value->text, 0, payload_size(event));
}

static double number_of(const struct trace_value *value)
{
	return value->type == TRACE_REAL   ? value->real :
	       value->type == TRACE_SIGNED ? (double)value->signed_number :
					     (double)value->unsigned_number;
}

static void read_stack(struct trace_process *process, struct trace_item *item,
		       const struct trace_event *event)
{
	size_t most = payload_size(event) / sizeof(uint32_t);

	if (event->payload_type != TRACE_STACK || !most ||
	    !process->decoder->options.visit)
		return;
	item->stack =
		trace_allocate(process->decoder, most * sizeof(*item->stack));
	for (size_t i = 0; item->stack && i < most; i++) {
		uint32_t number = event->payload[i / 2] >> i % 2 * 32;

		if (number)
			item->stack[item->stack_depth++] =
				trace_site_at(process, number);
	}
}

static void add_argument(struct decoder *decoder, struct trace_item *item,
			 const char *key, struct trace_value value)
{
	struct trace_argument *arguments = item->arguments;
	unsigned int i = 0;

	if (!decoder->options.visit)
		return;
	while (i < item->nr_arguments && arguments[i].key != key)
		i++;
	if (i == MAX_ARGUMENTS) {
		decoder->dropped_arguments++;
		return;
	}
	if (i == item->nr_arguments) {
		arguments =
			trace_grow(decoder, arguments, i, sizeof(*arguments));
		if (!arguments)
			return;
		item->arguments = arguments;
		item->nr_arguments++;
	} else if (arguments[i].value.type == TRACE_TEXT) {
		free(arguments[i].value.text);
	}
	if (value.type == TRACE_TEXT) {
		value.text = strdup(value.text);
		if (!value.text)
			decoder->error = -ENOMEM;
	}
	arguments[i] = (struct trace_argument){ key, value };
}

/* SEAPI's way to give a task a place in the source. */
static void note_source(struct decoder *decoder, struct trace_name *name,
			const char *key, const struct trace_value *value)
{
	if (value->type == TRACE_TEXT && !strcmp(key, "__file__"))
		name->file = trace_string(decoder, value->text);
	else if (value->type != TRACE_TEXT && !strcmp(key, "__line__") &&
		 number_of(value) >= 0 && number_of(value) <= UINT32_MAX)
		name->line = number_of(value);
}

static bool is_null(const struct trace_id *id)
{
	return !(id->parts[0] | id->parts[1] | id->parts[2]);
}

/* The null id is that of the innermost task. */
static struct trace_task *open_task(struct trace_stack *stack,
				    const char *domain,
				    const struct trace_id *id)
{
	for (unsigned int i = stack->depth; i--;)
		if (is_null(id) ||
		    !memcmp(&stack->tasks[i].id, id, sizeof(*id)))
			return &stack->tasks[i];
	return is_null(id) ? NULL :
			     trace_span_with_id(stack->process, domain, id);
}

static bool decode_instant(struct trace_thread *thread,
			   struct trace_stack *stack,
			   const struct trace_site *site,
			   const struct trace_event *event)
{
	struct decoder *decoder = thread->process->decoder;
	uint64_t ns = trace_given_ns(thread, event) ?: thread->ns;
	struct trace_name *name = site->name;
	struct trace_item item = { .kind = TRACE_ITEM_MARKER,
				   .at = { name, stack->track, ns },
				   .site = site,
				   .end = ns,
				   .scope = event->head.detail };
	struct trace_task *task = NULL;
	struct trace_value value;

	item.begin_order = item.end_order = decoder->order++;
	if (stack->depth)
		item.parent = stack->tasks[stack->depth - 1].item.at.name;
	switch (event->head.type) {
	case TRACE_COUNTER:
		if (!read_value(event, &item.value) ||
		    item.value.type == TRACE_TEXT)
			return false;
		item.kind = TRACE_ITEM_COUNTER;
		trace_statistic_add(&name->values, number_of(&item.value));
		break;
	case TRACE_ARGUMENT:
		if (!read_value(event, &value))
			return false;
		if (item.scope == TRACE_SCOPE_TASK)
			task = open_task(stack, name->domain, &event->id);
		/* An argument with no task to go to becomes a marker. */
		add_argument(decoder, task ? &task->item : &item, name->text,
			     value);
		if (!task)
			break;
		note_source(decoder, task->item.at.name, name->text, &value);
		return true;
	default:
		name->marks++;
		read_stack(thread->process, &item, event);
		trace_note_id(thread->process, &event->id, &item.at);
	}
	trace_deliver(decoder, &item);
	return true;
}

static bool decode_relation(struct trace_stack *stack,
			    const struct trace_event *event)
{
	struct trace_task *current =
		is_null(&event->id) ? open_task(stack, NULL, &event->id) : NULL;

	if (payload_size(event) < sizeof(struct trace_id))
		return false;
	trace_relate(stack->process, current ? &current->item.at : NULL,
		     &event->id, event->head.detail,
		     (const struct trace_id *)event->payload);
	return true;
}

static bool decode_end(struct trace_thread *thread, struct trace_stack *stack,
		       const struct trace_event *event)
{
	if (event->head.detail == TRACE_INNERMOST)
		trace_pop(thread, stack, trace_given_ns(thread, event));
	else if (!payload_size(event))
		return false;
	else if (event->head.detail == TRACE_ABANDONED)
		trace_abandon(thread, event->payload[0]);
	else if (event->payload[0] < thread->stack.depth)
		trace_pop_crossed(thread, event->payload[0]);
	return true;
}

static bool decode_event(struct trace_thread *thread,
			 const struct trace_event *event)
{
	struct trace_process *process = thread->process;
	struct trace_stack *stack =
		event->track ? stack_of_track(process, event->track) :
			       &thread->stack;
	unsigned int type = event->head.type, detail = event->head.detail;
	const struct trace_site *site;
	struct trace_task *task;

	if (!stack)
		return false;
	if (type == TRACE_TASK_END)
		return decode_end(thread, stack, event);
	site = trace_site_at(process, event->head.site);
	switch (type) {
	case TRACE_TASK_BEGIN:
		if (detail == TRACE_CARRIED && thread->knows_open_tasks)
			return true;
		task = trace_push(thread, stack, site,
				  trace_given_ns(thread, event));
		if (!task)
			return false;
		task->item.clipped = detail == TRACE_CARRIED;
		break;
	case TRACE_SPAN_BEGIN:
		if (detail >= TRACE_NR_SPANS)
			return false;
		task = trace_span_begin(thread, stack->track, site, event);
		if (!task)
			return true;
		break;
	case TRACE_SPAN_END:
		trace_span_end(thread, site, event);
		return true;
	case TRACE_RELATION:
		return decode_relation(stack, event);
	default:
		return decode_instant(thread, stack, site, event);
	}
	task->id = event->id;
	read_stack(process, &task->item, event);
	trace_note_id(process, &event->id, &task->item.at);
	return true;
}

static bool decode_reading(struct trace_thread *thread,
			   const struct trace_reading *reading)
{
	union trace_head head = reading->head;

	if (head.words != 2 + thread->nr_recorded ||
	    head.detail >> TRACE_FORM_SHIFT >= TRACE_NR_FORMS)
		return false;
	take_reading(thread, reading);
	if (head.type == TRACE_BEGIN)
		return trace_push(thread, &thread->stack,
				  trace_site_at(thread->process, head.site), 0);
	if (head.type == TRACE_END)
		trace_pop(thread, &thread->stack, 0);
	thread->has_exited = head.type == TRACE_EXIT;
	return true;
}

bool trace_decode(struct trace_thread *thread, const union trace_head *record)
{
	size_t size = record->words * sizeof(uint64_t);
	uint64_t reading[4];

	if (trace_is_packed(record)) {
		trace_unpack(record->word, thread->last_long, reading);
		return thread->type &&
		       decode_reading(thread, (const void *)reading);
	}
	switch (record->type) {
	case TRACE_NOTHING:
		return false;
	case TRACE_BEGIN ... TRACE_EXIT:
	case TRACE_LOOKUP:
		if (size == sizeof(reading))
			memcpy(thread->last_long, record + 1,
			       sizeof(thread->last_long));
		return decode_reading(thread, (const void *)record);
	case TRACE_SHORT_BEGIN ... TRACE_SHORT_END:
		trace_lengthen(record, thread->counts, reading);
		return decode_reading(thread, (const void *)reading);
	case TRACE_TASK_BEGIN ... TRACE_RELATION:
		return thread->type == TRACE_CALL &&
		       size >= sizeof(struct trace_event) &&
		       decode_event(thread, (const void *)record);
	case TRACE_ALLOCATE:
	case TRACE_FREE:
		if (size < sizeof(struct trace_block))
			return false;
		trace_charge(thread, record->type == TRACE_FREE,
			     ((const struct trace_block *)record)->size);
		return true;
	default:
		/* A later release may add types, but only inside a call. */
		return thread->type == TRACE_CALL;
	}
}
