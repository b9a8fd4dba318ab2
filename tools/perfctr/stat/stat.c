// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr stat: runs, waits, and prints. */
#include "stat.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "subcommand.h"

#define NS_PER_MS 1000000ULL

struct session {
	struct stat_options options;
	struct stat_counters counters;
	struct stat_results results;
	struct launch launch;
	FILE *out;
	uint64_t started_ns;
	uint64_t read_ns;
	bool has_printed;
};

static int print_results(struct session *session)
{
	const struct stat_options *options = &session->options;
	size_t size = 0;
	char *text;
	/* In one write, so that the command's output does not cut into it. */
	FILE *buffer = open_memstream(&text, &size);

	if (!buffer)
		return fail("out of memory");
	if (!session->has_printed && !options->append)
		listing_truncate(session->out);
	if (options->format == LISTING_JSON) {
		stat_print_json(buffer, options, &session->results);
	} else if (options->format == LISTING_CSV) {
		if (!session->has_printed &&
		    !(options->append && ftell(session->out) > 0))
			stat_print_columns(buffer);
		stat_print_csv(buffer, options, &session->results);
	} else {
		if (!session->has_printed)
			stat_print_title(buffer, options);
		stat_print_text(buffer, options, &session->results);
	}
	session->has_printed = true;
	if (fclose(buffer))
		return fail("out of memory");
	fwrite(text, 1, size, session->out);
	fflush(session->out);
	free(text);
	return 0;
}

static double seconds_of(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

/* Adds what has been counted since the last call to the tallies. */
static int take_counts(struct session *session, uint64_t now)
{
	const struct selection *selection = &session->options.selection;
	struct stat_results *results = &session->results;
	double seconds = (now - session->read_ns) / 1e9;
	struct stat_row *row;

	if (stat_counters_read(&session->counters, results))
		return EXIT_FAILURE;
	session->read_ns = now;
	for (row = results->rows; row < results->rows + results->nr_rows;
	     row++) {
		if (session->options.interval_ms) {
			counts_advance(row->counts, row->before,
				       selection_nr_events(selection));
			row->tallies = (struct tallies){};
		}
		tallies_add(&row->tallies, selection, row->counts, seconds);
	}
	if (session->options.interval_ms) {
		results->elapsed = (struct tally){};
		results->time = (now - session->started_ns) / 1e9;
	}
	tally_add(&results->elapsed, seconds, 0);
	return 0;
}

/* Intervals keep to a grid, and one that was missed is not made up for. */
static int time_to_interval(const struct session *session)
{
	uint64_t interval = session->options.interval_ms * NS_PER_MS;
	uint64_t due, now = now_ns();

	if (!interval)
		return -1;
	due = session->read_ns + interval -
	      (session->read_ns - session->started_ns) % interval;
	return due > now ? (due - now + NS_PER_MS - 1) / NS_PER_MS : 0;
}

static int wait_for_end(struct session *session)
{
	struct stat_counters *counters = &session->counters;
	enum launch_event event;
	int status = 0;

	do {
		event = launch_wait(&session->launch, counters->ends,
				    status ? -1 : time_to_interval(session));
		if (event == LAUNCH_TIMEOUT)
			status = take_counts(session, now_ns()) ?:
					 print_results(session);
		if (event == LAUNCH_READY && stat_counters_all_ended(counters))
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
		status = stat_counters_open(&session->counters);
		session->started_ns = now_ns();
		/* Learn the threads' names while they live. */
		if (!status && options->per_thread)
			status = stat_counters_read(&session->counters,
						    &session->results);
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
	if (!status && !(launch_interrupted() && results->user.runs)) {
		status = take_counts(session, launch->ended_ns ?: now_ns());
		tally_add(&results->user, seconds_of(launch->usage.ru_utime),
			  0);
		tally_add(&results->system, seconds_of(launch->usage.ru_stime),
			  0);
	}
	results->exit_status = results->exit_status ?: launch->status;
	stat_counters_close(&session->counters);
	return status;
}

static int run_all(struct session *session)
{
	const struct stat_options *options = &session->options;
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
	if (session->results.user.runs && print_results(session))
		return EXIT_FAILURE;
	return status ?: session->results.exit_status;
}

static int stat_main(int argc, char **argv)
{
	struct session session = {
		.counters = { .options = &session.options, .ends = -1 },
		.results.time = NAN,
	};
	struct stat_options *options = &session.options;
	int status = stat_parse_options(argc, argv, options);

	if (status)
		goto out;
	session.out = options->path ? listing_open(options->path) : stderr;
	if (!session.out) {
		status = EXIT_FAILURE;
		goto out;
	}
	status = run_all(&session);
	if (listing_close(session.out, options->path))
		status = status ?: EXIT_FAILURE;
	free(session.results.rows);
out:
	selection_free(&options->selection);
	return status;
}
SUBCOMMAND(stat, "count events in a command, a process or on CPUs", stat_main);
