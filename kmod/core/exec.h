/* SPDX-License-Identifier: GPL-2.0 */
/* What happens when any thread is born, exits or calls exec. */
#ifndef PERFCTR_EXEC_H
#define PERFCTR_EXEC_H

#include <linux/types.h>

int pctr_exec_start(void);
void pctr_exec_stop(void);

/*
 * Do hooks see an event before an exit or exec takes it? If not, a set needs the
 * TSC, whose switch-outs look for lost counters.
 */
bool pctr_exec_has_hooks(void);
/* They did, but have been switched off. */
bool pctr_exec_is_silenced(void);

#endif
