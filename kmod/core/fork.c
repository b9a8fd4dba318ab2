// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "fork.h"
#include "hook.h"
#include "rows.h"
#include "target.h"

static struct probe newtask_probe;

/* Which of a set's counters a thread has, by event. */
struct holdings {
	const struct counter_set *set;
	u64 events;
};

static void add_holding(struct counter *counter, struct perf_event *perf,
			void *data)
{
	struct holdings *holdings = data;

	if (counter->set == holdings->set)
		holdings->events |= BIT_ULL(counter->event);
}

static u64 events_of(struct task_struct *task, const struct counter_set *set)
{
	struct holdings holdings = { set };

	pctr_counter_visit(task, add_holding, &holdings);
	return holdings.events;
}

/* A thread that is half made during an attach is not listed, and inherits nothing. */
static bool was_left_out(struct counter_set *set, struct task_struct *child)
{
	/*
	 * This races with start() in set_open.c. The child is listed by now, so
	 * either the opener finds it, or this finds the flag.
	 */
	smp_mb();
	return READ_ONCE(set->expects_inheritance) &&
	       same_thread_group(current, child) && !events_of(child, set);
}

/* Where a thread has two contexts, a whole attach fits between their copying. */
static bool has_only_some(struct counter_set *set, struct task_struct *child)
{
	u64 events = COMPAT_NR_CONTEXTS > 1 ? events_of(child, set) : 0;

	return events && events != events_of(current, set);
}

static void check_inherited(struct counter *counter, struct perf_event *perf,
			    void *child)
{
	struct counter_set *set = counter->set;

	/* The events of a set that has ended go one by one. */
	if (!counter->event && pctr_set_inherits(set) &&
	    (was_left_out(set, child) || has_only_some(set, child)) &&
	    !READ_ONCE(set->ended))
		pctr_target_latch(pctr_target_of(counter),
				  PERFCTR_STATUS_PARTIAL);
}

static void wait_if_copy(struct counter *counter, struct perf_event *perf,
			 void *original)
{
	if (pctr_perf_original(perf) == original)
		perf->attr.enable_on_exec = 1;
}

/*
 * perf gives a copy the state of the parent's event, but the attributes of the
 * original. If an exec has enabled that one, nothing would ever enable the copy.
 */
static void hand_down_waiting(struct counter *counter, struct perf_event *perf,
			      void *child)
{
	if (perf->attr.enable_on_exec && pctr_perf_is_inherited(perf))
		pctr_counter_visit_all(child, wait_if_copy,
				       pctr_perf_original(perf));
}

static void remove_if_other_process(struct counter *counter,
				    struct perf_event *perf, void *child)
{
	if (pctr_set_inherits_threads_only(counter->set) &&
	    !same_thread_group(pctr_target_of(counter)->task, child))
		compat_remove_event(perf, false);
}

/* This charge cannot fail. It can pass the limit, and then the next fork fails. */
static void charge_copy(struct counter *counter, struct perf_event *perf,
			void *unused)
{
	pctr_perf_charge(perf, GFP_ATOMIC | __GFP_NOWARN);
}

/* Unlike sched_process_fork, this sees the workers of io_uring and vhost too. */
static void pctr_fork_on_newtask(void *unused, COMPAT_NEWTASK_PROTO)
{
	/* On PREEMPT_RT a probe cannot allocate. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		pctr_counter_visit_all(child, charge_copy, NULL);
	pctr_counter_visit_current(hand_down_waiting, child);
	if (COMPAT_EMULATES_REMOVAL)
		pctr_counter_visit(child, remove_if_other_process, child);
	pctr_counter_visit(child, pctr_rows_note_birth, child);
	pctr_counter_visit_current(check_inherited, child);
}

int pctr_fork_start(void)
{
	return pctr_probe_attach(&newtask_probe, task_newtask,
				 pctr_fork_on_newtask);
}

void pctr_fork_stop(void)
{
	pctr_probe_detach(&newtask_probe);
}
