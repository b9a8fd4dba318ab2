/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean and spread of each event and metric over several runs. */
#ifndef TOOL_COUNT_STATS_H
#define TOOL_COUNT_STATS_H

#include "lib/util/result.h"
#include "run/target.h"
#include "selection.h"

/* One event or metric. A long double holds any 64-bit count exactly. */
struct stats {
	unsigned int runs;
	unsigned int status; /* as from perfctr_metric_evaluate() */
	long double mean; /* NaN if any run gave no value */
	long double squares; /* of the deviations from the mean, summed */
	/* Means, and NaN for a metric. */
	long double raw;
	long double time_enabled;
	long double time_running;
};

/* By the items of a selection. Start from zero. */
struct item_stats {
	struct stats items[SELECTION_MAX_ITEMS];
};

void stats_add(struct stats *stats, long double value, unsigned int status);

/* @used may be NULL if the selection has no times. */
void item_stats_add(struct item_stats *all, const struct selection *selection,
		    const struct perfctr_count *counts, double seconds,
		    const struct run_usage *used);

/* Of one run, and of the mean. Both are NaN with fewer than two runs. */
long double stats_stddev(const struct stats *stats);
long double stats_error(const struct stats *stats);
/* How many a count needs: a mean of 0.3 should not show as 0. */
int stats_decimals(const struct stats *stats);

void counts_add(struct perfctr_count *total,
		const struct perfctr_set_state *state);

/* Turns totals into what was added since @before, and stores them there. */
void counts_advance(struct perfctr_count *counts, struct perfctr_count *before,
		    unsigned int nr_events);

/* Explains each status bit in a line. */
void explain_statuses(struct result_row *row, const struct selection *selection,
		      unsigned int status);

#endif
