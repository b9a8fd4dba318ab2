/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Events by name. Link with libperfctr-profile.
 *
 *	struct perfctr_event_list *list =
 *		perfctr_event_list_parse("PAPI_TOT_INS,cpu/event=0x3c/");
 *	struct perfctr_set *set = perfctr_event_list_open(list, NULL);
 *
 * Calls fail with NULL or -1 and set errno; perfctr_error_message() explains.
 */
#ifndef PERFCTR_EVENTS_H
#define PERFCTR_EVENTS_H

#include <perfctr/set.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * perfctr_event_lookup() - encode one event
 * @name: what perfctr_event_parse() takes, a PAPI preset, an alias in sysfs,
 *	pmu/term=value,.../, a name from the files of definitions, or libpfm4's with
 *	its unit masks. Each may have the terms and modes that
 *	perfctr_event_parse() describes.
 * @event: the result
 *
 * Return: 0, or -1 with ENOENT for an unknown name, EINVAL for bad syntax,
 * EOPNOTSUPP for a known name that cannot be counted here, EILSEQ if a file of
 * definitions cannot be read, or ELIBACC if libpfm4 is needed and cannot be loaded.
 */
int perfctr_event_lookup(const char *name, struct perfctr_set_event *event);

/**
 * perfctr_event_probe() - would this event open now, for this caller?
 * @event: the event; an uncore or energy event is tried on whole CPUs
 * @name: what to call it in a message
 *
 * Return: 0, or -1 as for perfctr_set_open_events().
 */
int perfctr_event_probe(const struct perfctr_set_event *event,
			const char *name);

/**
 * perfctr_event_is_dead() - does the event open, but never count?
 * @event: the event, whose modes do not matter
 *
 * Hypervisors filter events in this way. The call counts the event over about a
 * millisecond of work that is sure to cause it, so ask only when a count is 0.
 *
 * Return: 1 if it stayed at 0. Otherwise 0, as for an event that did not open or
 * is none of the generic ones that such work can be written for.
 */
int perfctr_event_is_dead(const struct perfctr_set_event *event);

/**
 * perfctr_event_native_cpu() - the CPU whose native names are known
 *
 * Return: libpfm4's name for this CPU, or NULL if it lacks one or cannot be
 * loaded; perfctr_error_message() says which.
 */
const char *perfctr_event_native_cpu(void);

/* Up to PERFCTR_SET_MAX_EVENTS events with their names, in order. */
struct perfctr_event_list;

/**
 * perfctr_event_list_parse() - make a list
 * @names: comma-separated names, or NULL for an empty list
 *
 * Return: a list for perfctr_event_list_free(), or NULL.
 */
struct perfctr_event_list *perfctr_event_list_parse(const char *names);

/**
 * perfctr_event_list_add() - append events
 * @list: the list, which a failure leaves as it was
 * @names: comma-separated names
 *
 * Return: 0, or -1 as for perfctr_event_lookup(), or with E2BIG.
 */
int perfctr_event_list_add(struct perfctr_event_list *list, const char *names);

/**
 * perfctr_event_list_need() - find an event, or append it if it is missing
 * @list: the list
 * @name: one event; any name with the same encoding matches
 *
 * Return: its position, or -1 as for perfctr_event_list_add().
 */
int perfctr_event_list_need(struct perfctr_event_list *list, const char *name);

/**
 * perfctr_event_list_free() - free a list; sets opened from it live on
 * @list: or NULL
 */
void perfctr_event_list_free(struct perfctr_event_list *list);

/**
 * perfctr_event_list_size() - the number of events
 * @list: the list
 */
unsigned int perfctr_event_list_size(const struct perfctr_event_list *list);

/**
 * perfctr_event_list_events() - the encodings, as an array that @list keeps
 * @list: the list
 *
 * An event's period is that of its period= term, or with PERFCTR_EVENT_FREQUENCY
 * that of its freq= term, or 0.
 */
const struct perfctr_set_event *
perfctr_event_list_events(const struct perfctr_event_list *list);

/**
 * perfctr_event_list_names() - the names, as an array that @list keeps
 * @list: the list
 *
 * A name is as it was given, without spaces, or the value of its name= term.
 */
const char *const *
perfctr_event_list_names(const struct perfctr_event_list *list);

/**
 * perfctr_event_list_spelling() - an event with all its terms, to parse it again
 * @list: the list, which keeps the result
 * @index: the event's position
 */
const char *perfctr_event_list_spelling(const struct perfctr_event_list *list,
					unsigned int index);

/**
 * perfctr_event_list_scale() - how to turn a count into a quantity
 * @list: the list
 * @index: the event's position
 * @unit: if not NULL, gets the unit, like "Joules" or "ns"; "" for a count
 *
 * Return: the factor, which is 1 unless sysfs gives another.
 */
double perfctr_event_list_scale(const struct perfctr_event_list *list,
				unsigned int index, const char **unit);

enum perfctr_event_modes {
	PERFCTR_MODES_NONE, /* it counts the same in any mode, like a clock */
	PERFCTR_MODES_IMPLIED, /* user mode, because its name gives none */
	PERFCTR_MODES_NAMED
};

/**
 * perfctr_event_list_modes() - how an event came by its privilege modes
 * @list: the list
 * @index: the event's position
 */
enum perfctr_event_modes
perfctr_event_list_modes(const struct perfctr_event_list *list,
			 unsigned int index);

/**
 * perfctr_event_list_open() - start counting the events
 * @list: the list
 * @options: or NULL
 *
 * The periods in the names apply as for perfctr_set_open().
 *
 * Return: as for perfctr_set_open_events().
 */
struct perfctr_set *
perfctr_event_list_open(const struct perfctr_event_list *list,
			const struct perfctr_set_options *options);

/* Where a name comes from. */
#define PERFCTR_NAMES_GENERIC 0x01
#define PERFCTR_NAMES_PAPI 0x02
#define PERFCTR_NAMES_SYSFS 0x04
#define PERFCTR_NAMES_NATIVE 0x08
#define PERFCTR_NAMES_ALL 0x0f

/**
 * typedef perfctr_event_visit_fn - told of one event
 * @name: for perfctr_event_lookup(); valid during the call
 * @description: one line, perhaps empty; valid during the call
 * @source: a PERFCTR_NAMES_* bit
 * @data: from the caller
 *
 * Return: 0 to go on.
 */
typedef int perfctr_event_visit_fn(const char *name, const char *description,
				   unsigned int source, void *data);

/**
 * perfctr_event_for_each() - enumerate the known names, countable or not
 * @sources: PERFCTR_NAMES_* bits
 * @visit: called for each
 * @data: passed to @visit
 *
 * Return: 0, the first other value that @visit returned, or -1 with ELIBACC.
 */
int perfctr_event_for_each(unsigned int sources, perfctr_event_visit_fn *visit,
			   void *data);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
