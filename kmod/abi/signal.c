// SPDX-License-Identifier: GPL-2.0
#include <linux/perfctr.h>
#include <linux/sched/signal.h>

#include "kmod/core/hook.h"
#include "kmod/core/overflow.h"
#include "signal.h"

static struct probe exec_probe;

int pctr_signal_send(int signo, unsigned int set_id, u32 mask)
{
	struct kernel_siginfo info;

	if (signo <= 0)
		return -EINVAL;
	clear_siginfo(&info);
	info.si_signo = signo;
	info.si_code = SI_PMC_OVF;
	info.si_errno = set_id;
	info.si_pid = mask;
	return send_sig_info(signo, &info, current);
}

static int find_queued_signal(struct sighand_struct *sighand)
{
	struct sigqueue *queued;
	int signo = 0;

	spin_lock_irq(&sighand->siglock);
	list_for_each_entry(queued, &current->pending.list, list)
		if (queued->info.si_code == SI_PMC_OVF &&
		    !sig_kernel_only(queued->info.si_signo))
			signo = queued->info.si_signo;
	spin_unlock_irq(&sighand->siglock);
	return signo;
}

/* The new program has no handler for the signals that were queued for the old. */
static void pctr_signal_on_exec(void *unused, struct task_struct *task,
				pid_t old_id, struct linux_binprm *binprm)
{
	struct sighand_struct *sighand =
		rcu_dereference_protected(task->sighand, true);
	__sighandler_t handler;
	int signo;

	if (list_empty(&task->pending.list))
		return;
	/* Ignoring a signal flushes it. The exec has left no other thread. */
	while ((signo = find_queued_signal(sighand))) {
		handler = sighand->action[signo - 1].sa.sa_handler;
		kernel_sigaction(signo, SIG_IGN);
		kernel_sigaction(signo, handler);
	}
}

int pctr_signal_start(void)
{
	if (!pctr_overflow_is_possible())
		return 0;
	return pctr_probe_attach(&exec_probe, sched_process_exec,
				 pctr_signal_on_exec);
}

void pctr_signal_stop(void)
{
	pctr_probe_detach(&exec_probe);
}
