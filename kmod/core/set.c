// SPDX-License-Identifier: GPL-2.0
/* A set's life once it is open. */
#include "cgroups.h"
#include "exec.h"
#include "group.h"
#include "page.h"
#include "registry.h"
#include "ring.h"
#include "rows.h"
#include "set.h"
#include "sideband.h"
#include "snapshot.h"
#include "switches.h"
#include "target.h"
#include "work.h"

RAW_NOTIFIER_HEAD(pctr_set_notifiers);

static void pctr_set_free_worker(struct work_struct *work)
{
	struct counter_set *set =
		container_of(to_rcu_work(work), struct counter_set, free_work);
	unsigned int i;

	/* A hook may have queued these until the grace period ended. */
	irq_work_sync(&set->overflow.work);
	cancel_delayed_work_sync(&set->reap_work);
	if (set->announced && set->ops.free)
		set->ops.free(set);

	for (i = 0; i < set->nr_targets; i++)
		pctr_target_free(set->targets[i]);
	kvfree(set->targets);
	if (set->cgroups)
		pctr_cgroups_free(set->cgroups);
	pctr_rows_free(set->rows);
	pctr_ring_free(set->ring);
	put_pid(set->subject);
	put_pid(set->owner.pid);
	kfree(set);
}

static void release_set(struct kref *references)
{
	struct counter_set *set =
		container_of(references, struct counter_set, references);

	queue_rcu_work(pctr_workqueue, &set->free_work);
}

void pctr_set_put(struct counter_set *set)
{
	kref_put(&set->references, release_set);
}

static void end_locked(struct counter_set *set)
{
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (set->ended)
		return;
	WRITE_ONCE(set->ended, true);
	for (i = 0; i < set->nr_targets; i++)
		pctr_target_check_online(set->targets[i]);
	WRITE_ONCE(set->live, false);
	if (set->rows)
		pctr_rows_stop(set);
	for (i = 0; i < set->nr_targets; i++)
		pctr_target_stop(set->targets[i]);
	if (set->announced) {
		if (set->ops.end)
			set->ops.end(set);
		if (set->page)
			pctr_page_withdraw(set->page);
		atomic_long_dec(&pctr_stats.sets);
		raw_notifier_call_chain(&pctr_set_notifiers, SET_ENDED, set);
	}
	wake_up_interruptible(&set->waiters);
}

static void reap(struct counter_set *set)
{
	unsigned int i, left = 0;

	for (i = 0; i < set->nr_targets; i++) {
		pctr_target_check_online(set->targets[i]);
		left += !pctr_target_is_over(set->targets[i]);
	}
	/* A thread may have left unseen, and with it the sign of a lost counter. */
	if ((left < set->nr_targets || pctr_set_inherits(set)) &&
	    pctr_exec_is_silenced())
		for (i = 0; i < set->nr_targets; i++)
			pctr_target_latch(set->targets[i],
					  PERFCTR_STATUS_PARTIAL);
	if (!left || READ_ONCE(set->must_end)) {
		end_locked(set);
		return;
	}
	for (i = 0; left < set->nr_targets && i < set->nr_targets; i++)
		if (pctr_target_is_over(set->targets[i]))
			pctr_target_stop(set->targets[i]);
}

void pctr_set_lock(struct counter_set *set)
{
	mutex_lock(&set->lock);
	pctr_group_check_leader(set);
	if (!set->ended)
		reap(set);
}

void pctr_set_unlock(struct counter_set *set)
{
	mutex_unlock(&set->lock);
}

void pctr_set_for_each(void (*visit)(struct counter_set *set))
{
	unsigned long id;
	struct counter_set *set;

	for (id = 0; (set = pctr_registry_next(&id)); id++) {
		pctr_set_lock(set);
		if (!set->ended)
			visit(set);
		pctr_set_unlock(set);
		pctr_set_put(set);
		cond_resched();
	}
}

static bool has_only_children(const struct counter_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_targets; i++)
		if (set->targets[i]->started &&
		    !READ_ONCE(set->targets[i]->gone))
			return false;
	return !set->ended;
}

static void pctr_set_reap_worker(struct work_struct *work)
{
	struct counter_set *set =
		container_of(work, struct counter_set, reap_work.work);

	pctr_set_lock(set);
	/* perf does not say when the last child has left. */
	if (has_only_children(set)) {
		set->reap_delay = min(2 * set->reap_delay + 1, HZ / 2U);
		queue_delayed_work(pctr_workqueue, &set->reap_work,
				   set->reap_delay);
	}
	pctr_set_unlock(set);
}

