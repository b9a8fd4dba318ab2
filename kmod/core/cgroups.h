/* SPDX-License-Identifier: GPL-2.0 */
/* Shares a set's counts on CPUs out among cgroups. Unless noted, its lock is held. */
#ifndef PERFCTR_CGROUPS_H
#define PERFCTR_CGROUPS_H

#include "target.h"

#ifdef CONFIG_CGROUPS

int pctr_cgroups_join(struct counter_set *set);
/* Without the lock, once the set has ended. */
void pctr_cgroups_leave(struct counter_set *set);
/* A grace period after that. */
void pctr_cgroups_free(struct cgroups *cgroups);

/* After a CPU's perf events are made, and before they are released. */
void pctr_cgroups_attach(struct target *target);
void pctr_cgroups_detach(struct target *target);

/* Returns the row, from 1. */
int pctr_cgroups_add(struct counter_set *set, int fd);
int pctr_cgroups_drop(struct counter_set *set, unsigned long row);

/* Brings every row up to date. Returns the last that was ever in use. */
unsigned int pctr_cgroups_update(struct counter_set *set);
void pctr_cgroups_read(struct counter_set *set, unsigned int row,
		       struct perfctr_cell *cells);

#else

static inline int pctr_cgroups_join(struct counter_set *set)
{
	return -EOPNOTSUPP;
}

static inline void pctr_cgroups_leave(struct counter_set *set)
{
}

static inline void pctr_cgroups_free(struct cgroups *cgroups)
{
}

static inline void pctr_cgroups_attach(struct target *target)
{
}

static inline void pctr_cgroups_detach(struct target *target)
{
}

static inline int pctr_cgroups_add(struct counter_set *set, int fd)
{
	return -EOPNOTSUPP;
}

static inline int pctr_cgroups_drop(struct counter_set *set, unsigned long row)
{
	return -EOPNOTSUPP;
}

static inline unsigned int pctr_cgroups_update(struct counter_set *set)
{
	return 0;
}

static inline void pctr_cgroups_read(struct counter_set *set, unsigned int row,
				     struct perfctr_cell *cells)
{
}

#endif
#endif
