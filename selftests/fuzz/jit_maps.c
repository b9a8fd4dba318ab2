// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists of functions, as a JIT compiler writes them and a recording keeps them. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/profile/symbols/calls.h"
#include "lib/util/text.h"

#define MAX_LINES 64

struct line {
	uint64_t start, end;
	const char *name;
};

void fuzz_seeds(void)
{
	fuzz_seed_text(
		"1000 100 JS:*old a.js:1\r\n0x1040 0x20 void A.b(int)\nff0 20 newer\n1000 8 last");
	fuzz_seed_text(
		"10 8 _ZNSt6vectorISt4pairINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEiESaIS7_EE5clearEv@V\n"
		"20 8 _RNvCs1234_7mycrate3foo\n30 8 _ZlsI1AEvT_\nffffffffffffff00 ff top\n");
}

static size_t split(char *text, struct line lines[MAX_LINES])
{
	size_t count = 0;

	for (char *at; count < MAX_LINES && (at = strsep(&text, "\n"));) {
		struct line line = { .start = strtoull(at, &at, 16) };

		line.end = line.start + strtoull(at, &at, 16);
		line.name = text_trim(at);
		if (*line.name)
			lines[count++] = line;
	}
	return count;
}

static struct perfctr_symbols *open_text(const void *text, size_t size)
{
	FILE *file = fopen(fuzz_file(text, size), "r");
	struct perfctr_symbols *symbols;

	assert(!symbols_plugin()->open_listing(file, &symbols));
	fclose(file);
	return symbols;
}

/* The last line that has the address names it. */
static void check_address(struct perfctr_symbols *symbols,
			  const struct line *lines, size_t count,
			  uint64_t address)
{
	const char *name = perfctr_symbols_function(symbols, address),
		   *wanted = NULL;

	for (const struct line *line = lines; line < lines + count; line++)
		if (line->start <= address && address < line->end)
			wanted = line->name;
	assert(!name == !wanted);
	assert(!name || *wanted == '_' || strchr(wanted, '@') ||
	       !strcmp(name, wanted));
}

static void check_edges(struct perfctr_symbols *symbols,
			const struct line *lines, size_t count, FILE *kept)
{
	for (const struct line *line = lines; line < lines + count; line++) {
		const uint64_t edges[] = { line->start - 1, line->start,
					   line->end - 1, line->end };

		for (int i = 0; i < 4; i++) {
			check_address(symbols, lines, count, edges[i]);
			if (kept)
				symbols_plugin()->list_function(symbols,
								edges[i], kept);
		}
	}
	perfctr_symbols_close(symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfctr_symbols *symbols = open_text(data, size);
	struct line lines[MAX_LINES];
	size_t count = split((char *)fuzz_text(data, size), lines);
	char *kept;
	FILE *out;

	if (count == MAX_LINES || size > 4096 || memchr(data, '\0', size)) {
		perfctr_symbols_close(symbols);
		return 0;
	}
	out = open_memstream(&kept, &size);
	check_edges(symbols, lines, count, out);
	assert(!fclose(out));
	/* What a recording keeps gives the same names. */
	check_edges(open_text(kept, size), lines, count, NULL);
	free(kept);
	return 0;
}
