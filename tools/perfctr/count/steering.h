/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Lets the command's pause and resume calls steer its counts. A call waits while the
 * counts are read, so the cut is exact. The counts are of all the command's processes
 * together, so whatever another one does meanwhile makes them partial.
 */
#ifndef TOOL_COUNT_STEERING_H
#define TOOL_COUNT_STEERING_H

#include "counting.h"
#include "lib/util/handover.h"
#include "run/target.h"

/* Set the first four, and zero the rest. */
struct steering {
	struct counting *countings;
	unsigned int nr_countings;
	struct target *target;
	bool starts_paused;

	struct handover socket;
	struct steering_run {
		struct launch *launch;
		pid_t command;
		/* Those that have called, the latest last. Their cpu_ns is whether they paused. */
		struct processes callers;
		struct processes bystanders, disturbed;
		bool is_paused, was_paused;
		int error;
		/* Of the pauses that have ended, and at the start of this one. */
		uint64_t wall_ns, wall_start_ns;
		struct rusage usage, usage_start;
	} run;
};

/* Once, before any command starts. */
int steering_open(struct steering *steering);
void steering_close(struct steering *steering);

/* Just after each launch_start(). */
void steering_start(struct steering *steering, struct launch *launch);

/* For how long this run has been paused, up to @now. */
uint64_t steering_paused_ns(const struct steering *steering, uint64_t now);

/* target_usage(), without the pauses. Says why if one of them failed. */
int steering_usage(struct steering *steering, struct run_usage *used);

#endif
