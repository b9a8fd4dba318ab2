// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/pid.h>
#include <linux/sched/task.h>

#include "watch.h"

static DEFINE_HASHTABLE(watches, 10);
static DEFINE_RAW_SPINLOCK(watch_lock);

static struct hlist_head *bucket_of(struct task_struct *task)
{
	return &watches[hash_ptr(task, HASH_BITS(watches))];
}

int pctr_watch_add(struct watch *watch, struct task_struct *task,
		   watch_fn *changed)
{
	int error = 0;

	watch->task = task;
	watch->changed = changed;
	raw_spin_lock_irq(&watch_lock);
	hlist_add_head(&watch->node, bucket_of(task));
	/* Pairs with pctr_watch_notify(): one of the two sees the other. */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		hlist_del_init(&watch->node);
		error = -ESRCH;
	}
	raw_spin_unlock_irq(&watch_lock);
	return error;
}

void pctr_watch_remove(struct watch *watch)
{
	raw_spin_lock_irq(&watch_lock);
	hlist_del_init(&watch->node);
	raw_spin_unlock_irq(&watch_lock);
}

struct watch *pctr_watch_find(struct task_struct *task, watch_fn *changed)
{
	struct watch *watch;

	raw_spin_lock_irq(&watch_lock);
	hlist_for_each_entry(watch, bucket_of(task), node)
		if (watch->task == task && watch->changed == changed)
			break;
	raw_spin_unlock_irq(&watch_lock);
	return watch;
}

void pctr_watch_notify(enum watch_change change)
{
	struct hlist_head *bucket = bucket_of(current);
	struct hlist_node *next;
	struct watch *watch;
	unsigned long flags;

	/* Pairs with pctr_watch_add(). Most threads get no further than this. */
	smp_mb();
	if (hlist_empty(bucket))
		return;
	raw_spin_lock_irqsave(&watch_lock, flags);
	hlist_for_each_entry_safe(watch, next, bucket, node)
		if (watch->task == current && watch->changed(watch, change))
			hlist_del_init(&watch->node);
	raw_spin_unlock_irqrestore(&watch_lock, flags);
}

struct task_struct *pctr_watch_find_thread(pid_t id)
{
	struct task_struct *task;

	if (!id)
		return get_task_struct(current);
	rcu_read_lock();
	task = get_pid_task(find_vpid(id), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}
