// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr compare: runs two commands by turns. */
#include "compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/progress.h"
#include "cli/subcommand.h"
#include "count/counting.h"
#include "run/input.h"
#include "run/launch.h"

#define DEFAULT_RUNS 10
/* A gate that is unsure doubles its runs, up to so many times those asked for. */
#define MAX_EXTENSION 8
#define BLANKS " \t"
#define SHELL_SYNTAX "|&;<>()$`\\\"'*?[#~{!\n"

/* As for diff: 1 is an answer, and 2 is the lack of one. */
#define EXIT_REGRESSION 1
#define EXIT_TROUBLE 2

/* One run, over all its passes. */
struct sample {
	struct perfctr_count *counts;
	struct run_usage used;
	double seconds;
};

struct session {
	struct comparison comparison;
	char **words[NR_SIDES];
	struct counting counting;
	unsigned int pass;
	struct sample samples[NR_SIDES];
	struct listing listing;
	const struct options *options;
	unsigned int runs;
};

static bool needs_shell(const char *command)
{
	command += strspn(command, BLANKS);
	return strpbrk(command, SHELL_SYNTAX) ||
	       memchr(command, '=', strcspn(command, BLANKS));
}

/* Returns one block, with the words after the pointers. */
static char **make_words(const char *command, bool shell)
{
	size_t size = strlen(command) + 1, room = size / 2 + 4, count = 0;
	char **words = allocated(calloc(1, room * sizeof(*words) + size));
	char *text = memcpy(words + room, command, size), *word;

	if (shell) {
		words[0] = "/bin/sh";
		words[1] = "-c";
		words[2] = text;
		return words;
	}
	while ((word = strsep(&text, BLANKS)))
		if (*word)
			words[count++] = word;
	return words;
}

static int take_commands(struct session *session, char **commands)
{
	enum side side;
	bool shell;

	if (!commands[SIDE_A] || !commands[SIDE_B] || commands[NR_SIDES])
		return fail_usage("give two commands, each in quotes");
	/* A shell adds to the counts, so both get one or neither does. */
	shell = needs_shell(commands[SIDE_A]) || needs_shell(commands[SIDE_B]);
	for (side = 0; side < NR_SIDES; side++) {
		if (!commands[side][strspn(commands[side], BLANKS)])
			return fail_usage("command %c is empty", 'A' + side);
		session->comparison.commands[side] = commands[side];
		session->words[side] = make_words(commands[side], shell);
	}
	return 0;
}

static int take_options(struct session *session, const struct options *options)
{
	static const char *const usual[] = { "task-clock", "page-faults",
					     "cycles",	   "instructions",
					     "branches",   "branch-misses",
					     NULL };
	struct selection *selection = &session->comparison.selection;
	int error =
		selection_parse(selection, options->events, options->metrics);

	if (error)
		return error;
	if (session->runs < 2)
		return fail_usage(
			"one run has no spread to compare by; give -r 2 or more");
	error = take_commands(session, options->operands);
	if (error)
		return error;
	error = selection_default(selection, usual);
	if (error)
		return error;
	error = selection_complete(
		selection,
		options->exact ? selection_exact_flags(selection) : 0);
	for (enum side side = 0; !error && side < NR_SIDES; side++) {
		session->comparison.stats[side] = item_stats_new(selection);
		session->samples[side].counts = selection_new_counts(selection);
	}
	return error;
}

static int open_in_command(void *data)
{
	struct session *session = data;
	const struct selection *selection = &session->comparison.selection;
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC |
			 (session->options->exact ? 0 : PERFCTR_SET_MULTIPLEX),
		.kernel_reads = 1,
	};

	if (counting_open(&session->counting, selection, session->pass,
			  &options))
		return counting_fail_open(&session->counting,
					  session->options->exact);
	return 0;
}

static int run_command(struct launch *launch)
{
	int error = launch_start(launch);

	if (error)
		return error;
	while (launch_wait(launch, input_watched(), -1) != LAUNCH_DONE)
		if (input_check())
			error = -EINVAL;
	if (error)
		return error;
	return input_rewind();
}

