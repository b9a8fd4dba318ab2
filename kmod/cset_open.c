// SPDX-License-Identifier: GPL-2.0
/* Checks a request for a set, finds its targets and starts them. */
#include <linux/perfctr_ring.h>
#include <linux/sched/signal.h>

#include "cset.h"
#include "exec.h"
#include "fit.h"
#include "machine.h"
#include "pages.h"
#include "policy.h"
#include "ring.h"
#include "rows.h"
#include "sideband.h"
#include "target.h"
#include "watch.h"

#define THREAD_FLAGS                                                           \
	(CSET_INHERITS | PERFCTR_SET_START_ON_EXEC | PERFCTR_SET_END_ON_EXEC | \
	 PERFCTR_SET_USER_READ | PERFCTR_SET_NO_INHERIT)
#define KNOWN_FLAGS (THREAD_FLAGS | PERFCTR_SET_MULTIPLEX)
#define KNOWN_SAMPLE_FLAGS                                    \
	(PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_BRANCHES | \
	 PERFCTR_SAMPLE_PAUSED | PERFCTR_SAMPLE_ENTRY)

/* The clocks that resolve_events() may add. */
#define MAX_OWN_EVENTS 2

/* How often to start over when threads or children are born during the attach. */
#define ATTACH_TRIES 4

int cset_need_privilege(struct cset *set, enum perfctr_reason reason,
			struct perfctr_set_reply *why)
{
	if (!reason || set->privileged)
		return 0;
	if (!policy_is_privileged())
		return refuse(why, reason);
	set->privileged = true;
	return 0;
}

static bool has_period(const struct perfctr_set_config *config)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].period)
			return true;
	return false;
}

static bool has_signals(const struct perfctr_set_config *config)
{
	return !config->ring_kb && has_period(config);
}

static bool is_consistent(const struct perfctr_set_config *config, bool classic)
{
	bool one_thread = config->target == PERFCTR_TARGET_THREAD &&
			  !(config->flags & CSET_INHERITS);

	if (!config->nr_events || config->target > PERFCTR_TARGET_CPUS ||
	    config->flags & ~KNOWN_FLAGS ||
	    config->sample_flags & ~KNOWN_SAMPLE_FLAGS)
		return false;
	if (config->target == PERFCTR_TARGET_CPUS &&
	    (config->flags & THREAD_FLAGS || config->pid))
		return false;
	if (config->flags & PERFCTR_SET_NO_INHERIT &&
	    config->flags & CSET_INHERITS)
		return false;
	if (config->flags & PERFCTR_SET_USER_READ &&
	    (!one_thread || config->ring_kb ||
	     config->flags & PERFCTR_SET_MULTIPLEX))
		return false;
	if (config->ring_kb)
		return config->ring_kb >= PERFCTR_RING_MIN_KB &&
		       is_power_of_2(config->ring_kb) && has_period(config);
	if (config->sample_flags || config->max_samples)
		return false;
	if (!has_period(config))
		return true;
	return one_thread && !(config->flags & PERFCTR_SET_START_ON_EXEC) &&
	       (classic || (config->signo && config->signo <= _NSIG));
}

static int check_config(const struct perfctr_set_config *config, bool classic,
			struct perfctr_set_reply *why)
{
	unsigned int max_events = min_t(u32, READ_ONCE(limits.max_events),
					PERFCTR_SET_MAX_EVENTS);

	if (config->nr_events > max_events)
		return refuse_with(why, PERFCTR_REASON_MAX_EVENTS, max_events);
	if (!is_consistent(config, classic))
		return refuse(why, PERFCTR_REASON_BAD_CONFIG);
	if (has_signals(config) && !machine_has_signals())
		return refuse(why, PERFCTR_REASON_NO_SIGNALS);
	return 0;
}

static int resolve_events(struct cset *set,
			  const struct perfctr_set_config *config,
			  struct perfctr_set_reply *why)
{
	bool needs_clock = set->overflow.armed ||
			   (!exec_sees_last_state() && cset_is_pinned(set) &&
			    set->target != PERFCTR_TARGET_CPUS);
	unsigned int i;
	int error;

