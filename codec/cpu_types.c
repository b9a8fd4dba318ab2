// SPDX-License-Identifier: GPL-2.0 OR LGPL-2.1-or-later
#include "cpu_types.h"
#include "marshal.h"

#define NONE PERFCTR_DIALECT_NONE
#define INTEL PERFCTR_DIALECT_INTEL
#define AMD PERFCTR_DIALECT_AMD
#define ARM PERFCTR_DIALECT_ARM
#define VARY PERFCTR_COUNTERS_VARY

#ifdef __aarch64__
#define GENERIC_NAME "Generic Arm with CNTVCT"
#else
#define GENERIC_NAME "Generic x86 with TSC"
#endif

static const struct perfctr_cpu_type types[] = {
	{ GENERIC_NAME, PERFCTR_X86_GENERIC, NONE, 0, 0, 0 },
	{ "AMD K8", PERFCTR_X86_AMD_K8, AMD, 4, 0, 0 },
	{ "AMD K8 Revision C", PERFCTR_X86_AMD_K8C, AMD, 4, 0, 0 },
	{ "Intel Pentium 4 Model 3", PERFCTR_X86_INTEL_P4M3, NONE, 18, 0, 0 },
	{ "Intel Core 2", PERFCTR_X86_INTEL_CORE2, INTEL, 2, 3, 0 },
	{ "AMD Family 10h", PERFCTR_X86_AMD_FAM10H, AMD, 4, 0, 0 },
	{ "Intel Atom", PERFCTR_X86_INTEL_ATOM, INTEL, 2, 3, 0 },
	{ "Intel Nehalem", PERFCTR_X86_INTEL_NHLM, INTEL, 4, 3, 1 },
	{ "Intel Westmere", PERFCTR_X86_INTEL_WSTMR, INTEL, 4, 3, 2 },
	{ "Intel architectural perfmon", PERFCTR_X86_INTEL_ARCH, INTEL, VARY, 3,
	  2 },
	{ "AMD Zen", PERFCTR_X86_AMD_ZEN, AMD, VARY, 0, 0 },
	{ "Arm PMUv3", PERFCTR_ARM_PMUV3, ARM, VARY, 1, 0 },
};

const struct perfctr_cpu_type *perfctr_cpu_type_find(unsigned int value)
{
	unsigned int i;

	for (i = 0; i < sizeof(types) / sizeof(*types); i++)
		if (types[i].value == value)
			return &types[i];
	return NULL;
}