static int take_sample(struct session *session, const struct launch *launch,
		       struct sample *sample)
{
	const struct selection *selection = &session->comparison.selection;
	struct perfctr_count counts[selection->info->nr_counts];
	struct counting_row about;
	int error;

	perfctr_plan_clear(selection->plan, counts);
	error = counting_read(&session->counting, 0, counts, &about);
	if (error)
		return fail("cannot read the counts: %s", strerror(-error));
	sample->seconds = (session->pass ? sample->seconds : 0) +
			  (launch->ended_ns - launch->started_ns) / 1e9 /
				  selection->info->nr_passes;
	sample->used = (struct run_usage){ .usage = launch->usage };
	strcpy(sample->used.left_out, launch->left_running);
	run_usage_correct(&sample->used, selection, counts);
	counts_copy_pass(selection, session->pass, sample->counts, counts);
	return 0;
}

static int run_pass(struct session *session, enum side side)
{
	struct launch launch = {
		.argv = session->words[side],
		.prepare = open_in_command,
		.data = session,
		.quiet = true,
	};
	int error = run_command(&launch);

	if (!error)
		error = take_sample(session, &launch, &session->samples[side]);
	counting_close(&session->counting);
	if (error || !launch.status || session->options->ignore_failure ||
	    launch_interrupted())
		return error;
	return fail("'%s' exited with %d; fix it, or use --ignore-failure",
		    session->comparison.commands[side], launch.status);
}

static int run_once(struct session *session, enum side side)
{
	unsigned int nr_passes = session->comparison.selection.info->nr_passes;
	int error = 0;

	for (session->pass = 0;
	     !error && session->pass < nr_passes && !launch_interrupted();
	     session->pass++)
		error = run_pass(session, side);
	return error;
}

/* The order is A B, B A, A B..., so that a steady drift favours neither. */
static int run_rounds(struct session *session, unsigned int first,
		      unsigned int end)
{
	struct comparison *comparison = &session->comparison;
	unsigned int round, turn;
	enum side side;

	progress_start(first ? "Unsure, so comparing more" : "Comparing",
		       end - first);
	for (round = first; round < end; round++) {
		for (turn = 0; turn < NR_SIDES; turn++) {
			side = (round + turn) % NR_SIDES;
			if (run_once(session, side))
				return -ECANCELED;
			if (launch_interrupted())
				return 0;
		}
		for (side = 0;
		     round >= session->options->warmup && side < NR_SIDES;
		     side++) {
			const struct sample *sample = &session->samples[side];

			item_stats_add(comparison->stats[side],
				       &comparison->selection, sample->counts,
				       sample->seconds, &sample->used);
			account_add(&comparison->accounts[side],
				    &comparison->selection, sample->counts,
				    &sample->used);
		}
		progress_update(round + 1 - first);
	}
	return 0;
}

static bool more_runs_would_tell(const struct comparison *comparison)
{
	bool is_unsure = false;

	for (unsigned int i = 0;
	     i < selection_first_metric(&comparison->selection); i++) {
		enum verdict verdict = comparison_verdict(comparison, i);

		if (verdict == VERDICT_UNSURE ||
		    verdict == VERDICT_UNSURE_OF_KERNEL)
			is_unsure = true;
		else if (verdict != VERDICT_PASS)
			return false;
	}
	return is_unsure;
}

/* It looks only at each doubling, since every look is a chance to err. */
static int run_all(struct session *session)
{
	unsigned int runs = session->runs, done = 0;

	do {
		if (run_rounds(session, done, session->options->warmup + runs))
			return -ECANCELED;
		done = session->options->warmup + runs;
		runs *= 2;
	} while (!launch_interrupted() &&
		 runs <= MAX_EXTENSION * session->runs &&
		 more_runs_would_tell(&session->comparison));
	return 0;
}

