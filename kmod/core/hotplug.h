/* SPDX-License-Identifier: GPL-2.0 */
/* Counting again on a CPU that comes back. */
#ifndef PERFCTR_HOTPLUG_H
#define PERFCTR_HOTPLUG_H

int pctr_hotplug_start(void);
void pctr_hotplug_stop(void);

/* Changes each time that the CPU comes online. */
unsigned int pctr_hotplug_generation(unsigned int cpu);

#endif
