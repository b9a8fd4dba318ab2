/* SPDX-License-Identifier: GPL-2.0 */
/* The TSC as a perf event, so that perf tells when its thread is switched. */
#ifndef PERFCTR_TICKS_H
#define PERFCTR_TICKS_H

#include <linux/perf_event.h>

extern struct pmu ticks_pmu;

int ticks_start(void);
void ticks_stop(void);

#endif
