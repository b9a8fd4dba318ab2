// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr stat: runs, waits, and prints. */
#include "stat.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/output_name.h"
#include "cli/progress.h"
#include "cli/subcommand.h"
#include "count/steering.h"
#include "run/input.h"

#define NS_PER_MS 1000000ULL
#define LEAST_POLL_NS (20 * NS_PER_MS)
#define NEVER UINT64_MAX

struct run {
	struct launch launch;
	bool is_delayed; /* -D has not passed yet */
	struct run_usage skipped; /* when it had */
	struct rusage usage_before; /* this interval */
	uint64_t started_ns;
	uint64_t read_ns;
	uint64_t paused_ns; /* by then */
	unsigned int nr_intervals;
};

struct session {
	struct stat_request request;
	struct stat_counters counters;
	struct stat_results results;
	struct steering steering;
	struct run run;
	/* The totals at the end of -D. */
	struct perfctr_count *skipped;
	/* Of the passes that this run has had. */
	double seconds;
};

/* Reads the totals into the rows. */
static int read_totals(struct session *session, struct run_usage *used)
{
	struct stat_results *results = &session->results;
	int error = stat_counters_read(&session->counters, results) ?:
			    steering_usage(&session->steering, used);

	if (error)
		return error;
	/* CSV has the threads' rows alone, and they must not pass for the whole. */
	for (unsigned int i = 0; i < results->nr_rows; i++)
		run_usage_correct(used, &session->request.selection,
				  results->rows[i].counts);
	return 0;
}

/* Turns the totals into what was added since the last call. */
static void advance(struct session *session, struct run_usage *used)
{
	unsigned int nr_counts = session->request.selection.info->nr_counts;
	struct stat_results *results = &session->results;
	struct stat_row *row = results->rows;
	struct rusage total = used->usage;

	for (; row < results->rows + results->nr_rows; row++)
		counts_advance(row->counts, row->before, nr_counts);
	usage_subtract(&used->usage, &session->run.usage_before);
	session->run.usage_before = total;
}

/* The counters run from the start, so -D is a subtraction. */
static int end_delay(struct session *session)
{
	struct run *run = &session->run;
	struct run_usage used;
	int error = read_totals(session, &used);

	if (error)
		return error;
	run->is_delayed = false;
	run->started_ns = run->read_ns = now_ns();
	run->paused_ns = steering_paused_ns(&session->steering, run->read_ns);
	run->skipped = used;
	counts_add(session->skipped, session->results.rows->counts,
		   session->request.selection.info->nr_counts);
	advance(session, &used);
	return 0;
}

static void account_for_run(struct session *session, struct run_usage *used)
{
	const struct selection *selection = &session->request.selection;
	unsigned int nr_counts = selection->info->nr_counts;
	struct perfctr_count counts[nr_counts];
	struct run_usage run = *used;

	run.paused_ns += run_usage_followed_ns(&session->run.skipped, selection,
					       session->skipped);
	memcpy(counts, session->results.rows->counts, sizeof(counts));
	counts_advance(counts, session->skipped, nr_counts);
	usage_subtract(&run.usage, &session->run.skipped.usage);
	account_add(&session->results.whole, selection, counts, &run);
	if (!session->request.options->interval_ms)
		used->paused_ns = run.paused_ns;
}

/* A run's metrics are worked out at its last pass, over the passes' mean time. */
static void add_to_stats(struct session *session, double seconds,
			 const struct run_usage *used)
{
	const struct selection *selection = &session->request.selection;
	unsigned int nr_passes = selection->info->nr_passes;
	struct stat_results *results = &session->results;
	unsigned int pass = session->counters.pass;
	bool is_last = pass + 1 == nr_passes;

	session->seconds = (pass ? session->seconds : 0) + seconds / nr_passes;
	for (unsigned int i = 0; i < results->nr_rows; i++) {
		struct stat_row *row = &results->rows[i];

		if (row->gathered)
			counts_copy_pass(selection, pass, row->gathered,
					 row->counts);
		if (is_last)
			item_stats_add(row->stats, selection,
				       row->gathered ?: row->counts,
				       session->seconds, used);
	}
	if (!is_last)
		return;
	account_add(&results->account, selection, results->rows->counts, used);
	stats_add(&results->elapsed, session->seconds, 0);
}

