/* SPDX-License-Identifier: GPL-2.0 */
/* The counter set, the one object behind every interface. */
#ifndef PERFCTR_SET_H
#define PERFCTR_SET_H

#include <linux/kref.h>
#include <linux/notifier.h>
#include <linux/wait.h>

#include "event.h"
#include "limits.h"
#include "overflow.h"

/*
 * A set has targets, which are threads or CPUs. A target has a counter for each
 * event. A counter has a perf event for each PMU that counts it.
 *
 * Locks, outermost first: an interface's own, exec_update_lock, the set's, that
 * of a set whose group it joins, perf's ctx->mutex, and mmap_lock. Hooks and interrupt handlers take none. They
 * reach a set through its perf events, so it is freed a grace period after
 * those, and they use its page and its other events only while it is live.
 */

#define SET_INHERITS (PERFCTR_SET_INHERIT | PERFCTR_SET_INHERIT_THREADS)

/* What an interface may choose, beside what a perfctr_set_config says. */
enum set_option {
	/* The interface has charged its user for one set already. */
	SET_PREPAID = BIT(0),
	/* A CPU that is offline is not refused, and counts once it returns. */
	SET_WAITS_FOR_CPUS = BIT(1),
	/* What children count is kept apart from what the thread does. */
	SET_SPLITS_CHILDREN = BIT(2),
	/* An overflow stops the counters, until pctr_overflow_resume(). */
	SET_SUSPENDS = BIT(3),
	/* The interface has checked that it may interrupt another process. */
	SET_OVERFLOWS_ANYWHERE = BIT(4),
	/*
	 * For one multiplexed event. It may be on a child that has yet to exec. It is
	 * in the page though it takes turns, and keeps perf's times on any core type.
	 */
	SET_BEHAVES_AS_PERF = BIT(5),
	/* With that: it is pinned after all, and may fail at once without a refusal. */
	SET_PINS = BIT(6),
	/* With that: it is made disabled. */
	SET_STARTS_OFF = BIT(7),
};

/* Where a thread was at an overflow. */
struct set_sample {
	u64 ip;
	bool in_kernel;
	/* It was the last that pctr_counter_set_limit() allowed. */
	bool is_last;
};

/* A group that another set leads, and how the siblings that join it begin. */
struct set_group {
	struct counter *leader;
	bool starts_off;
	bool starts_on_exec;
};

/* How a set calls its interface. Each is optional, unless noted. */
struct set_ops {
	/* With the set's lock held: it is about to be live, or has ended. */
	void (*start)(struct counter_set *set);
	void (*end)(struct counter_set *set);
	/* A slot of the page has changed. Interrupts are off; it may be an NMI. */
	void (*publish)(struct counter_set *set);
	/* Under the run-queue lock, if the set has the TSC and a page. */
	void (*switch_in)(struct counter_set *set);
	void (*switch_out)(struct counter_set *set);
	/*
	 * Needed for periods without a ring. Tells the current thread, from an
	 * interrupt, that the events in @mask overflowed. Returns whether it did.
	 */
	bool (*overflow)(struct counter_set *set, u32 mask);
	/* With the set's lock held: suspended counters are about to run. */
	void (*resume)(struct counter_set *set);
	/* In place of overflow(): each one, from perf's handler, which may be an NMI. */
	void (*sample)(struct counter_set *set,
		       const struct set_sample *sample);
	/* The set was started, and nothing can reach it any more. */
	void (*free)(struct counter_set *set);
};

struct set_interface {
	/* Only ever reported. */
	unsigned int origin;
	unsigned int options;
	const struct set_ops *ops;
	void *private;
	/* The rest may be NULL. Counts to carry on from, by event. */
	const struct perfctr_count *initial;
	/* The thread, in place of a pid, and a page that is lent to the set. */
	struct task_struct *task;
	struct fast_page *page;
	/* The only CPU on which to count the thread. */
	const int *cpu;
	/* The thread whose request this is, if not the current one. */
	struct task_struct *caller;
	/* For a set of one event, on the same target. */
	const struct set_group *joins;
};

struct counter_set {
	struct fast_page *page;
	struct ring *ring;
	/* Set once every counter exists, cleared before the first goes. */
	bool live;
	/* From now on, each new thread of the process must inherit the events. */
	bool expects_inheritance;
	/* A perf_event_read_value() is under way; see pctr_page_publish(). */
	bool reading;
	/* A counted thread gained privilege, and the set must end. */
	bool must_end;

	/* Those of struct set_interface while the set is being opened, and then NULL. */
	struct task_struct *caller;
	const struct set_group *joins;

