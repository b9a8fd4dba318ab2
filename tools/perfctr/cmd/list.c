// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list. An event is called available only after it has been opened. */
#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <perfctr/plan.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/listing.h"
#include "cli/subcommand.h"

/* Beside the PERFCTR_NAMES_* bits. */
#define NAMES_METRICS 0x8000
#define NAMES_GROUPS 0x4000
#define NAME_WIDTH 30

enum availability {
	AVAILABLE,
	PARTIAL,
	SYSTEM_WIDE,
	NOT_PERMITTED,
	NOT_SUPPORTED,
	NEEDS_TERMS,
	BROKEN,
};

static const char *const availabilities[] = {
	[AVAILABLE] = "available",	   [PARTIAL] = "some cores",
	[SYSTEM_WIDE] = "needs -a",	   [NOT_PERMITTED] = "not permitted",
	[NOT_SUPPORTED] = "not supported", [NEEDS_TERMS] = "needs terms",
};

static const struct kind {
	unsigned int source;
	const char *name;
	const char *title;
} kinds[] = { { PERFCTR_NAMES_GENERIC, "generic", "Generic events" },
	      { PERFCTR_NAMES_PAPI, "papi", "PAPI presets" },
	      { PERFCTR_NAMES_SYSFS, "sysfs", "The kernel's aliases" },
	      { PERFCTR_NAMES_NATIVE, "native", "Native events" },
	      { NAMES_METRICS, "metrics", "Metrics, for -M" },
	      { NAMES_GROUPS, "metricgroup", "Groups of metrics, for -M" },
	      {} };

struct lister {
	char **patterns;
	enum result_format format;
	bool all;
	bool names_only;
	const struct kind *kind;
	const struct kind *titled;
	struct result *result;
	struct result_table *table;
	/* The groups of the metrics so far, in a tree of search.h. */
	void *groups;
	unsigned int nr_shown;
	unsigned int nr_hidden;
};

/* Judges the failure that the library has just reported. */
static enum availability classify_failure(void)
{
	switch (perfctr_error_refusal()->reason) {
	case PERFCTR_REASON_NO_PMU:
	case PERFCTR_REASON_UNSUPPORTED:
	case PERFCTR_REASON_FORBIDDEN_PMU:
		return NOT_SUPPORTED;
	case PERFCTR_REASON_KERNEL_MODE:
	case PERFCTR_REASON_WHOLE_CPU:
		return NOT_PERMITTED;
	}
	if (errno == EACCES)
		return NOT_PERMITTED;
	return errno == EDQUOT || errno == EMFILE || errno == ENOMEM ?
		       BROKEN :
		       NOT_SUPPORTED;
}

static enum availability try_set(const struct perfctr_planned_set *planned)
{
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
	};
	enum availability result = AVAILABLE;
	struct perfctr_set_state state;
	struct perfctr_set *set;

	while (!(set = perfctr_set_open_events(planned->events, planned->names,
					       planned->nr_events, &options))) {
		if (perfctr_error_refusal()->reason !=
		    PERFCTR_REASON_NEEDS_CPUS)
			return classify_failure();
		options.target = PERFCTR_TARGET_CPUS;
		result = SYSTEM_WIDE;
	}
	if (result == AVAILABLE && !perfctr_set_state(set, 0, &state))
		for (unsigned int i = 0; i < state.nr_events; i++)
			if (state.counts[i].nr_missing_types)
				result = PARTIAL;
	perfctr_set_close(set);
	return result;
}

static enum availability try_name(const char *name, bool is_metric)
{
	struct perfctr_plan *plan = allocated(perfctr_plan_new());
	const struct perfctr_plan_info *info = perfctr_plan_info(plan);
	enum availability result = AVAILABLE, of_set;

	if ((is_metric ? perfctr_plan_add_metrics :
			 perfctr_plan_add_events)(plan, name) ||
	    perfctr_plan_finish(plan, PERFCTR_PLAN_CPUS | PERFCTR_PLAN_STRICT |
					      PERFCTR_PLAN_NO_GROUPS))
		result = errno == EINVAL && !is_metric ? NEEDS_TERMS :
							 NOT_SUPPORTED;
	for (unsigned int i = 0; i < info->nr_sets; i++) {
		of_set = try_set(&info->sets[i]);
		result = of_set > result ? of_set : result;
	}
	perfctr_plan_free(plan);
	return result;
}

