// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler's tracepoints fire for every thread. A record goes to the sets whose
 * perf events the thread carries, so the policy that let a set count it decides this
 * too. Nothing is said of the thread that woke it, or that has its CPU.
 *
 * The probes run under the lock of the thread's run queue, so its records are in
 * order. perf swaps the contexts of two threads only if their events are the same.
 */
#include <linux/pid_namespace.h>

#include "exec.h"
#include "hook.h"
#include "policy.h"
#include "ring.h"
#include "switches.h"

/* The probes are attached while there are sets, since they tax every switch. */
static DEFINE_MUTEX(switches_lock);
static unsigned int nr_sets;
static struct probe switch_probe, wakeup_probe, birth_probe;

struct change {
	struct task_struct *task;
	enum perfctr_switch kind;
};

/* Under rcu_read_lock(), with preemption off: it holds up the reader. */
static void write_record(struct ring *ring, const struct change *change)
{
	struct perfctr_ring_switch *record;
	const struct perf_event_header header = { PERFCTR_RECORD_SWITCH,
						  change->kind,
						  sizeof(*record) };
	struct pid *pid = READ_ONCE(change->task->thread_pid);

	if (!pid)
		return;
	record = pctr_ring_reserve(ring, header);
	if (!record) {
		atomic64_inc(&ring->records_lost);
		return;
	}
	record->tid = pid_nr_ns(pid, ring->pid_ns);
	record->own_tid = pid_nr_ns(pid, ns_of_pid(pid));
	record->ticks = pctr_arch_tsc();
	pctr_ring_commit(ring, record, header);
}

static void emit_to_set(struct counter *counter, struct perf_event *perf,
			void *data)
{
	struct counter_set *set = counter->set;
	const struct change *change = data;

	if (!pctr_set_records_switches(set) ||
	    !pctr_counter_speaks_for_set(counter, perf))
		return;
	/* A thread that gains privilege ends the records of all, with a single loss. */
	if (unlikely(READ_ONCE(set->must_end))) {
		if (change->kind == PERFCTR_SWITCH_GONE)
			atomic64_inc(&set->ring->records_lost);
	} else if (!change->task->in_execve ||
		   change->kind == PERFCTR_SWITCH_GONE ||
		   !pctr_policy_exec_gained_privilege(change->task)) {
		write_record(set->ring, change);
	}
}

static void emit(struct task_struct *task, enum perfctr_switch kind)
{
	pctr_counter_visit(task, emit_to_set, &(struct change){ task, kind });
}

/* The tracepoint's own state is stale if a signal or a wake-up came just now. */
static void pctr_switches_on_switch(void *unused, COMPAT_SCHED_SWITCH_PROTO)
{
	emit(prev, preempt || task_is_running(prev) ? PERFCTR_SWITCH_PREEMPTED :
						      PERFCTR_SWITCH_BLOCKED);
	emit(next, PERFCTR_SWITCH_IN);
}

/* A thread that wakes itself does so without its run queue's lock. */
static void pctr_switches_on_wakeup(void *unused, struct task_struct *task)
{
	if (task != current)
		emit(task, PERFCTR_SWITCH_WOKEN);
}

static void pctr_switches_on_birth(void *unused, struct task_struct *task)
{
	emit(task, PERFCTR_SWITCH_BORN);
}

void pctr_switches_note_leaving(struct counter *counter,
				struct perf_event *perf)
{
	emit_to_set(counter, perf,
		    &(struct change){ current, PERFCTR_SWITCH_GONE });
}

static void detach_probes(void)
{
	pctr_probe_detach(&switch_probe);
	pctr_probe_detach(&wakeup_probe);
	pctr_probe_detach(&birth_probe);
}

static int attach_probes(void)
{
	int error = pctr_probe_attach(&switch_probe, sched_switch,
				      pctr_switches_on_switch);

	if (!error)
		error = pctr_probe_attach(&wakeup_probe, sched_wakeup,
					  pctr_switches_on_wakeup);
	if (!error)
		error = pctr_probe_attach(&birth_probe, sched_wakeup_new,
					  pctr_switches_on_birth);
	if (error)
		detach_probes();
	return error;
}

int pctr_switches_join(struct counter_set *set, struct perfctr_set_reply *why)
{
	int error = 0;

	/* Without them, a thread that has left would seem to run for ever. */
	if (!pctr_exec_has_hooks())
		return pctr_refuse(why, PERFCTR_REASON_NO_FTRACE);
	mutex_lock(&switches_lock);
	if (!nr_sets)
		error = attach_probes();
	if (!error) {
		nr_sets++;
		set->holds_switch_probes = true;
	}
	mutex_unlock(&switches_lock);
	return error;
}

void pctr_switches_leave(struct counter_set *set)
{
	if (!set->holds_switch_probes)
		return;
	mutex_lock(&switches_lock);
	if (!--nr_sets)
		detach_probes();
	mutex_unlock(&switches_lock);
}
