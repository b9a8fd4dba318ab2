// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tidies a name and asks each source for it, the cheapest first. */
#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/util/suggest.h"
#include "internal.h"

int event_fail(const struct named_event *named, int error, const char *format,
	       ...)
{
	va_list arguments;
	char cause[512];

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	return perfctr_error_set(error, "cannot count %s: %s", named->name,
				 cause);
}

/* A space inside a word stays, so that "r1 2" does not become r12. */
static int tidy(const char *text, size_t length, char *name)
{
	size_t i, used = 0;

	for (i = 0; i < length; i++) {
		if (isspace((unsigned char)text[i]))
			continue;
		/* Leave room for ":uk". */
		if (used + 5 >= EVENT_NAME_SIZE)
			return perfctr_error_set(
				EINVAL,
				"the event name '%.20s...' is too long; the limit is %d characters",
				name, EVENT_NAME_SIZE - 5);
		if (used && isspace((unsigned char)text[i - 1]) &&
		    isalnum((unsigned char)text[i]) &&
		    isalnum((unsigned char)name[used - 1]))
			name[used++] = ' ';
		name[used++] = text[i];
	}
	name[used] = '\0';
	if (!used)
		return perfctr_error_set(
			EINVAL,
			"an event name is empty; 'perfctr list' shows the names");
	return 0;
}

/* Moves endings like ":uk", ":u:k" and "/u" from @base to the flags. */
static int take_domains(char *base, struct named_event *named)
{
	for (;;) {
		char *letters = base + strlen(base);

		while (letters > base && strchr("ukhUKH", letters[-1]))
			letters--;
		if (!*letters || letters == base || !strchr(":/", letters[-1]))
			return 0;
		if (strchr(letters, 'H') && !strpbrk(letters, "UK"))
			return event_fail(
				named, EINVAL,
				"perf's :H, for the host, is always in force; leave it out, or use :h for the hypervisor");
		if (strpbrk(letters, "uU"))
			named->event.flags |= PERFCTR_EVENT_USER;
		if (strpbrk(letters, "kK"))
			named->event.flags |= PERFCTR_EVENT_KERNEL;
		if (strpbrk(letters, "hH"))
			named->event.flags |= PERFCTR_EVENT_HYPERVISOR;
		named->names_domains = true;
		letters[letters[-1] == ':' ? -1 : 0] = '\0';
	}
}

static int offer(const char *name, const char *description, unsigned int source,
		 void *suggestion)
{
	const char *slash = strchr(name, '/');
	char alias[SUGGESTION_SIZE];

	(void)description, (void)source;
	suggestion_offer(suggestion, name);
	if (slash && sscanf(slash, "/%100[^/]", alias) == 1)
		suggestion_offer(suggestion, alias);
	return 0;
}

static const char *advice_for(const char *name)
{
	if (strpbrk(name, " ;"))
		return "put commas between events";
	/* Vendors' names are written so, and perf's with hyphens. */
	if (strpbrk(name, "_.") && !perfctr_event_native_cpu())
		return "this libpfm4 does not know this CPU's own names; install a newer one, or give the code, as in cpu/event=N,umask=N/";
	if (strchr(name, ':'))
		return "'perfctr list' shows the names, and only perf counts tracepoints and breakpoints";
	if (!strncasecmp(name, "0x", 2))
		return "a raw code is written rNNN, in hex";
	return "'perfctr list' shows the names";
}

static int fail_unknown(char *base, struct named_event *named)
{
	struct suggestion suggestion = { .typed = base };
	char *colon = strrchr(base, ':');

	if (colon) {
		*colon = '\0';
		if (generic_resolve(base, named) != NOT_MINE ||
		    papi_resolve(base, named) != NOT_MINE ||
		    sysfs_resolve(base, named) != NOT_MINE)
			return event_fail(
				named, EINVAL,
				"':%s' is not a modifier; use u, k or h",
				colon + 1);
		*colon = ':';
	}
	perfctr_event_for_each(PERFCTR_NAMES_ALL, offer, &suggestion);
	if (suggestion.best[0])
		return perfctr_error_set(
			ENOENT, "unknown event '%s'; did you mean '%s'?",
			named->name, suggestion.best);
	return perfctr_error_set(ENOENT, "unknown event '%s'; %s", named->name,
				 advice_for(base));
}

