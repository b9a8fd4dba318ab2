/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that moves between core types. Its target's last counter is a clock,
 * with a part for each core type that runs only while the thread is on that type.
 * The clock is started only if one of the target's events needs it.
 */
#ifndef PERFCTR_HYBRID_H
#define PERFCTR_HYBRID_H

#include "counter.h"

/* Once the events before @clock have started. */
bool hybrid_needs_clock(struct counter *clock);

/*
 * For the clock's parts, under the run-queue lock. Switching in returns whether
 * this CPU is of type @pmu; only such a part switches out.
 */
bool hybrid_switch_in(struct counter *clock, const struct core_pmu *pmu);
void hybrid_switch_out(struct counter *clock);

/*
 * For a counter whose thread has been on a core type that lacks it: the time in
 * which it could have run, given that it ran for @running. Sleeps.
 */
u64 hybrid_time_enabled(struct counter *counter, u64 running);

#endif
