/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sources of event names, and what they share. */
#ifndef PROFILE_EVENTS_INTERNAL_H
#define PROFILE_EVENTS_INTERNAL_H

#include <perfctr/events.h>
#include <stdbool.h>

#define EVENT_NAME_SIZE 512
#define EVENT_DOMAINS \
	(PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR)

/* @name is for messages, and @label for output. */
struct named_event {
	struct perfctr_set_event event;
	double scale;
	char unit[32];
	char name[EVENT_NAME_SIZE];
	char label[EVENT_NAME_SIZE];
	bool names_domains;
	bool system_wide;
};

/* What a source returns for a name that is not its own; else 0 or -1. */
#define NOT_MINE 1

int event_resolve(const char *text, size_t length, struct named_event *named);

/* Fails with "cannot count NAME: " and the rest. */
int event_fail(const struct named_event *named, int error, const char *format,
	       ...) __attribute__((format(printf, 3, 4)));

/* Does the event count the same whichever domains it names? */
bool event_ignores_domains(const struct named_event *named);

/* Each gets the name without its domains, which are in the flags already. */
int generic_resolve(const char *name, struct named_event *named);
int papi_resolve(const char *name, struct named_event *named);
int sysfs_resolve(const char *name, struct named_event *named);
int native_resolve(const char *name, struct named_event *named);

int generic_for_each(perfctr_event_visit_fn *visit, void *data);
int papi_for_each(perfctr_event_visit_fn *visit, void *data);
int sysfs_for_each(perfctr_event_visit_fn *visit, void *data);
int native_for_each(perfctr_event_visit_fn *visit, void *data);

/* Does any core PMU have an alias for this raw config? */
bool sysfs_core_has(uint64_t config);

/* Fails for one of Intel's packed top-down events, given its name. */
int refuse_packed_topdown(const char *name, const struct named_event *named);

/* As perfctr_event_list_need(), with the PERFCTR_METRIC_* flags of binding. */
int event_list_find(struct perfctr_event_list *list, const char *name,
		    unsigned int flags);
void event_list_truncate(struct perfctr_event_list *list, unsigned int size);

#endif
