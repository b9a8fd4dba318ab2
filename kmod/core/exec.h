/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when any thread is born, exits or calls exec. */
#ifndef PERFCTR_EXEC_H
#define PERFCTR_EXEC_H

#include <linux/types.h>

int pctr_exec_start(void);
void pctr_exec_stop(void);

/* If not, a set needs the TSC, whose switch-outs look for lost counters. */
bool pctr_exec_sees_last_state(void);

#endif
