/* SPDX-License-Identifier: GPL-2.0 */
/* What the module tells of itself and of the machine. */
#ifndef PERFCTR_MACHINE_H
#define PERFCTR_MACHINE_H

#include <linux/perfctr_set.h>

#include "codec/cpu_types.h"

int pctr_machine_start(void);

const struct perfctr_cpu_type *pctr_machine_cpu_type(void);
/* All but fast_read, which takes a trial. */
void pctr_machine_counters(struct perfctr_machine *machine);
bool pctr_machine_has_fast_read(void);

/* Can a hardware counter signal? */
bool pctr_machine_has_interrupts(void);
unsigned int pctr_machine_features(void);

/* The calls that every classic descriptor takes; -EINVAL for any other. */
long pctr_machine_ioctl(unsigned int command, void __user *argument);

#endif
