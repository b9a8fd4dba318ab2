// SPDX-License-Identifier: LGPL-2.1-or-later
#include "selection.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/message.h"
#include "run/environment.h"

static const char *const time_names[NR_RUN_TIMES] = { "duration_time",
						      "user_time",
						      "system_time" };

static int fail_name(void)
{
	if (errno == EOPNOTSUPP)
		return fail_library();
	return fail_usage("%s", perfctr_error_message());
}

static void make_plan(struct selection *selection)
{
	if (selection->plan)
		return;
	selection->plan = allocated(perfctr_plan_new());
	selection->info = perfctr_plan_info(selection->plan);
	selection->events = selection->info->events;
}

int selection_load_definitions(const char *paths)
{
	char *rest = paths ? strdupa(paths) : NULL, *path, absolute[PATH_MAX];
	const char *before;

	while ((path = strsep(&rest, ","))) {
		if (perfctr_definitions_load(path))
			return fail_usage("%s", perfctr_error_message());
		before = getenv("PERFCTR_DEFINITIONS");
		if (realpath(path, absolute))
			environment_set("PERFCTR_DEFINITIONS", "%s%s%s",
					before ?: "", before ? ":" : "",
					absolute);
	}
	return 0;
}

static bool add_time(struct selection *selection, const char *name)
{
	char word[16], more;
	enum run_time time = 0;
	unsigned int i = 0;

	if (!selection->allows_times ||
	    sscanf(name, "%15s %c", word, &more) != 1)
		return false;
	while (time < NR_RUN_TIMES && strcasecmp(word, time_names[time]))
		time++;
	if (time == NR_RUN_TIMES)
		return false;
	while (i < selection->nr_times && selection->times[i] != time)
		i++;
	selection->times[i] = time;
	selection->nr_times += i == selection->nr_times;
	return true;
}

/* The library gets the list without the times. */
static int add_events(struct selection *selection, const char *list)
{
	char *names = allocated(strdup(list)), *rest = names, *end = names,
	     *name;
	int error = 0;

	while ((name = strsep(&rest, ","))) {
		size_t length = strlen(name);

		if (add_time(selection, name))
			continue;
		end = memmove(end, name, length) + length;
		*end++ = ',';
	}
	end -= end > names;
	*end = '\0';
	if ((*names || !selection->nr_times) &&
	    perfctr_plan_add_events(selection->plan, names))
		error = fail_name();
	free(names);
	return error;
}

int selection_parse(struct selection *selection, const char *events,
		    const char *metrics)
{
	int error = 0;

	make_plan(selection);
	if (events)
		error = add_events(selection, events);
	if (!error && metrics &&
	    perfctr_plan_add_metrics(selection->plan, metrics))
		return fail_name();
	return error;
}

bool selection_may_count_kernel(void)
{
	const struct perfctr_set_event event = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.flags = PERFCTR_EVENT_KERNEL,
	};

	return !perfctr_event_probe(&event, "kernel mode");
}

static bool has_modes(const struct perfctr_set_event *event)
{
	return event->type != PERF_TYPE_SOFTWARE ||
	       event->config == PERF_COUNT_SW_PAGE_FAULTS;
}

static int add_available(struct selection *selection, const char *const *names,
			 const char *modes)
{
	struct perfctr_set_event event;
	char name[64];

	for (; *names; names++) {
		if (perfctr_event_lookup(*names, &event))
			return fail_name();
		if (event.type != PERF_TYPE_SOFTWARE &&
		    perfctr_event_probe(&event, *names)) {
			unsigned int reason = perfctr_error_refusal()->reason;

			if (reason == PERFCTR_REASON_NO_PMU)
				selection->lacks_pmu = true;
			else if (reason != PERFCTR_REASON_UNSUPPORTED)
				return fail_library();
			continue;
		}
		snprintf(name, sizeof(name), "%s%s", *names,
			 has_modes(&event) ? modes : "");
		if (perfctr_event_list_need(selection->events, name) < 0)
			return fail_name();
	}
	return 0;
}

int selection_default(struct selection *selection, const char *const *names)
{
	if (selection_nr_events(selection) || selection->nr_times ||
	    selection->info->nr_metrics)
		return 0;
	return add_available(selection, names,
			     selection_may_count_kernel() ? ":uk" : "");
}