/* The type of the generic events that perf lists under this word, or -1. */
static int generic_type_named(const char *word)
{
	if (!strcasecmp(word, "hw") || !strcasecmp(word, "hardware"))
		return PERF_TYPE_HARDWARE;
	if (!strcasecmp(word, "sw") || !strcasecmp(word, "software"))
		return PERF_TYPE_SOFTWARE;
	if (!strcasecmp(word, "cache") || !strcasecmp(word, "hwcache"))
		return PERF_TYPE_HW_CACHE;
	return -1;
}

/* The sources that a word stands for, or 0. */
static unsigned int sources_named(const char *word)
{
	if (!strcasecmp(word, "metric"))
		return NAMES_METRICS;
	if (!strcasecmp(word, "metricgroups"))
		return NAMES_GROUPS;
	if (!strcasecmp(word, "pmu"))
		return PERFCTR_NAMES_SYSFS | PERFCTR_NAMES_NATIVE;
	for (const struct kind *kind = kinds; kind->name; kind++)
		if (!strcasecmp(word, kind->name))
			return kind->source;
	return 0;
}

/* @topics is more text in which to look for the pattern. */
static bool matches(const struct lister *lister, const char *name,
		    const char *topics)
{
	struct perfctr_set_event event;

	for (char **pattern = lister->patterns; *pattern; pattern++) {
		int type = generic_type_named(*pattern);
		bool found;

		if (type >= 0)
			found = lister->kind->source == PERFCTR_NAMES_GENERIC &&
				!perfctr_event_parse(name, &event) &&
				event.type == (unsigned int)type;
		else if (sources_named(*pattern))
			found = sources_named(*pattern) & lister->kind->source;
		else
			found = strcasestr(name, *pattern) ||
				strcasestr(topics, *pattern) ||
				!fnmatch(*pattern, name, FNM_CASEFOLD);
		if (found)
			return true;
	}
	return !*lister->patterns;
}

/* Text has a table for each kind. */
static void start_kind(struct lister *lister)
{
	static const struct result_column columns[] = {
		{ .name = "name", .width = NAME_WIDTH, .gap = 2 },
		{ .name = "status", .width = 13, .gap = 1 },
		{ .name = "description" },
		{}
	};
	struct result_row *top = result_top(lister->result);

	result_line(top, lister->titled ? "\n%s:" : "%s:", lister->kind->title);
	lister->titled = lister->kind;
	lister->table = result_table(top, NULL);
	result_text_columns(lister->table, columns);
}

static void add_entry(struct lister *lister, const char *name,
		      const char *status, const char *description)
{
	struct result_row *row;

	lister->nr_shown++;
	if (lister->names_only) {
		result_line(result_top(lister->result), "%s", name);
		return;
	}
	if (lister->format == RESULT_TEXT && lister->titled != lister->kind)
		start_kind(lister);
	row = result_row(lister->table);
	result_string(row, "name", name);
	result_string(row, "kind", lister->kind->name);
	result_string(row, "status", status);
	result_string(row, "description", description);
}

static int add_if_available(struct lister *lister, const char *name,
			    const char *description)
{
	enum availability availability =
		try_name(name, lister->kind->source == NAMES_METRICS);

	if (availability == BROKEN)
		return fail_library();
	if (lister->all || availability <= PARTIAL ||
	    (availability == SYSTEM_WIDE && !lister->names_only))
		add_entry(lister, name, availabilities[availability],
			  description);
	else
		lister->nr_hidden++;
	return 0;
}

static int visit_event(const char *name, const char *description,
		       unsigned int source, void *lister)
{
	(void)source;
	return matches(lister, name, "") ?
		       add_if_available(lister, name, description) :
		       0;
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(a, b);
}

static void note_groups(struct lister *lister, const char *groups)
{
	char *rest = strdupa(groups), *group;

	while ((group = strsep(&rest, ";")))
		if (*group && !tfind(group, &lister->groups, compare_names))
			allocated(tsearch(allocated(strdup(group)),
					  &lister->groups, compare_names));
}

