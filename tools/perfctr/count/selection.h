/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events and metrics that the user asked for, or the defaults. */
#ifndef TOOL_SELECTION_H
#define TOOL_SELECTION_H

#include <perfctr/plan.h>
#include <stdbool.h>

#include "lib/util/number.h"
#include "metric_tree.h"

/* What perf calls tool events: they are measured without a counter. */
enum run_time {
	TIME_DURATION,
	TIME_USER,
	TIME_SYSTEM,
	NR_RUN_TIMES
};

/* Start from zero, and set @allows_times if the subcommand measures them. */
struct selection {
	bool allows_times;
	struct perfctr_plan *plan;
	const struct perfctr_plan_info *info;
	struct perfctr_event_list *events;
	enum run_time times[NR_RUN_TIMES];
	unsigned int nr_times;
	/* Without the sums. Each comes right after its parent or its siblings. */
	struct tree_node *metrics;
	unsigned int nr_metrics;
	bool has_default_metrics;
	bool lacks_pmu; /* so the default events are software ones */
};

/* The value of --definitions, or NULL. Commands get them too. */
int selection_load_definitions(const char *paths);

/* The values of -e and -M, or NULL. */
int selection_parse(struct selection *selection, const char *events,
		    const char *metrics);

/* That is, has the user CAP_PERFMON? */
bool selection_may_count_kernel(void);

/* If nothing was asked for, takes those of @names that can be counted here. */
int selection_default(struct selection *selection, const char *const *names);

/* Adds those of @names, which end with NULL, that can be counted here. */
int selection_add_available(struct selection *selection,
			    const char *const *names);

/*
 * Adds the events that the metrics need. If no metric was asked for, takes the
 * built-in ones that the events allow. @flags are those of perfctr_plan_finish().
 */
int selection_complete(struct selection *selection, unsigned int flags);

/* The flags for --exact, on a command that can be repeated. */
unsigned int selection_exact_flags(const struct selection *selection);

unsigned int selection_nr_events(const struct selection *selection);

/* Room for every count of the plan, cleared, for free(). */
struct perfctr_count *selection_new_counts(const struct selection *selection);

/* The items are the events, the times, the events that are sums, and the metrics. */
unsigned int selection_first_metric(const struct selection *selection);
/* That of a sum or a metric; otherwise NULL. */
const struct perfctr_metric *selection_metric(const struct selection *selection,
					      unsigned int item);
/* Returns NR_RUN_TIMES for an event or a metric. */
enum run_time selection_time(const struct selection *selection,
			     unsigned int item);
unsigned int selection_size(const struct selection *selection);
const char *selection_name(const struct selection *selection,
			   unsigned int item);
const char *selection_unit(const struct selection *selection,
			   unsigned int item);
/* A value and its unit as people read them. @decimals is for a plain count. */
struct number_text show_value(long double value, const char *unit,
			      bool is_metric, int decimals);
const char *show_unit(const char *unit, bool is_metric);
/* The width of the longest name. */
int selection_width(const struct selection *selection);

void selection_free(struct selection *selection);

#endif
