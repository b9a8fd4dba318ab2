// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stats.h"

#include <math.h>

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
	static uint32_t tried, dead;

	if (!(tried >> index & 1) &&
	    perfctr_event_is_dead(perfctr_event_list_events(selection->events) +
				  index))
		dead |= 1U << index;
	tried |= 1U << index;
	return dead >> index & 1;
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

void item_stats_add(struct item_stats *all, const struct selection *selection,
		    const struct perfctr_count *given, double seconds,
		    const struct run_usage *used)
{
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
	struct stats *stats = all->items;
	unsigned int i, status;
	double value;

	for (i = 0; i < selection_nr_events(selection); i++) {
		counts[i] = given[i];
		if (!counts[i].value && counts[i].time_running &&
		    is_dead(selection, i))
			counts[i].status |= PERFCTR_METRIC_NOT_COUNTED;
		add_count(stats++, &counts[i],
			  perfctr_event_list_scale(selection->events, i, NULL));
	}
	for (i = 0; i < selection->nr_times; i++)
		add_time(stats++, selection->times[i], seconds, used);
	for (i = 0; i < selection->nr_metrics; i++, stats++) {
		status = perfctr_metric_evaluate(selection->metrics[i], counts,
						 seconds, &value);
		stats_add(stats,
			  status & PERFCTR_METRIC_NOT_COUNTED ? NAN : value,
			  status);
		stats->raw = NAN;
		stats->time_enabled = NAN;
		stats->time_running = NAN;
	}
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

void counts_add(struct perfctr_count *total,
		const struct perfctr_set_state *state)
{
	unsigned int i;

	for (i = 0; i < state->nr_events; i++) {
		total[i].value += state->counts[i].value;
		total[i].time_enabled += state->counts[i].time_enabled;
		total[i].time_running += state->counts[i].time_running;
		total[i].status |= state->counts[i].status;
	}
}

void counts_advance(struct perfctr_count *counts, struct perfctr_count *before,
		    unsigned int nr_events)
{
	unsigned int i;

	for (i = 0; i < nr_events; i++) {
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

void explain_statuses(struct result_row *row, const struct selection *selection,
		      unsigned int status)
{
	if (status & PERFCTR_STATUS_LOST)
		result_line(
			row,
			"lost: something else took the event's counter; 'perfctr sets' and 'perfctr doctor' show what.");
	else if (status & PERFCTR_METRIC_NOT_COUNTED)
		result_line(
			row,
			"not counted: the event never had its turn on a counter, or this PMU does not count it; count for longer, or %s.",
			events_advise_on_counters(selection->events));
	if (status & PERFCTR_STATUS_MULTIPLEXED)
		result_line(
			row,
			"estimated: the events were multiplexed on too few counters, and are scaled; for exact values, %s.",
			events_advise_on_counters(selection->events));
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
