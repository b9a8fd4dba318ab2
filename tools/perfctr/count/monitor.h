/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The machine's CPUs, and its cgroups as they come and go. For top and serve. */
#ifndef TOOL_COUNT_MONITOR_H
#define TOOL_COUNT_MONITOR_H

#include "counting.h"
#include "series.h"

struct monitor {
	const struct options *options;
	struct counting counting;
	bool has_cgroups;
	struct series **cpus, total;
	unsigned int nr_cpus;
	/* Those that are there, by name. */
	struct series **cgroups;
	unsigned int nr_cgroups;
	/* Those that are there and have no row, and why the last has none. */
	unsigned int nr_refused;
	int refusal;

	/* private: with those that went lately, by name */
	struct monitored_cgroup **known;
	unsigned int nr_known;
};

/* Of -e and -M, or the defaults. @flags are those of perfctr_plan_finish(). */
int monitor_choose_events(struct selection *selection,
			  const struct options *options, unsigned int flags);

/*
 * @options give the CPUs and cgroups. It says nothing; after a failure, call
 * counting_fail_open(). The others return a negative errno, and say nothing either.
 */
int monitor_open(struct monitor *monitor, const struct selection *selection,
		 const struct options *options, bool has_cgroups);
/* Starts to count new cgroups. */
int monitor_scan(struct monitor *monitor);
/* That, and it updates every series. */
int monitor_update(struct monitor *monitor);
void monitor_close(struct monitor *monitor);

#endif
