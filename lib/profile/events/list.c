// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <perfctr/metrics.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "modes.h"

struct perfctr_event_list {
	unsigned int size;
	/* Apart, because perfctr_set_open_events() takes arrays. */
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	const char *names[PERFCTR_SET_MAX_EVENTS];
	struct named_event *named[PERFCTR_SET_MAX_EVENTS];
};

static int fail_memory(void)
{
	return perfctr_error_set(ENOMEM, "cannot list events: out of memory");
}

static int append(struct perfctr_event_list *list,
		  const struct named_event *named)
{
	struct named_event *copy;

	if (list->size == PERFCTR_SET_MAX_EVENTS)
		return event_fail(
			named, E2BIG,
			"a set holds %d events at most; count the rest in another run",
			PERFCTR_SET_MAX_EVENTS);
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

/* The commas of pmu/a=1,b=2/ do not end a name. */
static size_t name_length(const char *names)
{
	bool in_terms = false;
	size_t length;

	for (length = 0; names[length]; length++) {
		if (names[length] == ',' && !in_terms)
			break;
		in_terms ^= names[length] == '/';
	}
	return length;
}

int perfctr_event_list_add(struct perfctr_event_list *list, const char *names)
{
	static const char separators[] = ", \t\r\n";
	unsigned int old_size = list->size;
	struct named_event named;

	names += strspn(names, separators);
	do {
		size_t length = name_length(names);

		if (event_resolve(names, length, &named) ||
		    append(list, &named) < 0) {
			event_list_truncate(list, old_size);
			return -1;
		}
		names += length;
		names += strspn(names, separators);
	} while (*names);
	return 0;
}

static bool counts_the_same(const struct named_event *a,
			    const struct named_event *b)
{
	unsigned int ignored = event_ignores_domains(a) ? EVENT_DOMAINS : 0;

	return a->event.type == b->event.type &&
	       a->event.config == b->event.config &&
	       a->event.config1 == b->event.config1 &&
	       a->event.config2 == b->event.config2 && a->scale == b->scale &&
	       !((a->event.flags ^ b->event.flags) & ~ignored);
}

int event_list_find(struct perfctr_event_list *list, const char *name,
		    unsigned int flags)
{
	struct named_event named;
	unsigned int i;

	/* An event that got its name from name= is known by that alone. */
	for (i = 0; i < list->size; i++)
		if (strcmp(list->names[i], list->named[i]->name) &&
		    !strcasecmp(list->names[i], name))
			return i;
	if (event_resolve(name, strlen(name), &named))
		return -1;
	if (flags & PERFCTR_METRIC_WITH_KERNEL && !named.names_domains &&
	    !event_ignores_domains(&named)) {
		named.event.flags |= PERFCTR_EVENT_KERNEL;
		if (!strcmp(named.label, named.name))
			strcat(named.label, ":uk");
		strcat(named.name, ":uk");
	}
	for (i = 0; i < list->size; i++)
		if (counts_the_same(list->named[i], &named))
			return i;
	if (flags & PERFCTR_METRIC_ADD_EVENTS)
		return append(list, &named);
	return perfctr_error_set(ENODATA,
				 "%s is not among the events; add it to them",
				 named.name);
}

int perfctr_event_list_need(struct perfctr_event_list *list, const char *name)
{
	return event_list_find(list, name, PERFCTR_METRIC_ADD_EVENTS);
}

struct perfctr_event_list *perfctr_event_list_parse(const char *names)
{
	struct perfctr_event_list *list = calloc(1, sizeof(*list));

	if (!list) {
		fail_memory();
		return NULL;
	}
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

	return named->names_domains ||
	       (named->event.flags & EVENT_DOMAINS) != PERFCTR_EVENT_USER;
}

enum event_modes perfctr_event_list_modes(const struct perfctr_event_list *list,
					  unsigned int index)
{
	if (event_ignores_domains(list->named[index]))
		return MODES_NONE;
	return perfctr_event_list_names_modes(list, index) ? MODES_NAMED :
							     MODES_IMPLIED;
}

struct perfctr_set *
perfctr_event_list_open(const struct perfctr_event_list *list,
			const struct perfctr_set_options *options)
{
	return perfctr_set_open_events(list->events, list->names, list->size,
				       options);
}
