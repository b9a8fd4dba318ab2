/* SPDX-License-Identifier: GPL-2.0 */
/* The records that give samples their meaning: mappings, names and forks. */
#ifndef PERFCTR_SIDEBAND_H
#define PERFCTR_SIDEBAND_H

#include "cset.h"

/* For a set with a ring. Leaving is harmless if joining failed. */
int sideband_join(struct cset *set, struct perfctr_set_reply *why);
void sideband_leave(struct cset *set);

void sideband_stop(void);

#endif
