// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/sched/signal.h>

#include "exec.h"
#include "hook.h"
#include "policy.h"
#include "rows.h"
#include "switches.h"
#include "target.h"

static struct probe prepare_exec_probe, exec_probe, exit_probe;

static bool ends_on_exec(const struct counter *counter)
{
	return counter->set->flags & PERFCTR_SET_END_ON_EXEC;
}

/* An event that perf removes from its thread forgets that it was in error. */
static void latch_if_in_error(struct counter *counter, struct perf_event *perf)
{
	if (pctr_perf_is_in_error(perf))
		pctr_counter_latch(counter, PERFCTR_STATUS_LOST);
}

/* At an exec, some kernels add a child's count to its parent's and then stop it. */
static void update_if_ending(struct counter *counter, struct perf_event *perf,
			     void *unused)
{
	if (!ends_on_exec(counter))
		return;
	/* A relative must not run with this context before perf gets to it. */
	pctr_perf_pin_context(perf);
	if (pctr_perf_is_inherited(perf))
		pctr_perf_update_own(perf);
}

static void prepare_for_exec(struct counter *counter, struct perf_event *perf,
			     void *unused)
{
	latch_if_in_error(counter, perf);
	if (!ends_on_exec(counter))
		return;
	pctr_rows_note_leaving(counter, perf);
	pctr_switches_note_leaving(counter, perf);
}

static void pctr_exec_on_perf_exec(void *unused)
{
	pctr_counter_visit_current(prepare_for_exec, NULL);
	pctr_counter_visit_current(update_if_ending, NULL);
}

/* Stands in for that hook where it cannot be had. */
static void pctr_exec_on_prepare(void *unused, struct task_struct *task,
				 struct linux_binprm *binprm)
{
	pctr_counter_visit_current(update_if_ending, NULL);
}

/* The last sight of an event that perf drops, at an exit or a set-id exec. */
static void prepare_to_leave(struct counter *counter, struct perf_event *perf,
			     void *unused)
{
	latch_if_in_error(counter, perf);
	if (current->in_execve && !(current->flags & PF_EXITING) &&
	    !ends_on_exec(counter))
		pctr_counter_latch(counter, PERFCTR_STATUS_CUT);
	pctr_rows_note_leaving(counter, perf);
	pctr_switches_note_leaving(counter, perf);
}

/*
 * Some kernels add a child's times to its parent's as of its last turn on the
 * counters. Without the wait since then, an estimate is too low or passes for exact.
 */
static void update_if_waiting(struct counter *counter, struct perf_event *perf,
			      void *unused)
{
	if (pctr_perf_is_inherited(perf) && !pctr_perf_is_active(perf))
		pctr_perf_update_own(perf);
}

static void pctr_exec_on_perf_exit(void *task)
{
	if (task != current)
		return;
	pctr_counter_visit_current(prepare_to_leave, NULL);
	/* Last, so that the total has all the time that the rows have. */
	pctr_counter_visit_current(update_if_waiting, NULL);
}

/* Nothing can be released from here, so stop the event until its set ends. */
static void stop_counting(struct counter *counter, struct perf_event *perf,
			  void *unused)
{
	unsigned long flags;

	WARN_ON_ONCE(preemptible());
	pctr_counter_latch(counter, PERFCTR_STATUS_CUT);
	WRITE_ONCE(counter->set->must_end, true);
	pctr_switches_note_leaving(counter, perf);
	local_irq_save(flags);
	if (pctr_perf_is_active(perf))
		pctr_perf_stop_here(perf);
	local_irq_restore(flags);
	pctr_set_reap_later(counter->set);
}

static void remove_if_ending(struct counter *counter, struct perf_event *perf,
			     void *unused)
{
	if (ends_on_exec(counter))
		compat_remove_event(perf, true);
}

static void pctr_exec_on_exec(void *unused, struct task_struct *task,
			      pid_t old_id, struct linux_binprm *binprm)
{
	bool hidden = !compat_is_dumpable(task);

	if (COMPAT_EMULATES_REMOVAL)
		pctr_counter_visit_current(remove_if_ending, NULL);
	/* With fs.suid_dumpable=1, perf has let the events through. */
	if (!hidden && pctr_policy_exec_gained_privilege(current)) {
		pctr_counter_visit_current(stop_counting, NULL);
		hidden = true;
	}
	pctr_watch_notify(hidden ? WATCH_PRIVILEGED_EXEC : WATCH_EXEC);
}

static void pctr_exec_on_exit(void *unused, COMPAT_SCHED_EXIT_PROTO)
{
	/* For a kernel where perf's exit cannot be hooked. */
	pctr_counter_visit_current(update_if_waiting, NULL);
	pctr_watch_notify(WATCH_EXIT);
}

static struct hook exit_hook = {
	.name = "perf_event_exit_task",
	.call = pctr_exec_on_perf_exit,
};

static struct hook exec_hook = {
	.name = "perf_event_exec",
	.call = pctr_exec_on_perf_exec,
};

bool pctr_exec_has_hooks(void)
{
	return pctr_hook_is_attached(&exit_hook) &&
	       pctr_hook_is_attached(&exec_hook);
}

bool pctr_exec_is_silenced(void)
{
	return pctr_hook_is_silenced(&exit_hook);
}

int pctr_exec_start(void)
{
	int error;

	error = pctr_probe_attach(&exec_probe, sched_process_exec,
				  pctr_exec_on_exec);
	if (error)
		goto stop;
	error = pctr_probe_attach(&exit_probe, sched_process_exit,
				  pctr_exec_on_exit);
	if (error)
		goto stop;
	if (!pctr_hook_attach(&exit_hook) && !pctr_hook_attach(&exec_hook))
		return 0;
	pr_warn("without ftrace or kprobes, a total cannot tell that a child left it at a set-id exec\n");
	error = pctr_probe_attach(&prepare_exec_probe, sched_prepare_exec,
				  pctr_exec_on_prepare);
	if (!error || error == -ENOENT)
		return 0;
stop:
	pctr_exec_stop();
	return error;
}

void pctr_exec_stop(void)
{
	pctr_probe_detach(&prepare_exec_probe);
	pctr_hook_detach(&exec_hook);
	pctr_hook_detach(&exit_hook);
	pctr_probe_detach(&exit_probe);
	pctr_probe_detach(&exec_probe);
}
