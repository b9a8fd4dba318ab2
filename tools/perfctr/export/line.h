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

/* Whether it has only characters that neither JSON nor CSV treats specially. */
bool line_is_plain(const char *text);

/* Adds what @quote prints. */
void line_quote(struct line *line, const char *text,
		void (*quote)(FILE *out, const char *text));

#endif
