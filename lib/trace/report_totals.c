// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a report says of the whole trace, beside its tree of regions. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "decode.h"
#include "lib/util/number.h"

void trace_describe(const struct trace *trace, struct result *result)
{
	struct result_row *top = result_top(result);

	result_ranks(top, &trace->ranks);
	result_coverage(top, &trace->coverage);
	result_flag(top, "complete", !trace->is_incomplete);
	if (trace->nr_events)
		result_string(
			top, "outside_status",
			perfctr_metric_status_name(trace->outside_status));
	for (unsigned int i = 0; i < trace->nr_events; i++)
		result_number(top,
			      result_keep(result, "outside_%s",
					  trace->events[i]),
			      trace->outside[i] == PERFCTR_NO_VALUE ?
				      NAN :
				      (long double)trace->outside[i]);
}

bool trace_shows_domain(const struct trace_name *name)
{
	return strcmp(name->domain, "default") &&
	       strcmp(name->domain, name->text);
}

static void set_shown_name(struct result_row *row,
			   const struct trace_name *name)
{
	if (trace_shows_domain(name))
		result_label(row, "shown name", "%s: %s", name->domain,
			     name->text);
	else
		result_label(row, "shown name", "%s", name->text);
}

static void set_value(struct result_row *row, const char *name,
		      const char *shown, const struct trace_statistic *values,
		      double value)
{
	result_number(row, name, values->nr_numbers ? value : NAN);
	result_label(row, shown, values->nr_numbers ? "%.6g" : "-", value);
}

void trace_add_counters(const struct trace *trace, struct result *result)
{
	static const struct result_column columns[] = {
		{ "times", "times", RESULT_RIGHT, 10, 0 },
		{ "shown min", "least", RESULT_RIGHT, 12, 1 },
		{ "shown mean", "mean", RESULT_RIGHT, 12, 1 },
		{ "shown max", "most", RESULT_RIGHT, 12, 1 },
		{ "shown name", "counter or marker", RESULT_LEFT, 0, 0 },
		{}
	};
	const struct trace_name *name = trace->names;
	struct result_table *table;

	while (name && !name->marks && !name->values.count)
		name = name->next;
	if (name)
		result_line(result_top(result), "\n");
	table = result_table(result_top(result), "counters");
	if (name)
		result_text_columns(table, columns);
	for (; name; name = name->next) {
		const struct trace_statistic *values = &name->values;
		struct result_row *row;

		if (!name->marks && !values->count)
			continue;
		row = result_row(table);
		result_string(row, "domain", name->domain);
		result_string(row, "name", name->text);
		result_number(row, "times", name->marks + values->count);
		set_value(row, "min", "shown min", values, values->least);
		set_value(row, "mean", "shown mean", values,
			  values->sum / values->nr_numbers);
		set_value(row, "max", "shown max", values, values->most);
		set_shown_name(row, name);
	}
}

/* Ranks of one thread each are no team. */
static bool has_team(const struct trace *trace, const struct trace_name *name)
{
	return name->team.count > MAX(trace->ranks.count, 1);
}

void trace_set_team(struct result_row *row, const struct trace *trace,
		    const struct trace_name *name)
{
	const struct spread *team = &name->team;

	if (!has_team(trace, name))
		return;
	result_number(row, "team_threads", team->count);
	result_number(row, "team_ns", team->sum);
	result_number(row, "slowest_tid", team->worst);
	result_number(row, "slowest_ns", team->most);
	result_fixed(row, "team_imbalance_percent",
		     spread_imbalance(team, team->count), 2);
}

void trace_add_teams(const struct trace *trace, struct result *result)
{
	static const struct result_column columns[] = {
		{ "team_threads", "threads", RESULT_RIGHT, 10, 0 },
		{ "team_ns", "time", RESULT_DURATION, 10, 1 },
		{ "slowest_ns", "slowest", RESULT_DURATION, 10, 1 },
		{ "slowest_tid", "its tid", RESULT_RIGHT, 0, 0 },
		{ "team_imbalance_percent", "imbalance", RESULT_PERCENT, 0, 0 },
		{ "shown name", "region of a team", RESULT_LEFT, 0, 0 },
		{}
	};
	struct result_table *table = NULL;
	struct result_row *row;

	for (const struct trace_name *name = trace->names; name;
	     name = name->next) {
		if (!has_team(trace, name))
			continue;
		if (!table) {
			result_line(result_top(result), "\n");
			table = result_table(result_top(result), NULL);
			result_text_columns(table, columns);
		}
		row = result_row(table);
		trace_set_team(row, trace, name);
		set_shown_name(row, name);
	}
}

void trace_add_costs(const struct trace *trace, struct result *result)
{
	struct result_row *top = result_top(result), *row;
	struct result_table *table = result_table(top, "measuring_cost");
	const char *each = result_keep(
		result, "%s", number_duration(trace->region_cost[0]).text);
	const char *all = result_keep(
		result, "%s", number_duration(trace->subtracted[0]).text);

	for (unsigned int i = 0; i <= trace->nr_events; i++) {
		const char *name = i ? trace->events[i - 1] : "ns";

		row = result_row(table);
		result_string(row, "name", name);
		result_fixed(row, "per_region", trace->region_cost[i], 0);
		result_number(row, "subtracted", trace->subtracted[i]);
		if (!i)
			continue;
		each = result_keep(result, "%s, %.0f %s", each,
				   trace->region_cost[i], name);
		all = result_keep(result, "%s, %.0f %s", all,
				  (double)trace->subtracted[i], name);
	}
	result_line(top, "Measuring cost, already subtracted");
	result_line(top, "  each region: %s", each);
	result_line(top, "  in all:      %s", all);
}
