// SPDX-License-Identifier: LGPL-2.1-or-later
/* From the readings of a benchmark's runs to its result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "lib/util/coverage.h"

#define NO_VALUE (PERFCTR_STATUS_LOST | PERFCTR_METRIC_NOT_COUNTED)

struct summary {
	const struct perfctr_plan_info *info;
	struct series *series;
	unsigned int runs;
	double *scratch; /* a value for each run */
	double overheads[PERFCTR_PLAN_MAX_COUNTS + 1];
	struct benchmark *benchmark;
};

static int compare_values(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

/* Sorts @values. Each figure is that of a real run, so counts stay whole. */
static struct perfctr_bench_value describe(double *values, unsigned int count,
					   unsigned int status)
{
	if (!count || status & NO_VALUE)
		return (struct perfctr_bench_value){ NAN, NAN, NAN,   NAN,
						     NAN, 0,   status };
	qsort(values, count, sizeof(*values), compare_values);
	return (struct perfctr_bench_value){
		.median = values[count / 2],
		.min = values[0],
		.max = values[count - 1],
		.spread = values[count - 1 - count / 4] - values[count / 4],
		.overhead = NAN,
		.status = status,
	};
}

static bool is_dead(const struct summary *summary, unsigned int count)
{
	const struct perfctr_plan_info *info = summary->info;

	for (unsigned int run = 0; run < summary->runs; run++)
		if (summary->series[count].block[run])
			return false;
	return count < info->nr_counts &&
	       perfctr_event_is_dead(perfctr_event_list_events(info->events) +
				     info->event_of[count]);
}

static void subtract_overhead(struct summary *summary, unsigned int count)
{
	struct series *series = &summary->series[count];
	double overhead;

	if (is_dead(summary, count))
		series->status |= PERFCTR_METRIC_NOT_COUNTED;
	overhead =
		describe(series->empty, summary->runs, series->status).median;
	for (unsigned int run = 0; run < summary->runs; run++)
		series->block[run] = fmax(series->block[run] - overhead, 0);
	summary->overheads[count] = overhead;
}

static struct perfctr_bench_value
describe_count(const struct summary *summary, unsigned int count, double scale)
{
	const struct series *series = &summary->series[count];
	struct perfctr_bench_value value;

	for (unsigned int run = 0; run < summary->runs; run++)
		summary->scratch[run] = series->block[run] * scale;
	value = describe(summary->scratch, summary->runs, series->status);
	value.overhead = summary->overheads[count] * scale;
	return value;
}

/* Then it pairs the counts of one run with those of another. */
static bool spans_passes(const struct summary *summary,
			 const struct perfctr_metric *metric,
			 const struct perfctr_count *counts)
{
	double values[2];
	int position, pass = -1;

	/* The time has the first pass to itself. */
	perfctr_metric_evaluate(metric, counts, 1, &values[0]);
	perfctr_metric_evaluate(metric, counts, 2, &values[1]);
	if (islessgreater(values[0], values[1]))
		pass = 0;
	for (unsigned int i = 0; perfctr_metric_event(metric, i, &position);
	     i++) {
		if (position < 0)
			continue;
		if (pass >= 0 && pass != (int)summary->series[position].pass)
			return true;
		pass = summary->series[position].pass;
	}
	return false;
}

/* Runs in which it divides by zero are left out, unless they are the most. */
static struct perfctr_bench_value
describe_metric(const struct summary *summary,
		const struct perfctr_metric *metric)
{
	unsigned int nr_counts = summary->info->nr_counts;
	unsigned int status = 0, nr_defined = 0;
	struct perfctr_count counts[nr_counts];

	for (unsigned int run = 0; run < summary->runs; run++) {
		double ns = summary->series[nr_counts].block[run], value;

		for (unsigned int i = 0; i < nr_counts; i++)
			counts[i] = (struct perfctr_count){
				.value = summary->series[i].block[run],
				.time_enabled = 1,
				.time_running = 1,
				.status = summary->series[i].status,
			};
		status |= perfctr_metric_evaluate(metric, counts, ns / 1e9,
						  &value);
		if (!isnan(value))
			summary->scratch[nr_defined++] = value;
	}
	if (spans_passes(summary, metric, counts))
		status |= PERFCTR_METRIC_ESTIMATE;
	if (nr_defined <= summary->runs / 2)
		return describe(NULL, 0, status);
	return describe(summary->scratch, nr_defined,
			status & ~PERFCTR_METRIC_UNDEFINED);
}

static unsigned int modes_of(const struct perfctr_plan_info *info,
			     unsigned int event)
{
	unsigned int flags =
		perfctr_event_list_events(info->events)[event].flags;

	if (perfctr_event_list_modes(info->events, event) == PERFCTR_MODES_NONE)
		return COVERAGE_USER | COVERAGE_KERNEL;
	return (flags & PERFCTR_EVENT_USER ? COVERAGE_USER : 0) |
	       (flags & PERFCTR_EVENT_KERNEL ? COVERAGE_KERNEL : 0);
}

static unsigned int modes_of_metric(const struct perfctr_plan_info *info,
				    const struct perfctr_metric *metric)
{
	unsigned int modes = COVERAGE_USER | COVERAGE_KERNEL;
	int position;

	for (unsigned int i = 0; perfctr_metric_event(metric, i, &position);
	     i++)
		if (position >= 0)
			modes &= modes_of(info, info->event_of[position]);
	return modes;
}

static bool add_item(const struct summary *summary, const char *name,
		     const char *unit, struct item item)
{
	struct benchmark *benchmark = summary->benchmark;

	item.name = strdup(name);
	item.unit = strdup(unit);
	item.value.runs = summary->runs;
	benchmark->items[benchmark->nr_items++] = item;
	return item.name && item.unit;
}

static bool add_items(const struct summary *summary)
{
	const struct perfctr_plan_info *info = summary->info;
	bool has_all = true;

	for (unsigned int i = 0; i < perfctr_event_list_size(info->events);
	     i++) {
		const char *unit;
		double scale = perfctr_event_list_scale(info->events, i, &unit);

		has_all &= add_item(
			summary, perfctr_event_list_names(info->events)[i],
			unit,
			(struct item){
				.modes = modes_of(info, i),
				.value = describe_count(summary, i, scale) });
	}
	has_all &= add_item(
		summary, "duration_time", "ns",
		(struct item){
			.modes = COVERAGE_USER | COVERAGE_KERNEL,
			.value = describe_count(summary, info->nr_counts, 1) });
	for (unsigned int i = 0; i < info->nr_metrics; i++) {
		const struct perfctr_metric *metric = info->metrics[i];

		has_all &= add_item(
			summary, perfctr_metric_info(metric)->name,
			perfctr_metric_info(metric)->unit,
			(struct item){
				.is_metric = i >= info->nr_sums,
				.modes = modes_of_metric(info, metric),
				.value = describe_metric(summary, metric) });
	}
	return has_all;
}

int bench_summarize(struct perfctr_bench *bench, const char *name,
		    struct series *series, unsigned int runs)
{
	const struct perfctr_plan_info *info = bench->info;
	size_t room = info->nr_counts + 1 + info->nr_metrics;
	struct benchmark *benchmark =
		calloc(1, sizeof(*benchmark) + room * sizeof(struct item));
	struct summary summary = {
		.info = info,
		.series = series,
		.runs = runs,
		.scratch = calloc(runs, sizeof(double)),
		.benchmark = benchmark,
	};
	bool is_whole = false;

	if (benchmark && summary.scratch) {
		for (unsigned int i = 0; i <= info->nr_counts; i++)
			subtract_overhead(&summary, i);
		benchmark->name = strdup(name);
		benchmark->nr_passes = bench->nr_passes;
		is_whole = benchmark->name && add_items(&summary);
	}
	free(summary.scratch);
	if (!is_whole) {
		benchmarks_free(benchmark);
		return bench_fail_memory();
	}
	benchmarks_append(&bench->results, benchmark);
	return 0;
}

const struct benchmark *benchmarks_find(const struct benchmark *list,
					const char *name)
{
	while (list && strcmp(list->name, name))
		list = list->next;
	return list;
}

void benchmarks_append(struct benchmark **list, struct benchmark *more)
{
	while (*list)
		list = &(*list)->next;
	*list = more;
}

void benchmarks_free(struct benchmark *list)
{
	while (list) {
		struct benchmark *next = list->next;

		for (unsigned int i = 0; i < list->nr_items; i++) {
			free(list->items[i].name);
			free(list->items[i].unit);
		}
		free(list->name);
		free(list);
		list = next;
	}
}
