/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_TOP_H
#define TOOL_TOP_H

#include "count/counting.h"
#include "count/series.h"

enum top_kind {
	TOP_CPUS,
	TOP_PROCESSES,
	TOP_CGROUPS
};

struct top_view {
	struct selection selection;
	enum top_kind kind;
	struct series **rows;
	unsigned int nr_rows;
	const struct series *total; /* or NULL */
	/* By item: the highest value of any row, which fills a bar. */
	double *peaks;
	unsigned int item; /* the one with the bars */
	int scroll; /* drawing keeps it in range */
	unsigned int delay_ms;
	bool paused;
	char note[512];
};

/* An event per second, or a metric; NaN for none. */
static inline double top_value(const struct top_view *view,
			       const struct series *row, unsigned int item)
{
	return row->stats[item].mean /
	       (item < selection_first_metric(&view->selection) ? row->seconds :
								  1);
}

void top_draw(struct top_view *view);

/* The processes that have been busy lately. Start from zero. */
struct top_processes {
	struct top_process **all; /* every process, by pid */
	unsigned int count;
	struct series **rows;
	uint64_t read_ns;
};

/* Gives the view their rows. */
void top_processes_update(struct top_processes *processes,
			  struct top_view *view);
void top_processes_free(struct top_processes *processes);

#endif
