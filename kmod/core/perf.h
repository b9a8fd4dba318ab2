/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the module needs of a perf event, and perf has no exported call for. Only
 * this file, compat.h and the PMU driver in tsc.c look inside one, past its attr.
 *
 * A function whose name ends in "here" is for an event that is active on this
 * CPU, and needs interrupts off.
 */
#ifndef PERFCTR_PERF_H
#define PERFCTR_PERF_H

#include <linux/perfctr_set.h>

#include "kmod/compat.h"

/* What perf puts in hw.interrupts when it throttles an event. */
#define PERF_THROTTLED (~0ULL)

/* The context that it was created with, if it has this overflow handler. */
static inline void *pctr_perf_context(const struct perf_event *perf,
				      perf_overflow_handler_t handler)
{
	if (READ_ONCE(perf->overflow_handler) != handler)
		return NULL;
	return READ_ONCE(perf->overflow_handler_context);
}

/* Of an event that will never run again. */
static inline void pctr_perf_clear_context(struct perf_event *perf)
{
	WRITE_ONCE(perf->overflow_handler_context, NULL);
}

/* Not for an uncore event, whose PMU can be taken from it at any moment. */
static inline struct pmu *pctr_perf_pmu(const struct perf_event *perf)
{
	return perf->pmu;
}

/* Is it the copy that a child inherited? */
static inline bool pctr_perf_is_inherited(const struct perf_event *perf)
{
	return perf->parent;
}

/* The event that it is a copy of, or itself. */
static inline struct perf_event *pctr_perf_original(struct perf_event *perf)
{
	return perf->parent ?: perf;
}

/* To the current memory cgroup, until it is freed. perf does not do that itself. */
static inline bool pctr_perf_charge(struct perf_event *perf, gfp_t flags)
{
	return compat_charge_event(perf, flags);
}

static inline bool pctr_perf_is_active(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) == PERF_EVENT_STATE_ACTIVE;
}

static inline bool pctr_perf_is_enabled(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) >= PERF_EVENT_STATE_INACTIVE;
}

static inline bool pctr_perf_is_disabled(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) == PERF_EVENT_STATE_OFF;
}

/* It or its leader is pinned, and found no hardware counter. */
static inline bool pctr_perf_is_in_error(const struct perf_event *perf)
{
	bool failed;

	rcu_read_lock();
	failed = READ_ONCE(READ_ONCE(perf->group_leader)->state) ==
		 PERF_EVENT_STATE_ERROR;
	rcu_read_unlock();
	return failed;
}

/* Its PMU's driver was unbound. */
static inline bool pctr_perf_is_revoked(const struct perf_event *perf)
{
	return READ_ONCE(perf->state) == PERF_EVENT_STATE_REVOKED;
}

/* Its thread has exited, or its CPU has gone offline. */
static inline bool pctr_perf_is_detached(const struct perf_event *perf)
{
	return !(READ_ONCE(perf->attach_state) & PERF_ATTACH_CONTEXT);
}

/* A throttled event stays active, so nothing else shows it. */
static inline bool pctr_perf_is_throttled(const struct perf_event *perf)
{
	return perf->hw.interrupts == PERF_THROTTLED;
}

/* Active, and not stopped by its driver. */
static inline bool pctr_perf_is_counting(const struct perf_event *perf)
{
	return !(perf->hw.state & PERF_HES_STOPPED) &&
	       pctr_perf_is_active(perf);
}

/* The CPU that it is bound to, which an uncore driver may have chosen. */
static inline int pctr_perf_cpu(const struct perf_event *perf)
{
	return READ_ONCE(perf->cpu);
}

/* The CPU that it is active on, or -1. */
static inline int pctr_perf_active_cpu(const struct perf_event *perf)
{
	return pctr_perf_is_active(perf) ? READ_ONCE(perf->oncpu) : -1;
}

/* What its driver has made of its attributes. */
static inline const struct hw_perf_event *
pctr_perf_hardware(const struct perf_event *perf)
{
	return &perf->hw;
}

/* Groups. */

static inline bool pctr_perf_is_sibling(const struct perf_event *perf)
{
	return READ_ONCE(perf->group_leader) != perf;
}

static inline bool pctr_perf_has_siblings(const struct perf_event *perf)
{
	return READ_ONCE(perf->nr_siblings);
}

/* Only from event_init(), before any driver has seen it. */
static inline void pctr_perf_set_leader(struct perf_event *perf,
					struct perf_event *leader)
{
	perf->group_leader = leader;
}

/*
 * A sibling that perf took off with its CPU still points at its leader, which may
 * be freed. Later kernels do this themselves.
 */
static inline void pctr_perf_forget_former_leader(struct perf_event *perf)
{
	if (!(READ_ONCE(perf->attach_state) & PERF_ATTACH_GROUP))
		WRITE_ONCE(perf->group_leader, perf);
}

static inline bool pctr_perf_share_context(const struct perf_event *one,
					   const struct perf_event *other)
{
	return one->ctx == other->ctx;
}

/* Counts. */

