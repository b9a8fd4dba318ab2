// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens resolved events as one set. */
#include "resolve.h"

struct perfctr_set *
perfctr_event_list_open(const struct perfctr_event_list *list,
			const struct perfctr_set_options *options)
{
	unsigned int size = perfctr_event_list_size(list);
	struct perfctr_set_event events[size + 1];

	for (unsigned int i = 0; i < size; i++) {
		events[i] = perfctr_event_list_events(list)[i];
		event_drop_unused_period(&events[i], options);
	}
	return perfctr_set_open_events(events, perfctr_event_list_names(list),
				       size, options);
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
