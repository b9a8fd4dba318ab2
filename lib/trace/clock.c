// SPDX-License-Identifier: LGPL-2.1-or-later
#include "clock.h"

#include <errno.h>
#include <time.h>

#define NS_PER_SECOND 1000000000ULL

/* Takes the closest of a few tries, in case one is interrupted. */
static void read_both_clocks(struct trace_clock *clock)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = trace_ticks(), width;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		width = trace_ticks() - before;
		if (width < best) {
			best = width;
			clock->ticks = before + width / 2;
			clock->ns = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
		}
	}
}

void trace_measure_clock(struct trace_clock *clock)
{
#ifdef __aarch64__
	__asm__("mrs %0, cntfrq_el0" : "=r"(clock->hz));
	read_both_clocks(clock);
#else
	struct timespec wait = { .tv_nsec = NS_PER_SECOND / 100 };
	struct trace_clock first;

	read_both_clocks(&first);
	while (nanosleep(&wait, &wait) && errno == EINTR)
		;
	read_both_clocks(clock);
	clock->hz = (__int128)(clock->ticks - first.ticks) * NS_PER_SECOND /
		    (clock->ns - first.ns);
#endif
}
