// SPDX-License-Identifier: LGPL-2.1-or-later
/* Events that files of definitions name. */
#include <stdio.h>

#include "../definitions/catalog.h"
#include "lib/util/number.h"
#include "lib/util/text.h"
#include "pmu.h"

static bool is_for(const struct definition *definition, const struct pmu *pmu)
{
	const char *unit = definition->texts[TEXT_PMU];
	const char *compat = definition->texts[TEXT_COMPAT];

	if (!unit)
		return pmu->is_core;
	return pmu_is_of(pmu->name, unit) &&
	       (!compat || pmu_is_compatible(pmu, compat));
}

int defined_apply(const struct pmu *pmu, const char *name,
		  struct named_event *named)
{
	const struct definition *definition;
	int error = catalog_load();
	char *unit;

	if (error)
		return error;
	definition = catalog_find(DEFINES_EVENT, name);
	while (definition && !is_for(definition, pmu))
		definition = definition->same_name;
	/* A filter that named its own event would never end. */
	if (!definition || named->is_being_defined)
		return NOT_MINE;
	if (definition->texts[TEXT_SCALE_UNIT]) {
		named->scale =
			number_parse(definition->texts[TEXT_SCALE_UNIT], &unit) ?:
				1;
		snprintf(named->unit, sizeof(named->unit), "%s", unit);
	}
	named->is_being_defined = true;
	error = pmu_apply_terms(pmu, definition->texts[TEXT_TERMS], named);
	named->is_being_defined = false;
	if (error)
		return error_explain(EOPNOTSUPP, "%s", perfctr_error_message());
	return refuse_topdown_metric(name, named);
}

/* The PMU to ask for it. The module sums a code that all core types share. */
static const char *unit_of(const struct definition *definition)
{
	const struct definition *other = definition->same_name;

	if (!definition->texts[TEXT_PMU] ||
	    (definition_core_type(definition) && other &&
	     other->rank == definition->rank && definition_core_type(other) &&
	     !strcmp(other->texts[TEXT_TERMS], definition->texts[TEXT_TERMS])))
		return "cpu";
	return definition->texts[TEXT_PMU];
}

static int stop(const struct pmu *pmu, void *data)
{
	(void)pmu, (void)data;
	return 1;
}

int defined_resolve(const char *name, struct named_event *named)
{
	const struct definition *definition;
	const char *unit;
	int error;

	/* Unit masks after a colon are libpfm4's. */
	if (strchr(name, ':'))
		return NOT_MINE;
	error = catalog_load();
	if (error)
		return error;
	definition = catalog_find(DEFINES_EVENT, name);
	if (!definition)
		return NOT_MINE;
	unit = unit_of(definition);
	if (strcmp(unit, "cpu") && !pmu_for_each_of(unit, stop, NULL))
		return event_fail(
			named->name, EOPNOTSUPP,
			"the kernel has no PMU '%s'; 'perfctr list' shows what it has",
			unit);
	return sysfs_resolve_terms(unit, name, named);
}

int defined_for_each(perfctr_event_visit_fn *visit, void *data)
{
	const struct definition *each;
	char name[EVENT_NAME_SIZE];
	int result = 0;

	if (catalog_load())
		return -1;
	for (each = catalog_first(); !result && each; each = each->next) {
		const char *type = definition_core_type(each);

		if (each->kind != DEFINES_EVENT || !definition_is_visible(each))
			continue;
		snprintf(name, sizeof(name), "%s%s%s%s", type ?: "",
			 type ? "/" : "", each->texts[TEXT_NAME],
			 type ? "/" : "");
		result = visit(name, each->texts[TEXT_BRIEF] ?: "",
			       PERFCTR_NAMES_NATIVE, data);
	}
	return result;
}

struct parts {
	const char *unit, *terms;
	int (*visit)(const char *part, void *data);
	void *data;
	int count;
};

static int visit_part(const struct pmu *pmu, void *data)
{
	char name[sizeof(pmu->name) + EVENT_NAME_SIZE + 2];
	struct parts *parts = data;

	if (!pmu->is_system_wide)
		return 0;
	snprintf(name, sizeof(name), "%s/%s/", pmu->name, parts->terms);
	parts->count++;
	return parts->visit(name, parts->data);
}

int event_for_each_part(const char *name,
			int (*visit)(const char *part, void *data), void *data)
{
	struct parts parts = { .visit = visit, .data = data };
	const struct definition *definition;
	struct parsed_event parsed;
	struct named_event named;

	if (event_parse_name(name, &parsed))
		return 0;
	definition = catalog_find(DEFINES_EVENT, parsed.base);
	parts.unit = definition ? definition->texts[TEXT_PMU] : NULL;
	parts.terms = parsed.base;
	if (parsed.terms && !definition) {
		parts.unit = parsed.base;
		parts.terms = parsed.terms;
	} else if (parsed.terms) {
		snprintf(named.name, sizeof(named.name), "%s,%s", parsed.base,
			 parsed.terms);
		parts.terms = named.name;
	}
	if (!parts.unit || !strncasecmp(parts.unit, "cpu", 3))
		return 0;
	return pmu_for_each_of(parts.unit, visit_part, &parts) ?: parts.count;
}
