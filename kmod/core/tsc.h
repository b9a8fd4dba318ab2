/* SPDX-License-Identifier: GPL-2.0 */
/* The TSC as a perf event, so that perf tells when its thread is switched. */
#ifndef PERFCTR_TSC_H
#define PERFCTR_TSC_H

#include <linux/perf_event.h>

extern struct pmu pctr_tsc_pmu;

int pctr_tsc_start(void);
void pctr_tsc_stop(void);

#endif
