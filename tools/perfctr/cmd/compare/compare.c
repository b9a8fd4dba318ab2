// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr compare: chooses how to measure its commands, and runs them until it can tell. */
#include "compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/subcommand.h"
#include "run/input.h"

#define DEFAULT_RUNS 10
/* A gate that is unsure doubles its runs, up to so many times those asked for. */
#define MAX_EXTENSION 8

/* As for diff: 1 is an answer, and 2 is the lack of one. */
#define EXIT_REGRESSION 1
#define EXIT_TROUBLE 2

struct session {
	struct comparison comparison;
	struct runner runner;
	struct listing listing;
	const struct measures *baseline; /* a saved side, or NULL */
	bool has_commands;
	/* The commands are traced with these events, or give their own results. */
	char *events;
	bool is_traced, is_benchmark;
	unsigned int runs, warmup;
	struct measures regions[NR_SIDES];
};

/* Those that the baseline has values of, with commas between. */
static char *list_events(const struct measures *baseline)
{
	struct measures seen = {};
	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	for (unsigned int i = 0; i < baseline->count; i++) {
		const struct measure *measure = baseline->all[i];

		if (measure->is_metric ||
		    measures_find(&seen, "", measure->name) ||
		    (*measure->region && !strcmp(measure->name, "time")))
			continue;
		fprintf(out, "%s%s", seen.count ? "," : "", measure->name);
		measures_get(&seen, "", measure->name, "");
	}
	fputs(seen.count ? "" : "none", out);
	measures_free(&seen);
	return allocated(fclose(out) ? NULL : text);
}

static int choose_events(struct session *session, const struct options *options)
{
	static const char *const usual[] = { "task-clock", "page-faults",
					     "cycles",	   "instructions",
					     "branches",   "branch-misses",
					     NULL };
	struct comparison *comparison = &session->comparison;
	struct selection *selection = &comparison->selection;
	int error;

	if (options->events || session->baseline)
		session->events = options->events ?
					  allocated(strdup(options->events)) :
					  list_events(session->baseline);
	if (session->is_traced || session->is_benchmark)
		return options->metrics || options->paused || options->exact ?
			       fail_usage(
				       "-M, --exact and --paused are for whole commands, not for regions; leave them out") :
			       0;
	error = selection_parse(selection, session->events, options->metrics) ?:
			selection_default(selection, usual)		      ?:
			selection_complete(
				selection,
				options->exact ?
					selection_exact_flags(selection) :
					0);
	for (int i = 0; !error && i < NR_SIDES; i++)
		if (comparison->sides[i].words)
			comparison->sides[i].stats = item_stats_new(selection);
	session->runner.steering =
		(struct steering){ .countings = &session->runner.counting,
				   .nr_countings = 1,
				   .target = &session->runner.target,
				   .starts_paused = options->paused };
	return error ?: steering_open(&session->runner.steering);
}

static int take_options(struct session *session, const struct options *options)
{
	int error =
		limits_parse(&session->comparison.limits, options->fail_above) ?:
			operands_take(&session->comparison);
	const struct side *sides = session->comparison.sides;
	const struct side *saved =
		&sides[sides[SIDE_A].words ? SIDE_B : SIDE_A];
	const struct measures *baseline = saved->words ? NULL :
							 &saved->measures;

	session->baseline = baseline;
	session->has_commands = sides[SIDE_A].words || sides[SIDE_B].words;
	if (error || !session->has_commands)
		return error;
	session->is_benchmark = baseline && baseline->kind == MEASURES_OF_BENCH;
	session->is_traced =
		baseline ? baseline->kind == MEASURES_OF_TRACE :
			   limits_name_regions(&session->comparison.limits);
	/* Against a saved result, the first run tells whether more are needed. */
	session->runs = options->repeat ?: baseline ? 1 : DEFAULT_RUNS;
	session->warmup = options->warmup != NOT_GIVEN ? options->warmup :
							 session->runs > 1;
	return choose_events(session, options);
}

