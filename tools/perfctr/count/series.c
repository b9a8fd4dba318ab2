// SPDX-License-Identifier: LGPL-2.1-or-later
#include "series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "account.h"
#include "cli/message.h"

void series_init(struct series *series, const struct selection *selection,
		 const char *name)
{
	*series = (struct series){
		.name = allocated(strdup(name)),
		.stats = item_stats_new(selection),
		.totals = allocated(calloc(selection_size(selection),
					   sizeof(*series->totals))),
		.before = selection_new_counts(selection),
	};
	series_restart(series, selection);
}

void series_restart(struct series *series, const struct selection *selection)
{
	perfctr_plan_clear(selection->plan, series->before);
	series->read_ns = now_ns();
}

/* Each step is scaled by itself, since an estimate of the whole could go down. */
void series_update(struct series *series, const struct selection *selection,
		   const struct perfctr_count *totals)
{
	unsigned int i, nr_counts = selection->info->nr_counts;
	struct perfctr_count counts[nr_counts];
	uint64_t now = now_ns();

	series->has_run = false;
	for (i = 0; i < nr_counts; i++) {
		const struct perfctr_count *before = &series->before[i];

		counts[i] = totals[i];
		series->has_run |= totals[i].time_enabled !=
				   before->time_enabled;
		/* Time without a turn on the counters waits for a step that has one. */
		if (totals[i].status & PERFCTR_STATUS_MULTIPLEXED &&
		    totals[i].time_running == before->time_running) {
			counts[i] = *before;
			counts[i].status = totals[i].status &
					   ~PERFCTR_STATUS_MULTIPLEXED;
		}
	}
	counts_advance(counts, series->before, nr_counts);
	series->seconds = (now - series->read_ns) / 1e9;
	series->read_ns = now;
	item_stats_clear(series->stats, selection);
	item_stats_add(series->stats, selection, counts, series->seconds, NULL);
	for (i = 0; i < selection_size(selection); i++) {
		series->stats[i] = account_rate(NULL, &series->stats[i]);
		if (i < selection_nr_events(selection))
			series->stats[i].status |= totals[i].status;
		if (series->stats[i].mean > 0)
			series->totals[i] += series->stats[i].mean;
	}
}

void series_free(struct series *series)
{
	free(series->name);
	free(series->stats);
	free(series->totals);
	free(series->before);
}
