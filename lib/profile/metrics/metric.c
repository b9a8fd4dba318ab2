// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdlib.h>

#include "../events/resolve.h"
#include "lib/util/text.h"
#include "internal.h"

static int look_up(struct perfctr_metric *metric, const char *name)
{
	const struct perfctr_metric_info *builtin = metric_find_builtin(name);
	struct suggestion suggestion = { .typed = name };
	unsigned int i;

	if (builtin) {
		metric->info = *builtin;
		return 0;
	}
	for (i = 0; perfctr_metric_builtin(i); i++)
		offer_same_cache(&suggestion, perfctr_metric_builtin(i));
	if (suggestion.best[0])
		return error_explain(ENOENT,
				     "unknown metric '%s'; did you mean '%s'?",
				     name, suggestion.best);
	return error_explain(
		ENOENT,
		"unknown metric '%s'; see 'perfctr list metrics', or define one as name=expression",
		name);
}

static int define(struct perfctr_metric *metric, const char *name,
		  const char *expression)
{
	if (!*name)
		return error_explain(
			EINVAL,
			"the metric '=%s' has no name; write name=expression",
			expression);
	metric->info = (struct perfctr_metric_info){ name, expression, "", "" };
	return 0;
}

struct perfctr_metric *perfctr_metric_new(const char *definition)
{
	struct perfctr_metric *metric;
	char *name, *expression;
	int result;

	metric = calloc(1, sizeof(*metric) + strlen(definition) + 1);
	if (!metric) {
		perfctr_error_set(ENOMEM, "metric %s: out of memory",
				  definition);
		return NULL;
	}
	expression = strcpy(metric->text, definition);
	name = text_trim(strsep(&expression, "="));
	result = expression ? define(metric, name, text_trim(expression)) :
			      look_up(metric, name);
	if (result || metric_compile(metric)) {
		perfctr_metric_free(metric);
		return NULL;
	}
	return metric;
}

void perfctr_metric_free(struct perfctr_metric *metric)
{
	while (metric && metric->nr_steps)
		free(metric->steps[--metric->nr_steps].event);
	free(metric);
}

const struct perfctr_metric_info *
perfctr_metric_info(const struct perfctr_metric *metric)
{
	return &metric->info;
}

static double event_value(const struct step *step,
			  const struct perfctr_count *counts,
			  unsigned int *status)
{
	const struct perfctr_count *count;
	uint64_t estimate;

	if (step->position < 0) {
		*status |= PERFCTR_METRIC_NOT_COUNTED;
		return NAN;
	}
	count = &counts[step->position];
	estimate = perfctr_count_estimate(count);
	*status |= count->status;
	if (estimate != PERFCTR_NO_VALUE)
		return estimate * step->number;
	if (!(count->status & PERFCTR_STATUS_LOST))
		*status |= PERFCTR_METRIC_NOT_COUNTED;
	return NAN;
}

/* NaN spreads, whereas dividing by an infinity would give a number again. */
static double apply(enum step_kind kind, double left, double right)
{
	double result;

	if (kind == STEP_ADD)
		result = left + right;
	else if (kind == STEP_SUBTRACT)
		result = left - right;
	else if (kind == STEP_MULTIPLY)
		result = left * right;
	else
		result = right ? left / right : NAN;
	return isfinite(result) ? result : NAN;
}

unsigned int perfctr_metric_evaluate(const struct perfctr_metric *metric,
				     const struct perfctr_count *counts,
				     double seconds, double *value)
{
	double stack[METRIC_MAX_STEPS] = {};
	unsigned int i, depth = 0, status = metric->status;

	for (i = 0; i < metric->nr_steps; i++) {
		const struct step *step = &metric->steps[i];

		if (step->kind == STEP_NUMBER) {
			stack[depth++] = step->number;
		} else if (step->kind == STEP_SECONDS) {
			stack[depth++] = seconds;
		} else if (step->kind == STEP_EVENT) {
			stack[depth++] = event_value(step, counts, &status);
		} else {
			depth--;
			stack[depth - 1] = apply(step->kind, stack[depth - 1],
						 stack[depth]);
		}
	}
	*value = stack[0];
	if (isnan(*value) &&
	    !(status & (PERFCTR_STATUS_LOST | PERFCTR_METRIC_NOT_COUNTED)))
		status |= PERFCTR_METRIC_UNDEFINED;
	return status;
}

const char *perfctr_metric_status_name(unsigned int status)
{
	if (status & PERFCTR_STATUS_LOST)
		return perfctr_status_name(status);
	if (status & PERFCTR_METRIC_NOT_COUNTED)
		return "not counted";
	if (status & PERFCTR_METRIC_UNDEFINED)
		return "undefined";
	return perfctr_status_name(status);
}
