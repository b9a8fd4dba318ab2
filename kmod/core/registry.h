/* SPDX-License-Identifier: GPL-2.0 */
/* Every open set, by id. */
#ifndef PERFCTR_REGISTRY_H
#define PERFCTR_REGISTRY_H

#include "set.h"

/* Gives the set its id. */
void pctr_registry_add(struct counter_set *set);
void pctr_registry_remove(struct counter_set *set);
/* The next set from *@id up, with a reference; NULL after the last. */
struct counter_set *pctr_registry_next(unsigned long *id);

#endif