static void explain_verdict(const struct comparison *comparison,
			    const char *name, enum verdict verdict)
{
	const struct account *a = &comparison->accounts[SIDE_A];
	const struct account *b = &comparison->accounts[SIDE_B];

	if (verdict == VERDICT_FAIL)
		fail("%s grew by more than %g%%", name, comparison->limit);
	else if (verdict == VERDICT_UNSURE)
		fail("cannot tell in %u runs whether %s grew by more than %g%%; raise -r or the limit, or choose a steadier event",
		     a->followed.runs, name, comparison->limit);
	else if (verdict == VERDICT_BLIND ||
		 verdict == VERDICT_UNSURE_OF_KERNEL)
		fail("cannot judge %s: it counts user mode, and CPU time grew from %s to %s, %s the kernel; end its name in :uk to count that, or in :u to judge user mode alone",
		     name, number_duration(a->followed.mean).text,
		     number_duration(b->followed.mean).text,
		     verdict == VERDICT_BLIND ? "with more in" : "perhaps in");
	else if (*a->left_out || *b->left_out)
		fail("cannot judge %s: %s outlived command %c; make the command wait for its children",
		     name, *a->left_out ? a->left_out : b->left_out,
		     *a->left_out ? 'A' : 'B');
	else
		fail("cannot judge %s: its count is incomplete; leave it out, or count fewer events",
		     name);
}

static int judge(const struct comparison *comparison)
{
	const struct selection *selection = &comparison->selection;
	int status = 0;

	for (unsigned int i = 0; i < selection_first_metric(selection); i++) {
		enum verdict verdict = comparison_verdict(comparison, i);

		if (verdict == VERDICT_NONE || verdict == VERDICT_PASS)
			continue;
		explain_verdict(comparison, selection_name(selection, i),
				verdict);
		if (status != EXIT_REGRESSION)
			status = verdict == VERDICT_FAIL ? EXIT_REGRESSION :
							   EXIT_TROUBLE;
	}
	return status;
}

static int run_and_print(struct session *session)
{
	const struct comparison *comparison = &session->comparison;
	int error = run_all(session);

	progress_clear();
	if (error || (comparison->stats[SIDE_A]->runs &&
		      comparison_print(&session->listing, comparison)))
		return EXIT_TROUBLE;
	/* A gate that was cut short has not passed. */
	return launch_interrupted() ? 128 + launch_interrupted() :
				      judge(comparison);
}

/* Any word of either command may name a file that it reads. */
static int open_files(struct session *session)
{
	const char *const *commands = session->comparison.commands;
	char *both, **words;
	int error;

	if (asprintf(&both, "%s %s", commands[SIDE_A], commands[SIDE_B]) < 0)
		return fail("out of memory");
	for (char *at = both; (at = strpbrk(at, SHELL_SYNTAX));)
		*at = ' ';
	words = make_words(both, false);
	error = input_keep(session->options->operands);
	if (!error)
		error = listing_open(&session->listing, session->options,
				     words);
	free(words);
	free(both);
	return error;
}

static int run_compare(const struct options *options)
{
	struct session session = {
		.comparison.selection.allows_times = true,
		.comparison.limit = options->fail_above,
		.options = options,
		.runs = options->repeat ?: DEFAULT_RUNS,
	};
	int status = EXIT_TROUBLE;

	if (!take_options(&session, options) && !open_files(&session))
		status = run_and_print(&session);
	if (listing_close(&session.listing))
		status = EXIT_TROUBLE;
	for (enum side side = 0; side < NR_SIDES; side++) {
		free(session.words[side]);
		free(session.samples[side].counts);
		free(session.comparison.stats[side]);
	}
	selection_free(&session.comparison.selection);
	return status;
}

SUBCOMMAND(
	compare, .summary = "show how the counts of two commands differ",
	.usage = "'COMMAND A' 'COMMAND B'",
	.help = "Run two commands by turns, and show how each count changes from A to B.\v"
		"Each runs 10 times unless -r is given.\n\n"
		"Example: perfctr compare -e instructions --fail-above 1 ./old ./new",
	.operands = OPERANDS_WORDS, .run = run_compare);
