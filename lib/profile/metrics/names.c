// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds metrics by their names and groups. */
#include <stdlib.h>

#include "../events/resolve.h"
#include "internal.h"
#include "lib/util/text.h"

/* What stands in for top-down on a CPU that no file knows. */
#define GENERIC_TOPDOWN "Stalls"

const struct definition *metric_find_definition(const char *name)
{
	const struct definition *found = catalog_find(DEFINES_METRIC, name);
	char copy[EVENT_NAME_SIZE], *rest = copy, *type, *bare;

	snprintf(copy, sizeof(copy), "%s", name);
	type = strsep(&rest, "/");
	bare = strsep(&rest, "/");
	if (found || !rest || *rest)
		return found;
	found = catalog_find(DEFINES_METRIC, bare);
	while (found && !core_type_equal(definition_core_type(found), type))
		found = found->same_name;
	return found;
}

int metric_name_of(const struct definition *definition, char *name, size_t size)
{
	const char *type = definition_core_type(definition);

	return snprintf(name, size, "%s%s%s%s", type ?: "", type ? "/" : "",
			definition->texts[TEXT_NAME], type ? "/" : "");
}

bool metric_group_has(const char *groups, const char *group)
{
	char copy[strlen(groups ?: "") + 1], *rest = strcpy(copy, groups ?: "");
	char *each;

	while ((each = strsep(&rest, ";")))
		if (*group && text_equal(text_trim(each), group))
			return true;
	return false;
}

static bool is_topdown(const char *group)
{
	return !strncasecmp(group, "TopdownL", strlen("TopdownL"));
}

/* Shares of two trees would not add up, so a tree comes from one source. */
static unsigned int least_rank(const char *group)
{
	const struct definition *each = catalog_first();
	unsigned int rank = 0;

	for (; is_topdown(group) && each; each = each->next)
		if (each->kind == DEFINES_METRIC &&
		    metric_group_has(each->texts[TEXT_GROUPS], group))
			rank = each->rank;
	return rank;
}

static bool is_chosen(const struct definition *metric, const char *selector,
		      unsigned int rank)
{
	const char *name = metric->texts[TEXT_NAME];

	if (metric->kind != DEFINES_METRIC || metric_find_builtin(name))
		return false;
	if (rank)
		return metric->rank == rank &&
		       metric_group_has(metric->texts[TEXT_GROUPS], selector);
	if (!definition_is_visible(metric))
		return false;
	if (!selector)
		return true;
	if (catalog_find(DEFINES_METRIC, selector))
		return text_equal(name, selector);
	return metric_group_has(metric->texts[TEXT_GROUPS], selector);
}

static int visit_builtins(const char *group, perfctr_metric_visit_fn *visit,
			  void *data)
{
	const struct builtin_metric *builtin;
	int result = 0;

	for (unsigned int i = 0; !result && (builtin = metric_builtin_at(i));
	     i++)
		if (!group || metric_group_has(builtin->groups, group))
			result = visit(builtin->info.name, data);
	return result;
}

int perfctr_metric_for_each(const char *selector,
			    perfctr_metric_visit_fn *visit, void *data)
{
	const struct definition *each;
	char name[EVENT_NAME_SIZE];
	unsigned int rank;
	int result;

	if (selector && metric_find_builtin(selector))
		return visit(selector, data);
	if (catalog_load())
		return -1;
	rank = selector ? least_rank(selector) : 0;
	result = visit_builtins(
		selector && !rank && text_equal(selector, "TopdownL1") ?
			GENERIC_TOPDOWN :
			selector,
		visit, data);
	for (each = catalog_first(); !result && each; each = each->next) {
		if (!is_chosen(each, selector, rank))
			continue;
		metric_name_of(each, name, sizeof(name));
		result = visit(name, data);
	}
	return result;
}

static void offer_all(struct suggestion *suggestion, const char *name,
		      const char *groups)
{
	char copy[strlen(groups ?: "") + 1], *rest = strcpy(copy, groups ?: "");

	do
		offer_same_cache(suggestion, name);
	while ((name = strsep(&rest, ";")));
}

int metric_fail_unknown(const char *name)
{
	struct suggestion suggestion = { .typed = name };
	const struct builtin_metric *builtin;
	const struct definition *each;
	const char *cpu;
	int is_known;

	for (unsigned int i = 0; (builtin = metric_builtin_at(i)); i++)
		offer_all(&suggestion, builtin->info.name, builtin->groups);
	for (each = catalog_first(); each; each = each->next)
		if (each->kind == DEFINES_METRIC)
			offer_all(&suggestion, each->texts[TEXT_NAME],
				  each->texts[TEXT_GROUPS]);
	if (suggestion.best[0])
		return error_explain(ENOENT,
				     "unknown metric '%s'; did you mean '%s'?",
				     name, suggestion.best);
	cpu = perfctr_definitions_cpu(&is_known);
	if (!is_known)
		return error_explain(
			ENOENT,
			"unknown metric '%s': this CPU, %s, has only the generic ones of 'perfctr list metrics'; give --definitions, or define one as name=expression",
			name, cpu);
	return error_explain(
		ENOENT,
		"unknown metric '%s'; see 'perfctr list metrics', or define one as name=expression",
		name);
}
