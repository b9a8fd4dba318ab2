/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Sets counts beside the kernel's own accounts of CPU time and faults, which any
 * user may see, to tell how much of a run they cover.
 */
#ifndef TOOL_ACCOUNT_H
#define TOOL_ACCOUNT_H

#include "lib/util/coverage.h"
#include "stats.h"

/*
 * Marks the totals in @counts as partial if something was left out, and adds the
 * faults in kernel mode to the fault events that name no mode.
 */
void run_usage_correct(struct run_usage *used,
		       const struct selection *selection,
		       struct perfctr_count *counts);

/* The CPU time of the tasks that @counts are of. */
double run_usage_followed_ns(const struct run_usage *used,
			     const struct selection *selection,
			     const struct perfctr_count *counts);

/* Over several runs, in nanoseconds. Start from zero. */
struct account {
	struct stats followed;
	struct stats unfollowed;
	struct stats paused;
	struct stats user;
	struct stats system;
	bool lacks_kernel_faults;
	char left_out[PROCESS_NAMES_SIZE];
};

void account_add(struct account *account, const struct selection *selection,
		 const struct perfctr_count *counts,
		 const struct run_usage *used);

/* The COVERAGE_* modes of an event, or those that a metric's events share. */
unsigned int account_item_modes(const struct account *account,
				const struct selection *selection,
				unsigned int item);

/* The modes that every event counts; if there is none, those that any does. */
unsigned int account_modes(const struct account *account,
			   const struct selection *selection);

/* Is the event blind to the kernel, though the user did not ask for that? */
bool account_is_blind(const struct account *account,
		      const struct selection *selection, unsigned int event);

/* Of the mean run. It points into @account. */
struct coverage account_coverage(const struct account *account,
				 unsigned int modes);

/*
 * Returns @stats as it is, unless it is a rate of user mode's count over all the
 * time. That becomes an estimate over user mode's own time, or has no value if
 * that is known too roughly, or @account is NULL.
 */
struct stats account_rate(const struct account *account,
			  const struct stats *stats);

#define RATE_NOTE \
	"undefined: a rate in user mode needs the time in user mode, and too little of that is known; run for longer, or count with :uk."

/* Says which events count more modes than the rest, and if the shares are rough. */
void account_explain_modes(struct result_row *row,
			   const struct account *account,
			   const struct selection *selection);

/* The kernel tells the modes' times apart by where each tick finds a task. */
double account_tick_ns(void);

#endif
