// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr list. An event is called available only after it has been opened. */
#include <errno.h>
#include <fnmatch.h>
#include <perfctr/metrics.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/listing.h"
#include "cli/subcommand.h"

/* Beside the PERFCTR_NAMES_* bits. */
#define NAMES_METRICS 0x8000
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
	      { PERFCTR_NAMES_NATIVE, "native", "Native events, from libpfm4" },
	      { NAMES_METRICS, "metrics", "Metrics, for -M" },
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

static enum availability try_events(const struct perfctr_event_list *list)
{
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
	};
	struct perfctr_set *set = perfctr_event_list_open(list, &options);
	enum availability result = AVAILABLE;
	struct perfctr_set_state state;
	unsigned int i;

	if (!set &&
	    perfctr_error_refusal()->reason == PERFCTR_REASON_NEEDS_CPUS) {
		options.target = PERFCTR_TARGET_CPUS;
		set = perfctr_event_list_open(list, &options);
		result = SYSTEM_WIDE;
	}
	if (!set)
		return classify_failure();
	if (result == AVAILABLE && !perfctr_set_state(set, 0, &state))
		for (i = 0; i < state.nr_events; i++)
			if (state.counts[i].nr_missing_types)
				result = PARTIAL;
	perfctr_set_close(set);
	return result;
}

static enum availability try_name(const char *name, bool is_metric)
{
	struct perfctr_event_list *list = perfctr_event_list_parse(NULL);
	struct perfctr_metric *metric = NULL;
	enum availability result;

	if (is_metric)
		metric = perfctr_metric_new(name);
	if (!list || (is_metric && !metric))
		result = BROKEN;
	else if (metric ? perfctr_metric_bind(metric, list,
					      PERFCTR_METRIC_ADD_EVENTS) :
			  perfctr_event_list_add(list, name))
		result = errno == EINVAL ? NEEDS_TERMS : NOT_SUPPORTED;
	else
		result = try_events(list);
	perfctr_metric_free(metric);
	perfctr_event_list_free(list);
	return result;
}

static const struct kind *kind_named(const char *name)
{
	const struct kind *kind = kinds;

	while (kind->name && strcasecmp(name, kind->name))
		kind++;
	return kind->name ? kind : NULL;
}

static bool matches(const struct lister *lister, const char *name)
{
	char **pattern;

	for (pattern = lister->patterns; *pattern; pattern++)
		if (kind_named(*pattern) ?
			    kind_named(*pattern) == lister->kind :
			    strcasestr(name, *pattern) ||
				    !fnmatch(*pattern, name, FNM_CASEFOLD))
			return true;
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

static int visit(const char *name, const char *description, unsigned int source,
		 void *data)
{
	struct lister *lister = data;
	enum availability availability;

	if (!matches(lister, name))
		return 0;
	availability = try_name(name, source == NAMES_METRICS);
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

static int visit_metrics(struct lister *lister)
{
	const struct perfctr_metric_info *info;
	struct perfctr_metric *metric;
	unsigned int i;
	char text[256];
	int error = 0;

	for (i = 0; !error && perfctr_metric_builtin(i); i++) {
		metric = perfctr_metric_new(perfctr_metric_builtin(i));
		if (!metric)
			return fail_library();
		info = perfctr_metric_info(metric);
		snprintf(text, sizeof(text), "%s: %s", info->description,
			 info->expression);
		error = visit(info->name, text, NAMES_METRICS, lister);
		perfctr_metric_free(metric);
	}
	return error;
}

static int list_all(struct lister *lister, const struct options *options)
{
	int error = 0;

	lister->result = result_new();
	lister->table = result_table(result_top(lister->result), "names");
	result_csv_columns(lister->result,
			   "name,kind,status,description,version");
	for (lister->kind = kinds; !error && lister->kind->name; lister->kind++)
		error = lister->kind->source == NAMES_METRICS ?
				visit_metrics(lister) :
				perfctr_event_for_each(lister->kind->source,
						       visit, lister);
	/* The library's own failure, since visit() gives a negative errno. */
	if (error == -1)
		error = fail_library();
	if (lister->nr_hidden && !lister->names_only)
		result_line(
			result_top(lister->result),
			"\n%u more cannot be counted here; --all shows them.",
			lister->nr_hidden);
	if (!error && !lister->nr_shown && !lister->nr_hidden)
		error = fail(
			"no event or metric matches '%s'; try less of the name, or one of generic, papi, sysfs, native and metrics",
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
		"A PATTERN is part of a name, a glob like 'L1-*', or a kind: generic, papi, "
		"sysfs, native or metrics. What matches is shown, available or not.",
	.operands = OPERANDS_WORDS, .run = run_list);
