/* SPDX-License-Identifier: GPL-2.0 */
/* PERFCTR_SAMPLE_SWITCHES: when a set's own threads run, wait and sleep. */
#ifndef PERFCTR_SWITCHES_H
#define PERFCTR_SWITCHES_H

#include "counter.h"

static inline bool pctr_set_records_switches(const struct counter_set *set)
{
	return set->sample_flags & PERFCTR_SAMPLE_SWITCHES;
}

/* The set has its ring, and no perf event yet. */
int pctr_switches_join(struct counter_set *set, struct perfctr_set_reply *why);
/* Harmless if it has not joined. */
void pctr_switches_leave(struct counter_set *set);

/* From a visit to the current thread, which is about to lose @perf. */
void pctr_switches_note_leaving(struct counter *counter,
				struct perf_event *perf);

#endif
