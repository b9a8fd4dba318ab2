/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_TOP_H
#define TOOL_TOP_H

#include "count/stats.h"

/* One CPU, or the sum of them. */
struct top_row {
	unsigned int cpu;
	bool online;
	struct perfctr_count *before;
	/* By item. The mean is an event per second, or a metric; NaN for none. */
	struct stats *stats;
};

struct top_view {
	struct selection selection;
	struct top_row *rows; /* the first is the sum */
	unsigned int nr_rows;
	/* By item: the highest value of any CPU, which fills a bar. */
	double *peaks;
	unsigned int item; /* the one with the bars */
	int scroll; /* drawing keeps it in range */
	unsigned int delay_ms;
	bool paused;
};

void top_draw(struct top_view *view);

#endif
