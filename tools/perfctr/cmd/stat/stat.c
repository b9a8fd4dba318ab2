// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr stat: runs, waits, and prints. */
#include "stat.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "run/input.h"
#include "cli/progress.h"
#include "subcommand.h"

#define NS_PER_MS 1000000ULL
#define LEAST_UPDATE_MS 20

struct session {
	struct stat_options options;
	struct stat_counters counters;
	struct stat_results results;
	struct launch launch;
	struct stat_usage usage;
	struct rusage usage_before; /* this interval */
	uint64_t started_ns;
	uint64_t read_ns;
};

/* Turns the totals into what the interval added. */
static void advance(struct session *session, struct run_usage *used)
{
	unsigned int nr_events =
		selection_nr_events(&session->options.selection);
	struct stat_results *results = &session->results;
	struct rusage total = used->usage;
	struct stat_row *row = results->rows;

	/* Faults from the kernel's accounts can lag while a child is reaped. */
	for (unsigned int i = 0; i < nr_events; i++)
		if (row->counts[i].value < row->before[i].value)
			row->counts[i].value = row->before[i].value;
	for (; row < results->rows + results->nr_rows; row++) {
		counts_advance(row->counts, row->before, nr_events);
		row->stats = (struct item_stats){};
	}
	usage_subtract(&used->usage, &session->usage_before);
	session->usage_before = total;
	results->elapsed = (struct stats){};
	results->account = (struct account){};
}

/* Adds what has been counted since the last call to the stats. */
static int take_counts(struct session *session, uint64_t now, bool has_ended)
{
	const struct selection *selection = &session->options.selection;
	struct stat_results *results = &session->results;
	double seconds = (now - session->read_ns) / 1e9;
	struct run_usage used;
	struct stat_row *row;

	if (stat_counters_read(&session->counters, results))
		return EXIT_FAILURE;
	session->read_ns = now;
	used = stat_usage_read(&session->usage, &session->launch);
	run_usage_correct(&used, selection, results->rows->counts);
	/* CSV has the threads' rows alone, and they must not pass for the whole. */
	for (row = results->rows + 1; row < results->rows + results->nr_rows;
	     row++)
		run_usage_correct(&used, selection, row->counts);
	if (has_ended)
		account_add(&results->whole, selection, results->rows->counts,
			    &used);
	if (session->options.interval_ms) {
		advance(session, &used);
		results->time = (now - session->started_ns) / 1e9;
	}
	for (row = results->rows; row < results->rows + results->nr_rows; row++)
		item_stats_add(&row->stats, selection, row->counts, seconds);
	account_add(&results->account, selection, results->rows->counts, &used);
	stats_add(&results->elapsed, seconds, 0);
	return 0;
}

/* Intervals keep to a grid, and one that was missed is not made up for. */
static int time_to_interval(const struct session *session)
{
	uint64_t interval = session->options.interval_ms * NS_PER_MS;
	uint64_t due, now = now_ns();

	due = session->read_ns + interval -
	      (session->read_ns - session->started_ns) % interval;
	return due > now ? (due - now + NS_PER_MS - 1) / NS_PER_MS : 0;
}

/* A process takes its accounts with it, so look at them now and then. */
static int time_to_wake(const struct session *session)
{
	if (session->options.interval_ms)
		return time_to_interval(session);
	if (!session->options.nr_ids)
		return -1;
	return fmin(LEAST_UPDATE_MS +
			    (now_ns() - session->started_ns) / NS_PER_MS / 8,
		    INT_MAX);
}

/* They can be read only while the threads live. */
static int learn_thread_names(struct session *session)
{
	if (!session->options.per_thread)
		return 0;
	return stat_counters_read(&session->counters, &session->results);
}

static int wake(struct session *session)
{
	if (session->options.interval_ms)
		return take_counts(session, now_ns(), false) ?:
			       stat_print(&session->options, &session->results);
	stat_usage_update(&session->usage);
	return learn_thread_names(session);
}

static int wait_for_end(struct session *session)
{
	struct stat_counters *counters = &session->counters;
	bool has_command = session->options.command;
	enum launch_event event;
	int status = 0;

	do {
		event = launch_wait(&session->launch,
				    has_command ? input_watched() :
						  counters->ends,
				    status ? -1 : time_to_wake(session));
		if (event == LAUNCH_TIMEOUT)
			status = wake(session);
		else if (event == LAUNCH_READY && has_command)
			status = input_check() ?: status;
		else if (event == LAUNCH_READY &&
			 stat_counters_all_ended(counters))
			break;
	} while (event != LAUNCH_DONE);
	return status;
}

static int open_in_command(void *counters)
{
	return stat_counters_open(counters);
}

static int start_run(struct session *session)
{
	const struct stat_options *options = &session->options;
	struct launch *launch = &session->launch;
	int status;

	*launch = (struct launch){ .argv = options->command };
	if (options->subject == STAT_COMMAND) {
		launch->prepare = open_in_command;
		launch->data = &session->counters;
		status = launch_start(launch);
		session->started_ns = launch->started_ns;
	} else {
		stat_usage_start(&session->usage);
		status = stat_counters_open(&session->counters);
		session->started_ns = now_ns();
		status = status ?: learn_thread_names(session);
		status = status ?: launch_start(launch);
	}
	session->read_ns = session->started_ns;
	return status;
}

static int run_once(struct session *session)
{
	struct stat_results *results = &session->results;
	const struct launch *launch = &session->launch;
	int status = start_run(session) ?: wait_for_end(session);

	/* A run that was cut short would spoil the mean of the whole ones. */
	if (!status && !(launch_interrupted() && results->whole.followed.runs))
		status = take_counts(session, launch->ended_ns ?: now_ns(),
				     true);
	if (!status && session->options.runs > 1)
		status = input_rewind();
	results->exit_status = results->exit_status ?: launch->status;
	results->signal = results->signal ?: launch->signal;
	stat_counters_close(&session->counters);
	return status;
}

static int keep_input(char **command)
{
	int status = 0;

	while (!status && *command)
		status = input_check_word(*command++);
	return status ?: input_keep();
}

static int run_all(struct session *session)
{
	struct stat_options *options = &session->options;
	unsigned int run = 0;
	int status;

	progress_start("Running", options->runs > 1 ? options->runs : 0);
	do {
		status = run_once(session);
		progress_update(++run);
	} while (!status && run < options->runs && !launch_interrupted());
	progress_clear();
	/* A series that was cut short is no success, whatever its last run says. */
	if (launch_interrupted() && options->runs > 1 &&
	    !session->results.exit_status)
		session->results.exit_status = 128 + launch_interrupted();
	/* Runs that lacked their input are no result. */
	if (session->results.whole.followed.runs && status != EXIT_USAGE &&
	    stat_print(options, &session->results))
		return EXIT_FAILURE;
	return status ?: session->results.exit_status;
}

static int stat_main(int argc, char **argv)
{
	struct session session = {
		.counters = { .options = &session.options, .ends = -1 },
		.usage.options = &session.options,
	};
	struct stat_options *options = &session.options;
	int status = stat_parse_options(argc, argv, options);

	if (!status && options->runs > 1)
		status = keep_input(options->command);
	status = status ?: listing_open(&options->listing, options->command);
	status = status ?: run_all(&session);
	if (listing_close(&options->listing))
		status = status ?: EXIT_FAILURE;
	free(session.results.rows);
	stat_usage_free(&session.usage);
	selection_free(&options->selection);
	return status;
}
SUBCOMMAND(stat, "count events in a command, a process or on CPUs", stat_main);
