// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds a metric's events among columns, which are being counted or were stored. */
#include <stdio.h>
#include <string.h>

#include "../events/list.h"
#include "internal.h"

static bool is_builtin(const struct perfctr_metric *metric)
{
	return *metric->info.description;
}

/* A user's formula means what it says, but a built-in one promises a rate. */
static bool mixes_modes(const struct perfctr_metric *metric,
			const struct perfctr_event_list *list)
{
	bool has_clock = false, has_user_mode = false;

	for (unsigned int i = 0; i < metric->nr_steps; i++) {
		const struct step *step = &metric->steps[i];

		if (!step->event)
			continue;
		if (perfctr_event_list_modes(list, step->position) ==
		    PERFCTR_MODES_NONE)
			has_clock = true;
		else if (!(perfctr_event_list_events(list)[step->position].flags &
			   PERFCTR_EVENT_KERNEL))
			has_user_mode = true;
	}
	return is_builtin(metric) && has_clock && has_user_mode;
}

/* A failure changes nothing, and leaves the event's name in *@missing. */
static int bind(struct perfctr_metric *metric, struct perfctr_event_list *list,
		unsigned int flags, const char **missing)
{
	unsigned int i, old_size = perfctr_event_list_size(list);
	int positions[METRIC_MAX_STEPS];

	for (i = 0; i < metric->nr_steps; i++) {
		const char *event = metric->steps[i].event;

		positions[i] = event ? event_list_find(list, event, flags) : 0;
		if (positions[i] < 0) {
			event_list_truncate(list, old_size);
			*missing = event;
			return positions[i];
		}
	}
	for (i = 0; i < metric->nr_steps; i++) {
		struct step *step = &metric->steps[i];

		if (!step->event)
			continue;
		step->position = positions[i];
		step->number =
			perfctr_event_list_scale(list, positions[i], NULL);
	}
	metric->status = mixes_modes(metric, list) ? PERFCTR_METRIC_ONE_MODE :
						     0;
	return 0;
}

int perfctr_metric_bind(struct perfctr_metric *metric,
			struct perfctr_event_list *list, unsigned int flags)
{
	const char *missing;
	int error = bind(metric, list, flags, &missing);
	bool maybe_minus;

	if (!error)
		return 0;
	maybe_minus = error == -ENOENT && strchr(missing, '-') &&
		      !strchr(perfctr_error_message(), '?');
	return perfctr_error_set(
		-error, "metric %s: %s%s", metric->info.name,
		perfctr_error_message(),
		maybe_minus ? " (to subtract, put spaces around the minus)" :
			      "");
}

static int fail_column(const struct perfctr_metric *metric, const char *event,
		       const char *const *columns, unsigned int nr_columns)
{
	char known[256] = "none";
	size_t length = 0;

	for (unsigned int i = 0; i < nr_columns && length < sizeof(known); i++)
		length += snprintf(known + length, sizeof(known) - length,
				   "%s%s", i ? ", " : "", columns[i]);
	return error_explain(
		ENODATA,
		"metric %s: %s was not recorded; the events that were are: %s",
		metric->info.name, event, known);
}

int perfctr_metric_bind_names(struct perfctr_metric *metric,
			      const char *const *columns,
			      unsigned int nr_columns)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
	const char *missing, *unused;
	int result = list ? 0 : -ENOMEM;

	for (unsigned int i = 0; result >= 0 && i < nr_columns; i++)
		result = event_list_add_column(list, columns[i]);
	/* A built-in metric also takes events that all include the kernel. */
	if (result >= 0 && bind(metric, list, 0, &missing) &&
	    (!is_builtin(metric) ||
	     bind(metric, list, PERFCTR_METRIC_WITH_KERNEL, &unused)))
		result = fail_column(metric, missing, columns, nr_columns);
	perfctr_event_list_free(list);
	return result < 0 ? error_to_public(result) : 0;
}
