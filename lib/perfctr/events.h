/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_EVENTS_INTERNAL_H
#define PERFCTR_EVENTS_INTERNAL_H

#include <perfctr/set.h>

struct parsed_event;

int perfctr_event_resolve_generic(struct parsed_event *parsed,
				  struct perfctr_set_event *event);

/* Names an event for a message. */
void perfctr_event_describe(const struct perfctr_set_event *event, char *name,
			    size_t size);

#endif
