/* SPDX-License-Identifier: GPL-2.0 */
/* The device's ioctls for perf's protocol. */
#ifndef PERFCTR_PERF_OPEN_H
#define PERFCTR_PERF_OPEN_H

#include <linux/perfctr_perf.h>

long pctr_descriptor_open(struct perfctr_perf_open __user *argument);
long pctr_descriptor_switch_all(struct perfctr_perf_switch __user *argument);

#endif
