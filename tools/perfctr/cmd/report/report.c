// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr report: chooses the input, and the report that suits it. */
#include "report.h"

#include <math.h>
#include <sys/stat.h>

#include "cli/subcommand.h"
#include "hotspots/hotspots.h"
#include "trace_input.h"

struct kind {
	enum input_kind input;
	const char *default_input;
	/* Returns an option that was given and suits only this kind, or NULL. */
	const char *(*own_option)(const struct options *options);
	int (*report)(const struct inputs *inputs,
		      const struct options *options, struct listing *listing);
	const char *advice; /* for an option of the other kind */
};

static const char *option_for_recording(const struct options *options)
{
	if (options->sort)
		return "--sort";
	if (options->events)
		return "--events";
	if (options->top)
		return "--top";
	if (options->callers || options->callees)
		return options->callers ? "--callers" : "--callees";
	if (filter_is_given(options) || !isnan(options->percent_limit))
		return "a filter";
	return options->format >= REPORT_FOLDED ? "a format for stacks" : NULL;
}

static const char *option_for_trace(const struct options *options)
{
	if (options->metrics)
		return "--metrics";
	if (options->threads)
		return "--threads";
	return options->sizes ? "--sizes" : NULL;
}

static const struct kind recording = {
	INPUT_RECORDING, "perf.data", option_for_recording, report_recordings,
	"--sort thread shows its threads, and 'perfctr stat -M' gives metrics"
};

static const struct kind trace = {
	INPUT_TRACE, DEFAULT_TRACE, option_for_trace, report_traces,
	"--threads shows its threads, and 'perfctr export' draws it"
};

static const struct kind counts = {
	INPUT_COUNTS, NULL, NULL, report_counts,
	"choose events and metrics when you run 'perfctr stat'"
};

static const struct kind *other_than(const struct kind *kind)
{
	return kind == &trace ? &recording : &trace;
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec :
				      a.tv_nsec > b.tv_nsec;
}

/* With both at hand it is the newer, unless the options are for the other. */
static const char *default_input(const struct options *options)
{
	struct stat of_trace, of_recording;
	const struct kind *newer, *older;

	if (stat(trace.default_input, &of_trace))
		return recording.default_input;
	if (stat(recording.default_input, &of_recording))
		return trace.default_input;
	newer = is_later(of_trace.st_mtim, of_recording.st_mtim) ? &trace :
								   &recording;
	older = other_than(newer);
	if (older->own_option(options)) {
		warn_user(
			"reading %s, which these options are for, though %s is newer",
			older->default_input, newer->default_input);
		return older->default_input;
	}
	tell_user("reading %s, which is newer than %s", newer->default_input,
		  older->default_input);
	return newer->default_input;
}

static int report(const struct inputs *inputs, const struct options *options)
{
	static const struct kind *const kinds[] = { &recording, &trace,
						    &counts };
	const struct kind *kind = kinds[inputs->kind];
	const struct kind *other =
		kind == &counts && recording.own_option(options) ?
			&recording :
			other_than(kind);
	struct listing listing = {
		.kind = options->format == REPORT_PPROF ? &pprof_kind :
							  &output_private_text,
	};
	int result;

	if (other->own_option(options))
		return fail_usage("%s is for %s, and %s is %s; %s",
				  other->own_option(options),
				  input_kind_name(other->input), *inputs->paths,
				  input_kind_name(kind->input), kind->advice);
	result = listing_open(&listing, options, options->inputs);
	if (result)
		return result;
	result = kind->report(inputs, options, &listing);
	return listing_close(&listing) ? -EIO : result;
}

static int run_report(const struct options *options)
{
	struct inputs inputs = {};
	int result;

	if (!*options->inputs)
		*options->inputs = (char *)default_input(options);
	result = inputs_add_all(&inputs, options->inputs);
	if (!result)
		result = report(&inputs, options);
	inputs_free(&inputs);
	return result;
}

static const char *const formats[] = { "text", "csv",	"json",	   "folded",
				       "svg",  "pprof", "firefox", NULL };

SUBCOMMAND(
	report,
	.summary =
		"show a recording's hot spots, a trace's regions, or a job's counts",
	.usage = "[FILE | DIRECTORY]...",
	.help = "Show the hot spots in a file from perfctr record, or the tree of regions "
		"in a directory from perfctr trace, or the counts in JSON from perfctr stat. "
		"Several inputs are merged, and so are the ranks in a job's directory.\v"
		"The default input is the newer of perf.data and " DEFAULT_TRACE
		". -M, --threads and --sizes are for a trace. The other options that choose what to "
		"show are for a recording, and so are the formats folded, svg (a flame graph), "
		"pprof and firefox.",
	.operands = OPERANDS_INPUT, .formats = formats, .run = run_report);