/* As of its last update, and without its children. */
static inline u64 pctr_perf_count(struct perf_event *perf)
{
	return local64_read(&perf->count);
}

/* What the hardware counter held at that update. */
static inline u64 pctr_perf_prev_count(struct perf_event *perf)
{
	return local64_read(&perf->hw.prev_count);
}

static inline void pctr_perf_update_here(struct perf_event *perf)
{
	perf->pmu->read(perf);
}

/* Until its thread is next switched in. */
static inline void pctr_perf_stop_here(struct perf_event *perf)
{
	struct pmu *pmu = perf->pmu;

	pmu->pmu_disable(pmu);
	pmu->stop(perf, PERF_EF_UPDATE);
	pmu->pmu_enable(pmu);
}

/* The enabled time that perf has yet to add. Its context's lock is held. */
static inline u64 pctr_perf_unseen_time(const struct perf_event *perf)
{
	if (!pctr_perf_is_enabled(perf) ||
	    !pctr_perf_is_enabled(perf->group_leader))
		return 0;
	return max_t(s64, compat_event_time(perf) - perf->tstamp, 0);
}

/* Its own times, as perf_event_read_local() gives them. Interrupts are off. */
static inline void pctr_perf_times(struct perf_event *perf, u64 *enabled,
				   u64 *running)
{
	u64 unseen;

	raw_spin_lock(&perf->ctx->lock);
	unseen = pctr_perf_unseen_time(perf);
	*enabled = perf->total_time_enabled + unseen;
	*running = perf->total_time_running +
		   (pctr_perf_is_active(perf) ? unseen : 0);
	raw_spin_unlock(&perf->ctx->lock);
}

/* For how long it has been enabled and off the counters. It is this CPU's, as for "here". */
static inline u64 pctr_perf_missed_time(struct perf_event *perf)
{
	u64 enabled = perf->total_time_enabled,
	    running = perf->total_time_running;

	if (READ_ONCE(perf->state) == PERF_EVENT_STATE_INACTIVE)
		pctr_perf_times(perf, &enabled, &running);
	return enabled - running;
}

/* Its time enabled when @moved, in the same context, last changed its state. */
static inline u64 pctr_perf_enabled_at(const struct perf_event *perf,
				       const struct perf_event *moved)
{
	u64 enabled = perf->total_time_enabled;

	if (moved && pctr_perf_is_enabled(perf))
		enabled += max_t(s64, moved->tstamp - perf->tstamp, 0);
	return enabled;
}

static inline u64 pctr_perf_last_running(const struct perf_event *perf)
{
	return perf->total_time_running;
}

/* Brings the count and the times of the current thread's event up to date. */
static inline void pctr_perf_update_own(struct perf_event *perf)
{
	unsigned long flags;
	u64 unseen;

	raw_spin_lock_irqsave(&perf->ctx->lock, flags);
	unseen = pctr_perf_unseen_time(perf);
	perf->tstamp += unseen;
	perf->total_time_enabled += unseen;
	if (pctr_perf_is_active(perf)) {
		perf->total_time_running += unseen;
		pctr_perf_update_here(perf);
	}
	raw_spin_unlock_irqrestore(&perf->ctx->lock, flags);
}

/* Periods. */

static inline u64 pctr_perf_period(const struct perf_event *perf)
{
	return perf->hw.sample_period;
}

/* From its next overflow on. */
static inline void pctr_perf_set_period(struct perf_event *perf, u64 period)
{
	perf->hw.sample_period = period;
}

static inline s64 pctr_perf_period_left(struct perf_event *perf)
{
	return local64_read(&perf->hw.period_left);
}

/* It takes effect when the event is next made active. */
static inline void pctr_perf_set_period_left(struct perf_event *perf, s64 left)
{
	local64_set(&perf->hw.period_left, left);
}

/* perf disables it after so many overflows; 0 for never. */
static inline void pctr_perf_set_limit(struct perf_event *perf, int limit)
{
	atomic_set(&perf->event_limit, limit);
}

/* In its overflow handler. */
static inline bool pctr_perf_reached_limit(const struct perf_event *perf)
{
	return perf->pending_kill == POLL_HUP;
}

/* Reading in user mode. */

static inline bool pctr_perf_allows_user_read(const struct perf_event *perf)
{
	return perf->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT;
}

/* Its hardware counter's number plus 1, or 0 if user mode may not read it. */
static inline unsigned int pctr_perf_index_here(struct perf_event *perf)
{
	return perf->pmu->event_idx(perf);
}

/* Tell its driver of a mapping, as perf's own mmap does. */
static inline void pctr_perf_mapped(struct perf_event *perf,
				    struct mm_struct *mm)
{
	if (perf->pmu->event_mapped)
		perf->pmu->event_mapped(perf, mm);
}

static inline void pctr_perf_unmapped(struct perf_event *perf,
				      struct mm_struct *mm)
{
	if (perf->pmu->event_unmapped)
		perf->pmu->event_unmapped(perf, mm);
}

/* Inheritance. */

/* Has any thread inherited it? */
static inline bool pctr_perf_has_children(struct perf_event *perf)
{
	return !list_empty(&perf->child_list) ||
	       atomic64_read(&perf->child_total_time_enabled);
}

