// SPDX-License-Identifier: LGPL-2.1-or-later
#include "line.h"

#include <stdlib.h>

#include "cli/message.h"
#include "lib/util/quote.h"

#define MAX_DIGITS 20

void line_grow(struct line *line, size_t more)
{
	line->room = 2 * line->room + more + 1;
	line->bytes = allocated(realloc(line->bytes, line->room));
}

void line_digits(struct line *line, uint64_t number)
{
	/* A copy of fixed size is no call. */
	char digits[2 * MAX_DIGITS], *first = digits + MAX_DIGITS;

	for (; number >= 100; number /= 100) {
		*--first = '0' + (uint8_t)(number % 100) % 10;
		*--first = '0' + (uint8_t)(number % 100) / 10;
	}
	*--first = '0' + (uint8_t)number % 10;
	if (number >= 10)
		*--first = '0' + (uint8_t)number / 10;
	if (line->room - line->size < MAX_DIGITS)
		line_grow(line, MAX_DIGITS);
	memcpy(line->bytes + line->size, first, MAX_DIGITS);
	line->size += digits + MAX_DIGITS - first;
}

bool line_is_plain(const char *text)
{
	static const bool is_plain[256] = { [' ' ... '!'] = true,
					    ['#' ... '+'] = true,
					    ['-' ... ':'] = true,
					    ['<' ... '['] = true,
					    [']' ... '~'] = true };

	while (is_plain[(unsigned char)*text])
		text++;
	return !*text;
}

static ssize_t write_to_line(void *target, const char *bytes, size_t size)
{
	line_add(*(struct line **)target, bytes, size);
	return size;
}

void line_quote(struct line *line, const char *text,
		void (*quote)(FILE *out, const char *text))
{
	static struct line *target;
	static FILE *out;

	if (!out)
		out = allocated(fopencookie(
			&target, "w",
			(cookie_io_functions_t){ .write = write_to_line }));
	target = line;
	quote(out, text);
	fflush(out);
}

void line_json_string(struct line *line, const char *text)
{
	if (!line_is_plain(text)) {
		line_quote(line, text, quote_json);
		return;
	}
	line_text(line, "\"");
	line_text(line, text);
	line_text(line, "\"");
}
