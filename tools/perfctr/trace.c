// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr trace: the program records itself; this sets up its environment. */
#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch.h"
#include "lib/profile/regions/emit.h"
#include "trace_directory.h"
#include "trace_input.h"

static const char help[] =
	"usage: perfctr trace [OPTION]... -- COMMAND...\n"
	"Record the regions and ITT tasks of a command and its children.\n"
	"\n"
	"  -e, --events LIST       count these in each task (" DEFAULT_EVENTS
	"), or none\n"
	"  -o, --output DIRECTORY  write this (" DEFAULT_TRACE
	"); an old one becomes .old\n"
	"      --stacks            record who began each task\n"
	"      --memory            charge allocations to the innermost task\n"
	"      --ring SECONDS      keep only the last SECONDS, or up to twice that\n"
	"      --domains LIST      record these domains alone\n"
	"  -h, --help              show this\n";

enum {
	OPTION_STACKS = 256,
	OPTION_MEMORY,
	OPTION_RING,
	OPTION_DOMAINS
};

static const struct option long_options[] = {
	{ "events", required_argument, NULL, 'e' },
	{ "output", required_argument, NULL, 'o' },
	{ "stacks", no_argument, NULL, OPTION_STACKS },
	{ "memory", no_argument, NULL, OPTION_MEMORY },
	{ "ring", required_argument, NULL, OPTION_RING },
	{ "domains", required_argument, NULL, OPTION_DOMAINS },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static __attribute__((format(printf, 2, 3))) void
set_variable(const char *name, const char *format, ...)
{
	va_list arguments;
	char *value;

	va_start(arguments, format);
	if (vasprintf(&value, format, arguments) < 0 || setenv(name, value, 1))
		exit(fail("cannot set %s: %m", name));
	va_end(arguments);
	free(value);
}

/* Options add to a list; the first replaces what the environment had. */
static void add_to_list(const char *name, bool *started, const char *more)
{
	set_variable(name, "%s%s%s", *started ? getenv(name) : "",
		     *started ? "," : "", more);
	*started = true;
}

/* Finds out now, and says once, what each process would find for itself. */
static int check_events(void)
{
	const char *names = getenv("PERFCTR_EVENTS");
	bool chosen = names && *names;
	struct perfctr_event_list *list;
	struct perfctr_machine machine;
	struct perfctr_set *set;

	if (chosen && setting_is(names, "none"))
		return 0;
	list = perfctr_event_list_parse(chosen ? names : DEFAULT_EVENTS);
	if (!list)
		return fail_library();
	if (perfctr_event_list_size(list) > TRACE_MAX_EVENTS) {
		perfctr_event_list_free(list);
		return fail_usage("more than %d events; name fewer",
				  TRACE_MAX_EVENTS);
	}
	set = perfctr_event_list_open(list, NULL);
	perfctr_event_list_free(list);
	if (set) {
		perfctr_set_close(set);
		return 0;
	}
	if (chosen && !perfctr_get_machine(&machine))
		return fail_library();
	warn_user("recording times alone: %s", perfctr_error_message());
	set_variable("PERFCTR_EVENTS", "none");
	return 0;
}

/* The adapters must be those beside the libperfctr-profile that we run with. */
static int find_library(const char *name, char path[PATH_MAX])
{
	char own[PATH_MAX];
	Dl_info found;

	if (!dladdr(perfctr_recorder_start, &found) ||
	    !realpath(found.dli_fname, own))
		return fail("cannot tell where libperfctr-profile is: %m");
	snprintf(path, PATH_MAX, "%s/%s", dirname(own), name);
	if (access(path, R_OK))
		return fail("cannot read %s: %m; install perfctr again", path);
	return 0;
}

static int load_adapters(bool memory)
{
	const char *preloaded = getenv("LD_PRELOAD");
	char path[PATH_MAX];

	if (find_library("libperfctr-itt.so.1", path))
		return EXIT_FAILURE;
	set_variable("INTEL_LIBITTNOTIFY64", "%s", path);
	if (!memory)
		return 0;
	if (find_library("libperfctr-heap.so.1", path))
		return EXIT_FAILURE;
	if (strpbrk(path, " :"))
		return fail(
			"cannot preload %s: the path has a space or a colon; install perfctr elsewhere",
			path);
	set_variable("LD_PRELOAD", "%s%s%s", path, preloaded ? ":" : "",
		     preloaded ?: "");
	return 0;
}

static void conclude(const char *path, const char *output, const char *command)
{
	uint64_t bytes;
	int count = trace_directory_survey(path, &bytes);

	if (count > 0)
		fprintf(stderr,
			"perfctr: traced %d process%s, %.1f MB; see perfctr report -i %s\n",
			count, count > 1 ? "es" : "", bytes / 1e6, output);
	else if (!count)
		warn_user(
			"nothing was recorded: %s ended before any region or ITT task began; see perfctr_region_begin(3)",
			command);
}

static int run(char **command, const char *output)
{
	struct launch launch = { .argv = command };
	struct trace_directory directory;
	struct trace_clock clock;
	int status;

	if (trace_directory_prepare(&directory, output))
		return EXIT_FAILURE;
	set_variable("PERFCTR_TRACE", "%s", directory.path);
	/* One measurement for all, so that their times line up exactly. */
	perfctr_recorder_measure_clock(&clock);
	set_variable("PERFCTR_CLOCK", "%" PRIu64 ",%" PRIu64 ",%" PRIu64,
		     clock.hz, clock.ticks, clock.ns);
	status = launch_start(&launch);
	if (status) {
		trace_directory_revert(&directory);
		return status;
	}
	trace_directory_commit(&directory);
	while (launch_wait(&launch, -1, -1) != LAUNCH_DONE)
		;
	conclude(directory.path, output, command[0]);
	return launch.status;
}

static int trace_main(int argc, char **argv)
{
	bool memory = false, has_events = false, has_domains = false;
	const char *output = DEFAULT_TRACE;
	int option;

	while ((option = getopt_long(argc, argv, "+e:o:h", long_options,
				     NULL)) != -1) {
		if (optarg && setting_is(optarg, ""))
			return fail_usage("an option's value is empty");
		switch (option) {
		case 'e':
			add_to_list("PERFCTR_EVENTS", &has_events, optarg);
			break;
		case 'o':
			output = optarg;
			break;
		case OPTION_STACKS:
			set_variable("PERFCTR_STACKS", "1");
			break;
		case OPTION_MEMORY:
			memory = true;
			break;
		case OPTION_RING:
			set_variable("PERFCTR_RING", "%llu",
				     option_number("--ring", optarg, 1,
						   MAX_RING_SECONDS));
			break;
		case OPTION_DOMAINS:
			add_to_list("PERFCTR_DOMAINS", &has_domains, optarg);
			break;
		case 'h':
			fputs(help, stdout);
			return EXIT_SUCCESS;
		default:
			return fail_usage(NULL);
		}
	}
	if (optind == argc)
		return fail_usage("no command to trace; give one after --");
	return check_events()		     ?:
		       load_adapters(memory) ?:
					       run(argv + optind, output);
}

SUBCOMMAND(trace, "record a program's regions and ITT tasks", trace_main);
