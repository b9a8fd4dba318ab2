// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lines the two sides' measures up, judges each pair, and says why. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "compare.h"
#include "lib/util/quote.h"

#define MAX_GROWN_REGIONS 5
/* Of that of the region which grew most. */
#define LEAST_SHARE_OF_GROWTH 0.01

static struct pair make_pair(const struct measure *a, const struct measure *b)
{
	struct pair pair = { .of = { a, b }, .any = a ?: b, .limit = NAN };

	for (int side = 0; side < NR_SIDES; side++)
		pair.stats[side] =
			pair.of[side] ? pair.of[side]->stats :
					(struct stats){
						.runs = 1,
						.status = PERFCTR_STATUS_PARTIAL
					};
	return pair;
}

/* With @event, only its regions. */
static struct pair *line_up(const struct measures *a, const struct measures *b,
			    const char *event, unsigned int *count)
{
	struct pair *pairs =
		allocated(calloc(a->count + b->count + 1, sizeof(*pairs)));

	*count = 0;
	for (unsigned int i = 0; i < a->count + b->count; i++) {
		bool is_of_a = i < a->count;
		const struct measure *own = is_of_a ? a->all[i] :
						      b->all[i - a->count];
		const struct measure *other =
			measures_find(is_of_a ? b : a, own->region, own->name);

		if (event && (!*own->region || strcasecmp(own->name, event)))
			continue;
		if (is_of_a || !other)
			pairs[(*count)++] = is_of_a ? make_pair(own, other) :
						      make_pair(NULL, own);
	}
	return pairs;
}

static bool has_regions(const struct measures *measures)
{
	return measures->kind != MEASURES_OF_COUNTS;
}

/* A side that could not have had it is no side that lost it. */
static bool is_comparable(const struct comparison *comparison,
			  const struct pair *pair)
{
	const struct measures *other =
		&comparison->sides[pair->of[SIDE_A] ? SIDE_B : SIDE_A].measures;
	const char *events = comparison->options->events;

	if (pair->of[SIDE_A] && pair->of[SIDE_B])
		return true;
	if (!*pair->any->region)
		return !pair->any->is_metric && !has_regions(other) &&
		       !has_regions(&comparison
					     ->sides[pair->of[SIDE_A] ? SIDE_A :
									SIDE_B]
					     .measures) &&
		       (!events || !pair->of[SIDE_A]);
	return has_regions(other) && !pair->any->is_metric;
}

static bool is_wanted(const struct comparison *comparison,
		      const struct pair *pair)
{
	const struct side *sides = comparison->sides;
	char *rest, *name;

	if (!comparison->options->events || sides[SIDE_A].stats ||
	    sides[SIDE_B].stats)
		return true;
	rest = strdupa(comparison->options->events);
	while ((name = strtok_r(rest, ", \t\r\n", &rest)))
		if (!strncasecmp(pair->any->name, name, strlen(name)) &&
		    strchr(":", pair->any->name[strlen(name)]))
			return true;
	return false;
}

/* CPU time from another day is too rough for more than a plain case. */
static enum verdict judge_kernel(const struct comparison *comparison,
				 double limit)
{
	const struct side *a = &comparison->sides[SIDE_A],
			  *b = &comparison->sides[SIDE_B];
	const struct coverage *before = &a->measures.coverage,
			      *after = &b->measures.coverage;

	if (a->stats && b->stats)
		return change_verdict_on_kernel(&a->account, &b->account,
						limit);
	return before->cpu_ns && after->missed_ns[GAP_KERNEL] >
					 before->missed_ns[GAP_KERNEL] +
						 before->cpu_ns *
							 fmax(limit / 100, 1) +
						 3 * account_tick_ns() ?
		       VERDICT_BLIND :
		       VERDICT_PASS;
}

static enum verdict judge(const struct comparison *comparison,
			  const struct pair *pair)
{
	const struct side *sides = comparison->sides;
	const struct measure *a = pair->of[SIDE_A], *b = pair->of[SIDE_B];
	bool is_exact =
		event_is_steady(pair->any->name) &&
		pair->any->coverage.modes == COVERAGE_USER &&
		!(pair->stats[SIDE_A].status | pair->stats[SIDE_B].status);
	enum verdict verdict;

	verdict = change_verdict(
		&pair->stats[SIDE_A], &pair->stats[SIDE_B], pair->limit,
		is_exact || (!sides[SIDE_A].words && !sides[SIDE_B].words));
	if (verdict != VERDICT_NONE && (sides[SIDE_A].measures.is_incomplete ||
					sides[SIDE_B].measures.is_incomplete))
		return VERDICT_INCOMPLETE;
	if (verdict == VERDICT_PASS && (a->is_blind || b->is_blind))
		return judge_kernel(comparison, pair->limit);
	return verdict;
}

/* A saved run that has no spread cannot tell a change in a noisy event from noise. */
static void choose_scope(struct comparison *comparison)
{
	struct limits *limits = &comparison->limits;
	bool has_single_run = false;

	for (int side = 0; side < NR_SIDES; side++)
		has_single_run |=
			!comparison->sides[side].stats &&
			(comparison->sides[side].measures.runs < 2 ||
			 has_regions(&comparison->sides[side].measures));
	limits->prefers_steady = false;
	limits->lacks_whole_run = true;
	for (unsigned int i = 0; i < comparison->nr_pairs; i++) {
		const struct measure *measure = comparison->pairs[i].any;

		limits->prefers_steady |= has_single_run &&
					  !comparison->options->events &&
					  event_is_steady(measure->name);
		limits->lacks_whole_run &= !!*measure->region;
	}
}

