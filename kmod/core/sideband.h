/* SPDX-License-Identifier: GPL-2.0 */
/* The records that give samples their meaning: mappings, names and forks. */
#ifndef PERFCTR_SIDEBAND_H
#define PERFCTR_SIDEBAND_H

#include "set.h"

/* For a set with a ring. Leaving is harmless if joining failed. */
int pctr_sideband_join(struct counter_set *set, struct perfctr_set_reply *why);
void pctr_sideband_leave(struct counter_set *set);

void pctr_sideband_stop(void);

#endif
