/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a trace to the format of another tool. Each format has a file here. */
#ifndef TOOL_EXPORT_H
#define TOOL_EXPORT_H

#include <inttypes.h>
#include <math.h>

#include "lib/util/quote.h"
#include "trace_input.h"

struct export
{
	const struct export_format *format;
	struct trace *trace;
	/* For a format that wants it before the trace has been read. */
	struct coverage coverage;
	FILE *out;
};

/*
 * Each returns 0, or says why not and gives a negative errno; errors of @out are left for
 * the caller to find. @start and @finish may be NULL. @needs_coverage costs a first pass.
 */
struct export_format {
	int (*start)(struct export *export);
	int (*item)(struct export *export, const struct trace_item *item);
	int (*finish)(struct export *export);
	bool needs_coverage;
};

extern const struct export_format chrome_format, btf_format, dgml_format,
	dot_format, qt_format, csv_format;

/* Returns the name's data, zeroed the first time. Exits without memory. */
void *name_data(struct trace_name *name, size_t size);

/* Prints a number so that it reads back the same, or @quote's a text. */
void print_value(FILE *out, const struct trace_value *value,
		 void (*quote)(FILE *out, const char *text));

static inline bool is_json_number(const struct trace_value *value)
{
	return value->type != TRACE_REAL || isfinite(value->real);
}

/* The program's own keys and values, as a JSON object. */
void print_json_arguments(FILE *out, const struct trace_item *item);

/* Returns @text, for free(), as quote_terminal() would print it. */
char *printable(const char *text);

#endif
