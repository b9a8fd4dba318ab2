// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/errno.h>

#include "classic.h"

#define CYCLE_COUNTER 31

#define EVNTSEL_EVENT GENMASK(15, 0)
#define EVNTSEL_KNOWN                                                    \
	(EVNTSEL_EVENT | PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_KERNEL | \
	 PERFCTR_EVNTSEL_INTERRUPT | PERFCTR_EVNTSEL_ENABLE)

unsigned int pctr_arch_cpu_type(void)
{
	return PERFCTR_ARM_PMUV3;
}

bool pctr_arch_has_dialect(enum perfctr_dialect dialect)
{
	return dialect == PERFCTR_DIALECT_ARM;
}

int pctr_arch_classic_check_counter(const struct perfctr_cpu_type *type,
				    unsigned int nr_counters,
				    struct perfctr_cpu_control *control,
				    unsigned int slot)
{
	unsigned int counter = control->pmc_map[slot];

	control->evntsel_high[slot] = 0;
	if (counter >= nr_counters + type->nr_fixed && counter != CYCLE_COUNTER)
		return -EINVAL;
	return 0;
}

int pctr_arch_classic_event(const struct perfctr_cpu_type *type,
			    const struct perfctr_cpu_control *control,
			    unsigned int slot, struct perfctr_set_event *event)
{
	if (control->evntsel[slot] & ~EVNTSEL_KNOWN)
		return -EINVAL;
	event->config = control->evntsel[slot] & EVNTSEL_EVENT;
	return 0;
}
