/* SPDX-License-Identifier: GPL-2.0 */
/* What the whole module shares. */
#ifndef PERFCTR_MAIN_H
#define PERFCTR_MAIN_H

#include <linux/workqueue.h>

/* Runs whatever must sleep on behalf of a hook that cannot. */
extern struct workqueue_struct *perfctr_workqueue;

#endif
