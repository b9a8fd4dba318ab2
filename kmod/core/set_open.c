// SPDX-License-Identifier: GPL-2.0
/* Checks a request for a set, finds its targets and starts them. */
#include <linux/perfctr_ring.h>
#include <linux/sched/signal.h>

#include "cgroups.h"
#include "exec.h"
#include "fit.h"
#include "page.h"
#include "policy.h"
#include "ring.h"
#include "rows.h"
#include "set.h"
#include "sideband.h"
#include "switches.h"
#include "target.h"
#include "values.h"
#include "watch.h"

#define THREAD_FLAGS                                                          \
	(SET_INHERITS | PERFCTR_SET_START_ON_EXEC | PERFCTR_SET_END_ON_EXEC | \
	 PERFCTR_SET_USER_READ | PERFCTR_SET_NO_INHERIT)
#define KNOWN_FLAGS \
	(THREAD_FLAGS | PERFCTR_SET_MULTIPLEX | PERFCTR_SET_BY_CGROUP)
#define KNOWN_SAMPLE_FLAGS                                    \
	(PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_BRANCHES | \
	 PERFCTR_SAMPLE_PAUSED | PERFCTR_SAMPLE_ENTRY |       \
	 PERFCTR_SAMPLE_SWITCHES | PERFCTR_SAMPLE_STACK(0x3f))

/* The clocks that resolve_events() may add. */
#define MAX_OWN_EVENTS 2

/* How often to start over when threads or children are born during the attach. */
#define ATTACH_TRIES 4

static bool has_period(const struct perfctr_set_config *config)
{
	unsigned int i;

	for (i = 0; i < config->nr_events; i++)
		if (config->events[i].period)
			return true;
	return false;
}

static bool wants_overflows(const struct perfctr_set_config *config,
			    const struct set_interface *interface)
{
	return !config->ring_kb && has_period(config) &&
	       !(interface->ops && interface->ops->sample);
}

/* A ring is for samples, or else for the switches of threads. */
static bool has_use_for_ring(const struct perfctr_set_config *config)
{
	if (!(config->sample_flags & PERFCTR_SAMPLE_SWITCHES))
		return has_period(config);
	return config->sample_flags == PERFCTR_SAMPLE_SWITCHES &&
	       config->target != PERFCTR_TARGET_CPUS && !has_period(config) &&
	       !config->max_samples;
}

static bool is_consistent(const struct perfctr_set_config *config,
			  const struct set_interface *interface)
{
	bool one_thread = config->target == PERFCTR_TARGET_THREAD &&
			  !(config->flags & SET_INHERITS);
	u32 stack_kb = PERFCTR_SAMPLE_STACK_KB(config->sample_flags);

	if (stack_kb > PERFCTR_RING_MAX_STACK_KB ||
	    stack_kb * PERFCTR_RING_MIN_STACKS > config->ring_kb)
		return false;
	if (!config->nr_events || config->target > PERFCTR_TARGET_CPUS ||
	    config->flags & ~KNOWN_FLAGS ||
	    config->sample_flags & ~KNOWN_SAMPLE_FLAGS)
		return false;
	if (config->target == PERFCTR_TARGET_CPUS &&
	    (config->flags & THREAD_FLAGS || config->pid))
		return false;
	if (config->flags & PERFCTR_SET_BY_CGROUP &&
	    (config->target != PERFCTR_TARGET_CPUS || has_period(config)))
		return false;
	if (config->flags & PERFCTR_SET_NO_INHERIT &&
	    config->flags & SET_INHERITS)
		return false;
	if (config->flags & PERFCTR_SET_USER_READ &&
	    (!one_thread || config->ring_kb ||
	     config->flags & PERFCTR_SET_MULTIPLEX))
		return false;
	if (config->ring_kb)
		return config->ring_kb >= PERFCTR_RING_MIN_KB &&
		       is_power_of_2(config->ring_kb) &&
		       has_use_for_ring(config);
	if (config->sample_flags || config->max_samples)
		return false;
	if (!has_period(config))
		return true;
	return one_thread && !(config->flags & PERFCTR_SET_START_ON_EXEC &&
			       wants_overflows(config, interface));
}

static int check_config(const struct perfctr_set_config *config,
			const struct set_interface *interface,
			struct perfctr_set_reply *why)
{
	unsigned int max_events = min_t(u32, READ_ONCE(pctr_limits.max_events),
					PERFCTR_SET_MAX_EVENTS);

