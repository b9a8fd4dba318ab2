/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the tool of the same release. */
#ifndef PROFILE_EVENTS_MODES_H
#define PROFILE_EVENTS_MODES_H

#include <perfctr/events.h>
#include <stdbool.h>

enum event_modes {
	MODES_NONE, /* it counts the same in any, like a clock */
	MODES_IMPLIED, /* it is in user mode for want of an ending */
	MODES_NAMED
};

__attribute__((visibility("default"))) enum event_modes
perfctr_event_list_modes(const struct perfctr_event_list *list,
			 unsigned int index);

/* Whether its name has modes, even ones that only its samples heed. */
bool perfctr_event_list_names_modes(const struct perfctr_event_list *list,
				    unsigned int index);

#endif
