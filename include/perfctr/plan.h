/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Decides how events and metrics go on the counters. Link with libperfctr-profile.
 *
 *	struct perfctr_plan *plan = perfctr_plan_new();
 *	perfctr_plan_add_metrics(plan, "TopdownL1,gflops");
 *	perfctr_plan_finish(plan, 0);
 *	... open each of its sets with PERFCTR_SET_MULTIPLEX, work, read them ...
 *	perfctr_metric_evaluate(info->metrics[0], counts, seconds, &value);
 *
 * The events of one metric are on the counters together. An event that several
 * groups need is counted in each, so there may be more counts than events.
 *
 * Calls fail with NULL or -1 and set errno; perfctr_error_message() explains.
 */
#ifndef PERFCTR_PLAN_H
#define PERFCTR_PLAN_H

#include <perfctr/metrics.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define PERFCTR_PLAN_MAX_COUNTS 256
#define PERFCTR_PLAN_MAX_METRICS 256

struct perfctr_plan;

/**
 * struct perfctr_planned_set - what to give to perfctr_set_open_events()
 * @pass: the run in which to count it, from 0
 * @nr_events: how many
 * @events: with their groups
 * @names: their names
 * @positions: where each belongs among the plan's counts
 */
struct perfctr_planned_set {
	unsigned int pass;
	unsigned int nr_events;
	const struct perfctr_set_event *events;
	const char *const *names;
	const unsigned int *positions;
};

/**
 * struct perfctr_plan_info - a plan; all but @events is filled when it is finished
 * @events: each once. The caller may add to it until then.
 * @nr_counts: the first counts are those of @events, and the rest repeat some
 * @event_of: for each count, its place in @events
 * @metrics: bound to the counts, and kept by the plan
 * @nr_metrics: how many
 * @nr_sums: the first metrics stand for events that are sums, like PAPI_DP_OPS
 * @sets: in the order of their passes
 * @nr_sets: how many
 * @nr_passes: 1, unless PERFCTR_PLAN_PASSES was given
 * @refusals: why each event or metric that is not supported is not
 * @nr_refusals: how many
 */
struct perfctr_plan_info {
	struct perfctr_event_list *events;
	unsigned int nr_counts;
	const unsigned int *event_of;
	struct perfctr_metric *const *metrics;
	unsigned int nr_metrics;
	unsigned int nr_sums;
	const struct perfctr_planned_set *sets;
	unsigned int nr_sets;
	unsigned int nr_passes;
	const char *const *refusals;
	unsigned int nr_refusals;
};

/**
 * perfctr_plan_new() - begin a plan
 *
 * Return: a plan for perfctr_plan_free(), or NULL.
 */
struct perfctr_plan *perfctr_plan_new(void);

/**
 * perfctr_plan_free() - free a plan with its list and metrics
 * @plan: or NULL
 */
void perfctr_plan_free(struct perfctr_plan *plan);

/**
 * perfctr_plan_info() - look at a plan
 * @plan: the plan, which keeps the result up to date
 */
const struct perfctr_plan_info *
perfctr_plan_info(const struct perfctr_plan *plan);

/**
 * perfctr_plan_add_events() - ask for events
 * @plan: the plan
 * @names: as for perfctr_event_list_add(). One may be a sum, or one that this
 *	machine lacks.
 *
 * Return: 0, or -1 as for perfctr_event_list_add().
 */
int perfctr_plan_add_events(struct perfctr_plan *plan, const char *names);

/**
 * perfctr_plan_add_metrics() - ask for metrics
 * @plan: the plan
 * @names: with commas between: metrics or groups, which may end in :uk to include
 *	the kernel, and formulas as name=expression, which may name each other
 *
 * Return: 0, or -1 as for perfctr_metric_new(), or with E2BIG.
 */
int perfctr_plan_add_metrics(struct perfctr_plan *plan, const char *names);

/* The sets will count whole CPUs, and so may have uncore events. */
#define PERFCTR_PLAN_CPUS 0x01
/* They will count all of them, and be read as whole sockets. */
#define PERFCTR_PLAN_SYSTEM_WIDE 0x02
/* What does not fit goes into further passes, instead of taking turns. */
#define PERFCTR_PLAN_PASSES 0x04
/* Fail if anything is not supported. */
#define PERFCTR_PLAN_STRICT 0x08
/* If no metric was asked for, take the built-in ones that the events allow. */
#define PERFCTR_PLAN_BUILTINS 0x10
/* Make no groups for the metrics, so that each event has one count. */
#define PERFCTR_PLAN_NO_GROUPS 0x20

/**
 * perfctr_plan_finish() - add the metrics' events, and make the sets
 * @plan: the plan, which takes no more after this
 * @flags: PERFCTR_PLAN_* bits
 *
 * To learn what fits, it opens sets on the calling thread for a moment.
 *
 * Return: 0, or -1 as for perfctr_metric_bind(), or with EOPNOTSUPP if nothing can
 * be counted.
 */
int perfctr_plan_finish(struct perfctr_plan *plan, unsigned int flags);

/**
 * perfctr_plan_finish_stored() - instead, find the metrics' events in a result
 * @plan: the plan. Members of a group whose events are missing are left out.
 * @names: the events that were counted
 * @nr_names: how many
 *
 * Return: 0, or -1 as for perfctr_metric_bind_names().
 */
int perfctr_plan_finish_stored(struct perfctr_plan *plan,
			       const char *const *names, unsigned int nr_names);

/**
 * perfctr_plan_clear() - zero the counts, and mark those that are not supported
 * @plan: a finished plan
 * @counts: nr_counts of them
 */
void perfctr_plan_clear(const struct perfctr_plan *plan,
			struct perfctr_count *counts);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
