/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What native.c, a plug-in, offers. */
#ifndef PROFILE_EVENTS_NATIVE_H
#define PROFILE_EVENTS_NATIVE_H

#include "../plugins/plugin.h"
#include "resolve.h"

struct native_calls {
	/* A core's event comes back with PERFCTR_EVENT_ONE_PMU. */
	int (*resolve)(const char *name, struct named_event *named);
	int (*for_each)(perfctr_event_visit_fn *visit, void *data);
	const char *(*cpu)(void);
};

extern PLUGIN_EXPORT const struct native_calls perfctr_native_calls;

#endif