/* Adds the count and running time of the children that left, unless others live. */
static inline bool pctr_perf_add_past_children(struct perf_event *perf,
					       struct perfctr_count *sum)
{
	if (!perf->attr.inherit)
		return true;
	if (!list_empty(&perf->child_list))
		return false;
	/* A child is added to the totals before it is taken off the list. */
	smp_rmb();
	sum->value += atomic64_read(&perf->child_count);
	sum->time_running += atomic64_read(&perf->child_total_time_running);
	return true;
}

static inline u64 pctr_perf_past_children_enabled(struct perf_event *perf)
{
	return atomic64_read(&perf->child_total_time_enabled);
}

/* Sleeps. */
static inline bool pctr_perf_has_failed_child(struct perf_event *perf)
{
	struct perf_event *child;
	bool failed = false;

	if (!perf->attr.inherit)
		return false;
	mutex_lock(&perf->child_mutex);
	list_for_each_entry(child, &perf->child_list, child_list)
		failed |= pctr_perf_is_in_error(child);
	mutex_unlock(&perf->child_mutex);
	return failed;
}

/* Has a child yet to be enabled by its exec? Sleeps. */
static inline bool pctr_perf_has_waiting_child(struct perf_event *perf)
{
	struct perf_event *child;
	bool waits = false;

	mutex_lock(&perf->child_mutex);
	list_for_each_entry(child, &perf->child_list, child_list)
		waits |= child->attr.enable_on_exec;
	mutex_unlock(&perf->child_mutex);
	return waits;
}

/* How often a sum starts over for a child that is exiting, before it is partial. */
#define PERF_SUM_TRIES 100

/* Sums the children that left, and if @all those that have not. Sleeps. */
static inline void pctr_perf_sum_children(struct perf_event *perf, bool all,
					  struct perfctr_count *sum)
{
	unsigned int tries = 0;
	struct perf_event *child;

	sum->status = 0;
retry:
	mutex_lock(&perf->child_mutex);
	sum->value = atomic64_read(&perf->child_count);
	sum->time_enabled = atomic64_read(&perf->child_total_time_enabled);
	sum->time_running = atomic64_read(&perf->child_total_time_running);
	/* This races with a child's exit, which detaches it and then adds it above. */
	smp_rmb();
	list_for_each_entry(child, &perf->child_list, child_list) {
		if (COMPAT_FOLDS_UNLOCKED && pctr_perf_is_detached(child)) {
			if (++tries >= PERF_SUM_TRIES) {
				sum->status = PERFCTR_STATUS_PARTIAL;
				continue;
			}
			mutex_unlock(&perf->child_mutex);
			schedule_timeout_uninterruptible(1);
			goto retry;
		}
		if (!all)
			continue;
		sum->value += pctr_perf_count(child);
		sum->time_enabled += child->total_time_enabled;
		sum->time_running += child->total_time_running;
	}
	mutex_unlock(&perf->child_mutex);
}

/* perf_event_read_value(), with no child counted twice. */
static inline void pctr_perf_read(struct perf_event *perf,
				  struct perfctr_count *count)
{
	count->status = 0;
	count->value = perf_event_read_value(perf, &count->time_enabled,
					     &count->time_running);
	if (!COMPAT_FOLDS_UNLOCKED || !perf->attr.inherit)
		return;
	pctr_perf_sum_children(perf, true, count);
	count->value += pctr_perf_count(perf);
	count->time_enabled += perf->total_time_enabled;
	count->time_running += perf->total_time_running;
}

static inline bool pctr_perf_has_ended(struct perf_event *perf)
{
	bool removed = false;

	if (COMPAT_EMULATES_REMOVAL) {
		raw_spin_lock_irq(&perf->ctx->lock);
		removed = compat_was_removed(perf);
		raw_spin_unlock_irq(&perf->ctx->lock);
	}
	return removed || READ_ONCE(perf->state) <= PERF_EVENT_STATE_EXIT;
}

/* Have its thread and all of its children left it? Sleeps. */
static inline bool pctr_perf_is_over(struct perf_event *perf)
{
	struct perf_event *child;
	bool over = true;

	if (!pctr_perf_has_ended(perf))
		return false;
	if (!COMPAT_EMULATES_REMOVAL)
		return list_empty(&perf->child_list);
	mutex_lock(&perf->child_mutex);
	list_for_each_entry(child, &perf->child_list, child_list)
		over = over && pctr_perf_has_ended(child) &&
		       !pctr_perf_is_detached(child);
	mutex_unlock(&perf->child_mutex);
	return over;
}

/* For good: perf then switches its context, and swaps it with no relative's. */
static inline void pctr_perf_pin_context(struct perf_event *perf)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&perf->ctx->lock, flags);
	perf->ctx->pin_count++;
	raw_spin_unlock_irqrestore(&perf->ctx->lock, flags);
}

/* Under rcu_read_lock(). */
#define pctr_perf_for_each(perf, context) \
	list_for_each_entry_rcu(perf, &(context)->event_list, event_entry)

#endif
