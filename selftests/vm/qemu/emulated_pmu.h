/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a guest can rely on in the emulated x86 PMU, beyond the real one's rules. */
#ifndef EMULATED_PMU_H
#define EMULATED_PMU_H

#include <stdint.h>

/*
 * This CPUID leaf gives its own number in EBX, and in EDX:EAX the instructions
 * that all CPUs have run. If ECX is not 0, every PMU is in that condition from
 * then on.
 */
#define EMULATED_PMU_LEAF 0x40504d55

enum emulated_pmu_condition {
	EMULATED_PMU_SOUND = 1,
	EMULATED_PMU_DEAD, /* nothing counts */
	EMULATED_PMU_DOUBLED, /* everything counts twice */
	EMULATED_PMU_BLIND, /* the privilege bits are ignored */
	EMULATED_PMU_SILENT, /* overflows do not interrupt */
	EMULATED_PMU_FILTERED, /* only instructions and cycles count */
	EMULATED_PMU_UNREADABLE, /* rdpmc gives 0 in user mode */
};

/* An invented event, which takes a counter round in 2^22 instructions. */
#define EMULATED_PMU_TORRENT 0x77f7
#define EMULATED_PMU_TORRENT_RATE (1ULL << 26)

#define EMULATED_PMU_SLOTS_PER_CYCLE 6

/* The event, unit mask, edge, any-thread, invert and counter mask bits. */
#define EMULATED_PMU_EVENT_BITS 0xfffa4ffffULL

#define EMULATED_PMU_RATE_UNIT 4096

/*
 * How often any other event occurs in EMULATED_PMU_RATE_UNIT instructions.
 * @response is the register that an off-core event reads, and 0 for the rest.
 */
static inline uint64_t emulated_pmu_rate(uint64_t selector, uint64_t response)
{
	uint64_t key = (selector & EMULATED_PMU_EVENT_BITS) + response * 31;

	return 16 + (key * 0x9e3779b97f4a7c15ULL >> 40) % 2039;
}

#endif
