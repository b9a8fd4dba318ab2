// SPDX-License-Identifier: LGPL-2.1-or-later
/* The types of options: from what was typed to a field of struct options. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perfctr_ring.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "option_table.h"

#define SPACES " \t\r\n"
#define SEPARATORS "," SPACES

struct unit {
	const char *suffixes;
	long double factor;
};

static const struct unit counts[] = { { "k", 1e3 },
				      { "m", 1e6 },
				      { "g", 1e9 },
				      {} };
static const struct unit kilobytes[] = { { "k kb kib", 1 },
					 { "m mb mib", 1 << 10 },
					 { "g gb gib", 1 << 20 },
					 {} };
static const struct unit milliseconds[] = { { "us", 1e-3L },  { "ms", 1 },
					    { "s sec", 1e3 }, { "m min", 6e4 },
					    { "h", 36e5 },    {} };

/* An option of perf's may have the same letter, and another meaning. */
int option_refuse(const struct option_use *use, const char *format, ...)
{
	const char *advice = perf_advice(use->subcommand->name, use->name);
	va_list arguments;
	char wanted[256];

	va_start(arguments, format);
	vsnprintf(wanted, sizeof(wanted), format, arguments);
	va_end(arguments);
	return fail_usage("%s takes %s, not '%s'%s%s", use->name, wanted,
			  use->text, advice ? "; " : "", advice ?: "");
}

bool option_scan_word(const char *text, char word[16])
{
	char more;

	if (sscanf(text, "%15s %c", word, &more) != 1)
		return false;
	for (; *word; word++)
		*word = tolower((unsigned char)*word);
	return true;
}

/* @plain is the factor without a suffix. The result is whole, and in range. */
static bool scan_number(const struct option_use *use, const struct unit *unit,
			long double plain, uint64_t *number)
{
	const char *text = use->text + strspn(use->text, SPACES);
	char *end, suffix[16];
	long double value = strtold(text, &end);

	if ((!isdigit((unsigned char)*text) && *text != '.') || end == text ||
	    strpbrk(text, "xX"))
		return false;
	if (end[strspn(end, SPACES)]) {
		if (!option_scan_word(end, suffix))
			return false;
		while (unit->suffixes && !has_word(unit->suffixes, suffix))
			unit++;
		if (!unit->suffixes)
			return false;
		plain = unit->factor;
	}
	value *= plain;
	if (!(fabsl(value - roundl(value)) < 1e-6) ||
	    roundl(value) < use->row->least || roundl(value) > use->row->most)
		return false;
	*number = roundl(value);
	return true;
}

int take_count(const struct option_use *use, void *field)
{
	if (scan_number(use, counts, 1, field))
		return 0;
	return option_refuse(use, "a whole number from %" PRIu64 " to %" PRIu64,
			     use->row->least, use->row->most);
}

int take_frequency(const struct option_use *use, void *field)
{
	char word[16];

	if (!option_scan_word(use->text, word) || strcmp(word, "max"))
		return take_count(use, field);
	*(uint64_t *)field = FREQUENCY_MAX;
	return 0;
}

int take_kilobytes(const struct option_use *use, void *field)
{
	if (scan_number(use, kilobytes, 1, field))
		return 0;
	return option_refuse(use,
			     "KiB from %" PRIu64 " to %" PRIu64
			     ", or a size like 4M",
			     use->row->least, use->row->most);
}

int take_milliseconds(const struct option_use *use, void *field)
{
	if (scan_number(use, milliseconds, 1, field))
		return 0;
	return option_refuse(use,
			     "whole milliseconds from %" PRIu64 " to %" PRIu64
			     ", or a time like 2s",
			     use->row->least, use->row->most);
}

int take_seconds(const struct option_use *use, void *field)
{
	if (scan_number(use, milliseconds, 1000, field))
		return 0;
	return option_refuse(use, "seconds from %g to %g, or a time like 5min",
			     use->row->least / 1e3, use->row->most / 1e3);
}

int take_percent(const struct option_use *use, void *field)
{
	double *percent = field;
	char *end;

	*percent = strtod(use->text, &end);
	if (end == use->text || end[strspn(end, SPACES "%")] ||
	    !isfinite(*percent) || *percent < -100)
		return option_refuse(use, "a percentage like 2 or 0.5");
	return 0;
}

int take_flag(const struct option_use *use, void *field)
{
	(void)use;
	++*(unsigned int *)field;
	return 0;
}

int take_text(const struct option_use *use, void *field)
{
	*(const char **)field = use->text;
	return 0;
}

int take_list(const struct option_use *use, void *field)
{
	char **list = field, *before = *list;
	int length = before ? strlen(before) : 0;

	while (length && strchr(SEPARATORS, before[length - 1]))
		length--;
	if (asprintf(list, "%.*s%s%s", length, before ?: "", length ? "," : "",
		     use->text) < 0)
		fatal("out of memory");
	free(before);
	return 0;
}

/* Commas as in perf, spaces as from pidof, or lines as in cgroup.procs. */
int take_ids(const struct option_use *use, void *field)
{
	const char *text = use->text + strspn(use->text, SEPARATORS);
	struct id_list *list = field;
	unsigned int i;
	char *end;

	do {
		long id = strtol(text, &end, 10);

		if (id < 1 || id > INT_MAX || !strchr(SEPARATORS, *end))
			return option_refuse(use, "a list of ids like 12,345");
		for (i = 0; i < list->count && list->ids[i] != id; i++)
			;
		if (i == MAX_IDS)
			return fail_usage("%s takes %d ids at most", use->name,
					  MAX_IDS);
		list->ids[i] = id;
		list->count += i == list->count;
		text = end + strspn(end, SEPARATORS);
	} while (*text);
	return 0;
}

int take_input(const struct option_use *use, void *field)
{
	char **end = *(char ***)field;

	while (*end)
		end++;
	*end = (char *)use->text;
	return 0;
}

/* As in perf, the size of the copy is in bytes. */
int take_call_graph(const struct option_use *use, void *field)
{
	static const struct unit bytes[] = { { "k kb kib", 1 << 10 }, {} };
	const char *comma = use->text ? strchr(use->text, ',') : NULL;
	struct call_graph *graph = field;
	struct option_use size = *use;
	uint64_t number = 0;
	char method[16] = "";

	if (!use->text) {
		graph->method = graph->method ?: CALL_GRAPH_DWARF;
		return 0;
	}
	option_scan_word(strndupa(use->text, strcspn(use->text, ",")), method);
	graph->method = strcmp(method, "fp") ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
	size.text = comma ? comma + 1 : NULL;
	if (strcmp(method, comma || strcmp(method, "fp") ? "dwarf" : "fp") ||
	    (comma && !scan_number(&size, bytes, 1, &number)))
		return option_refuse(
			use,
			"fp, dwarf, or dwarf and a size up to 60k, like dwarf,8192");
	graph->stack_kb =
		MIN((number + 1023) / 1024, PERFCTR_RING_MAX_STACK_KB);
	return 0;
}
