/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that moves between core types. Its target's last counter is a clock,
 * with a perf event for each core type that runs only while the thread is on that type.
 * The clock is started only if one of the target's events needs it.
 */
#ifndef PERFCTR_HYBRID_H
#define PERFCTR_HYBRID_H

#include "counter.h"

/* Once the events before @clock have started. */
bool pctr_hybrid_needs_clock(struct counter *clock);

/*
 * For the clock's perf events, under the run-queue lock. Switching in returns whether
 * this CPU is of type @pmu; only such a perf event switches out.
 */
bool pctr_hybrid_switch_in(struct counter *clock, const struct core_pmu *pmu);
void pctr_hybrid_switch_out(struct counter *clock);

/*
 * For a counter whose thread has been on a core type that lacks it: the time in
 * which it could have run, given that it ran for @running. Sleeps.
 */
u64 pctr_hybrid_time_enabled(struct counter *counter, u64 running);

#endif
