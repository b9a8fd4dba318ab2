// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "classic_page.h"
#include "machine.h"
#include "target.h"

/* For an event whose overflows nobody wants. */
#define IDLE_PERIOD BIT_ULL(40)

static bool is_classic(const struct cset *set)
{
	return set->origin == PERFCTR_ORIGIN_VPERFCTR;
}

bool overflow_suspends(const struct cset *set)
{
	return is_classic(set) && READ_ONCE(set->overflow.armed);
}

void overflow_note(struct counter *counter, struct perf_event *part)
{
	struct overflow *overflow = &counter->set->overflow;
	int bit = BIT(counter->event);

	if (!READ_ONCE(overflow->armed) || READ_ONCE(counter->suspended)) {
		part->hw.sample_period = IDLE_PERIOD;
		return;
	}
	if (atomic_fetch_or(bit, &overflow->pending) & bit)
		atomic64_inc(&counter_event(counter)->missed);
	irq_work_queue(&overflow->work);
}

void overflow_retry(struct cset *set)
{
	if (unlikely(atomic_read(&set->overflow.pending)) &&
	    !READ_ONCE(set->overflow.sent))
		irq_work_queue(&set->overflow.work);
}

/*
 * Stopping an event sleeps, so the hardware runs on and overflow_resume()
 * discards the excess. Returns whether the counter has used up its period.
 */
static bool suspend(struct counter *counter, bool overflowed)
{
	s64 period = counter_event(counter)->spec.period;
	unsigned int i;

	counter->frozen = counter_read_here(counter);
	for (i = 0; period && i < counter->nr_parts; i++) {
		struct perf_event *part = counter->parts[i];

		/* Those of other core types stand where the thread came in. */
		if (!i || part->state == PERF_EVENT_STATE_ACTIVE)
			counter->period_left =
				local64_read(&part->hw.period_left);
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
	struct cset *set = target->set;
	unsigned int i;

	for (i = 0; i < perfctr_cstatus_nrctrs(set->cstatus); i++)
		if (suspend(&target->counters[i], mask & BIT(i)))
			mask |= BIT(i);
	/* An NMI may have come between. */
	mask |= atomic_xchg(&set->overflow.pending, 0);
	target_refresh_here(target);
	classic_page_suspend(set, true);
	return mask;
}

static int send(struct cset *set, u32 mask)
{
	struct kernel_siginfo info;

	if (set->overflow.signo <= 0)
		return -EINVAL;
	clear_siginfo(&info);
	info.si_signo = set->overflow.signo;
	info.si_code = SI_PMC_OVF;
	info.si_errno = is_classic(set) ? 0 : set->id;
	info.si_pid = mask;
	return send_sig_info(info.si_signo, &info, current);
}

/*
 * Runs before the interrupted thread's next instruction. Only the thread itself
 * may send: the kernel zeroes si_pid for a sender outside its pid namespace.
 */
static void deliver(struct irq_work *work)
{
	struct cset *set = container_of(work, struct cset, overflow.work);
	struct overflow *overflow = &set->overflow;
	unsigned long mask;
	unsigned int i;

	/* Pairs with cset_publish(). */
	if (!smp_load_acquire(&set->live) || set->targets[0]->task != current ||
	    !READ_ONCE(overflow->armed) || READ_ONCE(overflow->sent))
		return;
	/* An exec resets the handlers long before it disarms the set. */
	if (current->in_execve)
		return;
	mask = (u32)atomic_xchg(&overflow->pending, 0);
	if (!mask)
		return;
	WRITE_ONCE(overflow->sent, true);
	if (is_classic(set)) {
		send(set, suspend_all(set->targets[0], mask));
	} else if (send(set, mask)) {
		WRITE_ONCE(overflow->sent, false);
		for_each_set_bit(i, &mask, set->nr_events)
			atomic64_inc(&set->events[i].missed);
	}
}

void overflow_init(struct overflow *overflow)
{
	overflow->work = IRQ_WORK_INIT_HARD(deliver);
}

void overflow_rearm(struct cset *set)
{
	/* Either this sees a new overflow, or its delivery sees the answer. */
	smp_store_mb(set->overflow.sent, false);
	if (!atomic_read(&set->overflow.pending))
		return;
	mutex_lock(&set->lock);
	if (!set->ended)
		target_wake(set->targets[0]);
	mutex_unlock(&set->lock);
}

static void rewind(struct counter *counter)
{
	unsigned int i;

	counter_disable(counter);
	counter_check_lost(counter);
	counter->base += counter->frozen - counter_sum(counter);
	for (i = 0; i < counter->nr_parts; i++) {
		struct perf_event *part = counter->parts[i];

		if (!is_sampling_event(part))
			continue;
		part->hw.sample_period = part->attr.sample_period;
		local64_set(&part->hw.period_left, counter->period_left);
	}
	/* The new base comes first, for a timer on the thread's CPU. */
	smp_store_release(&counter->suspended, false);
}

int overflow_resume(struct cset *set)
{
	unsigned int i, count = perfctr_cstatus_nrctrs(set->cstatus);
	struct target *target = set->targets[0];
	int error = -EPERM;

	cset_lock(set);
	if (set->ended || !READ_ONCE(set->overflow.sent))
		goto out;
	irq_work_sync(&set->overflow.work);
	for (i = 0; i < count; i++)
		rewind(&target->counters[i]);
	atomic_set(&set->overflow.pending, 0);
	classic_page_suspend(set, false);
	/* No signal comes until all count again: it would suspend only some. */
	for (i = 0; i < count; i++)
		counter_enable(&target->counters[i]);
	WRITE_ONCE(set->overflow.sent, false);
	target_wake(target);
	error = 0;
out:
	cset_unlock(set);
	return error;
}

static int find_queued_signal(struct sighand_struct *sighand)
{
	struct sigqueue *queued;
	int signo = 0;

	spin_lock_irq(&sighand->siglock);
	list_for_each_entry(queued, &current->pending.list, list)
		if (queued->info.si_code == SI_PMC_OVF &&
		    !sig_kernel_only(queued->info.si_signo))
			signo = queued->info.si_signo;
	spin_unlock_irq(&sighand->siglock);
	return signo;
}

void overflow_forget_signals(void)
{
	struct sighand_struct *sighand = unrcu_pointer(current->sighand);
	__sighandler_t handler;
	int signo;

	if (!machine_has_signals() || list_empty(&current->pending.list))
		return;
	/* Ignoring a signal flushes it. The exec has left no other thread. */
	while ((signo = find_queued_signal(sighand))) {
		handler = sighand->action[signo - 1].sa.sa_handler;
		kernel_sigaction(signo, SIG_IGN);
		kernel_sigaction(signo, handler);
	}
}