void pctr_set_reap_later(struct counter_set *set)
{
	mod_delayed_work(pctr_workqueue, &set->reap_work, 0);
}

struct counter_set *pctr_set_alloc(unsigned int nr_events,
				   unsigned int nr_counters)
{
	struct counter_set *set =
		kzalloc(struct_size(set, events, nr_counters) +
				nr_events * sizeof(*set->counts),
			GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	set->nr_events = nr_events;
	set->counts = (void *)set + struct_size(set, events, nr_counters);
	mutex_init(&set->lock);
	kref_init(&set->references);
	init_waitqueue_head(&set->waiters);
	INIT_DELAYED_WORK(&set->reap_work, pctr_set_reap_worker);
	INIT_RCU_WORK(&set->free_work, pctr_set_free_worker);
	pctr_overflow_init(&set->overflow);
	set->owner.pid = get_pid(task_tgid(current));
	set->owner.uid = current_euid();
	get_task_comm(set->owner.comm, current);
	return set;
}

void pctr_set_publish(struct counter_set *set)
{
	unsigned int i;

	lockdep_assert_held(&set->lock);
	pctr_registry_add(set);
	/* A CPU may have come online before the set could be found. */
	for (i = 0; i < set->nr_targets; i++)
		pctr_target_catch_up(set->targets[i]);
	if (set->ops.start)
		set->ops.start(set);
	/* Pairs with the hooks: a live set has all of its perf events. */
	smp_store_release(&set->live, true);
	if (set->page || set->overflow.armed)
		pctr_target_wake(set->targets[0]);
	set->announced = true;
	atomic_long_inc(&pctr_stats.sets);
	raw_notifier_call_chain(&pctr_set_notifiers, SET_CREATED, set);
}

void pctr_set_end(struct counter_set *set)
{
	mutex_lock(&set->lock);
	pctr_group_check_leader(set);
	end_locked(set);
	mutex_unlock(&set->lock);
}

void pctr_set_close(struct counter_set *set)
{
	pctr_set_end(set);
	if (set->id)
		pctr_registry_remove(set);
	if (set->ring)
		pctr_sideband_leave(set);
	pctr_switches_leave(set);
	if (set->cgroups)
		pctr_cgroups_leave(set);
	if (set->owns_page)
		pctr_page_free(set->page);
	pctr_limits_refund(&set->charge);
	pctr_set_put(set);
}

unsigned int pctr_set_nr_rows(struct counter_set *set)
{
	return set->rows ? pctr_rows_count(set->rows) : set->nr_targets;
}

const struct perfctr_count *pctr_set_read(struct counter_set *set,
					  unsigned int row)
{
	struct perfctr_count *counts = set->counts;
	unsigned int i;

	lockdep_assert_held(&set->lock);
	memset(counts, 0, set->nr_events * sizeof(*counts));
	if (!row) {
		for (i = 0; i < set->nr_targets; i++)
			pctr_target_add_to(set->targets[i], counts);
	} else if (set->rows) {
		pctr_rows_read(set, row - 1, counts);
	} else {
		pctr_target_add_to(set->targets[row - 1], counts);
	}
	for (i = 0; i < set->nr_events; i++) {
		counts[i].missed = atomic64_read(&set->events[i].missed);
		counts[i].throttled = atomic64_read(&set->events[i].throttled);
	}
	return counts;
}

static void announce_loss(struct counter_set *set, unsigned int status)
{
	lockdep_assert_held(&set->lock);
	if (status & PERFCTR_STATUS_LOST && !set->loss_announced) {
		set->loss_announced = true;
		raw_notifier_call_chain(&pctr_set_notifiers, SET_LOST_COUNTER,
					set);
	}
}

unsigned int pctr_set_announce_loss(struct counter_set *set)
{
	unsigned int i, status = 0;

	for (i = 0; i < set->nr_events; i++)
		status |= set->counts[i].status;
	announce_loss(set, status);
	return status;
}

void pctr_set_look_for_loss(struct counter_set *set)
{
	struct perfctr_count count = {};
	unsigned int i, event;

	if (set->loss_announced || set->flags & PERFCTR_SET_MULTIPLEX)
		return;
	for (i = 0; i < set->nr_targets; i++) {
		for (event = 0; event < set->nr_events; event++) {
			struct counter *counter =
				&set->targets[i]->counters[event];

			if (!pctr_set_is_pinned(set))
				pctr_counter_add_to(counter, &count);
			pctr_counter_check_lost(counter);
			count.status |= atomic_read(&counter->status);
		}
	}
	announce_loss(set, count.status);
}
