// SPDX-License-Identifier: LGPL-2.1-or-later
/* Perfetto's own format: packets of protocol buffers, compressed in batches. */
#include "perfetto.h"

#include "flows.h"
#include "plugin.h"
#include "plugins/deflate.h"
#include "ties.h"

#define MARK "perfctr-version"
/* A packet should stay below half a megabyte. */
#define BATCH_SIZE (256 << 10)

enum {
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_INTEGER = 30,
	EVENT_REAL = 44,

	CHROME_METADATA = 2,
	METADATA_NAME = 1,
	METADATA_STRING = 2
};

enum event_type {
	TYPE_BEGIN = 1,
	TYPE_END,
	TYPE_INSTANT,
	TYPE_COUNTER
};

static const struct deflate_calls *deflate;
static struct protobuf batch, scratch;

static void write_batch(FILE *out)
{
	struct protobuf wrapper = {};
	size_t packet = protobuf_open(&wrapper, TRACE_PACKET);
	void *packed = allocated(deflate->pack(batch.bytes, &batch.size));

	protobuf_bytes(&wrapper, PACKET_COMPRESSED, packed, batch.size);
	protobuf_close(&wrapper, packet);
	protobuf_flush(&wrapper, out);
	free(wrapper.bytes);
	free(packed);
	batch.size = 0;
}

static void write_if_full(struct export *export)
{
	if (batch.size >= BATCH_SIZE)
		write_batch(export->out);
}

static void add_packets(struct export *export, const void *bytes, size_t size)
{
	protobuf_append(&batch, bytes, size);
	write_if_full(export);
}

/* The viewer lists it under "Info and stats". */
static void add_metadata(const char *name, const char *text)
{
	size_t packet = perfetto_open_packet(&batch);
	size_t events = protobuf_open(&batch, PACKET_CHROME_EVENTS);
	size_t metadata = protobuf_open(&batch, CHROME_METADATA);

	protobuf_string(&batch, METADATA_NAME, name);
	protobuf_string(&batch, METADATA_STRING, text);
	protobuf_close(&batch, metadata);
	protobuf_close(&batch, events);
	protobuf_close(&batch, packet);
}

static int start(struct export *export)
{
	deflate = plugin_calls("deflate", "write Perfetto's format");
	add_metadata(MARK, PERFCTR_VERSION);
	protobuf_flush(&batch, export->out);
	return 0;
}

static void add_counter_value(const struct trace_value *value)
{
	double real = value->type == TRACE_REAL ? value->real :
						  value->unsigned_number;
	uint64_t bits;

	if (value->type == TRACE_SIGNED ||
	    (value->type == TRACE_UNSIGNED && value->signed_number >= 0)) {
		protobuf_number(&scratch, EVENT_INTEGER, value->signed_number);
		return;
	}
	memcpy(&bits, &real, sizeof(bits));
	protobuf_fixed(&scratch, EVENT_REAL, bits);
}

static void make_event(const struct trace *trace, const struct trace_item *item,
		       enum event_type type, uint64_t track)
{
	size_t packet, event;

	scratch.size = 0;
	packet = perfetto_open_packet(&scratch);
	protobuf_number(&scratch, PACKET_TIMESTAMP,
			type == TYPE_END ? item->end : item->at.ns);
	event = protobuf_open(&scratch, PACKET_TRACK_EVENT);
	protobuf_number(&scratch, EVENT_TYPE, type);
	protobuf_number(&scratch, EVENT_TRACK, track);
	if (type == TYPE_COUNTER) {
		add_counter_value(&item->value);
	} else if (type != TYPE_END) {
		protobuf_string(&scratch, EVENT_CATEGORY,
				item->at.name->domain);
		protobuf_string(&scratch, EVENT_NAME, item->at.name->text);
		perfetto_add_arguments(&scratch, trace, item);
		perfetto_add_flows(&scratch, item);
	}
	protobuf_close(&scratch, event);
	protobuf_close(&scratch, packet);
}

static int add_item(struct export *export, const struct trace_item *item)
{
	bool is_counter = item->kind == TRACE_ITEM_COUNTER;
	/* The end of a slice of no length could come before a begin that was held. */
	bool lasts = trace_item_lasts(item) && item->end > item->at.ns;
	uint64_t track;

	if (item->kind == TRACE_ITEM_RELATION ||
	    (is_counter && !is_json_number(&item->value)))
		return 0;
	track = perfetto_track_of(&batch, item);
	make_event(export->trace, item,
		   is_counter ? TYPE_COUNTER :
		   lasts      ? TYPE_BEGIN :
				TYPE_INSTANT,
		   track);
	ties_write(export, item, scratch.bytes, scratch.size, add_packets);
	if (lasts) {
		make_event(export->trace, item, TYPE_END, track);
		add_packets(export, scratch.bytes, scratch.size);
	}
	return 0;
}

static void add_schedule(const struct ftrace_event *event, void *export)
{
	perfetto_add_schedule(&batch, event);
	write_if_full(export);
}

static int finish(struct export *export)
{
	const struct trace *trace = export->trace;

	ties_finish(export, add_packets);
	flows_free();
	for (const struct trace_track *track = trace->tracks; track;
	     track = track->next) {
		perfetto_describe_thread(&batch, track);
		write_if_full(export);
	}
	perfetto_free_tracks();
	add_metadata("perfctr-coverage",
		     coverage_describe(&trace->coverage).text);
	add_metadata("perfctr-complete",
		     trace->is_incomplete ? "false" : "true");
	write_batch(export->out);
	return 0;
}

static bool is_ours(const char *path)
{
	return protobuf_file_has(path, MARK);
}

static const struct output_kind kind = { .name = "a timeline for Perfetto",
					 .matches = is_ours,
					 .private = true };

const struct export_format perfetto_format = { .survey = flows_survey,
					       .start = start,
					       .item = add_item,
					       .schedule = add_schedule,
					       .finish = finish,
					       .kind = &kind };
