/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * request.c takes what is asked for, finish.c finds what of it can be counted,
 * groups.c packs that into groups that fit the counters, and sets.c writes them out.
 */
#ifndef PROFILE_PLAN_PLAN_H
#define PROFILE_PLAN_PLAN_H

#include <perfctr/plan.h>

#include "../events/list.h"
#include "../metrics/internal.h"

#define MAX_COUNTS PERFCTR_PLAN_MAX_COUNTS
#define MAX_METRICS PERFCTR_PLAN_MAX_METRICS

/* How a metric was asked for. */
struct metric_request {
	bool is_sum;
	bool with_kernel;
	/* As a member of a group, so it may be left out for any reason. */
	bool is_optional;
};

/* Where a count is on the counters. */
struct place {
	unsigned short group; /* from 1; 0 for none */
	unsigned short pass;
};

struct perfctr_plan {
	struct perfctr_plan_info info;
	unsigned int flags;
	struct perfctr_metric *metrics[MAX_METRICS];
	struct metric_request requests[MAX_METRICS];
	char **refusals;
	bool is_refused[MAX_COUNTS];
	unsigned int event_of[MAX_COUNTS];
	struct place places[MAX_COUNTS];
	void *sets;
};

static inline unsigned int plan_nr_events(const struct perfctr_plan *plan)
{
	return perfctr_event_list_size(plan->info.events);
}

static inline int plan_fail_memory(void)
{
	return error_explain(ENOMEM, "cannot plan the events: out of memory");
}

/* Keeps the message of the last failure as a reason. */
int plan_note_refusal(struct perfctr_plan *plan);

/* Does the module say that the machine lacks it? It then leaves a message. */
bool plan_lacks_event(const struct named_event *named);

int plan_add_metric(struct perfctr_plan *plan, struct perfctr_metric *metric,
		    struct metric_request request);

/* Gives each count its place, and binds the metrics to the counts of a group. */
int plan_make_groups(struct perfctr_plan *plan, bool has_metrics);

int plan_make_sets(struct perfctr_plan *plan);

#endif
