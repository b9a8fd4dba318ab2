/* SPDX-License-Identifier: GPL-2.0 */
/* From an event as it was asked for to perf's attributes. */
#ifndef PERFCTR_EVENT_H
#define PERFCTR_EVENT_H

#include <linux/perfctr_set.h>

#include "pmu.h"

enum event_kind {
	EVENT_CORE,
	EVENT_SOFTWARE,
	EVENT_TSC,
	EVENT_CORE_TYPE_CLOCK, /* see hybrid.h */
	EVENT_SYSTEM, /* uncore or energy */
};

struct event {
	struct perfctr_set_event spec;
	enum event_kind kind;
	/* The only core PMU to count on, or NULL for all of them. */
	const struct core_pmu *only;
	/* It is sampled in the kernel too, and shown where that was entered. */
	bool charges_user;
	/* It means different things on core types that the driver mixes. */
	bool is_ambiguous;
	/* Of an uncore or energy PMU: see struct named_pmu. */
	unsigned int scope;
	atomic64_t missed;
	atomic64_t throttled;
};

struct counter_set;

bool pctr_event_is_timer(const struct perfctr_set_event *spec);

/* Checks event->spec against the machine, the limits and the policy. */
int pctr_event_resolve(struct counter_set *set, struct event *event,
		       struct perfctr_set_reply *why);

/* The part of that which is about the period. */
int pctr_event_check_period(const struct counter_set *set,
			    const struct event *event,
			    struct perfctr_set_reply *why);

/*
 * Fills @attr for one PMU; @pmu is NULL unless the event is one for each core
 * type. Clears *@user_read if the event rules it out. -ENOENT if the PMU cannot
 * count it.
 */
int pctr_event_attr(const struct counter_set *set, const struct event *event,
		    const struct core_pmu *pmu, bool *user_read,
		    struct perf_event_attr *attr);

/* The same for a core event that only counts, from now on and on one thread. */
int pctr_event_trial_attr(const struct counter_set *set,
			  const struct event *event, const struct core_pmu *pmu,
			  struct perf_event_attr *attr);

/* Puts into words an error that perf gave for @event. */
int pctr_event_refuse(const struct counter_set *set, const struct event *event,
		      int error, struct perfctr_set_reply *why);

#endif
