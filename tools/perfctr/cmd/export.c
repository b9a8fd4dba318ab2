// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr export: one pass over a trace, into another tool's format. */
#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "cli/listing.h"
#include "cli/subcommand.h"
#include "export/export.h"

static const char *const format_names[] = { "chrome", "btf", "dgml", "dot",
					    "qt",     "csv", NULL };
static const struct export_format *const formats[] = {
	&chrome_format, &btf_format, &dgml_format,
	&dot_format,	&qt_format,  &csv_format
};

/* The reason for the first failed write, which later calls would overwrite. */
static int write_error;

static bool has_failed(FILE *out)
{
	if (!write_error && ferror(out))
		write_error = errno ?: EIO;
	return write_error;
}

static int visit(const struct trace_item *item, void *data)
{
	struct export *export = data;

	return export->format->item(export, item) || has_failed(export->out);
}

static int convert(struct export *export)
{
	__fsetlocking(export->out, FSETLOCKING_BYCALLER);
	if (export->format->start && export->format->start(export))
		return -ECANCELED;
	if (trace_input_read(export->trace))
		return errno == ECANCELED ? -ECANCELED : fail_library();
	return export->format->finish ? export->format->finish(export) : 0;
}

/* Quietly, since the second pass meets the same faults. */
static void find_coverage(struct export *export, const char *input)
{
	struct trace *trace = trace_open(input, &(struct trace_options){ 0 });

	if (trace && !trace_read(trace))
		export->coverage = trace->coverage;
	export->coverage.left_out = export->trace->coverage.left_out;
	trace_close(trace);
}

static int write_file(struct export *export, const struct options *options,
		      const char *input)
{
	char *const inputs[] = { (char *)input, NULL };
	struct listing listing = { .kind = &output_private_text };
	int error = listing_open(&listing, options, inputs);

	if (error)
		return error;
	export->out = listing.stream;
	if (export->format->needs_coverage)
		find_coverage(export, input);
	error = convert(export);
	if (has_failed(export->out))
		error = fail("cannot write %s: %s", options->output,
			     strerror(write_error));
	listing.has_written = !error;
	if (listing_close(&listing) || error)
		return -EIO;
	return trace_input_status(export->trace);
}

static int run_export(const struct options *options)
{
	const char *input = *options->inputs ?: DEFAULT_TRACE;
	struct export export = { .format = formats[options->format] };
	int result;

	if (*options->inputs && options->inputs[1])
		return fail_usage("export reads one trace at a time");
	if (!options->output)
		return fail_usage("no file to write; name one with -o");
	export.trace = trace_input_open(
		input,
		(struct trace_options){ .visit = visit, .data = &export });
	if (!export.trace)
		return fail_library();
	result = write_file(&export, options, input);
	trace_close(export.trace);
	return result;
}

SUBCOMMAND(
	export, .summary = "convert a trace for Perfetto and other viewers",
	.usage = "[DIRECTORY] -o FILE",
	.help = "Convert what perfctr trace recorded, by default in " DEFAULT_TRACE
		".\v"
		"The formats are:\n"
		"  chrome  a timeline in JSON, for Perfetto; the default\n"
		"  btf     Best Trace Format, for Trace Compass\n"
		"  dgml    a graph, for Visual Studio\n"
		"  dot     a graph, for GraphViz\n"
		"  qt      a timeline, for Qt Creator's QML profiler\n"
		"  csv     a row for each task",
	.operands = OPERANDS_INPUT, .formats = format_names, .run = run_export);
