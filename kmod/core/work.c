// SPDX-License-Identifier: GPL-2.0
#include "kmod/compat.h"
#include "work.h"

struct workqueue_struct *pctr_workqueue;

int pctr_work_start(void)
{
	pctr_workqueue = alloc_workqueue("perfctr", WQ_HIGHPRI | WQ_PERCPU, 0);
	return pctr_workqueue ? 0 : -ENOMEM;
}

void pctr_work_stop(void)
{
	/* Sets are freed by work that waits for a grace period. */
	rcu_barrier();
	destroy_workqueue(pctr_workqueue);
}
