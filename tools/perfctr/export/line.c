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

static unsigned int count_digits(uint64_t number)
{
	unsigned int count = 1;

	for (; number >= 10000; number /= 10000)
		count += 4;
	return count + (number >= 10) + (number >= 100) + (number >= 1000);
}

#define TEN_PAIRS(tens)                                                     \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens \
	     "7" tens "8" tens "9"

void line_digits(struct line *line, uint64_t number)
{
	/* clang-format off */
	static const char pairs[] =
		TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3") TEN_PAIRS("4")
		TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");
	/* clang-format on */
	char *end;

	if (line->room - line->size < MAX_DIGITS)
		line_grow(line, MAX_DIGITS);
	line->size += count_digits(number);
	end = line->bytes + line->size;
	for (; number >= 100; number /= 100)
		memcpy(end -= 2, pairs + number % 100 * 2, 2);
	if (number >= 10)
		memcpy(end - 2, pairs + number * 2, 2);
	else
		end[-1] = '0' + number;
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