static int collect_round(struct session *session, unsigned int round)
{
	for (int turn = 0; turn < NR_SIDES && !launch_interrupted(); turn++) {
		struct side *side =
			&session->comparison.sides[(round + turn) % NR_SIDES];
		struct measures unused = {};
		int error = 0;

		if (side->words)
			error = runner_collect(&session->runner, side,
					       session->is_benchmark ? NULL :
					       session->events	     ?:
								       "",
					       round < session->warmup ?
						       &unused :
						       &side->measures);
		measures_free(&unused);
		if (error == -ENODATA)
			return fail(
				"'%s' has no %s", side->operand,
				session->is_benchmark ?
					"benchmarks; see perfctr_bench(3)" :
					"regions; see perfctr_region_begin(3)");
		if (error)
			return error;
	}
	return 0;
}

/* The order is A B, B A, A B..., so that a steady drift favours neither. */
static int run_rounds(struct session *session, unsigned int first,
		      unsigned int end)
{
	int error = 0;

	progress_start(first ? "Unsure, so comparing more" : "Comparing",
		       end - first);
	for (unsigned int round = first;
	     !error && round < end && !launch_interrupted(); round++) {
		if (session->is_traced || session->is_benchmark)
			error = collect_round(session, round);
		else
			error = runner_count(&session->runner, round % NR_SIDES,
					     round < session->warmup);
		progress_update(round + 1 - first);
	}
	progress_clear();
	comparison_judge(&session->comparison);
	return error;
}

static bool more_runs_would_tell(const struct comparison *comparison)
{
	bool is_unsure = false;

	for (unsigned int i = 0; i < comparison->nr_pairs; i++) {
		enum verdict verdict = comparison->pairs[i].verdict;

		if (verdict == VERDICT_UNSURE ||
		    verdict == VERDICT_UNSURE_OF_KERNEL)
			is_unsure = true;
		else if (verdict > VERDICT_PASS)
			return false;
	}
	return is_unsure;
}

/* It looks only at each doubling, since every look is a chance to err. */
static int run_all(struct session *session)
{
	unsigned int runs = session->runs, done = 0;
	unsigned int least = session->comparison.options->repeat ?:
								   DEFAULT_RUNS;

	do {
		if (run_rounds(session, done, session->warmup + runs))
			return -ECANCELED;
		done = session->warmup + runs;
		runs = runs < least ? least : 2 * runs;
	} while (!launch_interrupted() && runs <= MAX_EXTENSION * least &&
		 more_runs_would_tell(&session->comparison));
	return 0;
}

/* One more run of each, traced, shows where two commands differ. */
static void trace_failure(struct session *session)
{
	const struct comparison *comparison = &session->comparison;
	const struct pair *pair = comparison->pairs,
			  *end = pair + comparison->nr_pairs;

	while (pair < end &&
	       (pair->verdict != VERDICT_FAIL || pair->any->is_metric ||
		strstr(pair->any->name, "_time")))
		pair++;
	if (pair == end || !comparison->sides[SIDE_A].stats ||
	    !comparison->sides[SIDE_B].stats)
		return;
	for (int i = 0; i < NR_SIDES; i++) {
		if (!runner_collect(&session->runner, &comparison->sides[i],
				    pair->any->name, &session->regions[i]))
			continue;
		measures_free(&session->regions[SIDE_A]);
		return;
	}
}

static void warn_of_differences(const struct comparison *comparison)
{
	const struct origin *a =
		&comparison->sides[SIDE_A].measures.ranks.origin;
	const struct origin *b =
		&comparison->sides[SIDE_B].measures.ranks.origin;

	if (!*a->cpuid || !*b->cpuid)
		warn_user(
			"%s does not say which CPU model it is from; save it again",
			comparison->sides[*a->cpuid ? SIDE_B : SIDE_A].operand);
	else if (strcmp(a->cpuid, b->cpuid) ||
		 strcmp(a->cpu_model, b->cpu_model))
		warn_user(
			"A is from another CPU model (%s, %s) than B (%s, %s), where even instructions may differ; save the baseline on this one",
			a->cpu_model, a->cpuid, b->cpu_model, b->cpuid);
}

