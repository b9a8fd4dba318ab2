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
static void find_coverage(struct export *export, const struct inputs *inputs)
{
	struct trace *trace = trace_open_all(inputs->paths, inputs->count,
					     &(struct trace_options){ 0 });

	if (trace && !trace_read(trace))
		export->coverage = trace->coverage;
	export->coverage.left_out = export->trace->coverage.left_out;
	trace_close(trace);
}

static int write_file(struct export *export, const struct options *options,
		      const struct inputs *inputs)
{
	struct listing listing = { .kind = &output_private_text };
	int error = listing_open(&listing, options, options->inputs);

	if (error)
		return error;
	export->out = listing.stream;
	if (export->format->needs_coverage)
		find_coverage(export, inputs);
	error = convert(export);
	if (has_failed(export->out))
		error = fail("cannot write %s: %s", options->output,
			     strerror(write_error));
	listing.has_written = !error;
	if (listing_close(&listing) || error)
		return -EIO;
	return trace_input_status(export->trace, inputs);
}

static int run_export(const struct options *options)
{
	struct export export = { .format = formats[options->format] };
	struct inputs inputs = {};
	int result;

	if (!options->output)
		return fail_usage("no file to write; name one with -o");
	if (!*options->inputs)
		*options->inputs = DEFAULT_TRACE;
	result = inputs_add_all(&inputs, options->inputs);
	if (!result && inputs.kind != INPUT_TRACE)
		result = fail(
			"%s is %s, and export converts traces; see 'perfctr report --help'",
			*inputs.paths, input_kind_name(inputs.kind));
	if (!result) {
		export.trace = trace_input_open(
			&inputs, (struct trace_options){ .visit = visit,
							 .data = &export });
		result = export.trace ? write_file(&export, options, &inputs) :
					fail_library();
	}
	trace_close(export.trace);
	inputs_free(&inputs);
	return result;
}

SUBCOMMAND(
	export, .summary = "convert a trace for Perfetto and other viewers",
	.usage = "[DIRECTORY]... -o FILE",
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
