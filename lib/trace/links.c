// SPDX-License-Identifier: LGPL-2.1-or-later
/* What is paired by id: the two ends of a span, and those of a relation. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "decode.h"

/* These bound the memory that any trace needs. */
#define MAX_OPEN_SPANS 65536
#define MAX_RECENT_IDS 262144
#define MAX_WAITING_RELATIONS 262144

/* Compared as bytes, so it has no padding. */
struct key {
	struct trace_id id;
	struct trace_process *process;
	const char *domain;
	uint64_t kind;
};

struct span {
	struct key key;
	struct trace_task task;
	struct span *shadowed; /* an earlier one with the same id */
};

struct relation {
	unsigned int type;
	struct trace_id ids[2];
	struct trace_place ends[2]; /* an end with no name has not been seen */
	struct relation *next;
};

struct known_id {
	struct key key;
	struct trace_place place;
	struct relation *waiting;
	bool is_recent;
};

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key));
}

struct trace_task *trace_span_begin(struct trace_thread *thread,
				    struct trace_track *track,
				    const struct trace_site *site,
				    const struct trace_event *event)
{
	struct decoder *decoder = thread->process->decoder;
	enum trace_kind kind = event->head.detail;
	struct span *span, **slot;

	if (decoder->nr_spans == MAX_OPEN_SPANS) {
		decoder->dropped_spans++;
		return NULL;
	}
	span = trace_allocate(decoder, sizeof(*span));
	if (!span)
		return NULL;
	span->key = (struct key){ event->id, thread->process,
				  site->name->domain, kind };
	trace_task_start(&span->task, thread, kind, site, track,
			 trace_given_ns(thread, event));
	span->task.node = trace_node_in(decoder, track->root, site->name, kind);
	slot = span->task.node ? tsearch(span, &decoder->spans, compare_keys) :
				 NULL;
	/* ITT says to ignore a frame that begins twice. */
	if (!slot || (*slot != span && kind == TRACE_ITEM_FRAME)) {
		decoder->dropped_spans += !slot;
		free(span);
		return NULL;
	}
	if (*slot != span) {
		span->shadowed = *slot;
		*slot = span;
	}
	decoder->nr_spans++;
	return &span->task;
}

static void end_span(struct decoder *decoder, struct span **slot,
		     const struct trace_thread *thread, uint64_t ns)
{
	struct span *span = *slot;

	if (span->shadowed)
		*slot = span->shadowed;
	else
		tdelete(span, &decoder->spans, compare_keys);
	decoder->nr_spans--;
	trace_task_stop(&span->task, decoder, thread, ns);
	free(span);
}

void trace_span_end(struct trace_thread *thread, const struct trace_site *site,
		    const struct trace_event *event)
{
	const struct key key = { event->id, thread->process, site->name->domain,
				 event->head.detail };
	struct decoder *decoder = thread->process->decoder;
	struct span **slot = tfind(&key, &decoder->spans, compare_keys);

	if (slot)
		end_span(decoder, slot, thread, trace_given_ns(thread, event));
}

struct trace_task *trace_span_with_id(struct trace_process *process,
				      const char *domain,
				      const struct trace_id *id)
{
	struct key key = { *id, process, domain, 0 };

	for (; key.kind < TRACE_NR_SPANS; key.kind++) {
		struct span **slot =
			tfind(&key, &process->decoder->spans, compare_keys);

		if (slot)
			return &(*slot)->task;
	}
	return NULL;
}

static void free_relation(struct decoder *decoder, struct relation *relation)
{
	decoder->nr_relations--;
	free(relation);
}

static void forget_id(struct decoder *decoder, struct known_id *known)
{
	while (known->waiting) {
		struct relation *relation = known->waiting;

		known->waiting = relation->next;
		decoder->dropped_relations++;
		free_relation(decoder, relation);
	}
	tdelete(known, &decoder->ids, compare_keys);
	free(known);
}

