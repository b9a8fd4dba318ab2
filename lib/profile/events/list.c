// SPDX-License-Identifier: LGPL-2.1-or-later
#include "list.h"

#include <linux/perf_event.h>
#include <perfctr/metrics.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/text.h"
#include "resolve.h"

/* The type of a stored column that this machine does not know. */
#define UNKNOWN_TYPE UINT32_MAX

struct perfctr_event_list {
	unsigned int size, capacity;
	/* Apart, because perfctr_set_open_events() takes arrays. */
	struct perfctr_set_event *events;
	const char **names;
	struct named_event **named;
};

static int fail_memory(void)
{
	return error_explain(ENOMEM, "cannot list events: out of memory");
}

int event_list_append(struct perfctr_event_list *list,
		      const struct named_event *named)
{
	struct named_event *copy;

	if (list->size == list->capacity)
		return event_fail(
			named->name, E2BIG,
			"a list holds %u events at most; count the rest in another run",
			list->capacity);
	copy = malloc(sizeof(*copy));
	if (!copy)
		return fail_memory();
	*copy = *named;
	list->named[list->size] = copy;
	list->events[list->size] = copy->event;
	list->names[list->size] = copy->label;
	return list->size++;
}

void event_list_truncate(struct perfctr_event_list *list, unsigned int size)
{
	while (list->size > size)
		free(list->named[--list->size]);
}

static int parse_and_resolve(const char *name, struct named_event *named)
{
	struct parsed_event parsed;
	int error = event_parse_name(name, &parsed);

	return error ? error : event_resolve(&parsed, named);
}

static int add_names(struct perfctr_event_list *list, char *names)
{
	struct event_cursor cursor = { .rest = names };
	const char *name = event_next_name(&cursor) ?: "";
	struct parsed_event parsed;
	struct named_event named;

	do {
		int result = event_parse_member(&cursor, name, &parsed);

		if (!result)
			result = event_resolve(&parsed, &named);
		if (!result)
			result = event_list_append(list, &named);
		if (result < 0)
			return result;
	} while ((name = event_next_name(&cursor)));
	return 0;
}

int perfctr_event_list_add(struct perfctr_event_list *list, const char *names)
{
	unsigned int old_size = list->size;
	char *copy = strdup(names);
	int error = copy ? add_names(list, copy) : fail_memory();

	if (error)
		event_list_truncate(list, old_size);
	free(copy);
	return error_to_public(error);
}

int event_list_add_unknown(struct perfctr_event_list *list, const char *label)
{
	struct named_event named = { .event.type = UNKNOWN_TYPE, .scale = 1 };

	snprintf(named.label, sizeof(named.label), "%s", label);
	strcpy(named.name, named.label);
	return event_list_append(list, &named);
}

int event_list_add_column(struct perfctr_event_list *list, const char *name)
{
	struct parsed_event parsed;
	struct named_event named;

	if (event_parse_name(name, &parsed) ||
	    event_try_resolve(&parsed, &named))
		return event_list_add_unknown(list, name);
	return event_list_append(list, &named);
}

const struct named_event *event_list_get(const struct perfctr_event_list *list,
					 unsigned int index)
{
	return list->named[index];
}

bool event_list_has_label(const struct perfctr_event_list *list,
			  const char *label)
{
	for (unsigned int i = 0; list && i < list->size; i++)
		if (text_equal(list->names[i], label))
			return true;
	return false;
}

static bool ignores_modes(const struct named_event *named)
{
	const struct perfctr_set_event *event = &named->event;

	if (event->type != PERF_TYPE_SOFTWARE)
		return event->type == PERFCTR_TYPE_TSC || named->system_wide;
	return event->config == PERF_COUNT_SW_CPU_CLOCK ||
	       event->config == PERF_COUNT_SW_TASK_CLOCK ||
	       event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	       event->config == PERF_COUNT_SW_CPU_MIGRATIONS;
}

