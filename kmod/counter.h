/* SPDX-License-Identifier: GPL-2.0 */
/* One event on one thread or CPU. */
#ifndef PERFCTR_COUNTER_H
#define PERFCTR_COUNTER_H

#include "cset.h"

struct counter {
	struct cset *set;
	/* Where it is shown to user mode, or NULL. */
	struct perfctr_slot *slot;
	/* The part that perf last moved, and the index that it then gave. */
	struct perf_event *shown;
	unsigned int index;
	atomic_t status;
	u8 event;
	u8 nr_parts;
	/* A bit for each entry of core_pmus on which its thread goes uncounted. */
	u8 missing_types;
	/* Classic overflow has stopped it at @frozen. */
	bool suspended;
	u64 mask;
	/* What earlier parts counted. */
	u64 base;
	u64 base_enabled;
	u64 base_running;
	/* The parts' time enabled, as last read. */
	u64 enabled;
	u64 frozen;
	/* What a classic state's exited children counted, as last read. */
	u64 children;
	/* Tells the first part from the others, among inherited copies too. */
	const struct pmu *first_pmu;
	struct perf_event *parts[MAX_CORE_PMUS];
	/* While it is suspended. */
	s64 period_left;
};

/* Every part has this handler, which is how hooks know them. */
void counter_overflow(struct perf_event *part, struct perf_sample_data *data,
		      struct pt_regs *regs);

/* NULL for an event that is not perfctr's. */
static inline struct counter *counter_of(const struct perf_event *part)
{
	if (READ_ONCE(part->overflow_handler) != counter_overflow)
		return NULL;
	return part->overflow_handler_context;
}

static inline struct event *counter_event(const struct counter *counter)
{
	return &counter->set->events[counter->event];
}

/* The first counter of the same target. */
static inline struct counter *counter_first(struct counter *counter)
{
	return counter - counter->event;
}

static inline void counter_latch(struct counter *counter, unsigned int status)
{
	atomic_or(status, &counter->status);
}

/* As of the parts' last update, and without their children. */
static inline u64 counter_sum(const struct counter *counter)
{
	u64 sum = counter->base;
	unsigned int i;

	for (i = 0; i < counter->nr_parts; i++)
		sum += local64_read(&counter->parts[i]->count);
	return sum;
}

/* In the counted thread, with interrupts off. */
static inline u64 counter_read_here(struct counter *counter)
{
	u64 sum = counter->base;
	unsigned int i;

	if (unlikely(counter->suspended))
		return counter->frozen;
	for (i = 0; i < counter->nr_parts; i++) {
		struct perf_event *part = counter->parts[i];

		if (likely(part->state == PERF_EVENT_STATE_ACTIVE))
			part->pmu->read(part);
		else if (part->state == PERF_EVENT_STATE_ERROR)
			counter_latch(counter, PERFCTR_STATUS_LOST);
		sum += local64_read(&part->count);
	}
	return sum;
}

/* Latches and returns whether a pinned part found no hardware counter. */
bool counter_check_lost(struct counter *counter);

/* The rest sleep, and need the set's lock. */

/* Returns perf's errno. A CPU that lacks the event's PMU gets no parts. */
int counter_start(struct counter *counter, struct task_struct *task, int cpu);
void counter_disable(struct counter *counter);
void counter_enable(struct counter *counter);
/* Adds the parts' counts to the base, and releases them. */
void counter_stop(struct counter *counter);
void counter_add_to(struct counter *counter, struct perfctr_count *count);
/* Has any thread inherited it? */
bool counter_has_heirs(struct counter *counter);
/* Have the thread and all its heirs left it? */
bool counter_is_over(struct counter *counter);

typedef void counter_visit_fn(struct counter *counter, struct perf_event *part,
			      void *data);

/* Visits a thread's parts, inherited ones too. Does not sleep. */
void counter_visit(struct task_struct *task, counter_visit_fn *visit,
		   void *data);

#endif