	if (config->nr_events > max_events)
		return pctr_refuse_with(why, PERFCTR_REASON_MAX_EVENTS,
					max_events);
	if (!is_consistent(config, interface))
		return pctr_refuse(why, PERFCTR_REASON_BAD_CONFIG);
	if (wants_overflows(config, interface) && !pctr_overflow_is_possible())
		return pctr_refuse(why, PERFCTR_REASON_NO_SIGNALS);
	return 0;
}

static int resolve_events(struct counter_set *set,
			  const struct perfctr_set_config *config,
			  struct perfctr_set_reply *why)
{
	bool needs_tsc = set->overflow.armed ||
			 (!pctr_exec_has_hooks() && pctr_set_is_pinned(set) &&
			  set->target != PERFCTR_TARGET_CPUS);
	unsigned int i;
	int error;

	set->nr_pmus = pctr_pmu_count();
	for (i = 0; i < set->nr_events; i++) {
		set->events[i].spec = config->events[i];
		error = pctr_event_resolve(set, &set->events[i], why);
		if (!error && set->events[i].kind == EVENT_SYSTEM &&
		    set->flags & PERFCTR_SET_BY_CGROUP)
			error = pctr_refuse(why, PERFCTR_REASON_NEEDS_CPUS);
		if (error) {
			why->event = i + 1;
			return error;
		}
		if (set->events[i].kind == EVENT_TSC)
			needs_tsc = false;
	}
	set->nr_counters = set->nr_events;
	if (needs_tsc)
		set->events[set->nr_counters++].kind = EVENT_TSC;
	if (set->nr_pmus > 1 && set->target != PERFCTR_TARGET_CPUS)
		set->events[set->nr_counters++].kind = EVENT_CORE_TYPE_CLOCK;
	return 0;
}

/* Pays for @count targets and the ring, and makes room for the targets. */
static int reserve(struct counter_set *set,
		   const struct perfctr_set_config *config, unsigned int count,
		   struct perfctr_set_reply *why)
{
	int error;

	if (!(set->options & SET_PREPAID))
		set->charge.amounts[ALLOWANCE_SETS] = count;
	set->charge.amounts[ALLOWANCE_EVENTS] = count * set->nr_events;
	set->charge.amounts[ALLOWANCE_RING_KB] = config->ring_kb;
	error = pctr_limits_charge(&set->charge, why);
	if (error)
		return error;
	set->targets =
		kvcalloc(count, sizeof(*set->targets), GFP_KERNEL_ACCOUNT);
	if (!set->targets)
		return -ENOMEM;
	if (set->flags & PERFCTR_SET_BY_CGROUP)
		return pctr_cgroups_join(set);
	if (!config->ring_kb)
		return 0;
	set->ring = pctr_ring_alloc(config, &set->waiters);
	if (!set->ring)
		return -ENOMEM;
	if (pctr_set_records_switches(set))
		return pctr_switches_join(set, why);
	return pctr_sideband_join(set, why);
}

static int add_target(struct counter_set *set, struct task_struct *task,
		      int cpu)
{
	struct target *target = pctr_target_alloc(set, task, cpu);

	if (!target)
		return -ENOMEM;
	set->targets[set->nr_targets++] = target;
	return 0;
}

static int choose_cpus(struct counter_set *set,
		       const struct perfctr_set_config *config,
		       struct cpumask *cpus, struct perfctr_set_reply *why)
{
	unsigned int cpu;

	for (cpu = 0; cpu < PERFCTR_CPU_WORDS * 32; cpu++) {
		if (!(config->cpus[cpu / 32] & BIT(cpu % 32)))
			continue;
		if (cpu >= nr_cpu_ids ||
		    (!cpu_online(cpu) && !(set->options & SET_WAITS_FOR_CPUS)))
			return pctr_refuse_with(why, PERFCTR_REASON_NO_CPU,
						cpu);
		cpumask_set_cpu(cpu, cpus);
	}
	if (cpumask_empty(cpus))
		cpumask_copy(cpus, cpu_present_mask);
	return 0;
}

