/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text that is put together in memory: a trace has too many numbers for printf(). */
#ifndef TOOL_EXPORT_LINE_H
#define TOOL_EXPORT_LINE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Start from zero. It has no NUL. */
struct line {
	char *bytes;
	size_t size, room;
};

void line_grow(struct line *line, size_t more);

static inline void line_add(struct line *line, const char *bytes, size_t size)
{
	if (line->room - line->size <= size)
		line_grow(line, size);
	memcpy(line->bytes + line->size, bytes, size);
	line->size += size;
}

/* Inline, so that the length of a literal is known. */
static inline __attribute__((always_inline)) void line_text(struct line *line,
							    const char *text)
{
	line_add(line, text, strlen(text));
}

void line_digits(struct line *line, uint64_t number);
void line_json_string(struct line *line, const char *text);

static inline __attribute__((always_inline)) void
line_number(struct line *line, const char *before, uint64_t number)
{
	line_text(line, before);
	line_digits(line, number);
}

static inline __attribute__((always_inline)) void
line_json(struct line *line, const char *before, const char *text)
{
	line_text(line, before);
	line_json_string(line, text);
}

#define NR_PHRASES 64

/* Text that many lines share, by the addresses and numbers that it is made from. */
struct phrases {
	struct phrase {
		uintptr_t key[3];
		struct line text;
	} recent[NR_PHRASES];
};

/* Returns the key's text, or an empty line for the caller to put it in. */
static inline struct line *phrase_for(struct phrases *phrases,
				      const void *first, const void *second,
				      uintptr_t third)
{
	const uintptr_t key[] = { (uintptr_t)first, (uintptr_t)second, third };
	uint64_t hash = (key[0] + 3 * key[1] + 5 * key[2]) * 0x9e3779b97f4a7c15;
	struct phrase *phrase = &phrases->recent[(hash >> 48) % NR_PHRASES];

	if (phrase->key[0] != key[0] || phrase->key[1] != key[1] ||
	    phrase->key[2] != key[2]) {
		memcpy(phrase->key, key, sizeof(key));
		phrase->text.size = 0;
	}
	return &phrase->text;
}

static inline void line_append(struct line *line, const struct line *more)
{
	line_add(line, more->bytes, more->size);
}

/* Whether it has only characters that neither JSON nor CSV treats specially. */
bool line_is_plain(const char *text);

/* Adds what @quote prints. */
void line_quote(struct line *line, const char *text,
		void (*quote)(FILE *out, const char *text));

#endif