/* Only looked up, so that a metric that cannot be compiled is listed too. */
static int visit_metric(const char *name, void *data)
{
	struct perfctr_plan *plan = allocated(perfctr_plan_new());
	const struct perfctr_metric_info *info;
	const struct perfctr_metric *metric;
	struct lister *lister = data;
	const char *groups, *text;
	int error = 0;

	if (!perfctr_plan_add_metrics(plan, name)) {
		metric = perfctr_plan_info(plan)->metrics[0];
		info = perfctr_metric_info(metric);
		groups = perfctr_metric_details(metric)->groups;
		note_groups(lister, groups);
		text = result_keep(lister->result, "%s: %s", info->description,
				   info->expression);
		if (matches(lister, name,
			    result_keep(lister->result, "%s;%s", groups,
					info->description)))
			error = add_if_available(lister, name, text);
	}
	perfctr_plan_free(plan);
	return error;
}

static int print_member(const char *name, void *out)
{
	fprintf(out, "%s%s", ftell(out) ? ", " : "", name);
	return 0;
}

static void visit_group(const void *node, VISIT order, void *lister)
{
	const char *group = *(const char *const *)node;
	char *members = NULL;
	size_t size;
	FILE *out;

	if ((order != postorder && order != leaf) ||
	    !matches(lister, group, ""))
		return;
	out = allocated(open_memstream(&members, &size));
	perfctr_metric_for_each(group, print_member, out);
	if (!fclose(out))
		add_entry(lister, group, "group", members);
	free(members);
}

static int list_kind(struct lister *lister)
{
	switch (lister->kind->source) {
	case NAMES_METRICS:
		return perfctr_metric_for_each(NULL, visit_metric, lister);
	case NAMES_GROUPS:
		twalk_r(lister->groups, visit_group, lister);
		return 0;
	}
	return perfctr_event_for_each(lister->kind->source, visit_event,
				      lister);
}

static void note_unknown_cpu(struct lister *lister)
{
	int is_known;
	const char *cpu = perfctr_definitions_cpu(&is_known);

	if (!is_known && !lister->names_only)
		result_line(
			result_top(lister->result),
			"\nThis CPU, %s, has only the generic metrics; give --definitions a kernel's source to get perf's.",
			cpu);
}

static int list_all(struct lister *lister, const struct options *options)
{
	int error = 0;

	lister->result = result_new();
	lister->table = result_table(result_top(lister->result), "names");
	result_csv_columns(lister->result,
			   "name,kind,status,description,version");
	for (lister->kind = kinds; !error && lister->kind->name; lister->kind++)
		error = list_kind(lister);
	tdestroy(lister->groups, free);
	/* The library's own failure, since a visitor gives a negative errno. */
	if (error == -1)
		error = fail_library();
	if (lister->nr_hidden && !lister->names_only)
		result_line(
			result_top(lister->result),
			"\n%u more cannot be counted here; --all shows them.",
			lister->nr_hidden);
	if (!options->definitions && lister->titled &&
	    lister->titled->source & (NAMES_METRICS | NAMES_GROUPS))
		note_unknown_cpu(lister);
	if (!error && !lister->nr_shown && !lister->nr_hidden)
		error = fail(
			"no event or metric matches '%s'; try less of the name, or one of hw, sw, cache, papi, sysfs, native, metric and metricgroup",
			*lister->patterns);
	if (!error)
		return listing_show(options, lister->result);
	result_free(lister->result);
	return error;
}

static int run_list(const struct options *options)
{
	struct lister lister = {
		.patterns = options->operands,
		.format = options->format,
		.all = options->all ||
		       (*options->operands && !options->raw_dump),
		.names_only = options->raw_dump,
	};
	struct perfctr_machine machine;

	if (lister.names_only && lister.format != RESULT_TEXT)
		return fail_usage("choose one of --raw-dump and --format");
	if (perfctr_get_machine(&machine))
		return fail_library();
	return list_all(&lister, options);
}

SUBCOMMAND(
	list, .summary = "list the events and metrics", .usage = "[PATTERN...]",
	.help = "List the events and metrics that you can count here.\v"
		"A PATTERN is part of a name, a glob like 'L1-*', a topic like flop or bandwidth, "
		"or a kind: hw, sw, cache, generic, papi, sysfs, native, metric or metricgroup. "
		"What matches is shown, available or not.",
	.operands = OPERANDS_WORDS, .run = run_list);
