/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROFILE_METRICS_INTERNAL_H
#define PROFILE_METRICS_INTERNAL_H

#include "../definitions/catalog.h"
#include "expression.h"

struct builtin_metric {
	struct perfctr_metric_info info;
	const char *groups;
};

/* With neither @builtin nor @definition, it is the user's own formula. */
struct perfctr_metric {
	struct perfctr_metric_info info;
	struct perfctr_metric_details details;
	const struct builtin_metric *builtin;
	const struct definition *definition;
	double scale;
	unsigned int status; /* that every value gets from the choice of events */
	struct program value, threshold;
	char text[];
};

/* What the names in a formula may mean, beside definitions and events. */
struct metric_scope {
	/* Its labels come first. NULL until the metric is bound. */
	const struct perfctr_event_list *list;
	/* The user's other formulas. */
	struct perfctr_metric *const *siblings;
	unsigned int nr_siblings;
	bool system_wide;
};

/* metric.c. These leave compiling to the caller. */
struct perfctr_metric *metric_create(const char *definition);
struct perfctr_metric *metric_create_sum(const char *label, const char *name);

static inline bool metric_is_users(const struct perfctr_metric *metric)
{
	return !metric->builtin && !metric->definition;
}

/* compile.c. Fills empty programs, which a failure leaves empty. */
int metric_compile(const struct perfctr_metric *metric,
		   const struct metric_scope *scope, struct program *value);
int metric_compile_threshold(const struct perfctr_metric *metric,
			     const struct metric_scope *scope,
			     struct program *threshold);

/* bind.c. As the public calls, but for the threshold. */
int metric_bind(struct perfctr_metric *metric, struct perfctr_event_list *list,
		unsigned int flags, struct metric_scope scope);
int metric_bind_columns(struct perfctr_metric *metric,
			struct perfctr_event_list *columns,
			struct metric_scope scope);
/* Call it once the list is whole, since a threshold adds no events. */
int metric_bind_threshold(struct perfctr_metric *metric,
			  struct perfctr_event_list *list, unsigned int flags);
/* A list of a stored result's events, or NULL. */
struct perfctr_event_list *metric_list_columns(const char *const *names,
					       unsigned int nr_names);

/* builtin.c. NULL if there is none. */
const struct builtin_metric *metric_builtin_at(unsigned int index);
const struct builtin_metric *metric_find_builtin(const char *name);

/* names.c */

/* Takes NAME or CORE_TYPE/NAME/. Gives NULL if no file defines it. */
const struct definition *metric_find_definition(const char *name);
/* Like snprintf(), with the name that tells core types apart. */
int metric_name_of(const struct definition *definition, char *name,
		   size_t size);
bool metric_group_has(const char *groups, const char *group);
int metric_fail_unknown(const char *name);

/* constants.c. For #smt_on and its kin; fails with ENOENT. */
int metric_constant(const char *name, bool system_wide, double *value);

#endif
