// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides how resolved events go on the counters. Every list is one set. */
#include "resolve.h"

struct planned_set {
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	const char *const *names;
	unsigned int nr_events;
};

static void plan(const struct perfctr_event_list *list,
		 const struct perfctr_set_options *options,
		 struct planned_set *set)
{
	set->names = perfctr_event_list_names(list);
	set->nr_events = perfctr_event_list_size(list);
	for (unsigned int i = 0; i < set->nr_events; i++) {
		set->events[i] = perfctr_event_list_events(list)[i];
		event_drop_unused_period(&set->events[i], options);
	}
}

struct perfctr_set *
perfctr_event_list_open(const struct perfctr_event_list *list,
			const struct perfctr_set_options *options)
{
	struct planned_set set;

	plan(list, options, &set);
	return perfctr_set_open_events(set.events, set.names, set.nr_events,
				       options);
}

int perfctr_event_probe(const struct perfctr_set_event *event, const char *name)
{
	/* Multiplexed, since counters that are busy now say nothing. */
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
	};
	struct perfctr_set_event counted = *event;
	struct perfctr_set *set;

	event_drop_unused_period(&counted, &options);
	set = perfctr_set_open_events(&counted, &name, 1, &options);
	if (!set &&
	    perfctr_error_refusal()->reason == PERFCTR_REASON_NEEDS_CPUS) {
		options.target = PERFCTR_TARGET_CPUS;
		set = perfctr_set_open_events(&counted, &name, 1, &options);
	}
	if (!set)
		return -1;
	perfctr_set_close(set);
	return 0;
}