int selection_add_available(struct selection *selection,
			    const char *const *names)
{
	unsigned int i;

	/* In the same modes as the rest, so that they compare. */
	for (i = 0; i < selection_nr_events(selection); i++)
		if (perfctr_event_list_events(selection->events)[i].flags &
		    PERFCTR_EVENT_KERNEL)
			return add_available(selection, names, ":uk");
	return add_available(selection, names, "");
}

int selection_complete(struct selection *selection, unsigned int flags)
{
	const struct perfctr_plan_info *info = selection->info;

	selection->has_default_metrics = info->nr_metrics == info->nr_sums;
	if (perfctr_plan_finish(selection->plan, flags | PERFCTR_PLAN_BUILTINS))
		return fail_name();
	selection->nr_metrics = info->nr_metrics - info->nr_sums;
	selection->metrics = metric_tree_new(info->metrics + info->nr_sums,
					     selection->nr_metrics);
	return 0;
}

/* A plain list that does not fit is refused, since a command may have effects. */
unsigned int selection_exact_flags(const struct selection *selection)
{
	bool has_groups = selection->info->nr_metrics;

	for (unsigned int i = 0; i < selection_nr_events(selection); i++)
		has_groups |=
			perfctr_event_list_events(selection->events)[i].flags &
			PERFCTR_EVENT_GROUPED;
	return PERFCTR_PLAN_STRICT | (has_groups ? PERFCTR_PLAN_PASSES : 0);
}

unsigned int selection_nr_events(const struct selection *selection)
{
	return perfctr_event_list_size(selection->events);
}

struct perfctr_count *selection_new_counts(const struct selection *selection)
{
	struct perfctr_count *counts = allocated(reallocarray(
		NULL, selection->info->nr_counts, sizeof(*counts)));

	perfctr_plan_clear(selection->plan, counts);
	return counts;
}

unsigned int selection_first_metric(const struct selection *selection)
{
	return selection_nr_events(selection) + selection->nr_times +
	       selection->info->nr_sums;
}

const struct perfctr_metric *selection_metric(const struct selection *selection,
					      unsigned int item)
{
	unsigned int first = selection_first_metric(selection);
	unsigned int first_sum = first - selection->info->nr_sums;

	if (item >= first)
		return selection->metrics[item - first].metric;
	return item >= first_sum ? selection->info->metrics[item - first_sum] :
				   NULL;
}

unsigned int selection_size(const struct selection *selection)
{
	return selection_first_metric(selection) + selection->nr_metrics;
}

enum run_time selection_time(const struct selection *selection,
			     unsigned int item)
{
	item -= selection_nr_events(selection);
	return item < selection->nr_times ? selection->times[item] :
					    NR_RUN_TIMES;
}

const char *selection_name(const struct selection *selection, unsigned int item)
{
	const struct perfctr_metric *metric = selection_metric(selection, item);

	if (metric)
		return perfctr_metric_info(metric)->name;
	if (item < selection_nr_events(selection))
		return perfctr_event_list_names(selection->events)[item];
	return time_names[selection_time(selection, item)];
}

const char *selection_unit(const struct selection *selection, unsigned int item)
{
	const struct perfctr_metric *metric = selection_metric(selection, item);
	const char *unit = "ns";

	if (metric)
		return perfctr_metric_info(metric)->unit;
	if (item < selection_nr_events(selection))
		perfctr_event_list_scale(selection->events, item, &unit);
	return unit;
}

/* A metric in nanoseconds is a latency, and is left so. */
static bool is_shown_in_ms(const char *unit, bool is_metric)
{
	return !is_metric && !strcmp(unit, "ns");
}

struct number_text show_value(long double value, const char *unit,
			      bool is_metric, int decimals)
{
	if (is_shown_in_ms(unit, is_metric))
		return number_grouped(value / 1e6,
				      value > 0 && value < 1e4 ? 6 : 3);
	if (*unit || is_metric)
		return number_rounded(value);
	return number_grouped(value, decimals);
}

const char *show_unit(const char *unit, bool is_metric)
{
	return is_shown_in_ms(unit, is_metric) ? "ms" : unit;
}

int selection_width(const struct selection *selection)
{
	size_t width = 0;
	unsigned int i;

	for (i = 0; i < selection_size(selection); i++)
		width = MAX(width, strlen(selection_name(selection, i)));
	return width;
}

void selection_free(struct selection *selection)
{
	free(selection->metrics);
	perfctr_plan_free(selection->plan);
}