/* Adds what has been counted since the last call to the statistics. */
static int take_counts(struct session *session, uint64_t now, bool has_ended)
{
	const struct selection *selection = &session->request.selection;
	struct stat_results *results = &session->results;
	uint64_t paused_ns = steering_paused_ns(&session->steering, now);
	double seconds = (int64_t)(now - session->run.read_ns -
				   (paused_ns - session->run.paused_ns)) /
			 1e9;
	struct run_usage used;
	int error = read_totals(session, &used);

	if (error)
		return error;
	session->run.read_ns = now;
	session->run.paused_ns = paused_ns;
	if (has_ended)
		account_for_run(session, &used);
	advance(session, &used);
	if (session->request.options->interval_ms) {
		for (unsigned int i = 0; i < results->nr_rows; i++)
			item_stats_clear(results->rows[i].stats, selection);
		used.paused_ns = 0;
		results->elapsed = (struct stats){};
		results->account = (struct account){};
		results->time = (now - session->run.started_ns) / 1e9;
	}
	add_to_stats(session, seconds, &used);
	return 0;
}

/* Intervals keep to a grid, and one that was missed is not made up for. */
static uint64_t end_of_interval(const struct session *session)
{
	uint64_t interval = session->request.options->interval_ms * NS_PER_MS;
	const struct run *run = &session->run;

	if (run->is_delayed)
		return run->started_ns +
		       session->request.options->delay_ms * NS_PER_MS;
	if (!interval)
		return NEVER;
	return run->read_ns + interval -
	       (run->read_ns - run->started_ns) % interval;
}

static uint64_t end_of_run(const struct session *session)
{
	const struct options *options = session->request.options;
	const struct run *run = &session->run;
	uint64_t end = NEVER;

	if (run->is_delayed)
		return NEVER;
	if (options->timeout_ms)
		end = run->started_ns + options->timeout_ms * NS_PER_MS;
	if (run->nr_intervals + 1 == options->interval_count)
		end = MIN(end, end_of_interval(session));
	return end;
}

static int time_to_wake(const struct session *session)
{
	uint64_t due = MIN(end_of_interval(session), end_of_run(session));
	const struct target *target = &session->request.target;
	uint64_t now = now_ns();

	/* A task takes its accounts and its name with it, so look now and then. */
	if (target->nr_ids || target->per_thread)
		due = MIN(due, now + LEAST_POLL_NS +
				       (now - session->run.started_ns) / 8);
	if (due == NEVER)
		return -1;
	return due > now ?
		       MIN((due - now + NS_PER_MS - 1) / NS_PER_MS, INT_MAX) :
		       0;
}

static int poll_tasks(struct session *session)
{
	target_update_usage(&session->request.target);
	if (!session->request.target.per_thread)
		return 0;
	return stat_counters_read(&session->counters, &session->results);
}

static int wake(struct session *session, uint64_t now)
{
	int error;

	if (now < end_of_interval(session))
		return poll_tasks(session);
	if (session->run.is_delayed)
		return end_delay(session);
	session->run.nr_intervals++;
	error = take_counts(session, now, false);
	if (error)
		return error;
	return stat_print(&session->request, &session->results);
}

/* After an error it only waits: the command is worth more than its counts. */
static int wait_for_end(struct session *session)
{
	struct stat_counters *counters = &session->counters;
	bool has_command = session->request.target.command;
	enum launch_event event;
	int error = 0;

	do {
		event = launch_wait(&session->run.launch,
				    has_command ? input_watched() :
						  counters->ends,
				    error ? -1 : time_to_wake(session));
		if (event == LAUNCH_TIMEOUT) {
			uint64_t now = now_ns();

			if (now >= end_of_run(session))
				break;
			error = wake(session, now);
			if (error && !has_command)
				break;
		} else if (event == LAUNCH_READY && has_command) {
			if (input_check())
				error = -EINVAL;
		} else if (event == LAUNCH_READY &&
			   stat_counters_all_ended(counters)) {
			break;
		}
	} while (event != LAUNCH_DONE);
	return error;
}

static int open_in_command(void *counters)
{
	return stat_counters_open(counters);
}

static int start_run(struct session *session)
{
	const struct perfctr_plan *plan = session->request.selection.plan;
	struct target *target = &session->request.target;
	struct stat_results *results = &session->results;
	struct run *run = &session->run;
	int error;

	*run = (struct run){ .launch.argv = target->command,
			     .is_delayed = session->request.options->delay_ms };
	for (unsigned int i = 0; i < results->nr_rows; i++)
		perfctr_plan_clear(plan, results->rows[i].before);
	perfctr_plan_clear(plan, session->skipped);
	if (target->kind == TARGET_COMMAND) {
		run->launch.prepare = open_in_command;
		run->launch.data = &session->counters;
		error = launch_start(&run->launch);
		run->started_ns = run->read_ns = run->launch.started_ns;
		return error;
	}
	target_start_usage(target);
	error = stat_counters_open(&session->counters);
	run->started_ns = run->read_ns = now_ns();
	if (!error && target->per_thread)
		error = poll_tasks(session);
	if (error)
		return error;
	return launch_start(&run->launch);
}