static int resolve(const char *text, size_t length, struct named_event *named)
{
	char base[EVENT_NAME_SIZE];
	int result;

	*named = (struct named_event){ .scale = 1 };
	if (tidy(text, length, named->name))
		return -1;
	if (strpbrk(named->name, "{}"))
		return event_fail(
			named, EINVAL,
			"events cannot be grouped; list them without braces");
	strcpy(named->label, named->name);
	strcpy(base, named->name);
	if (take_domains(base, named))
		return -1;
	if (!named->names_domains)
		named->event.flags = PERFCTR_EVENT_USER;

	result = generic_resolve(base, named);
	if (result == NOT_MINE)
		result = papi_resolve(base, named);
	if (result == NOT_MINE)
		result = sysfs_resolve(base, named);
	if (result == NOT_MINE)
		result = native_resolve(base, named);
	return result == NOT_MINE ? fail_unknown(base, named) : result;
}

/* In a Turkish locale, I and i are different letters. */
int event_resolve(const char *text, size_t length, struct named_event *named)
{
	locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	locale_t previous = uselocale(c);
	int result = resolve(text, length, named);

	uselocale(previous);
	freelocale(c);
	return result;
}

bool event_ignores_domains(const struct named_event *named)
{
	const struct perfctr_set_event *event = &named->event;

	if (event->type != PERF_TYPE_SOFTWARE)
		return event->type == PERFCTR_TYPE_TSC || named->system_wide;
	return event->config == PERF_COUNT_SW_CPU_CLOCK ||
	       event->config == PERF_COUNT_SW_TASK_CLOCK ||
	       event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	       event->config == PERF_COUNT_SW_CPU_MIGRATIONS;
}

int refuse_packed_topdown(const char *name, const struct named_event *named)
{
	/* Event 0 with a unit mask from 0x80 up is a byte of PERF_METRICS. */
	if (!strcasestr(name, "topdown") ||
	    (named->event.config & 0x80ff) != 0x8000)
		return 0;
	return event_fail(
		named, EOPNOTSUPP,
		"Intel packs this top-down share into a register that only a perf event group can read; count slots and the events that 'perfctr list topdown' calls available");
}

int perfctr_event_lookup(const char *name, struct perfctr_set_event *event)
{
	struct named_event named;

	if (event_resolve(name, strlen(name), &named))
		return -1;
	*event = named.event;
	return 0;
}

int perfctr_event_probe(const struct perfctr_set_event *event, const char *name)
{
	/* Multiplexed, since counters that are busy now say nothing. */
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
		.kernel_reads = 1,
	};
	struct perfctr_set *set;

	set = perfctr_set_open_events(event, &name, 1, &options);
	if (!set &&
	    perfctr_error_refusal()->reason == PERFCTR_REASON_NEEDS_CPUS) {
		options.target = PERFCTR_TARGET_CPUS;
		set = perfctr_set_open_events(event, &name, 1, &options);
	}
	if (!set)
		return -1;
	perfctr_set_close(set);
	return 0;
}

int perfctr_event_for_each(unsigned int sources, perfctr_event_visit_fn *visit,
			   void *data)
{
	int result = 0;

	if (sources & PERFCTR_NAMES_GENERIC)
		result = generic_for_each(visit, data);
	if (!result && sources & PERFCTR_NAMES_PAPI)
		result = papi_for_each(visit, data);
	if (!result && sources & PERFCTR_NAMES_SYSFS)
		result = sysfs_for_each(visit, data);
	if (!result && sources & PERFCTR_NAMES_NATIVE)
		result = native_for_each(visit, data);
	return result;
}
