/* SPDX-License-Identifier: GPL-2.0 */
/* The work queue, which runs whatever must sleep on behalf of a hook that cannot. */
#ifndef PERFCTR_WORK_H
#define PERFCTR_WORK_H

#include <linux/workqueue.h>

extern struct workqueue_struct *pctr_workqueue;

int pctr_work_start(void);
void pctr_work_stop(void);

#endif
