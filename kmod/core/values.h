/* SPDX-License-Identifier: GPL-2.0 */
/* A set's totals without its lock, where the counted thread is the reader. */
#ifndef PERFCTR_VALUES_H
#define PERFCTR_VALUES_H

#include "page.h"
#include "target.h"

/* Every event's total, as cheaply as can be. Returns their status, ORed. */
unsigned int pctr_values_read(struct counter_set *set, u64 *values);
/* The same, but it need fill in only the software events. */
unsigned int pctr_values_read_software(struct counter_set *set, u64 *values);
/* The total of a set's only event. The times may be left out, unless @with_times. */
void pctr_values_read_one(struct counter_set *set, bool with_times,
			  struct perfctr_count *count);

/* Sets plain_reader, once the counters have started. */
void pctr_values_plan(struct counter_set *set);

/* If so, no perf event was being released during the read before. */
static inline bool pctr_values_are_still_live(struct counter_set *set)
{
	/* Pairs with the locks that releasing one takes, after end_locked(). */
	smp_rmb();
	return READ_ONCE(set->live);
}

/*
 * The usual case of pctr_values_read(), where each event is one perf event that is
 * running and exact. The calls of the general way would double its cost.
 */
static __always_inline bool pctr_values_read_plain(struct counter_set *set,
						   u64 *values)
{
	struct counter *counter = set->plain_counters;
	u64 *end = values + set->nr_events;
	u32 sequence;

	if (unlikely(set->plain_reader != current || READ_ONCE(set->must_end)))
		return false;
	local_irq_disable();
	if (unlikely(!READ_ONCE(set->live)))
		goto out;
	sequence = READ_ONCE(*set->sequence);
	do {
		if (unlikely(!pctr_perf_is_active(counter->perf_events[0])))
			break;
		pctr_perf_update_here(counter->perf_events[0]);
		if (unlikely(atomic_read(&counter->status)))
			break;
		*values++ = pctr_perf_count(counter++->perf_events[0]);
	} while (values != end);
	/* As in pctr_target_read_here(). */
	if (unlikely(READ_ONCE(*set->sequence) != sequence))
		pctr_target_refresh_here(set->targets[0]);
out:
	local_irq_enable();
	return likely(values == end) && likely(pctr_values_are_still_live(set));
}

#endif
