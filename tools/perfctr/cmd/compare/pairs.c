// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lines the two sides' measures up, and judges each pair. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "compare.h"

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

static bool is_within(const char *path, const char *region)
{
	size_t length = strlen(region);

	return length ? !strncmp(path, region, length) && path[length] == '/' :
			*path;
}

struct pair *pairs_line_up(const struct measures *a, const struct measures *b,
			   const struct measure *outer, unsigned int *count)
{
	struct pair *pairs =
		allocated(calloc(a->count + b->count + 1, sizeof(*pairs)));

	*count = 0;
	for (unsigned int i = 0; i < a->count + b->count; i++) {
		bool is_of_a = i < a->count;
		const struct measure *own = is_of_a ? a->all[i] :
						      b->all[i - a->count];
		const struct measure *other;

		if (outer && (!is_within(own->region, outer->region) ||
			      strcasecmp(own->name, outer->name)))
			continue;
		other = measures_find(is_of_a ? b : a, own->region, own->name);
		if (is_of_a || !other)
			pairs[(*count)++] = is_of_a ? make_pair(own, other) :
						      make_pair(NULL, own);
	}
	return pairs;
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
		return !pair->any->is_metric && !measures_have_regions(other) &&
		       !measures_have_regions(
			       &comparison
					->sides[pair->of[SIDE_A] ? SIDE_A :
								   SIDE_B]
					.measures) &&
		       (!events || !pair->of[SIDE_A]);
	return measures_have_regions(other) && !pair->any->is_metric;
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
		has_single_run |= !comparison->sides[side].stats &&
				  (comparison->sides[side].measures.runs < 2 ||
				   measures_have_regions(
					   &comparison->sides[side].measures));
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
	pairs = comparison->pairs = pairs_line_up(
		&comparison->sides[SIDE_A].measures,
		&comparison->sides[SIDE_B].measures, NULL, &count);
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
