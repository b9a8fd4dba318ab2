// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr trace: the program records itself; this sets up its environment. */
#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <libgen.h>
#include <perfctr/regions.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch.h"
#include "lib/trace/clock.h"
#include "lib/trace/settings.h"
#include "lib/util/quote.h"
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

/**
 * struct tracer - one run of perfctr trace
 * @events: or NULL for times alone
 * @totals: the same events in the whole command, for what no region sees; or NULL
 * @run: what is known of the whole command
 * @output: the directory
 */
struct tracer {
	struct perfctr_event_list *events;
	struct perfctr_set *totals;
	struct trace_run run;
	struct output output;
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
static int check_events(struct tracer *tracer)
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
	if (set) {
		perfctr_set_close(set);
		tracer->events = list;
		return 0;
	}
	perfctr_event_list_free(list);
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

	if (!dladdr(perfctr_region_leave, &found) ||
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

/* It takes turns if need be, so that it never costs a region its counters. */
static int count_totals(void *data)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC |
			 PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
	};
	struct tracer *tracer = data;

	if (tracer->events)
		tracer->totals =
			perfctr_event_list_open(tracer->events, &options);
	return 0;
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000;
}

static void describe_run(struct tracer *tracer, const struct launch *launch)
{
	struct trace_run *run = &tracer->run;
	struct perfctr_set_state state;

	run->preamble = (struct trace_preamble){ TRACE_RUN_MAGIC, TRACE_VERSION,
						 sizeof(*run) };
	run->cpu = (struct trace_cpu_time){ ns_of(launch->usage.ru_utime),
					    ns_of(launch->usage.ru_stime) };
	snprintf(run->left_running, sizeof(run->left_running), "%.*s",
		 (int)sizeof(run->left_running) - 1, launch->left_running);
	if (!tracer->totals || perfctr_set_state(tracer->totals, 0, &state))
		return;
	run->nr_events = state.nr_events;
	for (unsigned int i = 0; i < state.nr_events; i++) {
		run->counts[i].value = perfctr_count_estimate(&state.counts[i]);
		run->counts[i].status = state.counts[i].status;
		snprintf(run->counts[i].name, sizeof(run->counts[i].name), "%s",
			 perfctr_event_list_names(tracer->events)[i]);
	}
}

static int conclude(struct tracer *tracer, const struct launch *launch)
{
	struct output *output = &tracer->output;
	struct trace_survey survey = trace_directory_tidy(output->path);
	int status = 0;

	tracer->run.nr_expired += survey.nr_expired;
	describe_run(tracer, launch);
	if (survey.bytes)
		status = trace_directory_write_run(output->path, &tracer->run);
	if (output_close(output))
		return fail("%s", output->message);
	trace_warn_of_losses(&survey.losses, trace_input_warn);
	if (output->diverted)
		warn_user("%s", output->message);
	if (survey.nr_processes) {
		fprintf(stderr,
			"perfctr: traced %" PRIu64
			" process%s, %.1f MB; see perfctr report -i ",
			survey.nr_processes,
			survey.nr_processes > 1 ? "es" : "",
			survey.bytes / 1e6);
		quote_terminal(stderr, output->name);
		fputc('\n', stderr);
	} else {
		warn_user(
			"nothing was recorded: %s ended before any region or ITT task began; see perfctr_region_begin(3)",
			launch->argv[0]);
	}
	return status;
}

/* Within a file the ring is the program's work, and between files it is ours. */
static void wait_for_command(struct tracer *tracer, struct launch *launch)
{
	int timeout_ms = getenv("PERFCTR_RING") ? 500 : -1;

	while (launch_wait(launch, -1, timeout_ms) != LAUNCH_DONE)
		tracer->run.nr_expired +=
			trace_directory_tidy(tracer->output.path).nr_expired;
}

static int run(struct tracer *tracer, char **command, const char *name)
{
	struct launch launch = { .argv = command,
				 .prepare = count_totals,
				 .data = tracer };
	struct output *output = &tracer->output;
	struct handover files = { .give = trace_directory_give_file,
				  .data = output->path };
	struct stat errors = { 0 };
	struct trace_clock clock;
	int status;

	if (handover_listen(&files, HANDOVER_TRACE))
		return fail("cannot make a socket for the command: %m");
	if (output_open(output, name, &trace_output, command))
		return fail("%s", output->message);
	set_variable("PERFCTR_TRACE", "%s", output->path);
	fstat(STDERR_FILENO, &errors);
	set_variable("PERFCTR_STDERR", "%lu,%lu", errors.st_dev, errors.st_ino);
	/* One measurement for all, so that their times line up exactly. */
	trace_measure_clock(&clock);
	set_variable("PERFCTR_CLOCK", "%" PRIu64 ",%" PRIu64 ",%" PRIu64,
		     clock.hz, clock.ticks, clock.ns);
	status = launch_start(&launch);
	if (status) {
		output_discard(output);
		return status;
	}
	if (output_publish(output))
		warn_user("%s", output->message);
	if (handover_serve(&files))
		warn_user(
			"a program that cannot write in %s will not be traced: no thread can be started",
			output->name);
	wait_for_command(tracer, &launch);
	handover_close(&files);
	status = conclude(tracer, &launch);
	return launch.status ?: status;
}

static int trace_main(int argc, char **argv)
{
	bool memory = false, has_events = false, has_domains = false;
	const char *output = DEFAULT_TRACE;
	static struct tracer tracer;
	int option, status;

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
	status = check_events(&tracer);
	if (!status)
		status = load_adapters(memory);
	if (!status)
		status = run(&tracer, argv + optind, output);
	perfctr_set_close(tracer.totals);
	perfctr_event_list_free(tracer.events);
	return status;
}

SUBCOMMAND(trace, "record a program's regions and ITT tasks", trace_main);
