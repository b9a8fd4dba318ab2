/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUSIM_INTERNAL_H
#define PMUSIM_INTERNAL_H

#include "compat.h"
#include "pmusim.h"

#define MAX_PERIOD (BIT_ULL(PMUSIM_WIDTH - 1) - 1)

/* core.c: the core PMU as perf sees it. */
int core_register(void);
int core_nr_events(void);

/* counters.c: this CPU's registers. Interrupts are off in all of these. */
void counters_disable(struct pmu *pmu);
void counters_enable(struct pmu *pmu);
int counters_add(struct perf_event *event, int flags);
void counters_del(struct perf_event *event, int flags);
void counters_start(struct perf_event *event, int flags);
void counters_stop(struct perf_event *event, int flags);
void counters_read(struct perf_event *event);
void counters_hide_changes(bool hide);
int counters_count(const struct pmusim_burst *burst, struct pt_regs *regs);

/* uncore.c */
int uncore_register(void);
void uncore_unregister(void);
int uncore_unbind(bool unbound);
void uncore_count(u64 count);

#endif
