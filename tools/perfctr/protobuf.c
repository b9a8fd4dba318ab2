// SPDX-License-Identifier: LGPL-2.1-or-later
#include "protobuf.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "lib/util/quote.h"

enum {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_SIZED
};

#define MAX_VARINT_SIZE 10

static uint8_t *make_room(struct protobuf *buffer, size_t size)
{
	if (buffer->room - buffer->size < size) {
		buffer->room = 2 * buffer->room + size;
		buffer->bytes = allocated(realloc(buffer->bytes, buffer->room));
	}
	return buffer->bytes + buffer->size;
}

static size_t encode(uint8_t *to, uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		to[size++] = value | 0x80;
	to[size] = value;
	return size + 1;
}

void protobuf_varint(struct protobuf *buffer, uint64_t value)
{
	buffer->size += encode(make_room(buffer, MAX_VARINT_SIZE), value);
}

void protobuf_number(struct protobuf *buffer, unsigned int field,
		     uint64_t value)
{
	protobuf_varint(buffer, field << 3 | WIRE_VARINT);
	protobuf_varint(buffer, value);
}

void protobuf_append(struct protobuf *buffer, const void *bytes, size_t size)
{
	memcpy(make_room(buffer, size + 1), bytes, size);
	buffer->size += size;
}

void protobuf_fixed(struct protobuf *buffer, unsigned int field, uint64_t bits)
{
	protobuf_varint(buffer, field << 3 | WIRE_FIXED64);
	protobuf_append(buffer, &bits, sizeof(bits));
}

void protobuf_bytes(struct protobuf *buffer, unsigned int field,
		    const void *bytes, size_t size)
{
	protobuf_varint(buffer, field << 3 | WIRE_SIZED);
	protobuf_varint(buffer, size);
	protobuf_append(buffer, bytes, size);
}

/* A string must be UTF-8. */
void protobuf_string(struct protobuf *buffer, unsigned int field,
		     const char *text)
{
	size_t size, start = protobuf_open(buffer, field);
	const char *end = text;
	char *clean = NULL;
	FILE *out;

	while ((signed char)*end > 0)
		end++;
	if (!*end) {
		protobuf_append(buffer, text, end - text);
	} else {
		out = allocated(open_memstream(&clean, &size));
		quote_terminal(out, text);
		allocated(fclose(out) ? NULL : clean);
		protobuf_append(buffer, clean, size);
		free(clean);
	}
	protobuf_close(buffer, start);
}

/* Most are short enough for one byte of length. */
size_t protobuf_open(struct protobuf *buffer, unsigned int field)
{
	protobuf_varint(buffer, field << 3 | WIRE_SIZED);
	protobuf_varint(buffer, 0);
	return buffer->size;
}

void protobuf_close(struct protobuf *buffer, size_t start)
{
	size_t size = buffer->size - start;
	uint8_t length[MAX_VARINT_SIZE];
	size_t more = encode(length, size) - 1;

	if (more) {
		make_room(buffer, more);
		memmove(buffer->bytes + start + more, buffer->bytes + start,
			size);
		buffer->size += more;
	}
	memcpy(buffer->bytes + start - 1, length, more + 1);
}

void protobuf_flush(struct protobuf *buffer, FILE *out)
{
	if (buffer->size)
		fwrite(buffer->bytes, 1, buffer->size, out);
	buffer->size = 0;
}

bool protobuf_file_has(const char *path, const char *mark)
{
	FILE *file = fopen(path, "re");
	char start[128];
	size_t size;

	if (!file)
		return false;
	size = fread(start, 1, sizeof(start), file);
	fclose(file);
	return memmem(start, size, mark, strlen(mark));
}
