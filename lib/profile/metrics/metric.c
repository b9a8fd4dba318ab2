// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdlib.h>

#include "../events/resolve.h"
#include "internal.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

static struct perfctr_metric *allocate(size_t text_size)
{
	struct perfctr_metric *metric = calloc(1, sizeof(*metric) + text_size);

	if (!metric) {
		perfctr_error_set(ENOMEM, "cannot make a metric: %m");
		return NULL;
	}
	metric->scale = 1;
	metric->info.unit = metric->info.description = "";
	metric->details = (struct perfctr_metric_details){ "", "", "", "" };
	return metric;
}

static struct perfctr_metric *from_builtin(const struct builtin_metric *builtin)
{
	struct perfctr_metric *metric = allocate(0);

	if (!metric)
		return NULL;
	metric->builtin = builtin;
	metric->info = builtin->info;
	metric->details.groups = builtin->groups;
	return metric;
}

/* Vendors write "100%", "100%slots" and "1percent of slots". */
static void take_scale_unit(struct perfctr_metric *metric, const char *text)
{
	char *unit;

	metric->scale = number_parse(text, &unit) ?: 1;
	unit = text_skip_spaces(unit);
	metric->info.unit = *unit == '%' || !strncmp(unit, "percent", 7) ? "%" :
									   unit;
}

static struct perfctr_metric *
from_definition(const struct definition *definition)
{
	size_t size = metric_name_of(definition, NULL, 0) + 1;
	const char *const *texts = definition->texts;
	struct perfctr_metric *metric = allocate(size);

	if (!metric)
		return NULL;
	metric_name_of(definition, metric->text, size);
	metric->definition = definition;
	metric->info.name = metric->text;
	metric->info.expression = texts[TEXT_EXPRESSION];
	metric->info.description = texts[TEXT_BRIEF] ?: "";
	take_scale_unit(metric, texts[TEXT_SCALE_UNIT] ?: "");
	metric->details = (struct perfctr_metric_details){
		.groups = texts[TEXT_GROUPS] ?: "",
		.threshold = texts[TEXT_THRESHOLD] ?: "",
		.core_type = definition_core_type(definition) ?: "",
		.sample_with = texts[TEXT_SAMPLE_WITH] ?: "",
	};
	return metric;
}

static struct perfctr_metric *look_up(const char *name)
{
	const struct builtin_metric *builtin = metric_find_builtin(name);
	const struct definition *definition;

	if (builtin)
		return from_builtin(builtin);
	if (catalog_load())
		return NULL;
	definition = metric_find_definition(name);
	if (definition)
		return from_definition(definition);
	metric_fail_unknown(name);
	return NULL;
}

struct perfctr_metric *metric_create(const char *definition)
{
	struct perfctr_metric *found,
		*metric = allocate(strlen(definition) + 1);
	char *expression;

	if (!metric)
		return NULL;
	expression = strcpy(metric->text, definition);
	metric->info.name = text_trim(strsep(&expression, "="));
	if (expression && *metric->info.name) {
		metric->info.expression = text_trim(expression);
		return metric;
	}
	found = expression ? NULL : look_up(metric->info.name);
	if (expression)
		perfctr_error_set(
			EINVAL,
			"the metric '=%s' has no name; write name=expression",
			text_trim(expression));
	free(metric);
	return found;
}

struct perfctr_metric *metric_create_sum(const char *label, const char *name)
{
	struct perfctr_metric *metric =
		allocate(strlen(label) + strlen(name) + sizeof("{}") + 1);
	char *expression;

	if (!metric)
		return NULL;
	expression = stpcpy(metric->text, label) + 1;
	sprintf(expression, "{%s}", name);
	metric->info.name = metric->text;
	metric->info.expression = expression;
	return metric;
}

struct perfctr_metric *perfctr_metric_new(const char *definition)
{
	struct perfctr_metric *metric = metric_create(definition);
	const struct metric_scope scope = {};

	if (metric && metric_compile(metric, &scope, &metric->value)) {
		free(metric);
		return NULL;
	}
	return metric;
}

void perfctr_metric_free(struct perfctr_metric *metric)
{
	if (!metric)
		return;
	program_free(&metric->value);
	program_free(&metric->threshold);
	free(metric);
}

const struct perfctr_metric_info *
perfctr_metric_info(const struct perfctr_metric *metric)
{
	return &metric->info;
}

const struct perfctr_metric_details *
perfctr_metric_details(const struct perfctr_metric *metric)
{
	return &metric->details;
}

int perfctr_metric_is_in(const struct perfctr_metric *metric, const char *group)
{
	return metric_group_has(metric->details.groups, group);
}

const char *perfctr_metric_event(const struct perfctr_metric *metric,
				 unsigned int index, int *position)
{
	for (unsigned int i = 0; i < metric->value.nr_steps; i++) {
		const struct step *step = &metric->value.steps[i];

		if (!step->event || index--)
			continue;
		if (position)
			*position = step->position;
		return step->event;
	}
	return NULL;
}

char *perfctr_metric_flatten(const struct perfctr_metric *metric,
			     const char *const *names)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (out) {
		fprintf(out, "%s * ", number_plain(metric->scale, -1).text);
		program_print(&metric->value, names, out);
	}
	if (out && !fclose(out) && !expression_check(text))
		return text;
	perfctr_error_set(E2BIG, "metric %s is too long to be written out",
			  metric->info.name);
	free(text);
	return NULL;
}

unsigned int perfctr_metric_evaluate(const struct perfctr_metric *metric,
				     const struct perfctr_count *counts,
				     double seconds, double *value)
{
	unsigned int status = metric->status;

	*value = NAN;
	if (!(status & PERFCTR_METRIC_NOT_SUPPORTED))
		*value = metric->scale * program_run(&metric->value, counts,
						     seconds, NAN, &status);
	if (status & (PERFCTR_STATUS_LOST | PERFCTR_METRIC_NOT_COUNTED)) {
		*value = NAN;
	} else if (!isfinite(*value)) {
		*value = NAN;
		status |= PERFCTR_METRIC_UNDEFINED;
	}
	return status;
}

int perfctr_metric_passes_threshold(const struct perfctr_metric *metric,
				    const struct perfctr_count *counts,
				    double seconds)
{
	unsigned int status = 0;
	double value;

	if (!metric->threshold.nr_steps)
		return -1;
	perfctr_metric_evaluate(metric, counts, seconds, &value);
	if (!isnan(value))
		value = program_run(&metric->threshold, counts, seconds,
				    value / metric->scale, &status);
	return isnan(value) ? -1 : !!value;
}

const char *perfctr_metric_status_name(unsigned int status)
{
	if (status & PERFCTR_METRIC_NOT_SUPPORTED)
		return "not supported";
	if (status & PERFCTR_STATUS_LOST)
		return perfctr_status_name(status);
	if (status & PERFCTR_METRIC_NOT_COUNTED)
		return "not counted";
	if (status & PERFCTR_METRIC_UNDEFINED)
		return "undefined";
	if (status & PERFCTR_METRIC_ESTIMATE)
		status = (status & ~PERFCTR_METRIC_ESTIMATE) |
			 PERFCTR_STATUS_MULTIPLEXED;
	return perfctr_status_name(status);
}
