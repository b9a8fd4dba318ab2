/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An event takes three steps. lib/perfctr/event_syntax.c parses its name,
 * resolve.c finds its encoding on this machine, and ../plan/ or open.c puts it in a
 * set.
 */
#ifndef PROFILE_EVENTS_RESOLVE_H
#define PROFILE_EVENTS_RESOLVE_H

#include <perfctr/events.h>

#include "lib/perfctr/event_syntax.h"
#include "lib/util/suggest.h"

/* @name is for messages, and @label for output. */
struct named_event {
	struct perfctr_set_event event;
	double scale;
	char unit[32];
	char name[EVENT_NAME_SIZE];
	char label[EVENT_NAME_SIZE];
	bool names_modes;
	bool system_wide;
	/* After EOPNOTSUPP: a metric of the name adds up its parts. */
	bool is_sum;
	bool is_being_defined;
};

/* From a source of names: ask the next one. It leaves no message. */
#define NOT_MINE (-ESRCH)

int event_resolve(const struct parsed_event *parsed, struct named_event *named);

/* The same, but gives NOT_MINE at once instead of looking for a hint. */
int event_try_resolve(const struct parsed_event *parsed,
		      struct named_event *named);

/* The sources. The modes are in the flags already. */
int generic_resolve(const char *name, struct named_event *named);
int papi_resolve(const char *name, struct named_event *named);
int defined_resolve(const char *name, struct named_event *named);
int sysfs_resolve_alias(const char *name, struct named_event *named);
int sysfs_resolve_terms(const char *base, const char *terms,
			struct named_event *named);

int generic_for_each(perfctr_event_visit_fn *visit, void *data);
int papi_for_each(perfctr_event_visit_fn *visit, void *data);
int defined_for_each(perfctr_event_visit_fn *visit, void *data);
int sysfs_for_each(perfctr_event_visit_fn *visit, void *data);

/* Does any core PMU have an alias for this raw config? */
bool sysfs_core_has(uint64_t config);

/*
 * Visits a name for each of the PMUs over which the event is spread, as a memory
 * controller's is. Returns their number, or what @visit has failed with.
 */
int event_for_each_part(const char *name,
			int (*visit)(const char *part, void *data), void *data);

/* Sets is_sum, and fails with EOPNOTSUPP. */
int event_fail_sum(struct named_event *named);

int sysfs_fail_pmu(const char *typed, const struct named_event *named);

/* advice.c, which the plug-in of native names has too. */

/* As suggestion_offer(), unless @name is about another cache than was typed. */
void offer_same_cache(struct suggestion *suggestion, const char *name);

/* Fails for the top-down events that Intel keeps in PERF_METRICS. */
int refuse_topdown_metric(const char *name, const struct named_event *named);

#endif