static bool counts_the_same(const struct named_event *a,
			    const struct named_event *b)
{
	unsigned int ignored = PERFCTR_EVENT_FREQUENCY | PERFCTR_EVENT_GROUPED |
			       (ignores_modes(a) ? EVENT_MODES : 0);

	return a->event.type == b->event.type &&
	       a->event.config == b->event.config &&
	       a->event.config1 == b->event.config1 &&
	       a->event.config2 == b->event.config2 && a->scale == b->scale &&
	       !((a->event.flags ^ b->event.flags) & ~ignored);
}

static void add_kernel_mode(struct named_event *named)
{
	if (named->names_modes || ignores_modes(named))
		return;
	named->event.flags |= PERFCTR_EVENT_KERNEL;
	if (!strcmp(named->label, named->name))
		strcat(named->label, ":uk");
	strcat(named->name, ":uk");
}

/* By its name, or else by another name for the same, like cpu-cycles. */
int event_list_find(struct perfctr_event_list *list, const char *name,
		    unsigned int flags)
{
	bool with_kernel = flags & PERFCTR_METRIC_WITH_KERNEL;
	struct named_event named;
	unsigned int i;
	int error;

	/* "cycles" may stand for cycles:uk, but a label means what it says. */
	for (i = 0; i < list->size; i++)
		if (text_equal(list->names[i], name) &&
		    (!with_kernel ||
		     strcmp(list->names[i], list->named[i]->name)))
			return i;
	error = parse_and_resolve(name, &named);
	if (error)
		return error;
	if (with_kernel)
		add_kernel_mode(&named);
	for (i = 0; i < list->size; i++)
		if (counts_the_same(list->named[i], &named))
			return i;
	if (flags & PERFCTR_METRIC_ADD_EVENTS)
		return event_list_append(list, &named);
	return error_explain(ENODATA,
			     "%s is not among the events; add it to them",
			     named.name);
}

int perfctr_event_list_need(struct perfctr_event_list *list, const char *name)
{
	return error_to_public(
		event_list_find(list, name, PERFCTR_METRIC_ADD_EVENTS));
}

struct perfctr_event_list *event_list_new(unsigned int capacity)
{
	struct perfctr_event_list *list =
		malloc(sizeof(*list) + capacity * (sizeof(*list->events) +
						   sizeof(*list->names) +
						   sizeof(*list->named)));

	if (!list) {
		fail_memory();
		return NULL;
	}
	list->size = 0;
	list->capacity = capacity;
	list->events = (void *)(list + 1);
	list->names = (void *)(list->events + capacity);
	list->named = (void *)(list->names + capacity);
	return list;
}

struct perfctr_event_list *perfctr_event_list_parse(const char *names)
{
	struct perfctr_event_list *list =
		event_list_new(PERFCTR_SET_MAX_EVENTS);

	if (!list)
		return NULL;
	if (names && perfctr_event_list_add(list, names)) {
		free(list);
		return NULL;
	}
	return list;
}

void perfctr_event_list_free(struct perfctr_event_list *list)
{
	if (list)
		event_list_truncate(list, 0);
	free(list);
}

unsigned int perfctr_event_list_size(const struct perfctr_event_list *list)
{
	return list->size;
}

const struct perfctr_set_event *
perfctr_event_list_events(const struct perfctr_event_list *list)
{
	return list->events;
}

const char *const *
perfctr_event_list_names(const struct perfctr_event_list *list)
{
	return list->names;
}

const char *perfctr_event_list_spelling(const struct perfctr_event_list *list,
					unsigned int index)
{
	return list->named[index]->name;
}

double perfctr_event_list_scale(const struct perfctr_event_list *list,
				unsigned int index, const char **unit)
{
	if (unit)
		*unit = list->named[index]->unit;
	return list->named[index]->scale;
}

bool perfctr_event_list_names_modes(const struct perfctr_event_list *list,
				    unsigned int index)
{
	const struct named_event *named = list->named[index];

	return named->names_modes ||
	       (named->event.flags & EVENT_MODES) != PERFCTR_EVENT_USER;
}

enum perfctr_event_modes
perfctr_event_list_modes(const struct perfctr_event_list *list,
			 unsigned int index)
{
	if (ignores_modes(list->named[index]))
		return PERFCTR_MODES_NONE;
	return perfctr_event_list_names_modes(list, index) ?
		       PERFCTR_MODES_NAMED :
		       PERFCTR_MODES_IMPLIED;
}
