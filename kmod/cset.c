// SPDX-License-Identifier: GPL-2.0
/* A set's life once it is open. */
#include "cset.h"
#include "instant.h"
#include "main.h"
#include "netlink.h"
#include "pages.h"
#include "registry.h"
#include "ring.h"
#include "rows.h"
#include "sideband.h"
#include "target.h"

static void free_set(struct work_struct *work)
{
	struct cset *set =
		container_of(to_rcu_work(work), struct cset, free_work);
	unsigned int i;

	/* A hook may have queued these until the grace period ended. */
	irq_work_sync(&set->overflow.work);
	cancel_delayed_work_sync(&set->settle_work);

	for (i = 0; i < set->nr_targets; i++)
		target_free(set->targets[i]);
	kvfree(set->targets);
	rows_free(set->rows);
	ring_free(set->ring);
	put_pid(set->subject);
	put_pid(set->owner.pid);
	kfree(set);
}

static void release_set(struct kref *references)
{
	struct cset *set = container_of(references, struct cset, references);

	queue_rcu_work(perfctr_workqueue, &set->free_work);
}

void cset_put(struct cset *set)
{
	kref_put(&set->references, release_set);
}

static void end_locked(struct cset *set)
{
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (set->ended)
		return;
	set->ended = true;
	WRITE_ONCE(set->live, false);
	if (set->rows)
		rows_stop(set);
	for (i = 0; i < set->nr_targets; i++)
		target_stop(set->targets[i]);
	if (set->pages && set->announced)
		pages_withdraw(set->pages);
	if (set->announced)
		netlink_announce(set, PERFCTR_CMD_ENDED);
	wake_up_interruptible(&set->waiters);
}

static void settle(struct cset *set)
{
	unsigned int i, left = 0;

	for (i = 0; i < set->nr_targets; i++)
		left += !target_is_over(set->targets[i]);
	if (!left || READ_ONCE(set->revoked)) {
		end_locked(set);
		return;
	}
	for (i = 0; left < set->nr_targets && i < set->nr_targets; i++)
		if (target_is_over(set->targets[i]))
			target_stop(set->targets[i]);
}

void cset_lock(struct cset *set)
{
	mutex_lock(&set->lock);
	if (!set->ended)
		settle(set);
}

void cset_unlock(struct cset *set)
{
	mutex_unlock(&set->lock);
}

void cset_for_each(void (*visit)(struct cset *set))
{
	unsigned long id;
	struct cset *set;

	for (id = 0; (set = registry_next(&id)); id++) {
		cset_lock(set);
		if (!set->ended)
			visit(set);
		cset_unlock(set);
		cset_put(set);
		cond_resched();
	}
}

static bool has_only_heirs(const struct cset *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_targets; i++)
		if (set->targets[i]->started &&
		    !READ_ONCE(set->targets[i]->gone))
			return false;
	return !set->ended;
}

static void settle_worker(struct work_struct *work)
{
	struct cset *set = container_of(work, struct cset, settle_work.work);

	cset_lock(set);
	/* perf does not say when the last heir has left. */
	if (has_only_heirs(set)) {
		set->settle_delay = min(2 * set->settle_delay + 1, HZ / 2U);
		queue_delayed_work(perfctr_workqueue, &set->settle_work,
				   set->settle_delay);
	}
	cset_unlock(set);
}

void cset_settle_later(struct cset *set)
{
	mod_delayed_work(perfctr_workqueue, &set->settle_work, 0);
}

