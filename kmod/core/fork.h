/* SPDX-License-Identifier: GPL-2.0 */
/* Checks and completes what a new thread or process has inherited. */
#ifndef PERFCTR_FORK_H
#define PERFCTR_FORK_H

int pctr_fork_start(void);
void pctr_fork_stop(void);

#endif
