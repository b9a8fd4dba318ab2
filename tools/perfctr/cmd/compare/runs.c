// SPDX-License-Identifier: LGPL-2.1-or-later
/* Runs the commands: counted as a whole, under perfctr trace, or as benchmarks. */
#include <dirent.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "compare.h"
#include "run/environment.h"
#include "run/input.h"

#define WALK_DESCRIPTORS 4
#define RESULT_NAME "result"

/* One run, over all its passes. */
struct sample {
	struct perfctr_count *counts;
	struct run_usage used;
	double seconds;
};

static int open_in_command(void *data)
{
	struct runner *runner = data;
	const struct comparison *comparison = runner->comparison;
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC |
			 (comparison->options->exact ? 0 :
						       PERFCTR_SET_MULTIPLEX),
		.kernel_reads = 1,
	};

	if (counting_open(&runner->counting, &comparison->selection,
			  runner->pass, &options))
		return counting_fail_open(&runner->counting,
					  comparison->options->exact);
	return 0;
}

static int wait_for_command(struct launch *launch)
{
	int error = 0;

	while (launch_wait(launch, input_watched(), -1) != LAUNCH_DONE)
		if (input_check())
			error = -EINVAL;
	return error ?: input_rewind();
}

static int check_status(const struct runner *runner, const struct side *side,
			int status)
{
	if (!status || runner->comparison->options->ignore_failure ||
	    launch_interrupted())
		return 0;
	return fail("'%s' exited with %d; fix it, or use --ignore-failure",
		    side->operand, status);
}

static int take_sample(struct runner *runner, const struct launch *launch,
		       struct sample *sample)
{
	const struct selection *selection = &runner->comparison->selection;
	struct perfctr_count counts[selection->info->nr_counts];
	uint64_t ns = launch->ended_ns - launch->started_ns -
		      steering_paused_ns(&runner->steering, launch->ended_ns);
	struct counting_row about;
	int error = counting_read(&runner->counting, 0, counts, &about);

	if (error)
		return fail("cannot read the counts: %s", strerror(-error));
	error = steering_usage(&runner->steering, &sample->used);
	sample->seconds += ns / 1e9 / selection->info->nr_passes;
	run_usage_correct(&sample->used, selection, counts);
	counts_copy_pass(selection, runner->pass, sample->counts, counts);
	return error;
}

static int count_pass(struct runner *runner, const struct side *side,
		      struct sample *sample)
{
	struct launch launch = {
		.argv = side->words,
		.prepare = open_in_command,
		.data = runner,
		.quiet = true,
	};
	int error = launch_start(&launch);

	if (!error) {
		steering_start(&runner->steering, &launch);
		error = wait_for_command(&launch) ?:
				take_sample(runner, &launch, sample);
	}
	counting_close(&runner->counting);
	return error ?: check_status(runner, side, launch.status);
}

static void keep_sample(struct side *side, const struct selection *selection,
			const struct sample *sample)
{
	item_stats_add(side->stats, selection, sample->counts, sample->seconds,
		       &sample->used);
	account_add(&side->account, selection, sample->counts, &sample->used);
	measures_free(&side->measures);
	measures_take_counts(&side->measures, selection, side->stats,
			     &side->account);
	origin_set_command(&side->measures.ranks.origin, side->words);
}

/* A round that is interrupted counts for neither side. */
int runner_count(struct runner *runner, int first_side, bool warms_up)
{
	const struct selection *selection = &runner->comparison->selection;
	struct side *sides = runner->comparison->sides;
	struct sample samples[NR_SIDES] = {};
	int error = 0;

	for (int turn = 0; turn < NR_SIDES; turn++) {
		int side = (first_side + turn) % NR_SIDES;

		samples[side].counts = selection_new_counts(selection);
		for (runner->pass = 0;
		     sides[side].words && !error && !launch_interrupted() &&
		     runner->pass < selection->info->nr_passes;
		     runner->pass++)
			error = count_pass(runner, &sides[side],
					   &samples[side]);
	}
	for (int side = 0; side < NR_SIDES; side++) {
		if (sides[side].words && !error && !warms_up &&
		    !launch_interrupted())
			keep_sample(&sides[side], selection, &samples[side]);
		free(samples[side].counts);
	}
	return error;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

/* These return the command's status. */
static int run_traced(const struct side *side, const char *events,
		      const char *path)
{
	const struct options options = { .operands = side->words,
					 .events = *events ? (char *)events :
							     NULL,
					 .output = path,
					 .quiet = true,
					 .is_part_of_other = true };
	int status = subcommand_find("trace")->run(&options);

	return status < 0 ? status : input_rewind() ?: status;
}

static int run_benchmark(const struct side *side, const char *path)
{
	struct launch launch = { .argv = side->words, .quiet = true };

	environment_set("PERFCTR_BENCH_OUTPUT", "%s", path);
	return launch_start(&launch)		 ?:
		       wait_for_command(&launch) ?:
						   launch.status;
}

/* A process that finds the file written by another adds its pid to the name. */
static int check_one_writer(const struct side *side, const char *directory)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, NULL), others = 0;

	for (int i = 0; i < count; free(entries[i++]))
		others += !fnmatch(RESULT_NAME ".*", entries[i]->d_name, 0);
	if (count >= 0)
		free(entries);
	return others ?
		       fail("'%s' has benchmarks in several processes, and only one can be judged; compare each by itself",
			    side->operand) :
		       0;
}

int runner_collect(struct runner *runner, const struct side *side,
		   const char *events, struct measures *measures)
{
	struct measures run = {};
	struct inputs inputs = {};
	char path[PATH_MAX];
	int result;

	/* Nobody would answer a pause. */
	unsetenv(HANDOVER_COUNT);
	if (!runner->scratch && (asprintf(&runner->scratch, "%s/perfctr-XXXXXX",
					  getenv("TMPDIR") ?: P_tmpdir) < 0 ||
				 !mkdtemp(runner->scratch)))
		return fail(
			"cannot make a temporary directory: %m; point TMPDIR elsewhere");
	snprintf(path, sizeof(path), "%s/" RESULT_NAME, runner->scratch);
	result = events ? run_traced(side, events, path) :
			  run_benchmark(side, path);
	if (result >= 0)
		result = check_status(runner, side, result) ?:
				 events ?
				 0 :
				 check_one_writer(side, runner->scratch);
	if (!result && !launch_interrupted()) {
		result = access(path, F_OK) ? -ENODATA :
					      inputs_add(&inputs, path);
		if (!result)
			result = events ? measures_load_trace(&run, &inputs) :
					  measures_load_json(&run, &inputs);
		if (!result)
			measures_add_run(measures, &run);
	}
	measures_free(&run);
	inputs_free(&inputs);
	remove_tree(path);
	return result;
}

void runner_close(struct runner *runner)
{
	if (runner->scratch)
		remove_tree(runner->scratch);
	free(runner->scratch);
	steering_close(&runner->steering);
}
