// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks each source for a parsed name, the cheapest first. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "lib/util/number.h"
#include "native.h"

#ifdef __aarch64__
/* Arm's events below this number mean the same on every core. */
#define ARM_COMMON_EVENTS 0x40

/* The kernel takes any number, and one that the core lacks counts nothing. */
static int check_common_event(struct named_event *named)
{
	if (named->event.type != PERF_TYPE_RAW ||
	    named->event.config >= ARM_COMMON_EVENTS)
		return 0;
	named->event.flags &= ~PERFCTR_EVENT_ONE_PMU;
	if (sysfs_core_has(named->event.config))
		return 0;
	return event_fail(
		named->name, EOPNOTSUPP,
		"this CPU does not implement it; 'perfctr list' shows what it has");
}
#else
#define check_common_event(named) 0
#endif

static int load_native(const struct native_calls **native)
{
	const void *calls;
	int error = plugin_load(PLUGIN_NATIVE, &calls);

	*native = calls;
	return error;
}

const char *perfctr_event_native_cpu(void)
{
	const struct native_calls *native;
	const char *cpu;

	if (load_native(&native))
		return NULL;
	cpu = native->cpu();
	if (!cpu)
		perfctr_error_set(
			ENOENT,
			"this libpfm4 does not know this CPU; install a newer one, or give codes, as in cpu/event=N,umask=N/");
	return cpu;
}

static int native_resolve(const char *name, struct named_event *named)
{
	const struct native_calls *native;
	int error = load_native(&native);

	if (error)
		return event_fail(named->name, -error, "%s",
				  perfctr_error_message());
	error = native->resolve(name, named);
	return error ? error : check_common_event(named);
}

static int native_for_each(perfctr_event_visit_fn *visit, void *data)
{
	const struct native_calls *native;

	return load_native(&native) ? -1 : native->for_each(visit, data);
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
		result = defined_for_each(visit, data);
	if (!result && sources & PERFCTR_NAMES_NATIVE)
		result = native_for_each(visit, data);
	return result;
}

/* perf takes a cache's name alone, but L1D and ITLB are native events too. */
static bool may_be_native(const char *name)
{
	struct perfctr_set_event event;

	return !strchr(name, '-') && !perfctr_event_parse(name, &event) &&
	       event.type == PERF_TYPE_HW_CACHE;
}

static int resolve_without_libpfm(const char *name, struct named_event *named)
{
	int error = may_be_native(name) ? NOT_MINE :
					  generic_resolve(name, named);

	if (error == NOT_MINE)
		error = papi_resolve(name, named);
	if (error == NOT_MINE)
		error = sysfs_resolve_alias(name, named);
	if (error != NOT_MINE)
		return error;
	error = defined_resolve(name, named);
	return error ? error : check_common_event(named);
}

/* For a name like cycles:pp, the text after the colon; otherwise NULL. */
static const char *foreign_modifier(const char *base,
				    struct named_event scratch)
{
	const char *colon = strchr(base, ':');
	char head[EVENT_NAME_SIZE];

	if (!colon || colon[1] == ':')
		return NULL;
	sprintf(head, "%.*s", (int)(colon - base), base);
	return resolve_without_libpfm(head, &scratch) ? NULL : colon + 1;
}

static int resolve_base(const char *base, struct named_event *named)
{
	int error = resolve_without_libpfm(base, named);
	const char *modifier;

	if (error != NOT_MINE)
		return error;
	modifier = foreign_modifier(base, *named);
	error = native_resolve(base, named);
	if (error && modifier)
		return event_fail_modifier(named->name, modifier);
	return error == NOT_MINE ? generic_resolve(base, named) : error;
}

static int resolve(const struct parsed_event *parsed, struct named_event *named)
{
	int error;

	*named = (struct named_event){
		.event = event_settings(parsed),
		.scale = 1,
		.names_modes = parsed->flags & EVENT_MODES,
	};
	strcpy(named->name, parsed->name);
	strcpy(named->label, parsed->label);
	if (!parsed->terms)
		return resolve_base(parsed->base, named);
	error = sysfs_resolve_terms(parsed->base, parsed->terms, named);
	if (error != NOT_MINE)
		return error;
	error = resolve_base(parsed->base, named);
	return !error && *parsed->terms ? event_fail_terms(named->name) : error;
}

/* libpfm4 and the names in sysfs are compared by the locale's letter case. */
int event_try_resolve(const struct parsed_event *parsed,
		      struct named_event *named)
{
	locale_t previous = number_enter_c_locale();
	int error = resolve(parsed, named);

	number_leave_c_locale(previous);
	return error;
}

static int offer(const char *name, const char *description, unsigned int source,
		 void *suggestion)
{
	const char *slash = strchr(name, '/');
	char alias[SUGGESTION_SIZE];

	(void)description, (void)source;
	offer_same_cache(suggestion, name);
	if (slash && sscanf(slash, "/%100[^/]", alias) == 1)
		offer_same_cache(suggestion, alias);
	return 0;
}

static const char *advice_for(const char *name)
{
	if (strpbrk(name, " ;"))
		return "put commas between events";
	if (strchr(name, ':'))
		return "'perfctr list' shows the names, and only perf counts tracepoints and breakpoints";
	if (!strncasecmp(name, "0x", 2))
		return "a raw code is written rNNN, in hex";
	if (!strncasecmp(name, "L2-", 3) || !strcasecmp(name, "L2"))
		return "perf counts the last-level cache under this name, so write LLC for L2, or see 'perfctr list l2' for level 2";
	return "'perfctr list' shows the names";
}

static const char *note_on_native_names(const char *name)
{
	/* Vendors write their names so, and perf with hyphens. */
	if (!strpbrk(name, "_.") || perfctr_event_native_cpu())
		return "";
	return " (this libpfm4 does not know this CPU's own names: install a newer one, or give the code, as in cpu/event=N,umask=N/)";
}

int event_resolve(const struct parsed_event *parsed, struct named_event *named)
{
	struct suggestion suggestion = { .typed = parsed->base };
	int error = event_try_resolve(parsed, named);

	if (error != NOT_MINE)
		return error;
	if (parsed->terms && *parsed->terms)
		return sysfs_fail_pmu(parsed->base, named);
	perfctr_event_for_each(PERFCTR_NAMES_ALL, offer, &suggestion);
	if (suggestion.best[0])
		return error_explain(ENOENT,
				     "unknown event '%s'; did you mean '%s'?%s",
				     named->name, suggestion.best,
				     note_on_native_names(parsed->base));
	return error_explain(ENOENT, "unknown event '%s'; %s%s", named->name,
			     advice_for(parsed->base),
			     note_on_native_names(parsed->base));
}

int perfctr_event_lookup(const char *name, struct perfctr_set_event *event)
{
	struct parsed_event parsed;
	struct named_event named;
	int error = event_parse_name(name, &parsed);

	if (!error)
		error = event_resolve(&parsed, &named);
	if (!error)
		*event = named.event;
	return error_to_public(error);
}
