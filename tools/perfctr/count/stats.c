// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "counting.h"

/* More would bury the counts; "perfctr list --all" has the rest. */
#define MAX_REFUSALS_SHOWN 8

struct stats *item_stats_new(const struct selection *selection)
{
	return allocated(
		calloc(selection_size(selection), sizeof(struct stats)));
}

void item_stats_clear(struct stats *items, const struct selection *selection)
{
	memset(items, 0, selection_size(selection) * sizeof(*items));
}

/* Welford's update, which loses no digits when the runs barely differ. */
void stats_add(struct stats *stats, long double value, unsigned int status)
{
	long double step = value - stats->mean;

	stats->runs++;
	stats->status |= status;
	stats->mean += step / stats->runs;
	stats->squares += step * (value - stats->mean);
}

static void add_count(struct stats *stats, const struct perfctr_count *count,
		      double scale)
{
	uint64_t estimate = perfctr_count_estimate(count);
	unsigned int status = count->status;

	if (estimate != PERFCTR_NO_VALUE &&
	    !(status & PERFCTR_METRIC_NOT_COUNTED))
		stats_add(stats, (long double)estimate * scale, status);
	else
		stats_add(stats, NAN, status | PERFCTR_METRIC_NOT_COUNTED);
	stats->raw += (count->value - stats->raw) / stats->runs;
	stats->time_enabled +=
		(count->time_enabled - stats->time_enabled) / stats->runs;
	stats->time_running +=
		(count->time_running - stats->time_running) / stats->runs;
}

/* Tries an event once, however often it is 0. A process has one selection. */
static bool is_dead(const struct selection *selection, unsigned int index)
{
	static bool tried[PERFCTR_PLAN_MAX_COUNTS],
		dead[PERFCTR_PLAN_MAX_COUNTS];

	if (!tried[index])
		dead[index] = perfctr_event_is_dead(
			perfctr_event_list_events(selection->events) + index);
	tried[index] = true;
	return dead[index];
}

static void add_time(struct stats *stats, enum run_time time, double seconds,
		     const struct run_usage *used)
{
	if (time == TIME_DURATION)
		stats_add(stats, round(seconds * 1e9), 0);
	else
		stats_add(stats,
			  timeval_ns(time == TIME_USER ? used->usage.ru_utime :
							 used->usage.ru_stime),
			  *used->left_out ? PERFCTR_STATUS_PARTIAL : 0);
	stats->raw = stats->mean;
	stats->time_enabled = NAN;
	stats->time_running = NAN;
}

static void add_metric(struct stats *stats, const struct perfctr_metric *metric,
		       const struct perfctr_count *counts, double seconds)
{
	int is_above = perfctr_metric_passes_threshold(metric, counts, seconds);
	unsigned int status;
	double value;

	status = perfctr_metric_evaluate(metric, counts, seconds, &value);
	stats_add(stats, value, status);
	stats->nr_above += is_above == 1;
	stats->nr_below += is_above == 0;
	stats->raw = NAN;
	stats->time_enabled = NAN;
	stats->time_running = NAN;
}

void item_stats_add(struct stats *items, const struct selection *selection,
		    const struct perfctr_count *given, double seconds,
		    const struct run_usage *used)
{
	const struct perfctr_plan_info *info = selection->info;
	struct perfctr_count counts[info->nr_counts];
	unsigned int i, item;

	for (i = 0; i < info->nr_counts; i++) {
		counts[i] = given[i];
		if (!counts[i].value && counts[i].time_running &&
		    is_dead(selection, info->event_of[i]))
			counts[i].status |= PERFCTR_METRIC_NOT_COUNTED;
	}
	for (item = 0; item < selection_nr_events(selection); item++)
		add_count(&items[item], &counts[item],
			  perfctr_event_list_scale(selection->events, item,
						   NULL));
	for (i = 0; i < selection->nr_times; i++)
		add_time(&items[item++], selection->times[i], seconds, used);
	for (; item < selection_size(selection); item++)
		add_metric(&items[item], selection_metric(selection, item),
			   counts, seconds);
}