	set->nr_pmus = pmu_count();
	for (i = 0; i < set->nr_events; i++) {
		set->events[i].spec = config->events[i];
		error = event_resolve(set, &set->events[i], why);
		if (error) {
			why->event = i + 1;
			return error;
		}
		if (set->events[i].kind == EVENT_TICKS)
			needs_clock = false;
	}
	set->nr_counters = set->nr_events;
	if (needs_clock)
		set->events[set->nr_counters++].kind = EVENT_TICKS;
	if (set->nr_pmus > 1 && set->target != PERFCTR_TARGET_CPUS)
		set->events[set->nr_counters++].kind = EVENT_CORE_TYPE_CLOCK;
	return 0;
}

/* Pays for @count targets and the ring, and makes room for the targets. */
static int reserve(struct cset *set, const struct perfctr_set_config *config,
		   unsigned int count, struct perfctr_set_reply *why)
{
	int error;

	/* A classic state has paid for the one set that it can have. */
	if (set->origin != PERFCTR_ORIGIN_VPERFCTR)
		set->charge.amounts[ALLOWANCE_SETS] = count;
	set->charge.amounts[ALLOWANCE_EVENTS] = count * set->nr_events;
	set->charge.amounts[ALLOWANCE_RING_KB] = config->ring_kb;
	error = limits_charge(&set->charge, why);
	if (error)
		return error;
	set->targets =
		kvcalloc(count, sizeof(*set->targets), GFP_KERNEL_ACCOUNT);
	if (!set->targets)
		return -ENOMEM;
	if (!config->ring_kb)
		return 0;
	set->ring = ring_alloc(config, &set->waiters);
	if (!set->ring)
		return -ENOMEM;
	return sideband_join(set, why);
}

static int add_target(struct cset *set, struct task_struct *task, int cpu)
{
	struct target *target = target_alloc(set, task, cpu);

	if (!target)
		return -ENOMEM;
	set->targets[set->nr_targets++] = target;
	return 0;
}

static int choose_cpus(struct cset *set,
		       const struct perfctr_set_config *config,
		       struct cpumask *cpus, struct perfctr_set_reply *why)
{
	unsigned int cpu;

	for (cpu = 0; cpu < PERFCTR_CPU_WORDS * 32; cpu++) {
		if (!(config->cpus[cpu / 32] & BIT(cpu % 32)))
			continue;
		/* Global mode checked when the CPU was configured. */
		if (cpu >= nr_cpu_ids ||
		    (!cpu_online(cpu) && set->origin == PERFCTR_ORIGIN_SET))
			return refuse_with(why, PERFCTR_REASON_NO_CPU, cpu);
		cpumask_set_cpu(cpu, cpus);
	}
	if (cpumask_empty(cpus))
		cpumask_copy(cpus, cpu_present_mask);
	return 0;
}

static int add_cpus(struct cset *set, const struct perfctr_set_config *config,
		    struct perfctr_set_reply *why)
{
	cpumask_var_t cpus;
	int cpu, error;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	error = choose_cpus(set, config, cpus, why) ?:
			reserve(set, config, cpumask_weight(cpus), why);
	for_each_cpu(cpu, cpus)
		error = error ?: add_target(set, NULL, cpu);
	free_cpumask_var(cpus);
	return error;
}

/* Stores up to @room threads, with references. Returns how many there are. */
static unsigned int list_threads(struct task_struct *task,
				 struct task_struct **threads,
				 unsigned int room)
{
	struct task_struct *thread;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_thread(task, thread) {
		if (thread->flags & PF_EXITING)
			continue;
		if (count < room)
			threads[count] = get_task_struct(thread);
		count++;
	}
	rcu_read_unlock();
	return count;
}

static int add_process(struct cset *set,
		       const struct perfctr_set_config *config,
		       struct task_struct *task, struct perfctr_set_reply *why)
{
	unsigned int i, count = list_threads(task, NULL, 0);
	struct task_struct **threads;
	int error;

