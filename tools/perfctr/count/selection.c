// SPDX-License-Identifier: LGPL-2.1-or-later
#include "selection.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/message.h"

static const char *const time_names[NR_RUN_TIMES] = { "duration_time",
						      "user_time",
						      "system_time" };

static int fail_name(void)
{
	if (errno == EOPNOTSUPP)
		return fail_library();
	return fail_usage("%s", perfctr_error_message());
}

static void make_list(struct selection *selection)
{
	if (!selection->events)
		selection->events = allocated(perfctr_event_list_parse(NULL));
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
	    perfctr_event_list_add(selection->events, names))
		error = fail_name();
	free(names);
	return error;
}

static int add_metric(struct selection *selection, const char *definition)
{
	struct perfctr_metric *metric;

	if (selection->nr_metrics == SELECTION_MAX_METRICS)
		return fail_usage("too many metrics; the limit is %d",
				  SELECTION_MAX_METRICS);
	metric = perfctr_metric_new(definition);
	if (!metric)
		return fail_name();
	selection->metrics[selection->nr_metrics++] = metric;
	return 0;
}

/* A comma in braces belongs to an event. */
size_t selection_metric_length(const char *list)
{
	bool in_braces = false;
	size_t length;

	for (length = 0; list[length] && (list[length] != ',' || in_braces);
	     length++)
		if (list[length] == '{' || list[length] == '}')
			in_braces = list[length] == '{';
	return length;
}

int selection_parse(struct selection *selection, const char *events,
		    const char *metrics)
{
	int error = 0;

	if (events) {
		make_list(selection);
		error = add_events(selection, events);
	}
	while (!error && metrics && *metrics) {
		size_t length = selection_metric_length(metrics);
		char *definition = allocated(strndup(metrics, length));

		error = add_metric(selection, definition);
		free(definition);
		metrics += length;
		metrics += strspn(metrics, ", \t\r\n");
	}
	return error;
}

static bool may_count_kernel(void)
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

	make_list(selection);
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
	if (selection->events || selection->nr_metrics)
		return 0;
	return add_available(selection, names, may_count_kernel() ? ":uk" : "");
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

static bool bind_existing(struct selection *selection,
			  struct perfctr_metric *metric)
{
	return !perfctr_metric_bind(metric, selection->events, 0) ||
	       !perfctr_metric_bind(metric, selection->events,
				    PERFCTR_METRIC_WITH_KERNEL);
}

static int add_possible_metrics(struct selection *selection)
{
	unsigned int i;

	for (i = 0; perfctr_metric_builtin(i); i++) {
		struct perfctr_metric *metric =
			perfctr_metric_new(perfctr_metric_builtin(i));

		if (!metric)
			return fail_library();
		if (bind_existing(selection, metric))
			selection->metrics[selection->nr_metrics++] = metric;
		else
			perfctr_metric_free(metric);
	}
	return 0;
}

int selection_complete(struct selection *selection)
{
	unsigned int i;

	make_list(selection);
	selection->has_default_metrics = !selection->nr_metrics;
	for (i = 0; i < selection->nr_metrics; i++) {
		struct perfctr_metric *metric = selection->metrics[i];
		/* A user's formula means what it says; a built-in one adapts. */
		bool builtin = *perfctr_metric_info(metric)->description;

		if (!(builtin && bind_existing(selection, metric)) &&
		    perfctr_metric_bind(metric, selection->events,
					PERFCTR_METRIC_ADD_EVENTS))
			return fail_name();
	}
	/* A set needs an event, even if only times and constants are wanted. */
	if (!selection_nr_events(selection) &&
	    add_events(selection, "task-clock"))
		return -ECANCELED;
	return selection->has_default_metrics ?
		       add_possible_metrics(selection) :
		       0;
}

unsigned int selection_nr_events(const struct selection *selection)
{
	return selection->events ? perfctr_event_list_size(selection->events) :
				   0;
}

unsigned int selection_first_metric(const struct selection *selection)
{
	return selection_nr_events(selection) + selection->nr_times;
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

static const struct perfctr_metric_info *
metric_of(const struct selection *selection, unsigned int item)
{
	return perfctr_metric_info(
		selection->metrics[item - selection_first_metric(selection)]);
}

const char *selection_name(const struct selection *selection, unsigned int item)
{
	if (item < selection_nr_events(selection))
		return perfctr_event_list_names(selection->events)[item];
	if (item < selection_first_metric(selection))
		return time_names[selection_time(selection, item)];
	return metric_of(selection, item)->name;
}

const char *selection_unit(const struct selection *selection, unsigned int item)
{
	const char *unit;

	if (item >= selection_first_metric(selection))
		return metric_of(selection, item)->unit;
	if (item >= selection_nr_events(selection))
		return "ns";
	perfctr_event_list_scale(selection->events, item, &unit);
	return unit;
}

struct number_text selection_show(const struct selection *selection,
				  unsigned int item, long double value,
				  int decimals)
{
	const char *unit = selection_unit(selection, item);

	if (!strcmp(unit, "ns"))
		return number_grouped(value / 1e6, 3);
	if (*unit || item >= selection_nr_events(selection))
		return number_rounded(value);
	return number_grouped(value, decimals);
}

const char *selection_shown_unit(const struct selection *selection,
				 unsigned int item)
{
	const char *unit = selection_unit(selection, item);

	return strcmp(unit, "ns") ? unit : "ms";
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
	while (selection->nr_metrics)
		perfctr_metric_free(
			selection->metrics[--selection->nr_metrics]);
	perfctr_event_list_free(selection->events);
}

const char *events_advise_on_counters(const struct perfctr_event_list *events)
{
	struct perfctr_machine machine;
	unsigned int needed = 0;

	for (unsigned int i = 0; i < perfctr_event_list_size(events); i++)
		needed += perfctr_event_list_events(events)[i].type !=
			  PERF_TYPE_SOFTWARE;
	if (perfctr_get_machine(&machine) || needed > machine.nr_counters)
		return "count fewer events";
	return "stop the counters' other users, which 'perfctr sets' and 'perfctr doctor' show";
}

int events_fail_open(const struct perfctr_event_list *events,
		     bool is_exact_option)
{
	struct perfctr_set_reply refusal = *perfctr_error_refusal();
	const char *name;

	if (!events || !refusal.event ||
	    refusal.event > perfctr_event_list_size(events))
		return fail_library();
	name = perfctr_event_list_names(events)[refusal.event - 1];
	if (refusal.reason == PERFCTR_REASON_NO_COUNTER)
		return fail(
			"cannot count %s: no hardware counter is left for it; %s%s",
			name, events_advise_on_counters(events),
			is_exact_option ? ", or leave out --exact" : "");
	if (refusal.reason == PERFCTR_REASON_NEEDS_CPUS)
		return fail(
			"cannot count %s: an uncore or energy event belongs to no thread; use 'perfctr stat -a'",
			name);
	return fail_library();
}
