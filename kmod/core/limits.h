/* SPDX-License-Identifier: GPL-2.0 */
/* The module's limits, and the refusals that name them. */
#ifndef PERFCTR_LIMITS_H
#define PERFCTR_LIMITS_H

#include <linux/perfctr_set.h>
#include <linux/uidgid.h>

/* What each user has an allowance of. */
enum allowance {
	ALLOWANCE_SETS,
	ALLOWANCE_EVENTS,
	ALLOWANCE_RING_KB,
	ALLOWANCE_SUBSCRIPTIONS,
	NR_ALLOWANCES
};

struct limits {
	unsigned int per_user[NR_ALLOWANCES];
	unsigned int max_rows;
	unsigned int max_events;
	unsigned int max_thread_events;
	unsigned int max_stream_words;
	unsigned int min_period;
	unsigned int max_sample_rate;
};

extern struct limits pctr_limits;

/* What one object takes of its user's allowance. */
struct charge {
	struct usage *usage;
	unsigned int amounts[NR_ALLOWANCES];
	unsigned int rows;
};

/* The caller fills in the amounts. */
int pctr_limits_charge(struct charge *charge, struct perfctr_set_reply *why);
/* Adds a row to a charge that was paid, if allowed. Does not sleep. */
bool pctr_limits_charge_row(struct charge *charge);
/* Harmless if nothing is charged. */
void pctr_limits_refund(struct charge *charge);

/* Records the reason in @why, which may be NULL, and returns its errno. */
int pctr_refuse_with(struct perfctr_set_reply *why, enum perfctr_reason reason,
		     unsigned int detail);

static inline int pctr_refuse(struct perfctr_set_reply *why,
			      enum perfctr_reason reason)
{
	return pctr_refuse_with(why, reason, 0);
}

#endif
