// SPDX-License-Identifier: LGPL-2.1-or-later
/* What one thread begins and any may end: block requests and asynchronous slices. */
#include <search.h>
#include <string.h>

#include "state.h"

#define MAX_PENDING 65536
#define NR_QUEUED 16384
#define SECTOR_SIZE 512

struct span {
	uint64_t owner,
		number; /* a device and a sector, or a pid and a cookie */
	char *key; /* an asynchronous slice's name, or NULL */
	const struct trace_track *track;
	struct slice slice;
	uint32_t sectors;
	char flags[12];
};

struct pending {
	void *spans;
	size_t count;
	/* Who asked for what a worker will issue. Most are merged, so it is a cache. */
	struct queued {
		uint64_t sector;
		uint32_t device, tid;
	} queued[NR_QUEUED];
};

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	if (a->number != b->number)
		return a->number < b->number ? -1 : 1;
	return a->key && b->key ? strcmp(a->key, b->key) : !a->key - !b->key;
}

static struct span *find(struct import *import, const struct span *like)
{
	struct span **slot =
		tfind(like, &import->pending->spans, compare_spans);

	return slot ? *slot : NULL;
}

static void end(struct import *import, struct span *span, bool is_open,
		int error)
{
	char device[32];
	struct trace_argument name = TEXT_ARGUMENT("name", span->key);
	struct trace_argument request[] = {
		TEXT_ARGUMENT("device", device),
		NUMBER_ARGUMENT("sector", span->number),
		NUMBER_ARGUMENT("bytes", (int64_t)span->sectors * SECTOR_SIZE),
		TEXT_ARGUMENT("flags", span->flags),
		NUMBER_ARGUMENT("error", error),
	};
	struct trace_item item = import_item(import, TRACE_ITEM_OVERLAPPED,
					     span->track, &span->slice);

	snprintf(device, sizeof(device), "%u:%u",
		 (unsigned int)(span->owner >> 20),
		 (unsigned int)(span->owner & 0xfffff));
	item.open = is_open;
	item.arguments = span->key ? &name : request;
	item.nr_arguments = span->key ? !!span->slice.text : 4 + !!error;
	import_deliver(import, &item, false);
	tdelete(span, &import->pending->spans, compare_spans);
	import->pending->count--;
	free(span->slice.text);
	free(span->key);
	free(span);
}

/* Returns NULL if there are too many. One whose end was missed is left open. */
static struct span *begin(struct import *import, const struct span *like)
{
	struct span *span = find(import, like);

	if (span)
		end(import, span, true, 0);
	if (import->pending->count == MAX_PENDING) {
		import->nr_dropped++;
		return NULL;
	}
	span = allocated(malloc(sizeof(*span)));
	*span = *like;
	span->key = like->key ? allocated(strdup(like->key)) : NULL;
	allocated(tsearch(span, &import->pending->spans, compare_spans));
	import->pending->count++;
	return span;
}

static const char *operation_of(const char *flags)
{
	/* A flush before the operation is an F before its letter. */
	switch (flags[flags[0] == 'F' && flags[1] && strchr("WRD", flags[1])]) {
	case 'R':
		return "read";
	case 'W':
		return "write";
	case 'D':
		return "discard";
	case 'F':
		return "flush";
	default:
		return "request";
	}
}

static void follow_request(struct import *import,
			   const struct ftrace_event *event)
{
	struct queued *queued =
		&import->pending
			 ->queued[pair_hash(event->device, event->number) %
				  NR_QUEUED];
	bool is_queued = queued->tid && queued->device == event->device &&
			 queued->sector == event->number;
	struct span *span, like = { .owner = event->device,
				    .number = event->number,
				    .sectors = event->sectors };

	if (event->kind == FTRACE_BLOCK_QUEUE) {
		if (!is_queued && event->sectors)
			*queued = (struct queued){ event->number, event->device,
						   event->task.tid };
		return;
	}
	if (event->kind == FTRACE_BLOCK_COMPLETE) {
		span = find(import, &like);
		if (span)
			end(import, span, false, event->error);
	} else if ((span = begin(import, &like))) {
		span->track =
			is_queued ?
				import_thread_row(import,
						  import_thread(import,
								queued->tid)) :
				import_row(import, event);
		span->slice = (struct slice){
			.name = import_name(import, "block",
					    operation_of(event->name)),
			.ns = import->now,
			.order = import->order++,
		};
		snprintf(span->flags, sizeof(span->flags), "%s", event->name);
	}
	if (is_queued)
		queued->tid = 0;
}

static void follow_slice(struct import *import,
			 const struct ftrace_event *event)
{
	struct span *span, like = { .owner = event->pid,
				    .number = event->number,
				    .key = (char *)event->name };

	if (event->kind == FTRACE_ASYNC_END) {
		span = find(import, &like);
		if (span)
			end(import, span, false, 0);
	} else if ((span = begin(import, &like))) {
		span->track = import_row(import, event);
		span->slice = import_slice(import, MARKER_DOMAIN, event->name);
	}
}

void import_pending(struct import *import, const struct ftrace_event *event)
{
	if (!import->pending)
		import->pending = allocated(calloc(1, sizeof(struct pending)));
	if (event && event->kind <= FTRACE_BLOCK_COMPLETE)
		follow_request(import, event);
	else if (event)
		follow_slice(import, event);
	/* A node of a tsearch() tree starts with its key. */
	while (!event && import->pending->spans)
		end(import, *(struct span **)import->pending->spans, true, 0);
}
