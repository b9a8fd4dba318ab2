/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The x86 CPU that a guest emulates, and the guest's side of its PMU. */
#ifndef SELFTESTS_EMULATOR_H
#define SELFTESTS_EMULATOR_H

#ifndef __aarch64__

#include <cpuid.h>
#include <stdbool.h>
#include <unistd.h>

#include "../vm/qemu/emulated_pmu.h"

/* The family and the model. */
enum x86_model {
	HASWELL = 6 << 8 | 60,
	SKYLAKE = 6 << 8 | 94,
	SAPPHIRE_RAPIDS = 6 << 8 | 143,
	ALDER_LAKE = 6 << 8 | 151,
	METEOR_LAKE = 6 << 8 | 170,
	ZEN_4 = 25 << 8 | 17,
	ZEN_5 = 26 << 8 | 2,
};

static inline enum x86_model guest_x86_model(void)
{
	unsigned int id, unused;

	__cpuid(1, id, unused, unused, unused);
	return ((id >> 8 & 0xf) + (id >> 20 & 0xff)) << 8 | (id >> 12 & 0xf0) |
	       (id >> 4 & 0xf);
}

static inline bool guest_is_amd(void)
{
	unsigned int vendor, unused;

	__cpuid(0, unused, vendor, unused, unused);
	return vendor == signature_AMD_ebx;
}

/* On a hybrid CPU either core type's file switches both. */
static inline const char *rdpmc_attribute(void)
{
	const char *plain = "/sys/bus/event_source/devices/cpu/rdpmc";

	return access(plain, F_OK) ?
		       "/sys/bus/event_source/devices/cpu_core/rdpmc" :
		       plain;
}

/*
 * Sets the condition, unless that is 0. Returns the instructions that the machine
 * has run, or 0 if it has no emulated PMU.
 */
static inline uint64_t emulated_pmu_call(enum emulated_pmu_condition condition)
{
	unsigned int low, leaf, unused, high;

	__cpuid_count(EMULATED_PMU_LEAF, condition, low, leaf, unused, high);
	return leaf == EMULATED_PMU_LEAF ? (uint64_t)high << 32 | low : 0;
}

static inline bool emulated_pmu_is_present(void)
{
	return emulated_pmu_call(0);
}

/* How often an event that is neither known nor invented occurs in a loop. */
static inline uint64_t emulated_pmu_count(uint64_t selector, uint64_t response,
					  uint64_t instructions)
{
	return instructions * emulated_pmu_rate(selector, response) /
	       EMULATED_PMU_RATE_UNIT;
}

#endif
#endif
