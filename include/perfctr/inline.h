/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perfctr_set_read_inline(), the read for inner loops. The rest of this file
 * is compiled into programs, so its layout is fixed, but it is not for them
 * to use.
 */
#ifndef PERFCTR_INLINE_H
#define PERFCTR_INLINE_H

#include <perfctr/set.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFCTR_INLINE static __inline__ __attribute__((always_inline))
#define PERFCTR_BARRIER() __asm__ __volatile__("" ::: "memory")

/* The start of every struct perfctr_set. */
struct perfctr_reader {
	const struct perfctr_page *page;
	/* The one thread that may use the page now; 0 for none. */
	uintptr_t thread;
	uint64_t offsets[PERFCTR_SET_MAX_EVENTS];
};

__attribute__((visibility("default"))) int
perfctr_set_read_slowly(const struct perfctr_set *set, uint64_t *values,
			unsigned int count);

#if defined(__aarch64__)

PERFCTR_INLINE uintptr_t perfctr_this_thread(void)
{
	uintptr_t thread;

	__asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(thread));
	return thread;
}

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PERFCTR_CASE_SHIFT "4"
#define PERFCTR_CASE(reg) "hint 36\n mrs %0, " reg "\n b 2f\n nop\n"
#else
#define PERFCTR_CASE_SHIFT "3"
#define PERFCTR_CASE(reg) "mrs %0, " reg "\n b 2f\n"
#endif

/* The register is part of the instruction, so jump into a table of them. */
PERFCTR_INLINE uint64_t perfctr_read_counter(uint64_t index)
{
	uint64_t value;

	/* clang-format off */
	__asm__ __volatile__(
		"adr %0, 1f - (1 << " PERFCTR_CASE_SHIFT ")\n"
		"add %0, %0, %1, lsl " PERFCTR_CASE_SHIFT "\n"
		"br %0\n"
		"1:\n"
		".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
		PERFCTR_CASE("pmevcntr\\n\\()_el0")
		".endr\n"
		PERFCTR_CASE("pmccntr_el0")
		PERFCTR_CASE("cntvct_el0")
		"2:"
		: "=&r"(value) : "r"(index));
	/* clang-format on */
	return value;
}

#elif defined(__x86_64__) || defined(__i386__)

PERFCTR_INLINE uintptr_t perfctr_this_thread(void)
{
	uintptr_t thread;

#ifdef __x86_64__
	__asm__ __volatile__("mov %%fs:0, %0" : "=r"(thread));
#else
	__asm__ __volatile__("mov %%gs:0, %0" : "=r"(thread));
#endif
	return thread;
}

PERFCTR_INLINE uint64_t perfctr_read_counter(uint64_t index)
{
	/* Both instructions clear the upper halves of these. */
	unsigned long low, high;

	if (__builtin_expect((uint32_t)index == PERFCTR_INDEX_TSC, 0))
		__asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
	else
		__asm__ __volatile__("rdpmc"
				     : "=a"(low), "=d"(high)
				     : "c"((uint32_t)index - 1));
	return (uint64_t)high << 32 | low;
}

#else
#error "perfctr supports x86 and arm64"
#endif

PERFCTR_INLINE int perfctr_read_slot(const struct perfctr_slot *slot,
				     uint64_t *value)
{
	uint64_t sum = slot->sum, start = slot->start;
	uint64_t mask = slot->mask, index = slot->index;

	/* Keeps the compiler from loading the index again after the test. */
	__asm__("" : "+r"(index));
	if (__builtin_expect(!index, 0))
		return 0;
	*value = sum + ((perfctr_read_counter(index) - start) & mask);
	return 1;
}

PERFCTR_INLINE uint32_t perfctr_read_begin(const struct perfctr_page *page)
{
	uint32_t sequence = *(const volatile uint32_t *)&page->sequence;

	/* The slots are read after the sequence count... */
	PERFCTR_BARRIER();
	return sequence;
}

PERFCTR_INLINE int perfctr_read_retry(const struct perfctr_page *page,
				      uint32_t sequence)
{
	/* ...and before it is read again. */
	PERFCTR_BARRIER();
	return __builtin_expect(
		*(const volatile uint32_t *)&page->sequence != sequence, 0);
}

/* Returns 0, with @values spoilt, if the kernel must be asked. */
PERFCTR_INLINE int perfctr_read_page(const struct perfctr_page *page,
				     const uint64_t *offsets, uint64_t *values,
				     unsigned int count)
{
	uint32_t sequence;
	unsigned int i;

	do {
		sequence = perfctr_read_begin(page);
#pragma GCC unroll 2
		for (i = 0; i < count; i++) {
			uint64_t value;

			if (!perfctr_read_slot(&page->slots[i], &value))
				return 0;
			values[i] = value + offsets[i];
		}
	} while (perfctr_read_retry(page, sequence));
	return 1;
}

/**
 * perfctr_set_read_inline() - perfctr_set_read() without the call
 * @set: the set
 * @values: room for @count counts
 * @count: how many events to read, from the first; best a constant
 *
 * Return: as perfctr_set_read(); -EINVAL if the set has fewer events.
 */
PERFCTR_INLINE int perfctr_set_read_inline(const struct perfctr_set *set,
					   uint64_t *values, unsigned int count)
{
	const struct perfctr_reader *reader =
		(const struct perfctr_reader *)(const void *)set;
	const struct perfctr_page *page = reader->page;

	if (__builtin_expect(reader->thread == perfctr_this_thread(), 1) &&
	    count <= PERFCTR_SET_MAX_EVENTS &&
	    perfctr_read_page(page, reader->offsets, values, count))
		return 0;
	return perfctr_set_read_slowly(set, values, count);
}

#ifdef __cplusplus
}
#endif

#endif
