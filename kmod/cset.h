/* SPDX-License-Identifier: GPL-2.0 */
/* The counter set, the one object behind every interface. */
#ifndef PERFCTR_CSET_H
#define PERFCTR_CSET_H

#include <linux/kref.h>
#include <linux/perfctr_netlink.h>
#include <linux/wait.h>

#include "event.h"
#include "limits.h"
#include "overflow.h"

/*
 * A set has targets, which are threads or CPUs. A target has a counter for each
 * event. A counter has a perf event, called a part, for each PMU that counts it.
 *
 * Locks, outermost first: a classic state's, exec_update_lock, the set's, then
 * perf's ctx->mutex, and mmap_lock. Hooks and interrupt handlers take none. They
 * reach a set through its perf events, so it is freed a grace period after
 * those, and they use its pages and parts only while it is live.
 */

#define CSET_INHERITS (PERFCTR_SET_INHERIT | PERFCTR_SET_INHERIT_THREADS)

struct cset {
	struct pages *pages;
	struct ring *ring;
	/* Set once every counter exists, cleared before the first goes. */
	bool live;
	/* From now on, each new thread of the process must be an heir. */
	bool expects_heirs;
	/* A perf_event_read_value() is under way; see pages_publish(). */
	bool reading;
	/* A counted thread gained privilege, and the set must end. */
	bool revoked;

	/* Constant from here to the lock. */
	bool samples;
	bool privileged;
	enum perfctr_origin origin;
	unsigned int id;
	unsigned int target;
	unsigned int flags;
	unsigned int sample_flags;
	unsigned int cstatus;
	unsigned int nr_events;
	/*
	 * nr_events, plus a TSC if the set must know when it is switched, plus
	 * the clock of hybrid.h.
	 */
	unsigned int nr_counters;
	unsigned int nr_targets;
	struct target **targets;
	/* The thread or process that was named. */
	struct pid *subject;
	struct {
		struct pid *pid;
		kuid_t uid;
		char comm[TASK_COMM_LEN];
	} owner;

	struct mutex lock; /* guards the four below, and every target */
	unsigned int settle_delay;
	bool announced;
	bool loss_announced;
	bool ended;

	struct overflow overflow;
	struct charge charge;
	struct rb_node registry;
	struct list_head sideband;
	struct kref references;
	wait_queue_head_t waiters;
	struct delayed_work settle_work;
	struct rcu_work free_work;
	struct event events[];
};

/* What the classic interfaces add to a perfctr_set_config. */
struct cset_extras {
	enum perfctr_origin origin;
	/* Counts to carry on from, by event, or NULL. */
	const struct perfctr_count *initial;
	/* For vperfctr: the thread, its pages, and the status word to show. */
	struct task_struct *task;
	struct pages *pages;
	unsigned int cstatus;
};

static inline bool cset_inherits(const struct cset *set)
{
	return set->flags & CSET_INHERITS;
}

/* perf hides the failure of a pinned child, so inherited events are not. */
static inline bool cset_is_pinned(const struct cset *set)
{
	return !(set->flags & (CSET_INHERITS | PERFCTR_SET_MULTIPLEX));
}

/* cset_open.c. @extras is NULL for a set of the new interface. */
struct cset *cset_open(const struct perfctr_set_config *config,
		       const struct cset_extras *extras,
		       struct perfctr_set_reply *why);
int cset_need_privilege(struct cset *set, enum perfctr_reason reason,
			struct perfctr_set_reply *why);

/* cset.c */
struct cset *cset_alloc(unsigned int nr_counters);
/* With the lock held: makes a set live and visible once its targets started. */
void cset_publish(struct cset *set);
/* Takes the final counts. Harmless if the set has ended. */
void cset_end(struct cset *set);
/* Ends the set and drops its opener's reference. */
void cset_close(struct cset *set);
void cset_put(struct cset *set);
/* Visits each set that has not ended, with its lock held. */
void cset_for_each(void (*visit)(struct cset *set));

/* Takes the lock, and stops whatever has ended since it was last held. */
void cset_lock(struct cset *set);
void cset_unlock(struct cset *set);
/* Asks for a cset_lock() soon. For hooks, which cannot sleep. */
void cset_settle_later(struct cset *set);

/* With the lock held. @target is NULL for the sum of all. */
void cset_count(struct cset *set, struct target *target, unsigned int event,
		struct perfctr_count *count);
/* Every event's total, as cheaply as can be. Returns their status, ORed. */
unsigned int cset_values(struct cset *set, u64 *values);
/* With the lock held, after counts were read. */
void cset_announce_loss(struct cset *set, unsigned int status);
/* With the lock held: the same, reading no more than it must. */
void cset_look_for_loss(struct cset *set);

/* cset_file.c */
long cset_file_open(struct perfctr_struct_buf __user *buf);

#endif
