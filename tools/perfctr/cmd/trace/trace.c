// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr trace: the program records itself; this sets up its environment. */
#include <errno.h>
#include <inttypes.h>
#include <perfctr/regions.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/output_name.h"
#include "cli/subcommand.h"
#include "count/counting.h"
#include "lib/trace/clock.h"
#include "lib/trace/settings.h"
#include "run/environment.h"
#include "run/input.h"
#include "run/launch.h"
#include "switch_recorder.h"
#include "trace_directory.h"
#include "trace_input.h"

/* How often the directory and the switches are looked after. */
#define TENDING_MS 500

/**
 * struct tracer - one run of perfctr trace
 * @options: its command line
 * @selection: of -e and -M
 * @events: or NULL for times alone
 * @totals: the same events in the whole command, for what no region sees; or NULL
 * @switches: or NULL
 * @run: what is known of the whole command
 * @drift: of its clock
 * @output: the directory
 */
struct tracer {
	const struct options *options;
	struct selection selection;
	struct perfctr_event_list *events;
	struct perfctr_set *totals;
	struct switch_recorder *switches;
	struct trace_run run;
	struct drift drift;
	struct output output;
};

/* A report works the metrics out, from the events that they need. */
static int choose_events(struct selection *selection,
			 const struct options *options)
{
	const char *events = options->events;
	int error;

	if (events && setting_is(events, "none") && !options->metrics) {
		environment_set("PERFCTR_EVENTS", "none");
		return 0;
	}
	error = selection_parse(selection, events, options->metrics);
	if (error)
		return error;
	if (!selection->info->nr_metrics) {
		environment_set("PERFCTR_EVENTS", "%s", events);
		return 0;
	}
	error = selection_complete(selection, PERFCTR_PLAN_NO_GROUPS);
	if (error)
		return error;
	for (unsigned int i = 0; i < selection->info->nr_refusals; i++)
		warn_user("leaving out %s", selection->info->refusals[i]);
	for (unsigned int i = 0; i < selection_nr_events(selection); i++)
		environment_set("PERFCTR_EVENTS", "%s%s%s",
				i ? getenv("PERFCTR_EVENTS") : "", i ? "," : "",
				perfctr_event_list_spelling(selection->events,
							    i));
	return 0;
}

static int export_options(struct tracer *tracer)
{
	const struct options *options = tracer->options;

	if (!*options->operands)
		return fail_usage(
			"no command to trace; give one after the options");
	if (options->ring_ms % 1000)
		return fail_usage("--ring takes whole seconds");
	if (options->ring_ms && options->switches)
		return fail_usage(
			"--switches keeps the whole run, so --ring could not bound the trace; give only one of them");
	if (options->ring_ms)
		environment_set("PERFCTR_RING", "%" PRIu64,
				options->ring_ms / 1000);
	if (options->stacks)
		environment_set("PERFCTR_STACKS", "1");
	if (options->domains)
		environment_set("PERFCTR_DOMAINS", "%s", options->domains);
	if (options->events || options->metrics)
		return choose_events(&tracer->selection, options);
	return 0;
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
	/* Only the module's refusal of the user's own choice is an error. */
	tracer->events = list;
	if (chosen &&
	    (perfctr_error_refusal()->reason || !perfctr_get_machine(&machine)))
		return events_fail_open(list);
	tracer->events = NULL;
	perfctr_event_list_free(list);
	warn_user("recording times alone: %s", perfctr_error_message());
	environment_set("PERFCTR_EVENTS", "none");
	return 0;
}

static int load_adapters(bool memory)
{
	char path[PATH_MAX];

	if (environment_find_library("libperfctr-itt.so.1", path))
		return -ECANCELED;
	environment_set("INTEL_LIBITTNOTIFY64", "%s", path);
	if (environment_find_library("libperfctr-ompt.so.1", path))
		return -ECANCELED;
	environment_prepend("OMP_TOOL_LIBRARIES", path);
	return memory ? environment_preload("libperfctr-heap.so.1") : 0;
}

/* It takes turns if need be, so that it never costs a region its counters. */
static void count_totals(struct tracer *tracer)
{
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC |
			 PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
	};

	if (tracer->events)
		tracer->totals =
			perfctr_event_list_open(tracer->events, &options);
}

static int prepare_command(void *data)
{
	struct tracer *tracer = data;

	count_totals(tracer);
	return tracer->switches ? switch_recorder_attach(tracer->switches) : 0;
}

static void describe_run(struct tracer *tracer, const struct launch *launch)
{
	struct trace_run *run = &tracer->run;
	struct perfctr_set_state state;

	run->preamble = (struct trace_preamble){ TRACE_RUN_MAGIC, TRACE_VERSION,
						 sizeof(*run) };
	run->cpu =
		(struct trace_cpu_time){ timeval_ns(launch->usage.ru_utime),
					 timeval_ns(launch->usage.ru_stime) };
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
	struct trace_survey survey = trace_directory_tidy(output->path, true);
	int error = 0;

	tracer->run.nr_expired += survey.nr_expired;
	describe_run(tracer, launch);
	if (survey.bytes)
		error = trace_directory_write_run(output->path, &tracer->run);
	if (survey.bytes && !error)
		error = trace_directory_write_drift(output->path,
						    &tracer->drift);
	if (survey.bytes && !error && tracer->selection.metrics)
		error = trace_directory_write_metrics(output->path,
						      &tracer->selection);
	if (output_close(output))
		return fail("%s", output->message);
	trace_warn_of_losses(&survey.losses, trace_input_warn);
	if (output->diverted)
		warn_user("%s", output->message);
	if (!survey.nr_processes && !tracer->options->is_part_of_other)
		warn_user(
			"nothing was recorded: %s ended before any region or ITT task began; see perfctr_region_begin(3)",
			launch->argv[0]);
	else if (!tracer->options->quiet)
		tell_user("traced %" PRIu64
			  " process%s, %.1f MB; see perfctr report -i %s",
			  survey.nr_processes,
			  survey.nr_processes > 1 ? "es" : "",
			  survey.bytes / 1e6, output->name);
	return error;
}

