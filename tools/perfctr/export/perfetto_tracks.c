// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rows: processes, threads, counters, and lanes for slices that do not nest. */
#include "lib/trace/decode.h"
#include "perfetto.h"

/* How many lanes are tried before another is added. */
#define MAX_TRIES 64

enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,

	PROCESS_PID = 1,
	PROCESS_SORT_INDEX = 3,
	PROCESS_NAME = 6,

	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5
};

struct row {
	uint64_t uuid;
	/* Of a thread's domain: */
	struct lane {
		uint64_t uuid, end;
	} * lanes;
	size_t nr_lanes, next;
};

static struct pair_table processes, threads, counters, domains;
static uint64_t last_uuid;

struct descriptor {
	size_t packet, track;
};

static struct descriptor open_descriptor(struct protobuf *out, uint64_t uuid)
{
	struct descriptor descriptor = { .packet = perfetto_open_packet(out) };

	descriptor.track = protobuf_open(out, PACKET_TRACK_DESCRIPTOR);
	protobuf_number(out, TRACK_UUID, uuid);
	return descriptor;
}

static void close_descriptor(struct protobuf *out, struct descriptor descriptor)
{
	protobuf_close(out, descriptor.track);
	protobuf_close(out, descriptor.packet);
}

static struct row *row_in(struct pair_table *table, uint64_t first,
			  uint64_t second)
{
	return pair_table_get(table, first, second) ?:
		       allocated(pair_table_add(table, first, second,
						sizeof(struct row)));
}

static uint64_t add_track(struct protobuf *out, uint64_t parent,
			  const char *name, bool is_counter)
{
	struct descriptor descriptor = open_descriptor(out, ++last_uuid);

	protobuf_string(out, TRACK_NAME, name);
	if (parent)
		protobuf_number(out, TRACK_PARENT, parent);
	if (is_counter)
		protobuf_bytes(out, TRACK_COUNTER, "", 0);
	close_descriptor(out, descriptor);
	return last_uuid;
}

static uint64_t process_of(struct protobuf *out,
			   const struct trace_track *thread, bool again)
{
	struct row *row = row_in(&processes, thread->pid, 0);
	struct descriptor descriptor;
	size_t process;

	if (row->uuid && !again)
		return row->uuid;
	row->uuid = row->uuid ?: ++last_uuid;
	descriptor = open_descriptor(out, row->uuid);
	process = protobuf_open(out, TRACK_PROCESS);
	protobuf_number(out, PROCESS_PID, thread->pid);
	protobuf_string(out, PROCESS_NAME, thread->group);
	if (thread->rank >= 0)
		protobuf_number(out, PROCESS_SORT_INDEX, thread->rank);
	protobuf_close(out, process);
	close_descriptor(out, descriptor);
	return row->uuid;
}

void perfetto_describe_thread(struct protobuf *out,
			      const struct trace_track *thread)
{
	struct row *row = row_in(&threads, thread->pid, thread->tid);
	struct descriptor descriptor;
	size_t fields;

	process_of(out, thread, thread->pid == thread->tid);
	row->uuid = row->uuid ?: ++last_uuid;
	descriptor = open_descriptor(out, row->uuid);
	fields = protobuf_open(out, TRACK_THREAD);
	protobuf_number(out, THREAD_PID, thread->pid);
	protobuf_number(out, THREAD_TID, thread->tid);
	protobuf_string(out, THREAD_NAME, thread->name);
	protobuf_close(out, fields);
	close_descriptor(out, descriptor);
}

static uint64_t thread_of(struct protobuf *out,
			  const struct trace_track *thread)
{
	struct row *row = row_in(&threads, thread->pid, thread->tid);

	if (!row->uuid)
		perfetto_describe_thread(out, thread);
	return row->uuid;
}

static uint64_t counter_of(struct protobuf *out, const struct trace_place *at)
{
	struct row *row = row_in(&counters, at->track->pid, at->name->index);
	bool has_domain = trace_shows_domain(at->name);
	char *name;

	if (row->uuid)
		return row->uuid;
	if (asprintf(&name, "%s%s%s", has_domain ? at->name->domain : "",
		     has_domain ? ": " : "", at->name->text) < 0)
		fatal("out of memory");
	row->uuid =
		add_track(out, process_of(out, at->track, false), name, true);
	free(name);
	return row->uuid;
}

/* Slices come in order of their ends, so the search goes round from the last. */
static uint64_t lane_of(struct protobuf *out, const struct trace_item *item)
{
	const char *domain = item->at.name->domain;
	uint64_t thread = thread_of(out, item->at.track);
	struct row *row = row_in(&domains, thread, (uintptr_t)domain);
	size_t first = row->nr_lanes > MAX_TRIES ? row->next : 0;

	for (size_t i = 0; i < row->nr_lanes && i < MAX_TRIES; i++) {
		struct lane *lane = &row->lanes[(first + i) % row->nr_lanes];

		if (lane->end <= item->at.ns) {
			lane->end = item->end;
			row->next = first + i + 1;
			return lane->uuid;
		}
	}
	row->next += MAX_TRIES;
	/* The room is the next power of two. */
	if (!(row->nr_lanes & (row->nr_lanes - 1)))
		row->lanes = allocated(reallocarray(row->lanes,
						    2 * row->nr_lanes ?: 1,
						    sizeof(struct lane)));
	row->lanes[row->nr_lanes++] =
		(struct lane){ add_track(out, thread, domain, false),
			       item->end };
	return last_uuid;
}

uint64_t perfetto_track_of(struct protobuf *out, const struct trace_item *item)
{
	static uint64_t global;

	if (item->kind == TRACE_ITEM_COUNTER)
		return counter_of(out, &item->at);
	if (trace_item_lasts(item))
		return item->nests ? thread_of(out, item->at.track) :
				     lane_of(out, item);
	if (item->scope == TRACE_SCOPE_PROCESS)
		return process_of(out, item->at.track, false);
	if (item->scope != TRACE_SCOPE_GLOBAL)
		return thread_of(out, item->at.track);
	global = global ?: add_track(out, 0, "Markers", false);
	return global;
}

static void free_row(void *row)
{
	free(((struct row *)row)->lanes);
	free(row);
}

void perfetto_free_tracks(void)
{
	pair_table_free(&processes, free_row);
	pair_table_free(&threads, free_row);
	pair_table_free(&counters, free_row);
	pair_table_free(&domains, free_row);
}
