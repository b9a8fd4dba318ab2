// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds a metric's events among columns, which are being counted or were stored. */
#include <string.h>

#include "../events/list.h"
#include "internal.h"

/* A formula means what it says, but a built-in one promises a rate. */
static bool mixes_modes(const struct perfctr_metric *metric,
			const struct perfctr_event_list *list)
{
	bool has_clock = false, has_user_mode = false;
	int position;

	for (unsigned int i = 0; perfctr_metric_event(metric, i, &position);
	     i++) {
		if (perfctr_event_list_modes(list, position) ==
		    PERFCTR_MODES_NONE)
			has_clock = true;
		else if (!(perfctr_event_list_events(list)[position].flags &
			   PERFCTR_EVENT_KERNEL))
			has_user_mode = true;
	}
	return metric->builtin && has_clock && has_user_mode;
}

static int bind_step(struct step *step, struct perfctr_event_list *list,
		     unsigned int flags)
{
	int position = event_list_find(list, step->event, flags);

	if (position < 0)
		return position;
	step->position = position;
	step->number = perfctr_event_list_scale(list, position, NULL);
	return 0;
}

/* A failure changes nothing, and leaves in @missing the event at fault, or "". */
static int bind(struct perfctr_metric *metric, struct perfctr_event_list *list,
		unsigned int flags, struct metric_scope scope,
		char missing[EVENT_NAME_SIZE])
{
	unsigned int old_size = perfctr_event_list_size(list);
	struct program value = {};
	int error;

	scope.list = list;
	scope.system_wide = flags & PERFCTR_METRIC_SYSTEM_WIDE;
	missing[0] = '\0';
	error = metric_compile(metric, &scope, &value);
	for (unsigned int i = 0; !error && i < value.nr_steps; i++) {
		if (!value.steps[i].event)
			continue;
		error = bind_step(&value.steps[i], list, flags);
		if (error)
			snprintf(missing, EVENT_NAME_SIZE, "%s",
				 value.steps[i].event);
	}
	if (error) {
		event_list_truncate(list, old_size);
		program_free(&value);
		return error;
	}
	program_free(&metric->value);
	program_free(&metric->threshold);
	metric->value = value;
	metric->status = mixes_modes(metric, list) ? PERFCTR_METRIC_ONE_MODE :
						     0;
	return 0;
}

int metric_bind(struct perfctr_metric *metric, struct perfctr_event_list *list,
		unsigned int flags, struct metric_scope scope)
{
	char missing[EVENT_NAME_SIZE];
	int error = bind(metric, list, flags, scope, missing);
	bool maybe_minus;

	if (!error || !*missing)
		return error;
	maybe_minus = error == -ENOENT && strchr(missing, '-') &&
		      metric_is_users(metric) &&
		      !strchr(perfctr_error_message(), '?');
	return error_explain(
		-error, "metric %s: %s%s", metric->info.name,
		perfctr_error_message(),
		maybe_minus ? " (to subtract, put spaces around the minus)" :
			      "");
}

int metric_bind_threshold(struct perfctr_metric *metric,
			  struct perfctr_event_list *list, unsigned int flags)
{
	const struct metric_scope scope = {
		.list = list,
		.system_wide = flags & PERFCTR_METRIC_SYSTEM_WIDE,
	};
	struct program *threshold = &metric->threshold;
	int error;

	if (!*metric->details.threshold)
		return 0;
	error = metric_compile_threshold(metric, &scope, threshold);
	/* What is not counted stays unknown. */
	for (unsigned int i = 0; i < threshold->nr_steps; i++)
		if (threshold->steps[i].event)
			bind_step(&threshold->steps[i], list,
				  flags & ~PERFCTR_METRIC_ADD_EVENTS);
	return error;
}

int perfctr_metric_bind(struct perfctr_metric *metric,
			struct perfctr_event_list *list, unsigned int flags)
{
	unsigned int old_size = perfctr_event_list_size(list);
	int error = metric_bind(metric, list, flags, (struct metric_scope){});

	if (!error)
		error = metric_bind_threshold(metric, list, flags);
	if (error)
		event_list_truncate(list, old_size);
	return error_to_public(error);
}

static int fail_column(const struct perfctr_metric *metric, const char *event,
		       const struct perfctr_event_list *columns)
{
	char known[256] = "none";
	size_t length = 0;

	for (unsigned int i = 0;
	     i < perfctr_event_list_size(columns) && length < sizeof(known);
	     i++)
		length += snprintf(known + length, sizeof(known) - length,
				   "%s%s", i ? ", " : "",
				   perfctr_event_list_names(columns)[i]);
	return error_explain(
		ENODATA,
		"metric %s: %s was not recorded; the events that were are: %s",
		metric->info.name, event, known);
}

int metric_bind_columns(struct perfctr_metric *metric,
			struct perfctr_event_list *columns,
			struct metric_scope scope)
{
	char missing[EVENT_NAME_SIZE], unused[EVENT_NAME_SIZE];
	int error = bind(metric, columns, 0, scope, missing);

	if (!error || !*missing)
		return error;
	/* All but the user's own also take events that all include the kernel. */
	if (!metric_is_users(metric) &&
	    !bind(metric, columns, PERFCTR_METRIC_WITH_KERNEL, scope, unused))
		return 0;
	return fail_column(metric, missing, columns);
}

struct perfctr_event_list *metric_list_columns(const char *const *names,
					       unsigned int nr_names)
{
	struct perfctr_event_list *list = event_list_new(nr_names);

	for (unsigned int i = 0; list && i < nr_names; i++) {
		if (event_list_add_column(list, names[i]) >= 0)
			continue;
		perfctr_event_list_free(list);
		return NULL;
	}
	return list;
}

int perfctr_metric_bind_names(struct perfctr_metric *metric,
			      const char *const *names, unsigned int nr_names)
{
	struct perfctr_event_list *list = metric_list_columns(names, nr_names);
	int error = list ? metric_bind_columns(metric, list,
					       (struct metric_scope){}) :
			   -ENOMEM;

	perfctr_event_list_free(list);
	return error_to_public(error);
}
