// SPDX-License-Identifier: LGPL-2.1-or-later
#include "line.h"

#include <endian.h>
#include <stdlib.h>

#include "cli/message.h"
#include "lib/util/quote.h"

void line_grow(struct line *line, size_t more)
{
	line->room = 2 * line->room + more + 1;
	line->bytes = allocated(realloc(line->bytes, line->room));
}

/* A digit in each byte, the first lowest. Each step halves all the groups at once. */
static uint64_t spread_digits(uint32_t number)
{
	uint64_t groups = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t high = groups * 10486 >> 20 & 0x0000007f0000007f;

	groups = high | (groups - 100 * high) << 16;
	high = groups * 103 >> 10 & 0x000f000f000f000f;
	return high | (groups - 10 * high) << 8;
}

static void add_digits(struct line *line, uint64_t digits, unsigned int count)
{
	digits = htole64(digits | 0x3030303030303030);
	memcpy(line->bytes + line->size, &digits, sizeof(digits));
	line->size += count;
}

void line_digits(struct line *line, uint64_t number)
{
	const uint32_t eight_digits = 100000000;
	uint64_t digits = spread_digits(number % eight_digits);
	unsigned int zeroes = __builtin_ctzll(digits | 1ULL << 56) / 8;

	if (number >= eight_digits) {
		line_digits(line, number / eight_digits);
		zeroes = 0;
	}
	if (line->room - line->size <= sizeof(digits))
		line_grow(line, sizeof(digits));
	add_digits(line, digits >> 8 * zeroes, 8 - zeroes);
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
