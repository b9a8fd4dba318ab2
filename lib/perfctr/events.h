/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_EVENTS_INTERNAL_H
#define PERFCTR_EVENTS_INTERNAL_H

#include <perfctr/set.h>
#include <stdbool.h>

static inline bool perfctr_is_space(char letter)
{
	return letter == ' ' || letter == '\t' || letter == '\r' ||
	       letter == '\n';
}

/* Not strspn(), which builds a table at each call. */
static inline size_t perfctr_count_spaces(const char *text)
{
	size_t count = 0;

	while (perfctr_is_space(text[count]))
		count++;
	return count;
}

/* Names an event for a message. */
void perfctr_event_describe(const struct perfctr_set_event *event, char *name,
			    size_t size);

#endif
