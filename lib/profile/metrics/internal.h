/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROFILE_METRICS_INTERNAL_H
#define PROFILE_METRICS_INTERNAL_H

#include <perfctr/metrics.h>

#include "lib/util/error.h"

#define METRIC_MAX_STEPS 128

/* One step of a formula, in reverse Polish order. */
struct step {
	enum step_kind {
		STEP_NUMBER,
		STEP_SECONDS,
		STEP_EVENT,
		STEP_ADD = '+',
		STEP_SUBTRACT = '-',
		STEP_MULTIPLY = '*',
		STEP_DIVIDE = '/'
	} kind;
	int position; /* of the event in its list; -1 until it is bound */
	double number; /* or the event's scale */
	char *event;
};

struct perfctr_metric {
	struct perfctr_metric_info info;
	unsigned int nr_steps;
	unsigned int status; /* that every value gets from the choice of events */
	struct step steps[METRIC_MAX_STEPS];
	char text[];
};

/* Fills the steps from info.expression. */
int metric_compile(struct perfctr_metric *metric);

/* Returns the built-in metric with this name, or NULL. */
const struct perfctr_metric_info *metric_find_builtin(const char *name);

#endif
