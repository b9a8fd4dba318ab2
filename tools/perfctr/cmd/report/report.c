// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr report: chooses the input, and the report that suits it. */
#include "report.h"

#include <sys/stat.h>

#include "cli/subcommand.h"
#include "trace_input.h"

struct kind {
	const char *name;
	const char *default_input;
	/* Returns an option that was given and suits only this kind, or NULL. */
	const char *(*own_option)(const struct options *options);
	int (*report)(const char *input, const struct options *options,
		      struct listing *listing);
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
	"a recording", "perf.data", option_for_recording, report_recording,
	"--sort thread shows its threads, and 'perfctr stat -M' gives metrics"
};

static const struct kind trace = {
	"a trace", DEFAULT_TRACE, option_for_trace, report_trace,
	"--threads shows its threads, and 'perfctr export' draws it"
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

static int run_report(const struct options *options)
{
	const char *input = options->input ?: default_input(options);
	struct listing listing = { .is_private = true };
	const struct kind *kind, *other;
	struct stat status;
	int result;

	if (stat(input, &status))
		return fail(
			"cannot read %s: %m; 'perfctr record' and 'perfctr trace' write what report reads",
			input);
	kind = S_ISDIR(status.st_mode) ? &trace : &recording;
	other = other_than(kind);
	if (other->own_option(options))
		return fail_usage("%s is for %s, and %s is %s; %s",
				  other->own_option(options), other->name,
				  input, kind->name, kind->advice);
	result = listing_open(&listing, options,
			      (char *[]){ (char *)input, NULL });
	if (result)
		return result;
	result = kind->report(input, options, &listing);
	return listing_close(&listing) ? -EIO : result;
}

static const char *const formats[] = { "text",	 "csv", "json",
				       "folded", "svg", NULL };

SUBCOMMAND(
	report, .summary = "show a recording's hot spots, or a trace's regions",
	.usage = "[FILE | DIRECTORY]",
	.help = "Show the hot spots in a file from perfctr record, or the tree of regions "
		"in a directory from perfctr trace.\v"
		"The default input is the newer of perf.data and " DEFAULT_TRACE
		". "
		"-e, --sort, --top and the formats folded and svg (a flame graph) are for a "
		"recording. -M, --threads and --sizes are for a trace.",
	.operands = OPERANDS_INPUT, .formats = formats, .run = run_report);
