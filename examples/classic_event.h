/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the classic examples count: the TSC, and instructions if they can. */
#ifndef CLASSIC_EVENT_H
#define CLASSIC_EVENT_H

#include <libperfctr.h>

static __inline__ void count_instructions(struct perfctr_cpu_control *control,
					  const struct perfctr_info *info)
{
	unsigned int code = info->cpu_type == PERFCTR_ARM_PMUV3 ? 0x08 : 0xC0;

	control->tsc_on = 1;
	if (info->cpu_type == PERFCTR_X86_GENERIC)
		return;
	control->nractrs = 1;
	control->pmc_map[0] = 0;
	control->evntsel[0] = code | PERFCTR_EVNTSEL_USER |
			      PERFCTR_EVNTSEL_ENABLE;
}

#endif
