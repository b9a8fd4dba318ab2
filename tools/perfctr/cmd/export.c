// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr export: one pass over a trace, into another tool's format. */
#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/listing.h"
#include "cli/subcommand.h"
#include "export/export.h"
#include "import/import.h"
#include "lib/trace/timeline.h"

static const char *const format_names[] = { "chrome", "btf", "dgml",	 "dot",
					    "qt",     "csv", "perfetto", NULL };
static const struct export_format *const formats[] = {
	&chrome_format, &btf_format, &dgml_format,    &dot_format,
	&qt_format,	&csv_format, &perfetto_format
};

/* The reason for the first failed write, which later calls would overwrite. */
static int write_error;

static bool has_failed(FILE *out)
{
	if (!write_error && ferror(out))
		write_error = errno ?: EIO;
	return write_error;
}

/* @inputs is empty for an import alone. */
struct conversion {
	struct export export;
	struct inputs inputs;
	struct import *import;
};

static int write_item(const struct trace_item *item, bool begins_with_parent,
		      void *data)
{
	struct export *export = data;

	export->begins_with_parent = begins_with_parent;
	return export->format->item(export, item) || has_failed(export->out);
}

static int visit(const struct trace_item *item, void *data)
{
	struct conversion *conversion = data;

	if (conversion->import)
		import_note(conversion->import, item);
	return write_item(item, trace_begins_with_parent(item),
			  &conversion->export);
}

static int convert(struct conversion *conversion)
{
	static char buffer[65536];
	struct export *export = &conversion->export;
	const struct import_sink sink = { write_item, export->format->schedule,
					  export };

	setvbuf(export->out, buffer, _IOFBF, sizeof(buffer));
	__fsetlocking(export->out, FSETLOCKING_BYCALLER);
	if (export->format->start && export->format->start(export))
		return -ECANCELED;
	if (conversion->inputs.count && trace_input_read(export->trace))
		return errno == ECANCELED ? -ECANCELED : fail_library();
	if (conversion->import && import_read(conversion->import, &sink))
		return -ECANCELED;
	return export->format->finish ? export->format->finish(export) : 0;
}

/* Quietly, since the second pass meets the same faults. */
static void survey(struct export *export, const struct inputs *inputs)
{
	struct trace *trace = trace_open_all(
		inputs->paths, inputs->count,
		&(struct trace_options){ .visit = export->format->survey });

	if (trace && !trace_read(trace))
		export->coverage = trace->coverage;
	export->coverage.left_out = export->trace->coverage.left_out;
	trace_close(trace);
}

static bool needs_survey(const struct export_format *format,
			 const struct inputs *inputs)
{
	struct trace *trace;
	bool has_relations;

	if (format->needs_coverage || !format->survey)
		return format->needs_coverage;
	trace = trace_open_all(inputs->paths, inputs->count,
			       &(struct trace_options){});
	has_relations = !trace || trace_has_relations(trace);
	trace_close(trace);
	return has_relations;
}

static int open_output(struct listing *listing, const struct options *options)
{
	size_t count = 0;
	char **inputs;
	int error;

	while (options->inputs[count])
		count++;
	inputs = allocated(calloc(count + 2, sizeof(*inputs)));
	memcpy(inputs, options->inputs, count * sizeof(*inputs));
	inputs[count] = (char *)options->import;
	error = listing_open(listing, options, inputs);
	free(inputs);
	return error;
}

static int write_file(struct conversion *conversion,
		      const struct options *options)
{
	struct export *export = &conversion->export;
	const struct export_format *format = export->format;
	struct listing listing = { .kind = format->kind ?:
							  &output_private_text };
	int error = open_output(&listing, options);

	if (error)
		return error;
	export->out = listing.stream;
	if (conversion->inputs.count &&
	    needs_survey(format, &conversion->inputs))
		survey(export, &conversion->inputs);
	error = convert(conversion);
	if (has_failed(export->out))
		error = fail("cannot write %s: %s", options->output,
			     strerror(write_error));
	listing.has_written = !error;
	if (listing_close(&listing) || error)
		return -EIO;
	return trace_input_status(export->trace, &conversion->inputs);
}

static bool is_import_alone(const struct options *options)
{
	char *const *paths = options->inputs;

	return options->import &&
	       (*paths ? !strcmp(*paths, "none") && !paths[1] :
			 access(DEFAULT_TRACE, F_OK));
}

static int open_trace(struct conversion *conversion,
		      const struct options *options)
{
	struct trace_options reading = { .visit = visit, .data = conversion };
	struct inputs *inputs = &conversion->inputs;
	int error;

	if (is_import_alone(options)) {
		conversion->export.trace =
			allocated(trace_open_empty(&reading));
		return 0;
	}
	if (!*options->inputs)
		*options->inputs = DEFAULT_TRACE;
	error = inputs_add_all(inputs, options->inputs);
	if (error)
		return error;
	if (inputs->kind != INPUT_TRACE)
		return fail(
			"%s is %s, and export converts traces; see 'perfctr report --help'",
			*inputs->paths, input_kind_name(inputs->kind));
	conversion->export.trace = trace_input_open(inputs, reading);
	if (conversion->export.trace)
		return 0;
	if (errno != ENODATA || !options->import)
		return fail_library();
	warn_user("%s holds no regions, so the import is converted alone",
		  *inputs->paths);
	inputs_free(inputs);
	*inputs = (struct inputs){};
	conversion->export.trace = allocated(trace_open_empty(&reading));
	return 0;
}

static int run_export(const struct options *options)
{
	struct conversion conversion = { .export.format =
						 formats[options->format] };
	int result;

	if (!options->output)
		return fail_usage("no file to write; name one with -o");
	result = open_trace(&conversion, options);
	if (!result && options->import) {
		conversion.import = import_open(options->import,
						conversion.export.trace,
						&conversion.inputs);
		result = conversion.import ? 0 : -ECANCELED;
	}
	if (!result)
		result = write_file(&conversion, options);
	import_close(conversion.import);
	trace_close(conversion.export.trace);
	inputs_free(&conversion.inputs);
	return result;
}

SUBCOMMAND(
	export, .summary = "convert a trace for Perfetto and other viewers",
	.usage = "[DIRECTORY]... [--import FILE] -o FILE",
	.help = "Convert what perfctr trace recorded, by default in " DEFAULT_TRACE
		".\v"
		"The formats are:\n"
		"  chrome    a timeline in JSON, for Perfetto; the default\n"
		"  perfetto  the same in Perfetto's own, smaller format\n"
		"  btf       Best Trace Format, for Trace Compass\n"
		"  dgml      a graph, for Visual Studio\n"
		"  dot       a graph, for GraphViz\n"
		"  qt        a timeline, for Qt Creator's QML profiler\n"
		"  csv       a row for each task",
	.operands = OPERANDS_INPUT, .formats = format_names, .run = run_export);