	if (!count)
		return refuse(why, PERFCTR_REASON_NO_THREAD);
	error = reserve(set, config, count, why);
	if (error)
		return error;
	threads = kvcalloc(count, sizeof(*threads), GFP_KERNEL_ACCOUNT);
	if (!threads)
		return -ENOMEM;
	list_threads(task, threads, count);
	for (i = 0; i < count && threads[i]; i++) {
		error = error ?: add_target(set, threads[i], -1);
		put_task_struct(threads[i]);
	}
	kvfree(threads);
	if (!error && cset_inherits(set) && !set->samples)
		error = rows_alloc(set);
	return error;
}

/*
 * A thread that was born during the attach may have inherited the events, or
 * some, or none. Threads are listed oldest first, so look for a stranger.
 */
static bool gained_threads(struct cset *set, struct task_struct *task)
{
	struct task_struct *thread;
	unsigned int i = 0;

	rcu_read_lock();
	for_each_thread(task, thread) {
		if (thread->flags & PF_EXITING)
			continue;
		while (i < set->nr_targets && set->targets[i]->task != thread)
			i++;
	}
	rcu_read_unlock();
	return i == set->nr_targets;
}

/* Any thread can speak for its process, whose main one may have exited. */
static enum perfctr_reason policy_of_process(struct task_struct *task)
{
	enum perfctr_reason reason = policy_of_thread(task);
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread) {
		if (!reason)
			break;
		reason = policy_of_thread(thread);
	}
	rcu_read_unlock();
	return reason;
}

static int add_threads(struct cset *set,
		       const struct perfctr_set_config *config,
		       struct task_struct *task, struct perfctr_set_reply *why)
{
	bool for_self =
		config->flags & PERFCTR_SET_USER_READ ||
		(set->overflow.armed && set->origin == PERFCTR_ORIGIN_SET);
	int error = cset_need_privilege(set,
					set->target == PERFCTR_TARGET_PROCESS ?
						policy_of_process(task) :
						policy_of_thread(task),
					why);

	if (error)
		return error;
	if (for_self && !same_thread_group(task, current))
		return refuse(why, PERFCTR_REASON_BAD_CONFIG);
	if (set->target == PERFCTR_TARGET_PROCESS) {
		set->subject = get_task_pid(task, PIDTYPE_TGID);
		return add_process(set, config, task, why);
	}
	set->subject = get_task_pid(task, PIDTYPE_PID);
	if (config->flags & PERFCTR_SET_USER_READ) {
		set->pages = pages_alloc(task, false);
		if (!set->pages)
			return -ENOMEM;
	}
	return reserve(set, config, 1, why) ?: add_target(set, task, -1);
}

/* A child born between two of a target's events has inherited only one. */
static bool forked_meanwhile(struct target *target)
{
	unsigned int i, parts = 0;
	bool has_heirs = false;

	for (i = 0; i < target->set->nr_counters; i++) {
		parts += target->counters[i].nr_parts;
		has_heirs |= counter_has_heirs(&target->counters[i]);
	}
	return parts > 1 && has_heirs;
}

/*
 * The caller's own events in user mode stand still while the kernel works. A
 * period runs from the creation of its event, and so must its count.
 */
static void plan_reads(struct cset *set)
{
	bool own = set->nr_targets == 1 && set->targets[0]->task == current;
	bool runs_on = !own || cset_inherits(set), kernel = false;
	unsigned int i;

	set->reads_unlocked = set->nr_targets == 1 && cset_is_pinned(set);
	if (set->nr_events == 1 || set->samples || set->overflow.armed)
		return;
	for (i = 0; i < set->nr_events; i++) {
		const struct event *event = &set->events[i];

		runs_on |= event->kind != EVENT_CORE;
		kernel |= event->spec.flags & PERFCTR_EVENT_KERNEL;
	}
	set->counts_kernel = kernel;
	set->in_step = runs_on || kernel;
}

