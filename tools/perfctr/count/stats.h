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
	/* The runs in which a metric passed its threshold, and did not. */
	unsigned int nr_above, nr_below;
};

/* One for each item of a selection, for free(). */
struct stats *item_stats_new(const struct selection *selection);
void item_stats_clear(struct stats *items, const struct selection *selection);

void stats_add(struct stats *stats, long double value, unsigned int status);

/* @used may be NULL if the selection has no times. */
void item_stats_add(struct stats *items, const struct selection *selection,
		    const struct perfctr_count *counts, double seconds,
		    const struct run_usage *used);

/* Of one run, and of the mean. Both are NaN with fewer than two runs. */
long double stats_stddev(const struct stats *stats);
long double stats_error(const struct stats *stats);
/* How many a count needs: a mean of 0.3 should not show as 0. */
int stats_decimals(const struct stats *stats);

/* Did it pass its threshold in most runs? */
static inline bool stats_is_above(const struct stats *stats)
{
	return stats->nr_above > stats->nr_below;
}

void counts_add(struct perfctr_count *total, const struct perfctr_count *counts,
		unsigned int nr_counts);

/* Turns totals into what was added since @before, and stores them there. */
void counts_advance(struct perfctr_count *counts, struct perfctr_count *before,
		    unsigned int nr_counts);

/* What an item adds to the statuses below; its plan says what is not supported. */
unsigned int status_to_explain(unsigned int status);

/* Explains each status bit in a line. */
void explain_statuses(struct result_row *row, const struct selection *selection,
		      unsigned int status);

#endif
