/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A PMU as sysfs describes it. Names are found whatever their letter case. */
#ifndef PROFILE_EVENTS_PMU_H
#define PROFILE_EVENTS_PMU_H

#include <limits.h>

#include "resolve.h"

#define PMU_TEXT_SIZE 512

struct pmu {
	char name[NAME_MAX + 1];
	unsigned int type;
	bool is_core;
	bool is_system_wide;
};

/* These go in the order of the names, and return the first result that is not 0. */
int pmu_for_each(int (*visit)(const struct pmu *pmu, void *data), void *data);
/* Only those of a unit: "imc" has uncore_imc, uncore_imc_0 and so on. */
int pmu_for_each_of(const char *unit,
		    int (*visit)(const struct pmu *pmu, void *data),
		    void *data);
int pmu_for_each_alias(const struct pmu *pmu,
		       int (*visit)(const struct pmu *pmu, const char *alias,
				    const char *terms, void *data),
		       void *data);

bool pmu_is_of(const char *name, const char *unit);

/* Does its identifier match the pattern of a definition's Compat? */
bool pmu_is_compatible(const struct pmu *pmu, const char *pattern);

/* The same as the next, for an event that a file defines for this PMU. */
int defined_apply(const struct pmu *pmu, const char *name,
		  struct named_event *named);

/* Applies the terms, scale and unit of an alias. It may give NOT_MINE. */
int pmu_apply_alias(const struct pmu *pmu, const char *alias,
		    struct named_event *named);

/* Applies a list like "mem-loads,ldlat=30". */
int pmu_apply_terms(const struct pmu *pmu, const char *terms,
		    struct named_event *named);

#endif
