// SPDX-License-Identifier: LGPL-2.1-or-later
#include "region_report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "trace_input.h"

static const char help[] =
	"usage: perfctr report -i DIRECTORY [OPTION]...\n"
	"Show the tree of regions that perfctr trace recorded.\n"
	"\n"
	"  -i, --input DIRECTORY  the trace\n"
	"  -f, --format FORMAT    text (the default), csv or json\n"
	"  -m, --metric METRIC    a built-in name, or name=expression; may be repeated.\n"
	"                         The default is each one that the events allow.\n"
	"      --threads          a tree for each thread\n"
	"      --sizes            each region's allocations, by size\n"
	"  -h, --help             show this\n";

enum {
	OPTION_THREADS = 256,
	OPTION_SIZES
};

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "format", required_argument, NULL, 'f' },
	{ "metric", required_argument, NULL, 'm' },
	{ "threads", no_argument, NULL, OPTION_THREADS },
	{ "sizes", no_argument, NULL, OPTION_SIZES },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static int add_metric(struct trace_report *table, const char *definition)
{
	struct perfctr_metric *metric;

	if (table->nr_metrics == TRACE_MAX_METRICS)
		return fail_usage("more than %d metrics; name fewer",
				  TRACE_MAX_METRICS);
	metric = perfctr_metric_new(definition);
	if (!metric)
		return fail_usage("%s", perfctr_error_message());
	perfctr_metric_free(metric);
	table->metrics[table->nr_metrics++] = definition;
	return 0;
}

static int report(const char *input, struct trace_options options,
		  const struct trace_report *table)
{
	struct trace *trace = trace_input_open(input, options);
	int status;

	if (!trace || trace_input_read(trace))
		status = fail_library();
	else if (table->sizes && !trace->has_heap)
		status = fail(
			"%s has no allocations; record it with perfctr trace --memory, which cannot reach a static program",
			input);
	else if (trace_write_report(trace, table, stdout))
		status = fail_library();
	else
		status = trace_input_status(trace);
	trace_close(trace);
	return status;
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec :
				      a.tv_nsec > b.tv_nsec;
}

/* With both at hand it is the newer, unless the options are for the other. */
static const char *default_input(const char *other, const char *implied)
{
	struct stat trace, profile;
	const char *chosen;

	if (stat(DEFAULT_TRACE, &trace))
		return other;
	if (stat(other, &profile))
		return DEFAULT_TRACE;
	chosen = is_later(trace.st_mtim, profile.st_mtim) ? DEFAULT_TRACE :
							    other;
	if (implied && strcmp(implied, chosen))
		warn_user(
			"reading %s, which these options are for, though %s is newer",
			implied, chosen);
	else
		fprintf(stderr, "perfctr: reading %s, which is newer than %s\n",
			chosen, chosen == other ? DEFAULT_TRACE : other);
	return implied ?: chosen;
}

bool region_report_wanted(int argc, char **argv, const char *other)
{
	const char *input = NULL, *implied = NULL;
	struct stat status;
	int option;

	/* Quietly and in order, with each short option of either report. */
	while ((option = getopt_long(argc, argv, "-:i:f:m:s:e:n:h",
				     long_options, NULL)) != -1) {
		if (option == 'i')
			trace_input_choose(&input, optarg);
		else if (option == 'm' || option >= OPTION_THREADS)
			implied = DEFAULT_TRACE;
		else if (option == 's' || option == 'e' || option == 'n' ||
			 option == '?' ||
			 (option == 'f' && strcasecmp(optarg, "text") &&
			  strcasecmp(optarg, "csv") &&
			  strcasecmp(optarg, "json")))
			implied = other;
	}
	optind = 0;
	input = input ?: default_input(other, implied);
	return !stat(input, &status) && S_ISDIR(status.st_mode);
}

int region_report_main(int argc, char **argv)
{
	static const char *const formats[] = { "text", "csv", "json", NULL };
	struct trace_options options = { 0 };
	const char *input = DEFAULT_TRACE;
	struct trace_report table = { 0 };
	int option;

	while ((option = getopt_long(argc, argv, "i:f:m:h", long_options,
				     NULL)) != -1) {
		switch (option) {
		case 'i':
			input = optarg;
			break;
		case 'f':
			table.format =
				option_choice("--format", optarg, formats);
			break;
		case 'm':
			if (add_metric(&table, optarg))
				return EXIT_USAGE;
			break;
		case OPTION_THREADS:
			options.per_thread = true;
			break;
		case OPTION_SIZES:
			table.sizes = true;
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
	return report(input, options, &table);
}
