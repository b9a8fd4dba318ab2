/* SPDX-License-Identifier: GPL-2.0 */
/* A thread or CPU that a set counts. Unless noted, the set's lock is held. */
#ifndef PERFCTR_TARGET_H
#define PERFCTR_TARGET_H

#include "counter.h"
#include "watch.h"

struct target {
	struct counter_set *set;
	/* NULL for a CPU. */
	struct task_struct *task;
	struct pid *pid;
	int cpu;
	/* pctr_hotplug_generation() of the CPU when the counters were started. */
	unsigned int generation;
	bool started;
	/* The thread has exited, or left the set at an exec. */
	bool gone;
	struct watch watch;
	/* NULL unless the set has rows. */
	struct row *row;
	/* See prevent_context_swap(). */
	struct perf_event *swap_blockers[2];
	struct counter counters[];
};

struct target *pctr_target_alloc(struct counter_set *set,
				 struct task_struct *task, int cpu);
/* Without the lock, after pctr_target_stop(). */
void pctr_target_free(struct target *target);

void pctr_target_carry_on(struct target *target,
			  const struct perfctr_count *counts);
/* On failure the target is left stopped. An offline CPU just waits. */
int pctr_target_start(struct target *target, struct perfctr_set_reply *why);
/* Refuses an event that none of the set's CPUs could take. */
int pctr_target_check_coverage(struct counter_set *set,
			       struct perfctr_set_reply *why);
/* Does for a running thread what its next switch-in would. */
void pctr_target_wake(struct target *target);
void pctr_target_stop(struct target *target);
/* Marks a CPU that has come online, and has yet to be caught up with. */
void pctr_target_check_online(struct target *target);
/* Deals with the CPUs that have come online since the target started. */
void pctr_target_catch_up(struct target *target);
bool pctr_target_is_over(struct target *target);
/* Adds each event's count, its children's included, to @counts. */
void pctr_target_add_to(struct target *target, struct perfctr_count *counts);

/* Marks every counter. The lock is not needed. */
void pctr_target_latch(struct target *target, unsigned int status);

static inline struct target *pctr_target_of(struct counter *counter)
{
	return container_of(pctr_counter_first(counter), struct target,
			    counters[0]);
}

/* Of a thread, whatever its children do. The lock is not needed. */
static inline bool pctr_target_has_left(const struct target *target)
{
	return READ_ONCE(target->gone) ||
	       READ_ONCE(target->task->flags) & PF_EXITING;
}

/* Is this the counted thread, and is it still in the set? */
static inline bool pctr_target_is_here(const struct target *target)
{
	return target->task == current && !READ_ONCE(target->gone);
}

/* In the counted thread, with interrupts off, while the set is live; no lock. */

/* Brings the page up to date. */
void pctr_target_refresh_here(struct target *target);
/* Returns the status bits, ORed. */
unsigned int pctr_target_read_here(struct target *target, u64 *values);
unsigned int pctr_target_read_software_here(struct target *target, u64 *values);

#endif