	/* Constant from here to the lock. */
	bool samples;
	bool privileged;
	bool owns_page;
	bool holds_switch_probes;
	/* Its events could count between two reads of them; see snapshot.h. */
	bool reads_snapshots;
	/* They do so even when the counted thread is the reader. */
	bool counts_kernel;
	/* The counted thread reads its events in one go, with no lock. */
	bool reads_unlocked;
	unsigned int origin;
	unsigned int options;
	unsigned int id;
	unsigned int target;
	unsigned int flags;
	unsigned int sample_flags;
	unsigned int nr_events;
	/*
	 * nr_events, plus a TSC if the set must know when it is switched, plus
	 * the clock of hybrid.h.
	 */
	unsigned int nr_counters;
	/* The core types that were known when the events were resolved. */
	unsigned int nr_pmus;
	unsigned int nr_targets;
	struct target **targets;
	/* For pctr_values_read_plain(), or NULL. The last is the page's. */
	struct task_struct *plain_reader;
	struct counter *plain_counters;
	const u32 *sequence;
	struct set_ops ops;
	void *private;
	/* NULL unless each thread has a row, children too; see rows.h. */
	struct rows *rows;
	/* NULL without PERFCTR_SET_BY_CGROUP. */
	struct cgroups *cgroups;
	/* The thread or process that was named. */
	struct pid *subject;
	struct {
		struct pid *pid;
		kuid_t uid;
		char comm[TASK_COMM_LEN];
	} owner;

	struct mutex lock; /* guards the five below, and every target */
	unsigned int reap_delay;
	bool announced;
	bool loss_announced;
	bool ended;
	/* What pctr_set_read() returns. */
	struct perfctr_count *counts;

	struct overflow overflow;
	struct charge charge;
	struct rb_node registry;
	struct list_head sideband;
	struct kref references;
	wait_queue_head_t waiters;
	struct delayed_work reap_work;
	struct rcu_work free_work;
	struct event events[];
};

static inline bool pctr_set_inherits(const struct counter_set *set)
{
	return set->flags & SET_INHERITS;
}

static inline bool pctr_set_inherits_threads_only(const struct counter_set *set)
{
	return (set->flags & SET_INHERITS) == PERFCTR_SET_INHERIT_THREADS;
}

static inline bool pctr_set_splits_children(const struct counter_set *set)
{
	return set->options & SET_SPLITS_CHILDREN && pctr_set_inherits(set);
}

/* perf hides the failure of a pinned child, so inherited events are not. */
static inline bool pctr_set_is_pinned(const struct counter_set *set)
{
	return !(set->flags & (SET_INHERITS | PERFCTR_SET_MULTIPLEX));
}

/* set_open.c */
struct counter_set *pctr_set_open(const struct perfctr_set_config *config,
				  const struct set_interface *interface,
				  struct perfctr_set_reply *why);

/* set.c */
struct counter_set *pctr_set_alloc(unsigned int nr_events,
				   unsigned int nr_counters);
/* With the lock held: makes a set live and visible once its targets started. */
void pctr_set_publish(struct counter_set *set);
/* Takes the final counts. Harmless if the set has ended. */
void pctr_set_end(struct counter_set *set);
/* Ends the set and drops its opener's reference. */
void pctr_set_close(struct counter_set *set);
void pctr_set_put(struct counter_set *set);
/* Visits each set that has not ended, with its lock held. */
void pctr_set_for_each(void (*visit)(struct counter_set *set));

/* Takes the lock, and stops whatever has ended since it was last held. */
void pctr_set_lock(struct counter_set *set);
void pctr_set_unlock(struct counter_set *set);
/* Asks for a pctr_set_lock() soon. For hooks, which cannot sleep. */
void pctr_set_reap_later(struct counter_set *set);

/* One for each target, and for each child if the set has rows. */
unsigned int pctr_set_nr_rows(struct counter_set *set);
/*
 * With the lock held, as long as which the result lasts: each event's count in
 * @row, from 1, or with 0 its total.
 */
const struct perfctr_count *pctr_set_read(struct counter_set *set,
					  unsigned int row);
/* With the lock held, after pctr_set_read(). Returns the counts' status, ORed. */
unsigned int pctr_set_announce_loss(struct counter_set *set);
/* With the lock held: the same, reading no more than it must. */
void pctr_set_look_for_loss(struct counter_set *set);

/*
 * Its callbacks get one of these and the set, whose lock is held. It has no lock
 * of its own, so it may change only while no set exists.
 */
extern struct raw_notifier_head pctr_set_notifiers;
enum set_change {
	SET_CREATED,
	SET_LOST_COUNTER,
	SET_ENDED
};

#endif
