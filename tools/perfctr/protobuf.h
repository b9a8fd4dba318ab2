/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The wire format of protocol buffers, for pprof and Perfetto. The libraries for it
 * want those projects' schemas, of which a few field numbers are all that is needed.
 */
#ifndef TOOL_PROTOBUF_H
#define TOOL_PROTOBUF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start from zero. */
struct protobuf {
	uint8_t *bytes;
	size_t size, room;
};

/* A bare number, as in a packed field. */
void protobuf_varint(struct protobuf *buffer, uint64_t value);
void protobuf_number(struct protobuf *buffer, unsigned int field,
		     uint64_t value);
void protobuf_fixed(struct protobuf *buffer, unsigned int field, uint64_t bits);
void protobuf_bytes(struct protobuf *buffer, unsigned int field,
		    const void *bytes, size_t size);
void protobuf_string(struct protobuf *buffer, unsigned int field,
		     const char *text);
/* The fields between these two are a message. The first gives the second its start. */
size_t protobuf_open(struct protobuf *buffer, unsigned int field);
void protobuf_close(struct protobuf *buffer, size_t start);
/* Fields that are encoded already. */
void protobuf_append(struct protobuf *buffer, const void *bytes, size_t size);
/* Writes what there is, and empties it. */
void protobuf_flush(struct protobuf *buffer, FILE *out);

/* Whether the file has that text near its start, as each of ours has a mark. */
bool protobuf_file_has(const char *path, const char *mark);

#endif
