/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user-mode read that <linux/perf_event.h> documents, inlined. */
#ifndef BENCH_PERF_LOOP_H
#define BENCH_PERF_LOOP_H

#include <linux/perf_event.h>
#include <perfctr/inline.h>

#ifdef __aarch64__
/* clang-format off */
#define COUNTER(n) \
	case n: __asm__ __volatile__("mrs %0, pmevcntr" #n "_el0" : "=r"(value)); break
#define TEN_COUNTERS(tens)						\
	COUNTER(tens##0); COUNTER(tens##1); COUNTER(tens##2);		\
	COUNTER(tens##3); COUNTER(tens##4); COUNTER(tens##5);		\
	COUNTER(tens##6); COUNTER(tens##7); COUNTER(tens##8); COUNTER(tens##9)
/* clang-format on */

PERFCTR_INLINE uint64_t perf_rdpmc(uint32_t counter)
{
	uint64_t value = 0;

	switch (counter) {
		TEN_COUNTERS();
		TEN_COUNTERS(1);
		TEN_COUNTERS(2);
		COUNTER(30);
	case 31:
		__asm__ __volatile__("mrs %0, pmccntr_el0" : "=r"(value));
	}
	return value;
}
#else
#define perf_rdpmc __builtin_ia32_rdpmc
#endif

/* The documented loop scales where this one merely gives no value. */
PERFCTR_INLINE uint64_t
perf_loop_read(const volatile struct perf_event_mmap_page *page)
{
	uint32_t sequence, index;
	uint64_t count;
	int scaled;

	do {
		sequence = page->lock;
		PERFCTR_BARRIER();
		scaled = page->time_enabled != page->time_running;
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			unsigned int unused = 64 - page->pmc_width;

			count += (int64_t)(perf_rdpmc(index - 1) << unused) >>
				 unused;
		}
		PERFCTR_BARRIER();
	} while (page->lock != sequence);
	return scaled ? PERFCTR_NO_VALUE : count;
}

#endif
