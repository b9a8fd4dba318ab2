/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The clock of a trace: the TSC or CNTVCT_EL0, which any thread reads at once. */
#ifndef TRACE_CLOCK_H
#define TRACE_CLOCK_H

#include "format.h"

static inline uint64_t trace_ticks(void)
{
#ifdef __aarch64__
	uint64_t ticks;

	__asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
#else
	return __builtin_ia32_rdtsc();
#endif
}

/* Finds how ticks relate to CLOCK_MONOTONIC. On x86 it takes 10 ms. */
void trace_measure_clock(struct trace_clock *clock);

#endif
