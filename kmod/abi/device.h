/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/perfctr and its attributes. */
#ifndef PERFCTR_DEVICE_H
#define PERFCTR_DEVICE_H

#include <linux/sysfs.h>

int pctr_device_start(void);
void pctr_device_stop(void);

/* sysfs.c */
extern const struct attribute_group *pctr_device_groups[];

#endif
