// SPDX-License-Identifier: LGPL-2.1-or-later
#include "columns.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../events/internal.h"
#include "internal.h"

/* Like cpu-cycles for cycles. Only this machine's names can be told to be so. */
static bool is_other_name(const char *column, const char *event)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(column);
	bool is_same = list && event_list_find(list, event, 0) == 0;

	perfctr_event_list_free(list);
	return is_same;
}

/* A built-in metric has only events that every machine knows. */
static void judge_modes(struct perfctr_metric *metric)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
	struct perfctr_metric *twin = perfctr_metric_new(metric->info.name);

	if (list && twin &&
	    !perfctr_metric_bind(twin, list, PERFCTR_METRIC_ADD_EVENTS))
		metric->status = twin->status;
	perfctr_metric_free(twin);
	perfctr_event_list_free(list);
}

static int find_column(const char *event, const char *const *columns,
		       unsigned int nr_columns)
{
	for (unsigned int i = 0; i < nr_columns; i++)
		if (!strcasecmp(columns[i], event))
			return i;
	for (unsigned int i = 0; i < nr_columns; i++)
		if (is_other_name(columns[i], event))
			return i;
	return -1;
}

static int fail_column(const struct perfctr_metric *metric, const char *event,
		       const char *const *columns, unsigned int nr_columns)
{
	char known[256] = "none";
	size_t length = 0;

	for (unsigned int i = 0; i < nr_columns && length < sizeof(known); i++)
		length += snprintf(known + length, sizeof(known) - length,
				   "%s%s", i ? ", " : "", columns[i]);
	return perfctr_error_set(
		ENODATA,
		"metric %s: %s was not recorded; the events that were are: %s",
		metric->info.name, event, known);
}

int metric_bind_columns(struct perfctr_metric *metric,
			const char *const *columns, unsigned int nr_columns)
{
	for (unsigned int i = 0; i < metric->nr_steps; i++) {
		struct step *step = &metric->steps[i];

		if (!step->event)
			continue;
		step->position = find_column(step->event, columns, nr_columns);
		step->number = 1;
		if (step->position < 0)
			return fail_column(metric, step->event, columns,
					   nr_columns);
	}
	if (*metric->info.description)
		judge_modes(metric);
	return 0;
}