void comparison_judge(struct comparison *comparison)
{
	struct pair *pairs;
	unsigned int i, count;

	free(comparison->pairs);
	pairs = comparison->pairs = line_up(&comparison->sides[SIDE_A].measures,
					    &comparison->sides[SIDE_B].measures,
					    NULL, &count);
	comparison->nr_pairs = 0;
	for (i = 0; i < count; i++)
		if (is_comparable(comparison, &pairs[i]) &&
		    is_wanted(comparison, &pairs[i]))
			pairs[comparison->nr_pairs++] = pairs[i];
	choose_scope(comparison);
	for (i = 0; i < comparison->nr_pairs; i++) {
		struct pair *pair = &pairs[i];

		pair->limit = limits_find(&comparison->limits, pair->any);
		/* A new region has no baseline to be held to. */
		if (*pair->any->region && !pair->of[SIDE_A])
			pair->limit = NAN;
		pair->verdict = judge(comparison, pair);
	}
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_PASS] = "pass",
		[VERDICT_UNSURE] = "unsure",
		[VERDICT_UNSURE_OF_KERNEL] = "unsure",
		[VERDICT_FAIL] = "fail",
		[VERDICT_INCOMPLETE] = "incomplete",
		[VERDICT_BLIND] = "incomplete",
	};

	return names[verdict];
}

static void explain(FILE *out, const struct comparison *comparison,
		    const struct pair *pair, const char *name)
{
	const struct measures *a = &comparison->sides[SIDE_A].measures;
	const struct measures *b = &comparison->sides[SIDE_B].measures;
	const char *of_a = a->coverage.left_out ?: "",
		   *of_b = b->coverage.left_out ?: "";

	if (pair->verdict == VERDICT_FAIL)
		fprintf(out, "%s grew by more than %g%%", name, pair->limit);
	else if (pair->verdict == VERDICT_UNSURE)
		fprintf(out,
			"cannot tell in %u runs whether %s grew by more than %g%%; raise -r or the limit, or choose a steadier event",
			a->runs > b->runs ? a->runs : b->runs, name,
			pair->limit);
	else if (pair->verdict != VERDICT_INCOMPLETE)
		fprintf(out,
			"cannot judge %s: it counts user mode, and CPU time grew from %s to %s, %s the kernel; end its name in :uk to count that, or in :u to judge user mode alone",
			name, number_duration(a->coverage.cpu_ns).text,
			number_duration(b->coverage.cpu_ns).text,
			pair->verdict == VERDICT_BLIND ? "with more in" :
							 "perhaps in");
	else if (!pair->of[SIDE_A] || !pair->of[SIDE_B])
		fprintf(out,
			"cannot judge %s: only %c has it; save the baseline again, or choose with -e",
			name, pair->of[SIDE_A] ? 'A' : 'B');
	else if (*of_a || *of_b)
		fprintf(out,
			"cannot judge %s: %s outlived command %c, or ran during its pause; make the command wait for its children",
			name, *of_a ? of_a : of_b, *of_a ? 'A' : 'B');
	else
		fprintf(out,
			"cannot judge %s: its count is incomplete; leave it out, or count fewer events",
			name);
}

char *pair_explain(const struct comparison *comparison, const struct pair *pair)
{
	const char *region = pair->any->region;
	char *text = NULL, *name;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	if (asprintf(&name, "%s%s%s", pair->any->name, *region ? " in " : "",
		     region) < 0)
		fatal("out of memory");
	explain(out, comparison, pair, name);
	free(name);
	return allocated(fclose(out) ? NULL : text);
}

static long double self_of(const struct pair *pair, int side)
{
	return pair->of[side] ? pair->of[side]->self : 0;
}

static long double growth_of(const struct pair *pair)
{
	return fmaxl(self_of(pair, SIDE_B) - self_of(pair, SIDE_A), 0);
}

static int most_growth_first(const void *a, const void *b)
{
	return (growth_of(a) < growth_of(b)) - (growth_of(a) > growth_of(b));
}

static bool is_within(const char *path, const char *region)
{
	size_t length = strlen(region);

	return !length ||
	       (!strncmp(path, region, length) && path[length] == '/');
}

char *pair_list_growth(const struct comparison *comparison,
		       const struct pair *pair,
		       const struct measures regions[NR_SIDES])
{
	const struct measures *a = regions->count ?
					   &regions[SIDE_A] :
					   &comparison->sides[SIDE_A].measures;
	const struct measures *b = regions->count ?
					   &regions[SIDE_B] :
					   &comparison->sides[SIDE_B].measures;
	const char *unit = pair->any->unit;
	unsigned int count, shown = 0;
	long double most = 0;
	struct pair *all = line_up(a, b, pair->any->name, &count);
	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	if (pair->verdict != VERDICT_FAIL || !has_regions(a) || !has_regions(b))
		count = 0;
	qsort(all, count, sizeof(*all), most_growth_first);
	for (struct pair *one = all;
	     one < all + count && growth_of(one) && shown < MAX_GROWN_REGIONS;
	     one++) {
		if (!is_within(one->any->region, pair->any->region))
			continue;
		if (!shown++)
			most = growth_of(one);
		if (growth_of(one) < most * LEAST_SHARE_OF_GROWTH)
			break;
		fputs("it grew in the region ", out);
		quote_terminal(out, one->any->region);
		fprintf(out, " by %s%s%s",
			show_value(growth_of(one), unit, false, 0).text,
			*unit ? " " : "", show_unit(unit, false));
		fprintf(out,
			self_of(one, SIDE_A) ? " (%+.2Lf%%)\n" : " (from 0)\n",
			100 * growth_of(one) / self_of(one, SIDE_A));
	}
	free(all);
	return allocated(fclose(out) ? NULL : text);
}
