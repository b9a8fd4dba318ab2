/* SPDX-License-Identifier: GPL-2.0 */
/* The module's limits, and the refusals that name them. */
#ifndef PERFCTR_LIMITS_H
#define PERFCTR_LIMITS_H

#include <linux/perfctr_set.h>
#include <linux/uidgid.h>

struct limits {
	unsigned int max_events;
	unsigned int max_sets;
	unsigned int max_stream_words;
	unsigned int max_ring_kb;
	unsigned int min_period;
	unsigned int max_sample_rate;
};

extern struct limits limits;

/* What one object takes of its user's allowance. */
struct charge {
	struct usage *usage;
	unsigned int sets;
	unsigned int ring_kb;
};

int limits_charge(struct charge *charge, unsigned int sets,
		  unsigned int ring_kb, struct perfctr_set_reply *why);
/* Harmless if nothing is charged. */
void limits_refund(struct charge *charge);

/* Records the reason in @why, which may be NULL, and returns its errno. */
int refuse_with(struct perfctr_set_reply *why, enum perfctr_reason reason,
		unsigned int detail);

static inline int refuse(struct perfctr_set_reply *why,
			 enum perfctr_reason reason)
{
	return refuse_with(why, reason, 0);
}

#endif
