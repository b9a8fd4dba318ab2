/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the rest of the library may do with a list of events. */
#ifndef PROFILE_EVENTS_LIST_H
#define PROFILE_EVENTS_LIST_H

#include <perfctr/events.h>
#include <stdbool.h>

/* As perfctr_event_list_need(), with the flags of perfctr_metric_bind(). */
int event_list_find(struct perfctr_event_list *list, const char *name,
		    unsigned int flags);

/* Appends a column of a stored result, whose event this machine need not have. */
int event_list_add_column(struct perfctr_event_list *list, const char *name);

void event_list_truncate(struct perfctr_event_list *list, unsigned int size);

/* Whether its name has modes, even ones that only its samples heed. */
bool perfctr_event_list_names_modes(const struct perfctr_event_list *list,
				    unsigned int index);

#endif