static int add_cpus(struct counter_set *set,
		    const struct perfctr_set_config *config,
		    struct perfctr_set_reply *why)
{
	cpumask_var_t cpus;
	int cpu, error;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	error = choose_cpus(set, config, cpus, why);
	if (error)
		goto out;
	error = reserve(set, config, cpumask_weight(cpus), why);
	if (error)
		goto out;
	for_each_cpu(cpu, cpus) {
		error = add_target(set, NULL, cpu);
		if (error)
			break;
	}
out:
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

static int add_process(struct counter_set *set,
		       const struct perfctr_set_config *config,
		       struct task_struct *task, struct perfctr_set_reply *why)
{
	unsigned int i, count = list_threads(task, NULL, 0);
	struct task_struct **threads;
	int error;

	if (!count)
		return pctr_refuse(why, PERFCTR_REASON_NO_THREAD);
	error = reserve(set, config, count, why);
	if (error)
		return error;
	threads = kvcalloc(count, sizeof(*threads), GFP_KERNEL_ACCOUNT);
	if (!threads)
		return -ENOMEM;
	list_threads(task, threads, count);
	for (i = 0; i < count && threads[i]; i++) {
		if (!error)
			error = add_target(set, threads[i], -1);
		put_task_struct(threads[i]);
	}
	kvfree(threads);
	if (!error && pctr_set_inherits(set) && !set->samples)
		error = pctr_rows_alloc(set);
	return error;
}

/*
 * A thread that was born during the attach may have inherited the events, or
 * some, or none. Threads are listed oldest first, so look for one that is no target.
 */
static bool gained_threads(struct counter_set *set, struct task_struct *task)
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

static int add_threads(struct counter_set *set,
		       const struct perfctr_set_config *config,
		       struct task_struct *task, struct perfctr_set_reply *why)
{
	bool for_self = config->flags & PERFCTR_SET_USER_READ ||
			(set->overflow.armed &&
			 !(set->options & SET_OVERFLOWS_ANYWHERE));
	int error = pctr_policy_need_privilege(
		set, pctr_policy_of_target(set, task), why);

	if (error)
		return error;
	if (for_self && !same_thread_group(task, current))
		return pctr_refuse(why, PERFCTR_REASON_BAD_CONFIG);
	if (set->target == PERFCTR_TARGET_PROCESS) {
		set->subject = get_task_pid(task, PIDTYPE_TGID);
		return add_process(set, config, task, why);
	}
	set->subject = get_task_pid(task, PIDTYPE_PID);
	if (config->flags & PERFCTR_SET_USER_READ) {
		/* An exec could enable one of these after the set has ended. */
		bool needs_spare = config->flags & PERFCTR_SET_START_ON_EXEC;

		set->page = pctr_page_alloc(task, needs_spare);
		if (!set->page)
			return -ENOMEM;
		set->owns_page = true;
	}
	error = reserve(set, config, 1, why);
	if (error)
		return error;
	return add_target(set, task, -1);
}

/* A child born between two of a target's events has inherited only one. */
static bool forked_meanwhile(struct target *target)
{
	unsigned int i, perf_events = 0;
	bool has_children = false;

	for (i = 0; i < target->set->nr_counters; i++) {
		perf_events += target->counters[i].nr_perf_events;
		has_children |= pctr_counter_has_children(&target->counters[i]);
	}
	return perf_events > 1 && has_children;
}

/*
 * The caller's own events in user mode stand still while the kernel works. A
 * period runs from the creation of its event, and so must its count.
 */
static void plan_reads(struct counter_set *set)
{
	bool own = set->nr_targets == 1 && set->targets[0]->task == current;
	bool counts_during_read = !own || pctr_set_inherits(set),
	     kernel = false;
	unsigned int i;

	set->reads_unlocked = set->nr_targets == 1 && pctr_set_is_pinned(set);
	if (set->nr_events == 1 || set->samples || set->overflow.armed)
		return;
	for (i = 0; i < set->nr_events; i++) {
		const struct event *event = &set->events[i];

		counts_during_read |= event->kind != EVENT_CORE;
		kernel |= event->spec.flags & PERFCTR_EVENT_KERNEL;
	}
	set->counts_kernel = kernel;
	set->reads_snapshots = counts_during_read || kernel;
}

static int start_targets(struct counter_set *set,
			 const struct perfctr_count *initial, bool *raced,
			 struct perfctr_set_reply *why)
{
	unsigned int i, started = 0;
	int error = pctr_fit_counters(set, why);

