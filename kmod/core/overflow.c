// SPDX-License-Identifier: GPL-2.0
#include "target.h"

/* For an event whose overflows nobody wants. */
#define IDLE_PERIOD BIT_ULL(40)

bool pctr_overflow_suspends(const struct counter_set *set)
{
	return set->options & SET_SUSPENDS && READ_ONCE(set->overflow.armed);
}

/* They come first. The TSC after them runs on. */
static unsigned int nr_suspendable(const struct counter_set *set)
{
	return set->nr_events -
	       (set->events[set->nr_events - 1].kind == EVENT_TSC);
}

void pctr_overflow_note(struct counter *counter, struct perf_event *perf)
{
	struct overflow *overflow = &counter->set->overflow;
	int bit = BIT(counter->event);

	if (!READ_ONCE(overflow->armed) || READ_ONCE(counter->suspended)) {
		pctr_perf_set_period(perf, IDLE_PERIOD);
		return;
	}
	if (atomic_fetch_or(bit, &overflow->pending) & bit)
		atomic64_inc(&pctr_counter_event(counter)->missed);
	irq_work_queue(&overflow->work);
}

void pctr_overflow_retry(struct counter_set *set)
{
	if (unlikely(atomic_read(&set->overflow.pending)) &&
	    !READ_ONCE(set->overflow.sent))
		irq_work_queue(&set->overflow.work);
}

/*
 * Stopping an event sleeps, so the hardware runs on and pctr_overflow_resume()
 * discards the excess. Returns whether the counter has used up its period.
 */
static bool suspend(struct counter *counter, bool overflowed)
{
	s64 period = pctr_counter_event(counter)->spec.period;
	unsigned int i;

	counter->frozen = pctr_counter_read_here(counter);
	for (i = 0; period && i < counter->nr_perf_events; i++) {
		struct perf_event *perf = counter->perf_events[i];

		/* Those of other core types stand where the thread came in. */
		if (!i || pctr_perf_is_active(perf))
			counter->period_left = pctr_perf_period_left(perf);
	}
	overflowed |= period && counter->period_left <= 0;
	if (overflowed)
		counter->period_left = period;
	/* Pairs with read_total(). */
	smp_store_release(&counter->suspended, true);
	return overflowed;
}

static u32 suspend_all(struct target *target, u32 mask)
{
	struct counter_set *set = target->set;
	unsigned int i;

	for (i = 0; i < nr_suspendable(set); i++)
		if (suspend(&target->counters[i], mask & BIT(i)))
			mask |= BIT(i);
	/* An NMI may have come between. */
	mask |= atomic_xchg(&set->overflow.pending, 0);
	pctr_target_refresh_here(target);
	return mask;
}

/* Runs before the interrupted thread's next instruction, if that is the target. */
static void pctr_overflow_deliver(struct irq_work *work)
{
	struct counter_set *set =
		container_of(work, struct counter_set, overflow.work);
	struct overflow *overflow = &set->overflow;
	unsigned long mask;
	unsigned int i;

	/* Pairs with pctr_set_publish(). */
	if (!smp_load_acquire(&set->live) || set->targets[0]->task != current ||
	    !READ_ONCE(overflow->armed) || READ_ONCE(overflow->sent))
		return;
	/* An exec resets the signal handlers long before it disarms the set. */
	if (current->in_execve)
		return;
	mask = (u32)atomic_xchg(&overflow->pending, 0);
	if (!mask)
		return;
	WRITE_ONCE(overflow->sent, true);
	if (set->options & SET_SUSPENDS)
		mask = suspend_all(set->targets[0], mask);
	if (set->ops.overflow(set, mask))
		return;
	WRITE_ONCE(overflow->sent, false);
	for_each_set_bit(i, &mask, set->nr_events)
		atomic64_inc(&set->events[i].missed);
}

void pctr_overflow_init(struct overflow *overflow)
{
	overflow->work = IRQ_WORK_INIT_HARD(pctr_overflow_deliver);
}

void pctr_overflow_rearm(struct counter_set *set)
{
	/* Either this sees a new overflow, or its delivery sees the answer. */
	smp_store_mb(set->overflow.sent, false);
	if (!atomic_read(&set->overflow.pending))
		return;
	mutex_lock(&set->lock);
	if (!set->ended)
		pctr_target_wake(set->targets[0]);
	mutex_unlock(&set->lock);
}

static void rewind(struct counter *counter)
{
	unsigned int i;

	pctr_counter_disable(counter);
	pctr_counter_check_lost(counter);
	counter->base += counter->frozen - pctr_counter_sum(counter);
	for (i = 0; i < counter->nr_perf_events; i++) {
		struct perf_event *perf = counter->perf_events[i];

		if (!is_sampling_event(perf))
			continue;
		pctr_perf_set_period(perf, perf->attr.sample_period);
		pctr_perf_set_period_left(perf, counter->period_left);
	}
	/* The new base comes first, for a timer on the thread's CPU. */
	smp_store_release(&counter->suspended, false);
}

int pctr_overflow_resume(struct counter_set *set)
{
	unsigned int i, count = nr_suspendable(set);
	struct target *target = set->targets[0];
	int error = -EPERM;

	pctr_set_lock(set);
	if (set->ended || !READ_ONCE(set->overflow.sent))
		goto out;
	irq_work_sync(&set->overflow.work);
	for (i = 0; i < count; i++)
		rewind(&target->counters[i]);
	atomic_set(&set->overflow.pending, 0);
	if (set->ops.resume)
		set->ops.resume(set);
	/* Nothing is delivered until all count again: it would suspend only some. */
	for (i = 0; i < count; i++)
		pctr_counter_enable(&target->counters[i]);
	WRITE_ONCE(set->overflow.sent, false);
	pctr_target_wake(target);
	error = 0;
out:
	pctr_set_unlock(set);
	return error;
}