static int count_run(struct session *session)
{
	int error = start_run(session);

	if (error)
		return error;
	session->steering.nr_countings = session->counters.nr_targets;
	steering_start(&session->steering, &session->run.launch);
	error = wait_for_end(session);
	/* A run that was cut short would spoil the mean of the whole ones. */
	if (error ||
	    (launch_interrupted() && session->results.whole.followed.runs))
		return error;
	if (session->run.is_delayed) {
		error = fail(
			"nothing was counted: the run ended within the delay; shorten -D");
		/* Ctrl-C must still end a shell's loop. */
		return launch_interrupted() && session->run.launch.status ?
			       0 :
			       error;
	}
	return take_counts(session, session->run.launch.ended_ns ?: now_ns(),
			   true);
}

/* How often the command is started. */
static unsigned int nr_starts(const struct stat_request *request)
{
	return (request->options->repeat ?: 1) *
	       request->selection.info->nr_passes;
}

static int run_once(struct session *session)
{
	struct stat_results *results = &session->results;
	struct launch *launch = &session->run.launch;
	int error = count_run(session);

	stat_counters_close(&session->counters);
	launch_terminate(launch);
	if (!results->exit_status) {
		results->exit_status = launch->status;
		results->signal = launch->signal;
	}
	if (error || nr_starts(&session->request) < 2)
		return error;
	return input_rewind();
}

static int run_all(struct session *session)
{
	unsigned int done = 0, runs = nr_starts(&session->request);
	struct stat_results *results = &session->results;
	int error;

	progress_start("Running", runs > 1 ? runs : 0);
	do {
		session->counters.pass =
			done % session->request.selection.info->nr_passes;
		error = run_once(session);
		progress_update(++done);
	} while (!error && done < runs && !launch_interrupted());
	progress_clear();
	/* A series that was cut short is no success, whatever its last run says. */
	if (launch_interrupted() && runs > 1 && !results->exit_status)
		results->exit_status = 128 + launch_interrupted();
	/* Runs that lacked their input are no result. */
	if (results->whole.followed.runs && results->elapsed.runs &&
	    error != -EINVAL && stat_print(&session->request, results))
		return -EIO;
	return error ?: results->exit_status;
}

static int run_stat(const struct options *options)
{
	struct session session = { .counters = { .request = &session.request,
						 .ends = -1 } };
	struct stat_request *request = &session.request;
	int result = stat_request_parse(request, options);

	if (result)
		goto out;
	session.skipped = selection_new_counts(&request->selection);
	session.counters.targets = allocated(
		calloc(request->target.nr_ids + 1, sizeof(struct counting)));
	if (nr_starts(request) > 1) {
		result = input_keep(options->operands);
		if (result)
			goto out;
	}
	session.steering =
		(struct steering){ .countings = session.counters.targets,
				   .target = &request->target,
				   .starts_paused = options->paused };
	result = steering_open(&session.steering)     ?:
			 output_name_prepare(options) ?:
			 listing_open(&request->listing, options,
				      options->operands);
	if (result)
		goto out;
	result = run_all(&session);
	if (listing_close(&request->listing) && !result)
		result = -EIO;
out:
	steering_close(&session.steering);
	stat_results_free(&session.results);
	free(session.counters.targets);
	free(session.skipped);
	target_free(&request->target);
	selection_free(&request->selection);
	return result;
}

static const char *const formats[] = { "text", "csv", "json", "prometheus",
				       NULL };

SUBCOMMAND(
	stat, .summary = "count events in a command, a process or on CPUs",
	.usage =
		"COMMAND [ARGUMENT...]\n-p PIDS | -t PIDS | -a | -C LIST | -G CGROUPS",
	.help = "Count events in a command, with its threads and children.\v"
		"With -p, -t, -a, -C or -G, a command says only for how long to count. "
		"The counts go to standard error unless -o is given; -o - is standard output. "
		"'perfctr list' shows the events and metrics.\n\n"
		"Example: perfctr stat -r 5 -e cycles,instructions gzip -kf big.log",
	.operands = OPERANDS_COMMAND, .formats = formats, .part_ending = "json",
	.run = run_stat);
