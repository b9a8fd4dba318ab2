// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stats.h"

#include <math.h>

/* Welford's update, which loses no digits when the runs barely differ. */
void tally_add(struct tally *tally, long double value, unsigned int status)
{
	long double step = value - tally->mean;

	tally->runs++;
	tally->status |= status;
	tally->mean += step / tally->runs;
	tally->squares += step * (value - tally->mean);
}

static void add_count(struct tally *tally, const struct perfctr_count *count,
		      double scale)
{
	uint64_t estimate = perfctr_count_estimate(count);
	unsigned int status = count->status;

	if (estimate != PERFCTR_NO_VALUE &&
	    !(status & PERFCTR_METRIC_NOT_COUNTED))
		tally_add(tally, (long double)estimate * scale, status);
	else
		tally_add(tally, NAN, status | PERFCTR_METRIC_NOT_COUNTED);
	tally->raw += (count->value - tally->raw) / tally->runs;
	tally->time_enabled +=
		(count->time_enabled - tally->time_enabled) / tally->runs;
	tally->time_running +=
		(count->time_running - tally->time_running) / tally->runs;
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

void tallies_add(struct tallies *tallies, const struct selection *selection,
		 const struct perfctr_count *given, double seconds)
{
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
	struct tally *tally = tallies->items;
	unsigned int i, status;
	double value;

	for (i = 0; i < selection_nr_events(selection); i++) {
		counts[i] = given[i];
		if (!counts[i].value && counts[i].time_running &&
		    is_dead(selection, i))
			counts[i].status |= PERFCTR_METRIC_NOT_COUNTED;
		add_count(tally++, &counts[i],
			  perfctr_event_list_scale(selection->events, i, NULL));
	}
	for (i = 0; i < selection->nr_metrics; i++, tally++) {
		status = perfctr_metric_evaluate(selection->metrics[i], counts,
						 seconds, &value);
		tally_add(tally,
			  status & PERFCTR_METRIC_NOT_COUNTED ? NAN : value,
			  status);
		tally->raw = NAN;
		tally->time_enabled = NAN;
		tally->time_running = NAN;
	}
}

long double tally_deviation(const struct tally *tally)
{
	return tally->runs > 1 ? sqrtl(tally->squares / (tally->runs - 1)) :
				 NAN;
}

long double tally_error(const struct tally *tally)
{
	return tally_deviation(tally) / sqrtl(tally->runs);
}

int tally_decimals(const struct tally *tally)
{
	return tally->mean < 100 && tally->squares;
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

		counts[i].value -= before[i].value;
		counts[i].time_enabled -= before[i].time_enabled;
		counts[i].time_running -= before[i].time_running;
		before[i] = total;
	}
}

void tally_explain(struct result_row *row, unsigned int status)
{
	if (status & PERFCTR_STATUS_LOST)
		result_line(
			row,
			"lost: something else took the event's counter; 'perfctr sets' and 'perfctr doctor' show what.");
	else if (status & PERFCTR_METRIC_NOT_COUNTED)
		result_line(
			row,
			"not counted: the event never had its turn on a counter, or this PMU does not count it; count fewer events or for longer, and run 'perfctr doctor'.");
	if (status & PERFCTR_STATUS_MULTIPLEXED)
		result_line(
			row,
			"estimated: the events were multiplexed on too few counters, and are scaled; count fewer for exact values.");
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
