// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names of the form pmu/terms/, and aliases without their PMU. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu.h"

static void aim_at(const struct pmu *pmu, struct named_event *named)
{
	named->event.type = pmu->type;
	named->system_wide = pmu->is_system_wide;
	if (pmu->type == PERF_TYPE_RAW && strcmp(pmu->name, "cpu"))
		named->event.flags |= PERFCTR_EVENT_ONE_PMU;
}

struct alias_search {
	const char *alias;
	const struct named_event *blank;
	struct named_event found;
	struct pmu first;
	bool cores_only;
	unsigned int nr_cores;
	unsigned int nr_matches;
};

static int match_alias(const struct pmu *pmu, void *data)
{
	struct alias_search *search = data;
	const struct perfctr_set_event *first = &search->found.event;
	struct named_event named = *search->blank;
	int result;

	if (search->cores_only && !pmu->is_core)
		return 0;
	search->nr_cores += pmu->is_core;
	aim_at(pmu, &named);
	result = pmu_apply_alias(pmu, search->alias, &named);
	if (result)
		return result == NOT_MINE ? 0 : result;
	if (!search->nr_matches++) {
		search->found = named;
		search->first = *pmu;
		return 0;
	}
	if (pmu->is_core && search->first.is_core &&
	    named.event.config == first->config &&
	    named.event.config1 == first->config1 &&
	    named.event.config2 == first->config2)
		return 0;
	return event_fail(
		named.name, EINVAL,
		"several PMUs have it; name one, as in %s/%s/ or %s/%s/",
		search->first.name, search->alias, pmu->name, search->alias);
}

/* @terms, if not empty, override those of the alias. */
static int resolve_alias(const char *name, const char *terms, bool cores_only,
			 struct named_event *named)
{
	struct alias_search search = { .alias = name,
				       .blank = named,
				       .cores_only = cores_only };
	int error = pmu_for_each(match_alias, &search);

	if (error)
		return error;
	if (!search.nr_matches)
		return NOT_MINE;
	*named = search.found;
	/* The module counts it on all of them, if the code is architectural. */
	if (search.first.is_core && search.nr_matches == search.nr_cores) {
		named->event.type = PERF_TYPE_RAW;
		named->event.flags &= ~PERFCTR_EVENT_ONE_PMU;
	}
	return *terms ? pmu_apply_terms(&search.first, terms, named) : 0;
}

int sysfs_resolve_alias(const char *name, struct named_event *named)
{
	/* A server has hundreds of PMUs to ask, and no alias has a dot. */
	return strchr(name, '.') ? NOT_MINE :
				   resolve_alias(name, "", false, named);
}

struct pmu_search {
	struct suggestion suggestion;
	struct pmu found;
	struct pmu core;
	unsigned int nr_parts;
};

static int count_part(const struct pmu *pmu, void *data)
{
	struct pmu_search *search = data;
	bool is_named = !strcasecmp(pmu->name, search->suggestion.typed);

	search->found = *pmu;
	search->nr_parts = is_named ? 1 : search->nr_parts + 1;
	return is_named;
}

static int match_pmu(const struct pmu *pmu, void *data)
{
	struct pmu_search *search = data;

	suggestion_offer(&search->suggestion, pmu->name);
	/* The module gives a code that is not architectural to this one. */
	if (pmu->is_core && search->core.type != PERF_TYPE_RAW)
		search->core = *pmu;
	search->found = *pmu;
	return !strcasecmp(pmu->name, search->suggestion.typed);
}

int sysfs_resolve_terms(const char *base, const char *terms,
			struct named_event *named)
{
	struct pmu_search search = { .suggestion.typed = base };
	int error;

	pmu_for_each_of(base, count_part, &search);
	if (search.nr_parts > 1)
		return event_fail_sum(named);
	if (search.nr_parts) {
		aim_at(&search.found, named);
		return pmu_apply_terms(&search.found, terms, named);
	}
	if (strcasecmp(base, "cpu"))
		return *terms ? resolve_alias(base, terms, false, named) :
				NOT_MINE;
	/* Where the core PMUs have other names, "cpu" means all of them. */
	pmu_for_each(match_pmu, &search);
	if (!search.core.is_core)
		return event_fail(
			named->name, EOPNOTSUPP,
			"this machine has no PMU; see 'perfctr doctor'");
	error = resolve_alias(terms, "", true, named);
	if (error != NOT_MINE)
		return error;
	named->event.type = PERF_TYPE_RAW;
	return pmu_apply_terms(&search.core, terms, named);
}

int sysfs_fail_pmu(const char *typed, const struct named_event *named)
{
	struct pmu_search search = { .suggestion.typed = typed };

	pmu_for_each(match_pmu, &search);
	if (search.suggestion.best[0])
		return error_explain(
			ENOENT, "unknown PMU '%s' in %s; did you mean '%s'?",
			typed, named->name, search.suggestion.best);
	return error_explain(
		ENOENT,
		"unknown PMU '%s' in %s; 'perfctr list' shows the names", typed,
		named->name);
}

struct walk {
	perfctr_event_visit_fn *visit;
	void *data;
};

static int walk_alias(const struct pmu *pmu, const char *alias,
		      const char *terms, void *data)
{
	char name[2 * NAME_MAX + 3];
	struct walk *walk = data;

	snprintf(name, sizeof(name), "%s/%s/", pmu->name, alias);
	return walk->visit(name, terms, PERFCTR_NAMES_SYSFS, walk->data);
}

static int walk_pmu(const struct pmu *pmu, void *walk)
{
	return pmu_for_each_alias(pmu, walk_alias, walk);
}

int sysfs_for_each(perfctr_event_visit_fn *visit, void *data)
{
	return pmu_for_each(walk_pmu, &(struct walk){ visit, data });
}

static int alias_has(const struct pmu *pmu, const char *alias,
		     const char *terms, void *config)
{
	unsigned long long number;

	(void)pmu, (void)alias;
	return sscanf(terms, "event=%llx", &number) == 1 &&
	       number == *(uint64_t *)config;
}

static int core_has(const struct pmu *pmu, void *config)
{
	return pmu->is_core && pmu_for_each_alias(pmu, alias_has, config);
}

bool sysfs_core_has(uint64_t config)
{
	return pmu_for_each(core_has, &config);
}
