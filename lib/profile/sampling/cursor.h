/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes records apart, however damaged they are. */
#ifndef PERFCTR_SAMPLING_CURSOR_H
#define PERFCTR_SAMPLING_CURSOR_H

#include <string.h>

#include "perf_file.h"
#include "unwind.h"

#define WORD sizeof(uint64_t)

/* Bytes of the file. Taking too many gives zeroes, and sets overrun. */
struct cursor {
	const char *next, *end;
	bool overrun;
};

static inline const char *cursor_skip(struct cursor *cursor, uint64_t size)
{
	if (size > (uint64_t)(cursor->end - cursor->next)) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->next += size;
	return cursor->next - size;
}

static inline void cursor_take(struct cursor *cursor, void *out, size_t size)
{
	const char *bytes = cursor_skip(cursor, size);

	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

#define cursor_get(cursor, type)                              \
	({                                                    \
		type _value;                                  \
		cursor_take(cursor, &_value, sizeof(_value)); \
		_value;                                       \
	})

/* The next @size bytes, as a cursor of their own. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t size)
{
	const char *start = cursor_skip(cursor, size);

	if (!start)
		return (struct cursor){ cursor->end, cursor->end, true };
	return (struct cursor){ start, start + size, false };
}

/* The string at the cursor, which stays where it is. */
static inline const char *cursor_string(struct cursor *cursor)
{
	if (cursor->next != cursor->end &&
	    memchr(cursor->next, '\0', cursor->end - cursor->next))
		return cursor->next;
	cursor->overrun = true;
	return "";
}

static inline struct cursor cursor_on(const struct perf_feature *feature)
{
	const char *data = feature->data ?: "";

	return (struct cursor){ data, data + feature->size, false };
}

/* Each PERF_SAMPLE_* field that is of use here takes a word. */
static inline size_t size_of_fields(uint64_t fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += WORD;
	return size;
}

/* A count, and then so many entries of that size. */
static inline struct cursor cursor_array(struct cursor *cursor, size_t size)
{
	uint64_t count = cursor_get(cursor, uint64_t);

	return cursor_slice(cursor,
			    count > UINT16_MAX ? UINT64_MAX : count * size);
}

/* Takes PERF_SAMPLE_REGS_USER. Returns whether they are a 64-bit program's. */
static inline bool cursor_user_regs(struct cursor *body,
				    struct unwind_input *input)
{
	uint64_t abi = cursor_get(body, uint64_t);

	if (abi)
		input->regs = cursor_skip(body, size_of_fields(input->mask));
	return abi == PERF_SAMPLE_REGS_ABI_64 && !body->overrun;
}

/* The same, with the PERF_SAMPLE_STACK_USER that follows. */
static inline bool cursor_user_stack(struct cursor *body,
				     struct unwind_input *input)
{
	bool is_wide = cursor_user_regs(body, input);
	uint64_t room = cursor_get(body, uint64_t), used;

	input->stack = cursor_skip(body, room);
	used = room ? cursor_get(body, uint64_t) : 0;
	input->stack_size = used < room ? used : room;
	return is_wide && !body->overrun;
}

#endif
