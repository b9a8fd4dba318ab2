/* SPDX-License-Identifier: GPL-2.0 */
/* What the module tells of itself and of the machine. */
#ifndef PERFCTR_MACHINE_H
#define PERFCTR_MACHINE_H

#include <linux/perfctr_set.h>

#include "codec/cpu_types.h"

int machine_start(void);

const struct perfctr_cpu_type *machine_cpu_type(void);
/* All but fast_read, which takes a trial. */
void machine_counters(struct perfctr_machine *machine);
bool machine_has_fast_read(void);
bool machine_has_signals(void);
/* Can a hardware counter signal? */
bool machine_has_interrupts(void);
unsigned int machine_features(void);

/* The calls that every classic descriptor takes; -EINVAL for any other. */
long machine_ioctl(unsigned int command, void __user *argument);

#endif
