/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the rest of the library may do with a list of events. */
#ifndef PROFILE_EVENTS_LIST_H
#define PROFILE_EVENTS_LIST_H

#include "resolve.h"

struct perfctr_event_list *event_list_new(unsigned int capacity);

/* These return its position. An unknown event has a name alone. */
int event_list_append(struct perfctr_event_list *list,
		      const struct named_event *named);
int event_list_add_unknown(struct perfctr_event_list *list, const char *label);

const struct named_event *event_list_get(const struct perfctr_event_list *list,
					 unsigned int index);

/* @list may be NULL. */
bool event_list_has_label(const struct perfctr_event_list *list,
			  const char *label);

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
