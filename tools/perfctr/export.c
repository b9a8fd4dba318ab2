// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr export: one pass over a trace, into another tool's format. */
#include <errno.h>
#include <getopt.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "export/export.h"
#include "lib/util/output.h"

static const char help[] =
	"usage: perfctr export [OPTION]... -o FILE\n"
	"Convert what perfctr trace recorded.\n"
	"\n"
	"  -i, --input DIRECTORY  the trace (" DEFAULT_TRACE ")\n"
	"  -o, --output FILE      write this; - is standard output\n"
	"  -f, --format FORMAT    chrome  JSON timeline, for Perfetto\n"
	"                         btf     Best Trace Format, for Trace Compass\n"
	"                         dgml    graph, for Visual Studio\n"
	"                         dot     graph, for GraphViz\n"
	"                         qt      timeline, for Qt Creator's QML profiler\n"
	"                         csv     a row for each task\n"
	"                         The default goes by FILE's ending, or is chrome.\n"
	"  -h, --help             show this\n";

static const char *const format_names[] = { "chrome", "btf", "dgml", "dot",
					    "qt",     "csv", NULL };
static const struct export_format *const formats[] = {
	&chrome_format, &btf_format, &dgml_format,
	&dot_format,	&qt_format,  &csv_format
};

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "format", required_argument, NULL, 'f' },
	{ "help", no_argument, NULL, 'h' },
	{}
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
		return EXIT_FAILURE;
	if (trace_input_read(export->trace))
		return errno == ECANCELED ? EXIT_FAILURE : fail_library();
	return export->format->finish ? export->format->finish(export) : 0;
}

/* Quietly, since the second pass meets the same faults. */
static struct coverage find_coverage(const char *input, const char *left_out)
{
	struct trace *trace = trace_open(input, &(struct trace_options){ 0 });
	struct coverage coverage = { 0 };

	if (trace && !trace_read(trace))
		coverage = trace->coverage;
	coverage.left_out = left_out;
	trace_close(trace);
	return coverage;
}

static int write_file(struct export *export, const char *name,
		      const char *input)
{
	char *const inputs[] = { (char *)input, NULL };
	static struct output output;
	int result;

	if (output_open(&output, name, &output_private_text, inputs))
		return fail("%s", output.message);
	export->out = output.stream;
	if (export->format->needs_coverage)
		export->coverage =
			find_coverage(input, export->trace->coverage.left_out);
	result = convert(export);
	if (has_failed(export->out))
		result = fail("cannot write %s: %s", name,
			      strerror(write_error));
	if (result) {
		output_discard(&output);
		return result;
	}
	if (output_close(&output))
		return fail("%s", output.message);
	if (output.diverted)
		warn_user("%s", output.message);
	return trace_input_status(export->trace);
}

static const struct export_format *format_for(const char *output)
{
	const char *dot = strrchr(output, '.'), *ending = dot ? dot + 1 : "";

	for (unsigned int i = 0; format_names[i]; i++)
		if (!strcasecmp(ending, format_names[i]))
			return formats[i];
	if (!strcasecmp(ending, "gv"))
		return &dot_format;
	return strcasecmp(ending, "qtd") ? &chrome_format : &qt_format;
}

static int export_main(int argc, char **argv)
{
	const char *input = NULL, *output = NULL;
	struct export export = { 0 };
	int option, status;

	while ((option = getopt_long(argc, argv, "i:o:f:h", long_options,
				     NULL)) != -1) {
		switch (option) {
		case 'i':
			trace_input_choose(&input, optarg);
			break;
		case 'o':
			output = optarg;
			break;
		case 'f':
			export.format = formats[option_choice(
				"--format", optarg, format_names)];
			break;
		case 'h':
			fputs(help, stdout);
			return EXIT_SUCCESS;
		default:
			return fail_usage(NULL);
		}
	}
	if (optind < argc)
		return fail_usage("unexpected '%s'; name the trace with -i",
				  argv[optind]);
	if (!output)
		return fail_usage("no file to write; name one with -o");
	input = input ?: DEFAULT_TRACE;
	export.format = export.format ?: format_for(output);
	export.trace = trace_input_open(
		input,
		(struct trace_options){ .visit = visit, .data = &export });
	if (!export.trace)
		return fail_library();
	status = write_file(&export, output, input);
	trace_close(export.trace);
	return status;
}

SUBCOMMAND(export, "convert a trace for Perfetto and other viewers",
	   export_main);