static void drain_switches(void *data)
{
	struct launch *launch = data;
	struct tracer *tracer = launch->data;

	drift_note(&tracer->drift, false);
	switch_recorder_drain(tracer->switches);
	launch->requests_fd = switch_recorder_fd(tracer->switches);
}

/* Within a file the ring is the program's work, and between files it is ours. */
static int wait_for_command(struct tracer *tracer, struct launch *launch)
{
	bool has_ring = getenv("PERFCTR_RING");
	int timeout_ms = has_ring || tracer->switches ? TENDING_MS :
							DRIFT_FIRST_INTERVAL_MS;
	enum launch_event event;
	int error = 0;

	if (tracer->switches) {
		/* A limit on files is to stop the recording, and not the tool. */
		signal(SIGXFSZ, SIG_IGN);
		launch->on_request = drain_switches;
		launch->requests = launch;
		launch->requests_fd = switch_recorder_fd(tracer->switches);
	}
	while ((event = launch_wait(launch, input_watched(), timeout_ms)) !=
	       LAUNCH_DONE) {
		drift_note(&tracer->drift, false);
		if (event == LAUNCH_READY) {
			error = input_check() ?: error;
			continue;
		}
		if (tracer->switches)
			drain_switches(launch);
		if (has_ring)
			tracer->run.nr_expired +=
				trace_directory_tidy(tracer->output.path, false)
					.nr_expired;
	}
	drift_note(&tracer->drift, true);
	return error;
}

static int run(struct tracer *tracer, char **command, const char *name)
{
	struct launch launch = { .argv = command,
				 .prepare = prepare_command,
				 .data = tracer,
				 .quiet = tracer->options->is_part_of_other };
	struct output *output = &tracer->output;
	struct handover files = { .give = trace_directory_give_file,
				  .data = output->path };
	struct stat errors = { 0 };
	struct trace_clock clock;
	int error;

	if (handover_listen(&files, HANDOVER_TRACE))
		return fail("cannot make a socket for the command: %m");
	if (output_open(output, name, &trace_output, command))
		return fail("%s", output->message);
	environment_set("PERFCTR_TRACE", "%s", output->path);
	fstat(STDERR_FILENO, &errors);
	environment_set("PERFCTR_STDERR", "%lu,%lu", errors.st_dev,
			errors.st_ino);
	/* One measurement for all, so that their times line up exactly. */
	trace_measure_clock(&clock);
	tracer->drift.clock = clock;
	environment_set("PERFCTR_CLOCK",
			"%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIx64,
			clock.hz, clock.ticks, clock.ns, trace_boot_id());
	origin_find(&tracer->run.origin);
	origin_set_command(&tracer->run.origin, command);
	if (tracer->options->switches)
		tracer->switches = switch_recorder_new(output->path);
	if (tracer->options->switches && !tracer->switches)
		error = -ECANCELED;
	else
		error = launch_start(&launch);
	if (error) {
		switch_recorder_discard(tracer->switches);
		output_discard(output);
		return error;
	}
	if (output_publish(output))
		warn_user("%s", output->message);
	if (handover_serve(&files))
		warn_user(
			"a program that cannot write in %s will not be traced: no thread can be started",
			output->name);
	error = wait_for_command(tracer, &launch);
	handover_close(&files);
	error = switch_recorder_close(tracer->switches) ?: error;
	error = conclude(tracer, &launch) ?: error;
	return launch.status ?: error;
}

static int run_trace(const struct options *options)
{
	struct tracer tracer = { .options = options };
	int result = export_options(&tracer);

	if (result)
		goto out;
	result = check_events(&tracer);
	if (result)
		goto out;
	result = load_adapters(options->memory);
	if (result)
		goto out;
	result = output_name_prepare(options);
	if (result)
		goto out;
	result = run(&tracer, options->operands,
		     options->output ?: DEFAULT_TRACE);
out:
	perfctr_set_close(tracer.totals);
	perfctr_event_list_free(tracer.events);
	selection_free(&tracer.selection);
	return result;
}

SUBCOMMAND(
	trace, .summary = "record a program's regions and ITT tasks",
	.usage = "COMMAND [ARGUMENT...]",
	.help = "Record the regions and ITT tasks of a command and its children.\v"
		"The default events are " DEFAULT_EVENTS
		"; -e none records times alone. "
		"The output is a directory, " DEFAULT_TRACE
		" by default, and an earlier one gets the ending .old.",
	.operands = OPERANDS_COMMAND, .part_ending = "trace", .run = run_trace);