long double stats_stddev(const struct stats *stats)
{
	return stats->runs > 1 ? sqrtl(stats->squares / (stats->runs - 1)) :
				 NAN;
}

long double stats_error(const struct stats *stats)
{
	return stats_stddev(stats) / sqrtl(stats->runs);
}

int stats_decimals(const struct stats *stats)
{
	return stats->mean < 100 && stats->squares;
}

void counts_add(struct perfctr_count *total, const struct perfctr_count *counts,
		unsigned int nr_counts)
{
	for (unsigned int i = 0; i < nr_counts; i++) {
		total[i].value += counts[i].value;
		total[i].time_enabled += counts[i].time_enabled;
		total[i].time_running += counts[i].time_running;
		total[i].status |= counts[i].status;
	}
}

void counts_advance(struct perfctr_count *counts, struct perfctr_count *before,
		    unsigned int nr_counts)
{
	unsigned int i;

	for (i = 0; i < nr_counts; i++) {
		struct perfctr_count total = counts[i];

		/* Faults from the kernel's accounts can lag while a child is reaped. */
		if (total.value < before[i].value)
			total.value = before[i].value;
		counts[i].value = total.value - before[i].value;
		counts[i].time_enabled -= before[i].time_enabled;
		counts[i].time_running -= before[i].time_running;
		before[i] = total;
	}
}

static const char *advise(const struct selection *selection)
{
	if (!selection->has_default_metrics)
		return "give --exact, which runs a command once for each group";
	return events_advise_on_counters(
		perfctr_event_list_events(selection->events),
		selection_nr_events(selection));
}

static void explain_plan(struct result_row *row,
			 const struct perfctr_plan_info *info)
{
	if (info->nr_passes > 1)
		result_line(
			row,
			"The events did not fit the counters at once, so each run took %u passes.",
			info->nr_passes);
	for (unsigned int i = 0; i < info->nr_refusals; i++) {
		if (i == MAX_REFUSALS_SHOWN) {
			result_line(row, "not supported: %u more.",
				    info->nr_refusals - i);
			break;
		}
		result_line(row, "not supported: %s.", info->refusals[i]);
	}
}

unsigned int status_to_explain(unsigned int status)
{
	return status & PERFCTR_METRIC_NOT_SUPPORTED ? 0 : status;
}

void explain_statuses(struct result_row *row, const struct selection *selection,
		      unsigned int status)
{
	explain_plan(row, selection->info);
	if (status & PERFCTR_METRIC_ESTIMATE)
		result_line(
			row,
			"estimated: a metric's formula is an approximation, which 'perfctr list NAME' describes%s.",
			selection->info->nr_passes > 1 ?
				", or its events took several passes" :
				"");
	if (status & PERFCTR_STATUS_LOST)
		result_line(
			row,
			"lost: something else took the event's counter; 'perfctr sets' and 'perfctr doctor' show what.");
	else if (status & PERFCTR_METRIC_NOT_COUNTED)
		result_line(
			row,
			"not counted: the event never had its turn on a counter, or this PMU does not count it; count for longer, or %s.",
			advise(selection));
	if (status & PERFCTR_STATUS_MULTIPLEXED)
		result_line(
			row,
			"estimated: the events were multiplexed on too few counters, and are scaled; for exact values, %s.",
			advise(selection));
	if (status & PERFCTR_STATUS_PARTIAL)
		result_line(
			row,
			"partial: a process was left out, it ran on a core type that cannot count it, threads were born while attaching, or a CPU came online.");
	if (status & PERFCTR_STATUS_CUT)
		result_line(
			row,
			"cut: counting ended where a set-id or unreadable program started.");
	if (status & PERFCTR_METRIC_UNDEFINED)
		result_line(
			row,
			"undefined: the formula divides by zero, or overflows.");
}
