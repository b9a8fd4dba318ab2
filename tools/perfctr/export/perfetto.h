/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files that write Perfetto's format share. The numbers are its schema's. */
#ifndef TOOL_EXPORT_PERFETTO_H
#define TOOL_EXPORT_PERFETTO_H

#include "export.h"
#include "protobuf.h"

enum {
	TRACE_PACKET = 1,

	PACKET_FTRACE_EVENTS = 1,
	PACKET_CHROME_EVENTS = 5,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_COMPRESSED = 50,
	PACKET_TRACK_DESCRIPTOR = 60
};

static inline size_t perfetto_open_packet(struct protobuf *buffer)
{
	size_t packet = protobuf_open(buffer, TRACE_PACKET);

	protobuf_number(buffer, PACKET_SEQUENCE, 1);
	return packet;
}

/* perfetto_tracks.c. These describe to @out any track that is new. */
uint64_t perfetto_track_of(struct protobuf *out, const struct trace_item *item);
/* Again at the end, since it may have been renamed, or have had no item. */
void perfetto_describe_thread(struct protobuf *out,
			      const struct trace_track *thread);
void perfetto_free_tracks(void);

/* perfetto_arguments.c: the fields of a track event that hold an item's details */
void perfetto_add_arguments(struct protobuf *event, const struct trace *trace,
			    const struct trace_item *item);
void perfetto_add_flows(struct protobuf *event, const struct trace_item *item);

/* perfetto_schedule.c: a packet with a switch or a wake-up */
void perfetto_add_schedule(struct protobuf *out,
			   const struct ftrace_event *event);

#endif
