/* SPDX-License-Identifier: GPL-2.0 */
/* The overflow signal, SI_PMC_OVF, which sets and classic states both send. */
#ifndef PERFCTR_SIGNAL_H
#define PERFCTR_SIGNAL_H

#include <linux/types.h>

int pctr_signal_start(void);
void pctr_signal_stop(void);

/*
 * To the current thread. Only that may send it: the kernel zeroes si_pid, which
 * holds @mask, for a sender outside the receiver's pid namespace.
 */
int pctr_signal_send(int signo, unsigned int set_id, u32 mask);

#endif
