/* SPDX-License-Identifier: GPL-2.0 */
/* Totals for the whole machine, for an administrator to alert on. */
#ifndef PERFCTR_STATS_H
#define PERFCTR_STATS_H

#include <linux/atomic.h>

struct stats {
	/* Those that are counting now. */
	atomic_long_t sets;
	atomic_long_t lost_counters;
	atomic_long_t refusals;
	/* Some of the refusals, by cause. */
	atomic_long_t refused_permission;
	atomic_long_t refused_limit;
	atomic_long_t refused_busy;
};

extern struct stats pctr_stats;

/* Takes the result of a request to count, and returns it. */
long pctr_stats_note_request(long result);

#endif
