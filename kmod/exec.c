// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/sched/coredump.h>

#include "counter.h"
#include "exec.h"
#include "hook.h"
#include "policy.h"
#include "rows.h"
#include "target.h"

/* An event that perf removes from its thread forgets that it was in error. */
static void keep_loss(struct counter *counter, struct perf_event *part,
		      void *unused)
{
	if (part->state == PERF_EVENT_STATE_ERROR)
		counter_latch(counter, PERFCTR_STATUS_LOST);
}

static void prepare_for_exec(struct counter *counter, struct perf_event *part,
			     void *unused)
{
	keep_loss(counter, part, NULL);
	if (part->attr.remove_on_exec)
		rows_note_leaving(counter, part, NULL);
}

static void before_exec(void *unused)
{
	counter_visit(current, prepare_for_exec, NULL);
}

/* The last sight of an event that perf drops, at an exit or a set-id exec. */
static void prepare_to_leave(struct counter *counter, struct perf_event *part,
			     void *unused)
{
	keep_loss(counter, part, NULL);
	if (current->in_execve && !(current->flags & PF_EXITING))
		counter_latch(counter, PERFCTR_STATUS_CUT);
	rows_note_leaving(counter, part, NULL);
}

static void before_perf_leaves(void *task)
{
	if (task == current)
		counter_visit(current, prepare_to_leave, NULL);
}

/* Nothing can be released from here, so hold the event until its set ends. */
static void revoke(struct counter *counter, struct perf_event *part,
		   void *unused)
{
	struct pmu *pmu = part->pmu;
	unsigned long flags;

	counter_latch(counter, PERFCTR_STATUS_CUT);
	WRITE_ONCE(counter->set->revoked, true);
	local_irq_save(flags);
	if (part->state == PERF_EVENT_STATE_ACTIVE) {
		pmu->pmu_disable(pmu);
		pmu->stop(part, PERF_EF_UPDATE);
		pmu->pmu_enable(pmu);
	}
	local_irq_restore(flags);
	cset_settle_later(counter->set);
}

static void after_exec(void *unused, struct task_struct *task, pid_t old_id,
		       struct linux_binprm *binprm)
{
	bool hidden = get_dumpable(task->mm) != SUID_DUMP_USER;

	/* With fs.suid_dumpable=1, perf has let the events through. */
	if (!hidden && policy_exec_gained_privilege()) {
		counter_visit(current, revoke, NULL);
		hidden = true;
	}
	watch_notify(hidden ? WATCH_PRIVILEGED_EXEC : WATCH_EXEC);
	overflow_forget_signals();
}

static void after_exit(void *unused, struct task_struct *task)
{
	watch_notify(WATCH_EXIT);
}

struct search {
	const struct cset *set;
	bool found;
};

static void match_set(struct counter *counter, struct perf_event *part,
		      void *data)
{
	struct search *search = data;

	search->found |= counter->set == search->set;
}

/* A thread can be half made throughout an attach: neither listed nor an heir. */
static void check_heir(struct counter *counter, struct perf_event *part,
		       void *child)
{
	struct cset *set = counter->set;
	struct search search = { set };

	if (counter->event)
		return;
	/* Pairs with start() in cset_open.c. The child is listed by now. */
	smp_mb();
	if (!READ_ONCE(set->expects_heirs))
		return;
	counter_visit(child, match_set, &search);
	if (!search.found)
		target_latch(set->targets[0], PERFCTR_STATUS_PARTIAL);
}

static void after_fork(void *unused, struct task_struct *parent,
		       struct task_struct *child)
{
	counter_visit(child, rows_note_birth, child);
	if (same_thread_group(parent, child))
		counter_visit(parent, check_heir, child);
}

static struct probe fork_probe = { "sched_process_fork", after_fork };
static struct probe exec_probe = { "sched_process_exec", after_exec };
static struct probe exit_probe = { "sched_process_exit", after_exit };
static struct hook leave_hook = {
	.name = "perf_event_exit_task",
	.call = before_perf_leaves,
};

static struct hook exec_hook = {
	.name = "perf_event_exec",
	.call = before_exec,
};

bool exec_sees_last_state(void)
{
	return leave_hook.attached && exec_hook.attached;
}

int exec_start(void)
{
	int error = probe_attach(&exec_probe) ?: probe_attach(&exit_probe);

	error = error ?: probe_attach(&fork_probe);
	if (error) {
		exec_stop();
		return error;
	}
	if (hook_attach(&leave_hook) || hook_attach(&exec_hook))
		pr_warn("without ftrace, a total cannot tell that a child left it at a set-id exec\n");
	return 0;
}

void exec_stop(void)
{
	hook_detach(&exec_hook);
	hook_detach(&leave_hook);
	probe_detach(&fork_probe);
	probe_detach(&exit_probe);
	probe_detach(&exec_probe);
}
