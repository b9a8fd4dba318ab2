/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between CPUs in a classic control. */
#ifndef PERFCTR_ARCH_CLASSIC_H
#define PERFCTR_ARCH_CLASSIC_H

#include <linux/perfctr_set.h>

#include "codec/cpu_types.h"

/* The cpu_type of this machine if it has a PMU. */
unsigned int pctr_arch_cpu_type(void);
bool pctr_arch_has_dialect(enum perfctr_dialect dialect);

/* Checks pmc_map and evntsel_high, which it zeroes if the CPU has none. */
int pctr_arch_classic_check_counter(const struct perfctr_cpu_type *type,
				    unsigned int nr_counters,
				    struct perfctr_cpu_control *control,
				    unsigned int slot);
/* Translates the bits that are the CPU's own. */
int pctr_arch_classic_event(const struct perfctr_cpu_type *type,
			    const struct perfctr_cpu_control *control,
			    unsigned int slot, struct perfctr_set_event *event);

#endif