struct cset *cset_alloc(unsigned int nr_events, unsigned int nr_counters)
{
	struct cset *set = kzalloc(struct_size(set, events, nr_counters) +
					   nr_events * sizeof(*set->counts),
				   GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	set->nr_events = nr_events;
	set->counts = (void *)set + struct_size(set, events, nr_counters);
	mutex_init(&set->lock);
	kref_init(&set->references);
	init_waitqueue_head(&set->waiters);
	INIT_DELAYED_WORK(&set->settle_work, settle_worker);
	INIT_RCU_WORK(&set->free_work, free_set);
	overflow_init(&set->overflow);
	set->owner.pid = get_pid(task_tgid(current));
	set->owner.uid = current_euid();
	get_task_comm(set->owner.comm, current);
	return set;
}

void cset_publish(struct cset *set)
{
	unsigned int i;

	lockdep_assert_held(&set->lock);
	registry_add(set);
	/* A CPU may have come online before the set could be found. */
	for (i = 0; i < set->nr_targets; i++)
		target_catch_up(set->targets[i]);
	if (set->pages)
		WRITE_ONCE(set->pages->set, set);
	/* Pairs with the hooks: a live set has all of its parts. */
	smp_store_release(&set->live, true);
	if (set->pages || set->overflow.armed)
		target_wake(set->targets[0]);
	set->announced = true;
	netlink_announce(set, PERFCTR_CMD_CREATED);
}

void cset_end(struct cset *set)
{
	mutex_lock(&set->lock);
	end_locked(set);
	mutex_unlock(&set->lock);
}

void cset_close(struct cset *set)
{
	cset_end(set);
	if (set->id)
		registry_remove(set);
	if (set->ring)
		sideband_leave(set);
	/* A classic state only lends its pages. */
	if (set->origin == PERFCTR_ORIGIN_SET)
		pages_free(set->pages);
	limits_refund(&set->charge);
	cset_put(set);
}

unsigned int cset_nr_rows(struct cset *set)
{
	return set->rows ? rows_count(set->rows) : set->nr_targets;
}

const struct perfctr_count *cset_read(struct cset *set, unsigned int row)
{
	struct perfctr_count *counts = set->counts;
	unsigned int i;

	lockdep_assert_held(&set->lock);
	memset(counts, 0, set->nr_events * sizeof(*counts));
	if (!row) {
		for (i = 0; i < set->nr_targets; i++)
			target_add_to(set->targets[i], counts);
	} else if (set->rows) {
		rows_read(set, row - 1, counts);
	} else {
		target_add_to(set->targets[row - 1], counts);
	}
	for (i = 0; i < set->nr_events; i++) {
		counts[i].missed = atomic64_read(&set->events[i].missed);
		counts[i].throttled = atomic64_read(&set->events[i].throttled);
	}
	return counts;
}

static void announce_loss(struct cset *set, unsigned int status)
{
	lockdep_assert_held(&set->lock);
	if (status & PERFCTR_STATUS_LOST && !set->loss_announced) {
		set->loss_announced = true;
		netlink_announce(set, PERFCTR_CMD_LOST);
	}
}

unsigned int cset_announce_loss(struct cset *set)
{
	unsigned int i, status = 0;

	for (i = 0; i < set->nr_events; i++)
		status |= set->counts[i].status;
	announce_loss(set, status);
	return status;
}

void cset_look_for_loss(struct cset *set)
{
	struct perfctr_count count = {};
	unsigned int i, event;

	if (set->loss_announced || set->flags & PERFCTR_SET_MULTIPLEX)
		return;
	for (i = 0; i < set->nr_targets; i++) {
		for (event = 0; event < set->nr_events; event++) {
			struct counter *counter =
				&set->targets[i]->counters[event];

			if (!cset_is_pinned(set))
				counter_add_to(counter, &count);
			counter_check_lost(counter);
			count.status |= atomic_read(&counter->status);
		}
	}
	announce_loss(set, count.status);
}

/* The counted thread's own read, when every count is exact. It takes no lock. */
static bool read_own(struct cset *set, u64 *values)
{
	struct target *target = set->targets[0];
	bool exact;

	if (target->task != current || !set->reads_unlocked ||
	    READ_ONCE(set->revoked))
		return false;
	local_irq_disable();
	exact = READ_ONCE(set->live) &&
		!(unlikely(set->counts_kernel) ?
			  instant_read_here(target, values) :
			  target_read_here(target, values));
	local_irq_enable();
	/* If it is still live, no part was being released during the read. */
	smp_rmb();
	return exact && READ_ONCE(set->live);
}

static noinline unsigned int read_locked(struct cset *set, u64 *values)
{
	const struct perfctr_count *counts;
	unsigned int i, status;

	cset_lock(set);
	counts = cset_read(set, 0);
	for (i = 0; i < set->nr_events; i++)
		values[i] = counts[i].value;
	status = cset_announce_loss(set);
	cset_unlock(set);
	return status;
}

unsigned int cset_values(struct cset *set, u64 *values)
{
	return read_own(set, values) ? 0 : read_locked(set, values);
}