static int start_targets(struct cset *set, const struct perfctr_count *initial,
			 bool *raced, struct perfctr_set_reply *why)
{
	unsigned int i, started = 0;
	int error = fit_counters(set, why);

	plan_reads(set);
	for (i = 0; !error && i < set->nr_targets; i++) {
		if (initial)
			target_carry_on(set->targets[i], initial);
		error = target_start(set->targets[i], why);
		started += !error;
		*raced |= forked_meanwhile(set->targets[i]);
		/* One of a process's threads is free to exit meanwhile. */
		if (error == -ESRCH) {
			*why = (struct perfctr_set_reply){};
			error = 0;
		}
	}
	if (error)
		return error;
	if (!started)
		return refuse(why, PERFCTR_REASON_NO_THREAD);
	return target_check_coverage(set, why);
}

static int start(struct cset *set, const struct perfctr_set_config *config,
		 const struct cset_extras *extras, struct task_struct *task,
		 bool last_try, struct perfctr_set_reply *why)
{
	bool raced = false;
	int error;

	if (task)
		error = add_threads(set, config, task, why);
	else
		error = add_cpus(set, config, why);
	error = error ?: start_targets(set, extras->initial, &raced, why);
	if (error)
		return error;
	if (set->target == PERFCTR_TARGET_PROCESS && cset_inherits(set)) {
		/* Pairs with check_heir(): one of the two sees a new thread. */
		smp_store_mb(set->expects_heirs, true);
		raced |= gained_threads(set, task);
	}
	if (raced && !last_try)
		return -EAGAIN;
	if (raced)
		target_latch(set->targets[0], PERFCTR_STATUS_PARTIAL);
	cset_publish(set);
	return 0;
}

static struct cset *open_once(const struct perfctr_set_config *config,
			      const struct cset_extras *extras,
			      struct task_struct *task, bool last_try,
			      struct perfctr_set_reply *why)
{
	struct cset *set = cset_alloc(config->nr_events,
				      config->nr_events + MAX_OWN_EVENTS);
	int error;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->origin = extras->origin;
	set->pages = extras->pages;
	set->cstatus = extras->cstatus;
	set->target = config->target;
	set->flags = config->flags;
	if (set->target == PERFCTR_TARGET_PROCESS &&
	    !(set->flags & (CSET_INHERITS | PERFCTR_SET_NO_INHERIT)))
		set->flags |= PERFCTR_SET_INHERIT;
	set->samples = config->ring_kb;
	set->sample_flags = config->sample_flags;
	set->overflow.armed = has_signals(config);
	set->overflow.signo = config->signo;

	mutex_lock(&set->lock);
	error = cset_need_privilege(
		set, task ? PERFCTR_REASON_NONE : PERFCTR_REASON_WHOLE_CPU,
		why);
	error = error ?: resolve_events(set, config, why);
	error = error ?: start(set, config, extras, task, last_try, why);
	mutex_unlock(&set->lock);
	if (error) {
		cset_close(set);
		return ERR_PTR(error);
	}
	return set;
}

/* The lock keeps an exec from changing the thread after the policy has run. */
static struct cset *open_on_thread(const struct perfctr_set_config *config,
				   const struct cset_extras *extras,
				   struct task_struct *task,
				   struct perfctr_set_reply *why)
{
	struct rw_semaphore *exec_lock = &task->signal->exec_update_lock;
	unsigned int tries = 0;
	struct cset *set;

	if (down_read_killable(exec_lock))
		return ERR_PTR(-EINTR);
	do {
		set = open_once(config, extras, task, ++tries == ATTACH_TRIES,
				why);
	} while (set == ERR_PTR(-EAGAIN) && tries < ATTACH_TRIES);
	up_read(exec_lock);
	return set;
}

struct cset *cset_open(const struct perfctr_set_config *config,
		       const struct cset_extras *extras,
		       struct perfctr_set_reply *why)
{
	static const struct cset_extras none;
	int error = check_config(config, extras, why);
	struct task_struct *task;
	struct cset *set;

	if (error)
		return ERR_PTR(error);
	extras = extras ?: &none;
	if (config->target == PERFCTR_TARGET_CPUS)
		return open_once(config, extras, NULL, true, why);
	if (extras->task)
		return open_on_thread(config, extras, extras->task, why);

	task = watch_find_thread(config->pid);
	if (!task)
		return ERR_PTR(refuse(why, PERFCTR_REASON_NO_THREAD));
	set = open_on_thread(config, extras, task, why);
	put_task_struct(task);
	return set;
}
