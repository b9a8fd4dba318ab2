/* SPDX-License-Identifier: GPL-2.0 */
/* Is there room for a set? */
#ifndef PERFCTR_FIT_H
#define PERFCTR_FIT_H

#include "target.h"

/* Refuses events that would not fit, where starting them would not tell. */
int pctr_fit_counters(struct counter_set *set, struct perfctr_set_reply *why);
/*
 * Bounds what a thread's events cost at each switch, fork and tick. Asked once
 * the new ones exist, so that two openers cannot both slip under the limit.
 */
int pctr_fit_thread(struct target *target, struct perfctr_set_reply *why);
/* With the set's lock held: changes a period, if the same limits allow it. */
int pctr_fit_period(struct counter *counter, u64 period);

#endif
