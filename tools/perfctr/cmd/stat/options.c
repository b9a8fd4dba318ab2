// SPDX-License-Identifier: LGPL-2.1-or-later
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"
#include "subcommand.h"

#define MAX_RUNS 1000000
#define MAX_INTERVAL_MS 86400000

static const char help[] =
	"Usage: perfctr stat [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"       perfctr stat [OPTION]... -p PID | -t TID | -a | -C LIST [COMMAND...]\n"
	"Count events in a command, with its threads and children.\n"
	"\n"
	"  -e, --event LIST          events, in user mode unless they end in :k or :uk\n"
	"  -M, --metrics LIST        built-in metrics; 'perfctr list' shows both\n"
	"      --metric NAME=EXPR    a metric of your own\n"
	"  -d, --detailed            add cache and stall events\n"
	"      --exact               refuse to multiplex\n"
	"  -i, --no-inherit          leave out new threads and children\n"
	"  -r, --repeat N            run N times; show the mean and its error\n"
	"  -I, --interval-print MS   print the counts of each MS milliseconds\n"
	"  -p, --pid LIST            count running processes\n"
	"  -t, --tid LIST            count running threads\n"
	"  -a, --all-cpus            count every CPU\n"
	"  -C, --cpu LIST            count some CPUs, like 0,2-5\n"
	"      --per-thread          with -p or -t, show each thread\n"
	"  -A, --per-cpu             with -a or -C, show each CPU\n"
	"      --format FORMAT       text, csv or json; -j is json\n"
	"  -o, --output FILE         instead of standard error; - is standard output\n"
	"      --append              add to FILE\n"
	"\n"
	"Example: perfctr stat -r 5 -e cycles,instructions gzip -kf big.log\n";

enum {
	APPEND = 256,
	EXACT,
	FORMAT,
	PER_THREAD
};

static const struct option long_options[] = {
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "append", no_argument, NULL, APPEND },
	{ "cpu", required_argument, NULL, 'C' },
	{ "detailed", no_argument, NULL, 'd' },
	{ "event", required_argument, NULL, 'e' },
	{ "exact", no_argument, NULL, EXACT },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "format", required_argument, NULL, FORMAT },
	{ "help", no_argument, NULL, 'h' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "json-output", no_argument, NULL, 'j' },
	{ "metric", required_argument, NULL, 'M' },
	{ "metrics", required_argument, NULL, 'M' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "per-cpu", no_argument, NULL, 'A' },
	{ "per-thread", no_argument, NULL, PER_THREAD },
	{ "pid", required_argument, NULL, 'p' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "tid", required_argument, NULL, 't' },
	{}
};

static int set_subject(struct stat_options *options, enum stat_subject subject)
{
	if (options->subject != STAT_COMMAND && options->subject != subject)
		return fail_usage("choose one of -p, -t, and -a or -C");
	options->subject = subject;
	return 0;
}

static int add_ids(struct stat_options *options, const char *option, char *list)
{
	unsigned int i;

	while (list) {
		pid_t id =
			option_number(option, strsep(&list, ","), 1, INT_MAX);

		for (i = 0; i < options->nr_ids && options->ids[i] != id; i++)
			;
		if (i == STAT_MAX_IDS)
			return fail_usage("%s takes %d ids at most", option,
					  STAT_MAX_IDS);
		options->ids[i] = id;
		options->nr_ids += i == options->nr_ids;
	}
	return 0;
}

static int set_cpus(struct stat_options *options, const char *list)
{
	uint32_t mask[PERFCTR_CPU_WORDS];

	if (!list[strspn(list, " \t")])
		return fail_usage("-C takes a list of CPUs, like 0,2-5");
	if (perfctr_cpu_list_parse(list, mask))
		return fail_usage("%s", perfctr_error_message());
	options->cpus = list;
	return set_subject(options, STAT_CPUS);
}

static int take_option(struct stat_options *options, int option)
{
	switch (option) {
	case 'e':
		return selection_add_events(&options->selection, optarg);
	case 'M':
		return selection_add_metrics(&options->selection, optarg);
	case 'p':
		return set_subject(options, STAT_PROCESSES) ?:
			       add_ids(options, "-p", optarg);
	case 't':
		return set_subject(options, STAT_THREADS) ?:
			       add_ids(options, "-t", optarg);
	case 'a':
		return set_subject(options, STAT_CPUS);
	case 'C':
		return set_cpus(options, optarg);
	case 'r':
		options->runs = option_number("-r", optarg, 1, MAX_RUNS);
		break;
	case 'I':
		options->interval_ms =
			option_number("-I", optarg, 1, MAX_INTERVAL_MS);
		break;
	case FORMAT:
		options->listing.format = listing_format(optarg);
		break;
	case 'j':
		options->listing.format = RESULT_JSON;
		break;
	case 'o':
		options->listing.path = optarg;
		break;
	case APPEND:
		options->listing.append = true;
		break;
	case 'd':
		options->detailed = true;
		break;
	case EXACT:
		options->exact = true;
		break;
	case 'i':
		options->no_inherit = true;
		break;
	case 'A':
		options->per_cpu = true;
		break;
	case PER_THREAD:
		options->per_thread = true;
		break;
	case 'x':
		return fail_usage(
			"perf's -x has other columns; use --format csv");
	case 'h':
		exit(fputs(help, stdout) < 0);
	default:
		return fail_usage(NULL);
	}
	return 0;
}

static int check_options(const struct stat_options *options)
{
	if (!options->command && options->subject == STAT_COMMAND)
		return fail_usage(
			"nothing to count; give a command, or one of -p, -t, -a and -C");
	if (options->per_thread && !options->nr_ids)
		return fail_usage(
			"--per-thread shows the threads that exist when counting starts, so it needs -p or -t");
	if (options->per_cpu && options->subject != STAT_CPUS)
		return fail_usage("--per-cpu needs -a or -C");
	if (options->runs > 1 && !options->command)
		return fail_usage("-r needs a command to repeat");
	if (options->runs > 1 && (options->interval_ms || options->per_thread))
		return fail_usage("-r does not go with %s; leave one out",
				  options->interval_ms ? "-I" : "--per-thread");
	return 0;
}

static int choose_events(struct stat_options *options)
{
	/* Four counters are enough for these, so they are not multiplexed. */
	static const char *const usual[] = {
		"task-clock",  "context-switches", "cpu-migrations",
		"page-faults", "cycles",	   "instructions",
		"branches",    "branch-misses",	   NULL
	};
	static const char *const detailed[] = { "L1-dcache-loads",
						"L1-dcache-load-misses",
						"LLC-loads",
						"LLC-load-misses",
						"stalled-cycles-frontend",
						"stalled-cycles-backend",
						NULL };
	struct selection *selection = &options->selection;
	int status = selection_default(selection, usual);

	if (!status && options->detailed)
		status = selection_add_available(selection, detailed);
	return status ?: selection_complete(selection);
}

int stat_parse_options(int argc, char **argv, struct stat_options *options)
{
	int option, status;

	*options = (struct stat_options){ .runs = 1 };
	while ((option = getopt_long(argc, argv, "+aAC:de:hiI:jM:o:p:r:t:x:",
				     long_options, NULL)) != -1) {
		status = take_option(options, option);
		if (status)
			return status;
	}
	options->listing.grows = options->interval_ms;
	options->command = optind < argc ? argv + optind : NULL;
	return check_options(options) ?: choose_events(options);
}
