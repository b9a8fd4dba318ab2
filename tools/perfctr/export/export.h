/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a trace to the format of another tool. Each format has a file here. */
#ifndef TOOL_EXPORT_H
#define TOOL_EXPORT_H

#include <inttypes.h>
#include <math.h>

#include "lib/util/output.h"
#include "lib/util/quote.h"
#include "line.h"
#include "trace_input.h"

struct ftrace_event;

struct export
{
	const struct export_format *format;
	struct trace *trace;
	/* For a format that wants it before the trace has been read. */
	struct coverage coverage;
	/* The item in hand nests, and its parent began at the same time. */
	bool begins_with_parent;
	FILE *out;
};

/**
 * struct export_format - a call that fails says why, and gives a negative errno;
 * errors of the stream are left for the caller to find
 * @survey: or NULL; is shown each item in a first pass, before @start, if the
 *	trace has relations
 * @needs_coverage: it costs a first pass in any case
 * @start: or NULL
 * @item: is given each item as it ends
 * @schedule: or NULL; takes imported switches and wake-ups, in place of items
 * @finish: or NULL
 * @kind: NULL for text
 */
struct export_format {
	int (*survey)(const struct trace_item *item, void *unused);
	bool needs_coverage;
	int (*start)(struct export *export);
	int (*item)(struct export *export, const struct trace_item *item);
	void (*schedule)(const struct ftrace_event *event, void *export);
	int (*finish)(struct export *export);
	const struct output_kind *kind;
};

extern const struct export_format chrome_format, btf_format, dgml_format,
	dot_format, qt_format, csv_format, perfetto_format;

/* Returns the name's data, zeroed the first time. Exits without memory. */
void *name_data(struct trace_name *name, size_t size);

/* Prints a number so that it reads back the same, or @quote's a text. */
void print_value(FILE *out, const struct trace_value *value,
		 void (*quote)(FILE *out, const char *text));

static inline bool is_json_number(const struct trace_value *value)
{
	return value->type != TRACE_REAL || isfinite(value->real);
}

/* The same as JSON, for which a number must be finite. */
void line_json_value(struct line *line, const struct trace_value *value);

/* The program's own keys and values, as a JSON object. */
void line_json_arguments(struct line *line, const struct trace_item *item);

/* Returns @text, for free(), as quote_terminal() would print it. */
char *printable(const char *text);

#endif
