/* SPDX-License-Identifier: GPL-2.0 */
/* Every open set, by id. */
#ifndef PERFCTR_REGISTRY_H
#define PERFCTR_REGISTRY_H

#include "cset.h"

/* Gives the set its id. */
void registry_add(struct cset *set);
void registry_remove(struct cset *set);
/* The next set from *@id up, with a reference; NULL after the last. */
struct cset *registry_next(unsigned long *id);

#endif
