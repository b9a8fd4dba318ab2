/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The counts of one CPU, cgroup or process, read again and again. */
#ifndef TOOL_COUNT_SERIES_H
#define TOOL_COUNT_SERIES_H

#include "stats.h"

struct series {
	char *name;
	/* By item: in the latest @seconds, and an event's sum of those. */
	struct stats *stats;
	long double *totals;
	double seconds;
	bool has_run; /* in them */

	struct perfctr_count *before;
	uint64_t read_ns;
};

/* Its counts are zero now. */
void series_init(struct series *series, const struct selection *selection,
		 const char *name);
void series_restart(struct series *series, const struct selection *selection);
void series_update(struct series *series, const struct selection *selection,
		   const struct perfctr_count *counts);
void series_free(struct series *series);

/* prometheus.c. @place, like "cpu", is in the families' names and is the label. */
void prometheus_write(FILE *out, const struct selection *selection,
		      const char *place, struct series *const *all,
		      unsigned int count);

#endif