	plan_reads(set);
	for (i = 0; !error && i < set->nr_targets; i++) {
		if (initial)
			pctr_target_carry_on(set->targets[i], initial);
		error = pctr_target_start(set->targets[i], why);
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
		return pctr_refuse(why, PERFCTR_REASON_NO_THREAD);
	return pctr_target_check_coverage(set, why);
}

static int start(struct counter_set *set,
		 const struct perfctr_set_config *config,
		 const struct set_interface *interface,
		 struct task_struct *task, bool last_try,
		 struct perfctr_set_reply *why)
{
	bool raced = false;
	int error;

	if (!task) {
		error = pctr_policy_need_privilege(
			set, PERFCTR_REASON_WHOLE_CPU, why);
		if (error)
			return error;
	}
	error = resolve_events(set, config, why);
	if (error)
		return error;
	if (task)
		error = add_threads(set, config, task, why);
	else
		error = add_cpus(set, config, why);
	if (error)
		return error;
	if (interface->cpu)
		set->targets[0]->cpu = *interface->cpu;
	/* This keeps the leader's perf events. */
	if (set->joins)
		mutex_lock_nested(&set->joins->leader->set->lock,
				  SINGLE_DEPTH_NESTING);
	error = start_targets(set, interface->initial, &raced, why);
	if (set->joins)
		mutex_unlock(&set->joins->leader->set->lock);
	if (error)
		return error;
	if (set->target == PERFCTR_TARGET_PROCESS && pctr_set_inherits(set)) {
		/* Pairs with check_inherited(): one of the two sees a new thread. */
		smp_store_mb(set->expects_inheritance, true);
		raced |= gained_threads(set, task);
	}
	if (raced && !last_try)
		return -EAGAIN;
	if (raced)
		pctr_target_latch(set->targets[0], PERFCTR_STATUS_PARTIAL);
	pctr_values_plan(set);
	pctr_set_publish(set);
	return 0;
}

static struct counter_set *open_once(const struct perfctr_set_config *config,
				     const struct set_interface *interface,
				     struct task_struct *task, bool last_try,
				     struct perfctr_set_reply *why)
{
	struct counter_set *set = pctr_set_alloc(
		config->nr_events, config->nr_events + MAX_OWN_EVENTS);
	int error;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->origin = interface->origin;
	set->options = interface->options;
	if (interface->ops)
		set->ops = *interface->ops;
	set->private = interface->private;
	set->page = interface->page;
	set->target = config->target;
	set->flags = config->flags;
	if (set->target == PERFCTR_TARGET_PROCESS &&
	    !(set->flags & (SET_INHERITS | PERFCTR_SET_NO_INHERIT)))
		set->flags |= PERFCTR_SET_INHERIT;
	set->samples = config->ring_kb;
	set->sample_flags = config->sample_flags;
	set->overflow.armed = wants_overflows(config, interface);

	mutex_lock(&set->lock);
	set->caller = interface->caller;
	set->joins = interface->joins;
	error = start(set, config, interface, task, last_try, why);
	set->caller = NULL;
	set->joins = NULL;
	mutex_unlock(&set->lock);
	if (error) {
		pctr_set_close(set);
		return ERR_PTR(error);
	}
	return set;
}

/* The lock keeps an exec from changing the thread after the policy has run. */
static struct counter_set *
open_on_thread(const struct perfctr_set_config *config,
	       const struct set_interface *interface, struct task_struct *task,
	       struct perfctr_set_reply *why)
{
	struct rw_semaphore *exec_lock = &task->signal->exec_update_lock;
	unsigned int tries = 0;
	struct counter_set *set;

	if (down_read_killable(exec_lock))
		return ERR_PTR(-EINTR);
	do {
		set = open_once(config, interface, task,
				++tries == ATTACH_TRIES, why);
	} while (set == ERR_PTR(-EAGAIN) && tries < ATTACH_TRIES);
	up_read(exec_lock);
	return set;
}

struct counter_set *pctr_set_open(const struct perfctr_set_config *config,
				  const struct set_interface *interface,
				  struct perfctr_set_reply *why)
{
	int error = check_config(config, interface, why);
	struct task_struct *task;
	struct counter_set *set;

	if (error)
		return ERR_PTR(error);
	if (config->target == PERFCTR_TARGET_CPUS)
		return open_once(config, interface, NULL, true, why);
	if (interface->task)
		return open_on_thread(config, interface, interface->task, why);

	task = pctr_watch_find_thread(config->pid);
	if (!task)
		return ERR_PTR(pctr_refuse(why, PERFCTR_REASON_NO_THREAD));
	set = open_on_thread(config, interface, task, why);
	put_task_struct(task);
	return set;
}