static struct known_id *find_id(struct trace_process *process,
				const struct trace_id *id)
{
	const struct known_id like = { .key = { *id, process, NULL, 0 } };
	struct decoder *decoder = process->decoder;
	struct known_id *known, **oldest;

	if (!decoder->recent_ids)
		decoder->recent_ids =
			trace_allocate(decoder, MAX_RECENT_IDS * sizeof(known));
	if (!decoder->recent_ids)
		return NULL;
	known = trace_intern(decoder, &decoder->ids, &like, sizeof(like),
			     compare_keys);
	if (!known || known->is_recent)
		return known;
	oldest = &decoder->recent_ids[decoder->nr_ids++ % MAX_RECENT_IDS];
	if (*oldest)
		forget_id(decoder, *oldest);
	*oldest = known;
	known->is_recent = true;
	return known;
}

/* Delivers the relation, or leaves it with the first end that has not begun. */
static void resolve(struct trace_process *process, struct relation *relation)
{
	static const char *const words[TRACE_NR_RELATIONS] = {
		"related to",	"dependent on",	   "sibling of",
		"parent of",	"continuation of", "child of",
		"continued by", "predecessor to"
	};
	struct trace_item item = { .kind = TRACE_ITEM_RELATION };
	struct decoder *decoder = process->decoder;

	for (int i = 0; i < 2; i++) {
		struct known_id *known;

		if (relation->ends[i].name)
			continue;
		known = find_id(process, &relation->ids[i]);
		if (!known || (!known->place.name &&
			       decoder->nr_relations > MAX_WAITING_RELATIONS)) {
			decoder->dropped_relations++;
			free_relation(decoder, relation);
			return;
		}
		if (!known->place.name) {
			relation->next = known->waiting;
			known->waiting = relation;
			return;
		}
		relation->ends[i] = known->place;
	}
	item.at = relation->ends[0];
	item.end = item.at.ns;
	item.tail = relation->ends[1];
	item.relation = words[relation->type];
	item.begin_order = item.end_order = decoder->order++;
	free_relation(decoder, relation);
	trace_deliver(decoder, &item);
}

void trace_note_id(struct trace_process *process, const struct trace_id *id,
		   const struct trace_place *place)
{
	struct relation *relation, *next;
	struct known_id *known;

	if (!process->decoder->options.visit ||
	    !(id->parts[0] | id->parts[1] | id->parts[2]))
		return;
	known = find_id(process, id);
	if (!known)
		return;
	known->place = *place;
	relation = known->waiting;
	known->waiting = NULL;
	for (; relation; relation = next) {
		next = relation->next;
		resolve(process, relation);
	}
}

void trace_relate(struct trace_process *process, const struct trace_place *head,
		  const struct trace_id *head_id, unsigned int type,
		  const struct trace_id *tail_id)
{
	struct relation *relation;

	if (!process->decoder->options.visit)
		return;
	relation = trace_allocate(process->decoder, sizeof(*relation));
	if (!relation)
		return;
	process->decoder->nr_relations++;
	relation->type = type < TRACE_NR_RELATIONS ? type : TRACE_RELATED_TO;
	relation->ids[0] = *head_id;
	relation->ids[1] = *tail_id;
	if (head)
		relation->ends[0] = *head;
	resolve(process, relation);
}

void trace_close_links(struct decoder *decoder)
{
	while (decoder->spans) {
		/* A node of a tsearch() tree starts with its key. */
		struct span **slot = decoder->spans;

		(*slot)->task.item.open = true;
		end_span(decoder, slot, NULL, (*slot)->key.process->last_ns);
	}
	for (size_t i = 0; i < decoder->nr_ids && i < MAX_RECENT_IDS; i++)
		forget_id(decoder, decoder->recent_ids[i]);
	free(decoder->recent_ids);
	decoder->recent_ids = NULL;
	decoder->nr_ids = 0;
}
