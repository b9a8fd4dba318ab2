/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events and metrics that the user asked for, or the defaults. */
#ifndef TOOL_SELECTION_H
#define TOOL_SELECTION_H

#include <perfctr/metrics.h>
#include <stdbool.h>

#include "lib/util/number.h"

#define SELECTION_MAX_METRICS 64

/* Start from zero. Calls return 0, or say why not and return an exit status. */
struct selection {
	struct perfctr_event_list *events;
	struct perfctr_metric *metrics[SELECTION_MAX_METRICS];
	unsigned int nr_metrics;
	bool has_default_metrics;
	bool lacks_pmu; /* so the default events are software ones */
};

/* The arguments of -e, and of -M or --metric. */
int selection_add_events(struct selection *selection, const char *names);
int selection_add_metrics(struct selection *selection, const char *list);

/* If nothing was asked for, takes those of @names that can be counted here. */
int selection_default(struct selection *selection, const char *const *names);

/* Adds those of @names, which end with NULL, that can be counted here. */
int selection_add_available(struct selection *selection,
			    const char *const *names);

/*
 * Adds the events that the metrics need. If no metric was asked for, takes the
 * built-in ones that the events allow.
 */
int selection_complete(struct selection *selection);

unsigned int selection_nr_events(const struct selection *selection);

/* Events come first and metrics after them, as one run of items. */
unsigned int selection_size(const struct selection *selection);
const char *selection_name(const struct selection *selection,
			   unsigned int item);
const char *selection_unit(const struct selection *selection,
			   unsigned int item);
/* A value and its unit as people read them. @decimals is for a plain count. */
struct number_text selection_show(const struct selection *selection,
				  unsigned int item, long double value,
				  int decimals);
const char *selection_shown_unit(const struct selection *selection,
				 unsigned int item);
/* The width of the longest name. */
int selection_width(const struct selection *selection);

void selection_free(struct selection *selection);

/* fail_library() after a refused set, with the remedy in the tool's terms. */
int selection_fail_open(const struct selection *selection);

#endif
