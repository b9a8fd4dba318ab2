// SPDX-License-Identifier: LGPL-2.1-or-later
#include "region_report.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace_input.h"

static const char help[] =
	"usage: perfctr report -i DIRECTORY [OPTION]...\n"
	"Show the tree of regions that perfctr trace recorded.\n"
	"\n"
	"  -i, --input DIRECTORY  the trace\n"
	"  -f, --format FORMAT    text (the default) or csv\n"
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

static int add_metric(struct trace_table *table, const char *definition)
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
		  const struct trace_table *table)
{
	struct trace *trace = trace_input_open(input, options);
	int status = EXIT_SUCCESS;

	if (!trace || trace_input_read(trace))
		status = fail_library();
	else if (table->sizes && !trace->has_heap)
		status = fail(
			"%s has no allocations; record it with perfctr trace --memory",
			input);
	else if (perfctr_trace_print_table(trace, table, stdout))
		status = fail_library();
	perfctr_trace_free(trace);
	return status;
}

bool region_report_wanted(int argc, char **argv, const char *other)
{
	const char *input = access(other, F_OK) ? DEFAULT_TRACE : other;
	struct stat status;
	int option;

	/* Quietly and in order, with each short option of either report. */
	while ((option = getopt_long(argc, argv, "-:i:f:m:s:e:n:", long_options,
				     NULL)) != -1)
		if (option == 'i')
			input = optarg;
	optind = 0;
	return !stat(input, &status) && S_ISDIR(status.st_mode);
}

int region_report_main(int argc, char **argv)
{
	static const char *const formats[] = { "text", "csv", NULL };
	struct trace_options options = { 0 };
	const char *input = DEFAULT_TRACE;
	struct trace_table table = { 0 };
	int option;

	while ((option = getopt_long(argc, argv, "i:f:m:h", long_options,
				     NULL)) != -1) {
		switch (option) {
		case 'i':
			input = optarg;
			break;
		case 'f':
			table.csv = option_choice("--format", optarg, formats);
			break;
		case 'm':
			if (add_metric(&table, optarg))
				return EXIT_USAGE;
			break;
		case OPTION_THREADS:
			options.per_lane = true;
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