static void tell_failure(const struct pair *pair, const char *line,
			 bool is_growth, void *data)
{
	int *status = data;

	tell_user("%s%s", is_growth ? "  " : "", line);
	if (*status != EXIT_REGRESSION)
		*status = pair->verdict == VERDICT_FAIL ? EXIT_REGRESSION :
							  EXIT_TROUBLE;
}

static int conclude(const struct session *session)
{
	const struct comparison *comparison = &session->comparison;
	int status = limits_check_used(&comparison->limits) ? EXIT_TROUBLE : 0;

	comparison_for_each_failure(comparison, session->regions, tell_failure,
				    &status);
	return status;
}

static int run_and_print(struct session *session)
{
	struct comparison *comparison = &session->comparison;
	bool is_shared = false;

	if (session->has_commands && run_all(session))
		return EXIT_TROUBLE;
	comparison_judge(comparison);
	for (unsigned int i = 0; i < comparison->nr_pairs; i++)
		is_shared |= comparison->pairs[i].of[SIDE_A] &&
			     comparison->pairs[i].of[SIDE_B];
	if (!is_shared && !launch_interrupted()) {
		fail("A and B have no event in common; save both with the same -e, as the same user");
		return EXIT_TROUBLE;
	}
	if (!launch_interrupted())
		trace_failure(session);
	if (is_shared &&
	    comparison_print(&session->listing, comparison, session->regions))
		return EXIT_TROUBLE;
	/* A gate that was cut short has not passed. */
	if (launch_interrupted())
		return 128 + launch_interrupted();
	if (session->baseline)
		warn_of_differences(comparison);
	return conclude(session);
}

static int open_files(struct session *session, const struct options *options)
{
	char **words = operands_words(options->operands);
	int error = 0;

	if (options->output &&
	    output_would_replace(options->output, options->operands))
		error = fail(
			"%s is an input of this run too; name another output",
			options->output);
	if (!error && session->has_commands)
		error = input_keep(options->operands);
	if (!error)
		error = listing_open(&session->listing, options, words);
	free(words);
	return error;
}

static int run_compare(const struct options *options)
{
	struct session session = {
		.comparison = { .options = options,
				.selection.allows_times = true },
		.runner.comparison = &session.comparison,
	};
	struct comparison *comparison = &session.comparison;
	int status = EXIT_TROUBLE;

	if (!take_options(&session, options) && !open_files(&session, options))
		status = run_and_print(&session);
	if (listing_close(&session.listing))
		status = EXIT_TROUBLE;
	runner_close(&session.runner);
	for (int i = 0; i < NR_SIDES; i++) {
		free(comparison->sides[i].words);
		free(comparison->sides[i].stats);
		measures_free(&comparison->sides[i].measures);
		measures_free(&session.regions[i]);
	}
	free(comparison->pairs);
	free(session.events);
	limits_free(&comparison->limits);
	selection_free(&comparison->selection);
	return status;
}

static const char *const formats[] = { "text",	   "csv",   "json",
				       "markdown", "junit", NULL };

SUBCOMMAND(
	compare,
	.summary = "show how the counts of two commands or saved results differ",
	.usage = "A B",
	.help = "Show how each count changes from A to B. Each is a command in quotes, JSON "
		"from perfctr stat or from a benchmark, or a trace.\v"
		"Two commands run by turns, 10 times unless -r is given. Against a saved result, "
		"a command runs once if that settles it.\n\n"
		"Example: perfctr compare --fail-above instructions=1 base.json ./new",
	.operands = OPERANDS_WORDS, .formats = formats, .run = run_compare);
