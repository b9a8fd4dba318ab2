/* SPDX-License-Identifier: GPL-2.0 */
/* One event on one thread or CPU. */
#ifndef PERFCTR_COUNTER_H
#define PERFCTR_COUNTER_H

#include "set.h"
#include "stats.h"

struct counter {
	struct counter_set *set;
	/* Where it is shown to user mode, or NULL. */
	struct perfctr_slot *slot;
	/* The perf event that perf last moved, and the index that it then gave. */
	struct perf_event *shown;
	unsigned int index;
	atomic_t status;
	u8 event;
	u8 nr_perf_events;
	/* A bit for each entry of core_pmus on which its thread goes uncounted. */
	u8 missing_types;
	/* An overflow has stopped it at @frozen. */
	bool suspended;
	u64 mask;
	/* What earlier perf events counted. */
	u64 base;
	u64 base_enabled;
	u64 base_running;
	/* The perf events' time enabled, as last read. */
	u64 enabled;
	u64 frozen;
	/* The sum of the perf events, as of the last pctr_snapshot_take(). */
	u64 snapshot;
	/* With SET_SPLITS_CHILDREN: what they counted, as last read. */
	u64 children;
	/* Tells the first perf event from the others, among inherited copies too. */
	const struct pmu *first_pmu;
	struct perf_event *perf_events[MAX_CORE_PMUS];
	/* Of the clock of hybrid.h: how often it has started. */
	atomic64_t starts;
	/* While it is suspended. */
	s64 period_left;
	/* While one of its perf events is being made a sibling; see group.h. */
	const struct joining *joining;
};

/* Every perf event has this handler, which is how hooks know them. */
void pctr_counter_overflow(struct perf_event *perf,
			   struct perf_sample_data *data, struct pt_regs *regs);

/* NULL for an event that is not perfctr's. */
static inline struct counter *pctr_counter_of(const struct perf_event *perf)
{
	return pctr_perf_context(perf, pctr_counter_overflow);
}

static inline struct event *pctr_counter_event(const struct counter *counter)
{
	return &counter->set->events[counter->event];
}

/* The first counter of the same target. */
static inline struct counter *pctr_counter_first(struct counter *counter)
{
	return counter - counter->event;
}

/* A set has many perf events on a thread. Is this the one that gets its records? */
static inline bool pctr_counter_speaks_for_set(const struct counter *counter,
					       const struct perf_event *perf)
{
	return !counter->event &&
	       pctr_perf_pmu(perf) == READ_ONCE(counter->first_pmu) &&
	       !pctr_perf_is_disabled(perf);
}

/* Does its count come from pctr_snapshot_take()? */
static inline bool pctr_counter_uses_snapshot(const struct counter *counter)
{
	return counter->set->reads_snapshots && counter->nr_perf_events &&
	       counter->event < counter->set->nr_events &&
	       pctr_counter_event(counter)->kind != EVENT_SYSTEM;
}

static inline void pctr_counter_latch(struct counter *counter,
				      unsigned int status)
{
	if (status & ~atomic_fetch_or(status, &counter->status) &
		    PERFCTR_STATUS_LOST &&
	    counter->event < counter->set->nr_events)
		atomic_long_inc(&pctr_stats.lost_counters);
}

/* As of the perf events' last update, and without their children. */
static inline u64 pctr_counter_sum(const struct counter *counter)
{
	u64 sum = counter->base;
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		sum += pctr_perf_count(counter->perf_events[i]);
	return sum;
}

/* In the counted thread, with interrupts off. */
static inline u64 pctr_counter_read_here(struct counter *counter)
{
	u64 sum = counter->base;
	unsigned int i;

	if (unlikely(counter->suspended))
		return counter->frozen;
	for (i = 0; i < counter->nr_perf_events; i++) {
		struct perf_event *perf = counter->perf_events[i];

		if (likely(pctr_perf_is_active(perf)))
			pctr_perf_update_here(perf);
		else if (pctr_perf_is_in_error(perf))
			pctr_counter_latch(counter, PERFCTR_STATUS_LOST);
		sum += pctr_perf_count(perf);
	}
	return sum;
}

/* The same conditions. Returns false if it has a child, which only a sleep can read. */
bool pctr_counter_read_alone(struct counter *counter, bool with_times,
			     struct perfctr_count *count);
/* From the page's hook: its times when perf last moved it. */
void pctr_counter_last_times(struct counter *counter, u64 *enabled,
			     u64 *running);

/* Latches and returns whether perf has taken its hardware counter or its PMU. */
bool pctr_counter_check_lost(struct counter *counter);

/* The rest sleep, and need the set's lock. */

/* Returns perf's errno. A CPU that lacks the event's PMU gets no perf events. */
int pctr_counter_start(struct counter *counter, struct task_struct *task,
		       int cpu);
void pctr_counter_disable(struct counter *counter);
void pctr_counter_enable(struct counter *counter);
/* Adds the perf events' counts to the base, and releases them. */
void pctr_counter_stop(struct counter *counter);
void pctr_counter_add_to(struct counter *counter, struct perfctr_count *count);
/* Latches the failure of a pinned copy that a child has. */
void pctr_counter_check_children(struct counter *counter);
/* Asks again for a counter that was lost, and forgets the loss. False if it has ended. */
bool pctr_counter_retry(struct counter *counter);
/* Has it yet to be enabled by an exec? */
bool pctr_counter_awaits_exec(struct counter *counter);
/* perf disables it after so many overflows; 0 for never. */
void pctr_counter_set_limit(struct counter *counter, int limit);
/* Has any thread inherited it? */
bool pctr_counter_has_children(struct counter *counter);
bool pctr_counter_has_waiting_child(struct counter *counter);
/* Have the thread and all its children left it? */
bool pctr_counter_is_over(struct counter *counter);

typedef void counter_visit_fn_t(struct counter *counter,
				struct perf_event *perf, void *data);

/* Visits a thread's perf events, inherited ones too. Does not sleep. */
void pctr_counter_visit(struct task_struct *task, counter_visit_fn_t *visit,
			void *data);
/* The same, with those that compat_remove_event() could only switch off. */
void pctr_counter_visit_all(struct task_struct *task, counter_visit_fn_t *visit,
			    void *data);
void pctr_counter_visit_current(counter_visit_fn_t *visit, void *data);

#endif
