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

/* In place of a sequence count, which has only 32 bits. */
#define PERFCTR_ASK_KERNEL (~(uint64_t)0)

/* The start of every struct perfctr_set. */
struct perfctr_reader {
	const struct perfctr_page *page;
	/* The one thread that may use the page now, or what no thread has. */
	uintptr_t thread;
	uint64_t offsets[PERFCTR_SET_MAX_EVENTS];
};

__attribute__((visibility("default"))) PERFCTR_PREBOUND int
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
#define PERFCTR_TABLE "perfctr_counter_cases_bti"
#define PERFCTR_CASE_SHIFT "4"
#define PERFCTR_CASE(instruction) "hint 34\n" instruction "\nret\nnop\n"
#else
#define PERFCTR_TABLE "perfctr_counter_cases"
#define PERFCTR_CASE_SHIFT "3"
#define PERFCTR_CASE(instruction) instruction "\nret\n"
#endif

/*
 * The counter is part of the instruction that reads it, so each index has its
 * own entry in a table, of which the linker keeps one copy. An entry returns
 * the counter in x16; the first and the last spoil the sequence count in x17.
 */
/* clang-format off */
__asm__(".ifndef " PERFCTR_TABLE "\n"
	".pushsection .text." PERFCTR_TABLE ",\"axG\",%progbits,"
		PERFCTR_TABLE ",comdat\n"
	".weak " PERFCTR_TABLE "\n"
	".hidden " PERFCTR_TABLE "\n"
	".type " PERFCTR_TABLE ",%function\n"
	".balign 16\n"
	PERFCTR_TABLE ":\n"
	PERFCTR_CASE("mov x17, -1")
	".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
	"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
	PERFCTR_CASE("mrs x16, pmevcntr\\n\\()_el0")
	".endr\n"
	PERFCTR_CASE("mrs x16, pmccntr_el0")
	PERFCTR_CASE("mrs x16, cntvct_el0")
	PERFCTR_CASE("mov x17, -1")
	".size " PERFCTR_TABLE ", . - " PERFCTR_TABLE "\n"
	".popsection\n"
	".endif");
/* clang-format on */

extern const char perfctr_counter_table[] __asm__(PERFCTR_TABLE)
	__attribute__((visibility("hidden")));

PERFCTR_INLINE uint64_t perfctr_read_counter(uint64_t index, uint64_t *sequence)
{
	register uint64_t value __asm__("x16");
	register uint64_t state __asm__("x17") = *sequence;
	const char *table = perfctr_counter_table;

#ifdef PERFCTR_TABLE_IS_NEAR
	__asm__("adr %0, " PERFCTR_TABLE : "=r"(table));
#endif
	__asm__ __volatile__("add %0, %2, %3, lsl " PERFCTR_CASE_SHIFT "\n"
			     "blr %0"
			     : "=r"(value), "+r"(state)
			     : "r"(table), "r"(index)
			     : "x30");
	*sequence = state;
	return value;
}

/* Left to itself, the compiler would seldom use one instruction. */
PERFCTR_INLINE void perfctr_load_pair(const void *from, uint64_t *first,
				      uint64_t *second)
{
	__extension__ unsigned __int128 pair;

	__builtin_memcpy(&pair, from, sizeof(pair));
	*first = (uint64_t)pair;
	*second = (uint64_t)(pair >> 64);
	__asm__ __volatile__("" : "+r"(*first), "+r"(*second));
}

/* Each shortcut says so for itself. */
#define perfctr_has_shortcuts(page, count) 1

PERFCTR_INLINE uint64_t perfctr_read_shortcut(
	const struct perfctr_shortcut *shortcut, uint64_t *sequence)
{
	uint64_t total, index;

	perfctr_load_pair(shortcut, &total, &index);
	total += (uint64_t)(int32_t)perfctr_read_counter(index, sequence);
	/* Otherwise the compiler would put this off, and keep x16 meanwhile. */
	__asm__ __volatile__("" : "+r"(total));
	return total;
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

PERFCTR_INLINE uint64_t perfctr_read_counter(uint64_t index, uint64_t *sequence)
{
	/* Both instructions clear the upper halves of these. */
	unsigned long low = 0, high = 0;
	int32_t counter = (int32_t)index;

	/* Keeps the compiler from loading the index again after the test. */
	__asm__("" : "+r"(counter));
	if (__builtin_expect(counter > 0, 1))
		__asm__ __volatile__("rdpmc"
				     : "=a"(low), "=d"(high)
				     : "c"(counter - 1));
	else if (counter)
		__asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
	else
		*sequence = PERFCTR_ASK_KERNEL;
	return (uint64_t)high << 32 | low;
}

PERFCTR_INLINE void perfctr_load_pair(const void *from, uint64_t *first,
				      uint64_t *second)
{
	__builtin_memcpy(first, from, sizeof(*first));
	__builtin_memcpy(second, (const char *)from + 8, sizeof(*second));
}

#define perfctr_has_shortcuts(page, count) \
	__builtin_expect((page)->nr_shortcuts >= (count), 1)

PERFCTR_INLINE uint64_t perfctr_read_shortcut(
	const struct perfctr_shortcut *shortcut, uint64_t *sequence)
{
#ifdef __x86_64__
	uint64_t total, counter = shortcut->counter;

	/* The compiler would regroup these, and need more. */
	__asm__ __volatile__("rdpmc\n"
			     "movswq %%dx, %%rdx\n"
			     "shl $32, %%rdx\n"
			     "add %%rdx, %0\n"
			     "add %2, %0"
			     : "=&a"(total)
			     : "c"(counter), "m"(shortcut->base)
			     : "rdx", "cc");
#else
	uint64_t total;

	__asm__ __volatile__("rdpmc"
			     : "=A"(total)
			     : "c"((uint32_t)shortcut->counter));
	total = (uint64_t)((int64_t)(total << 16) >> 16) + shortcut->base;
#endif
	(void)sequence;
	return total;
}

#else
#error "perfctr supports x86 and arm64"
#endif

PERFCTR_INLINE uint64_t perfctr_read_begin(const struct perfctr_page *page)
{
	uint64_t sequence;

	PERFCTR_BARRIER();
	sequence = page->sequence;
	/* The slots are read after the sequence count... */
	PERFCTR_BARRIER();
	return sequence;
}

PERFCTR_INLINE int perfctr_read_failed(const struct perfctr_page *page,
				       uint64_t sequence)
{
	/* ...and before it is read again. */
	PERFCTR_BARRIER();
	return __builtin_expect(page->sequence != sequence, 0);
}

/* Makes *@sequence PERFCTR_ASK_KERNEL if the slot cannot be read. */
PERFCTR_INLINE uint64_t perfctr_read_slot(const struct perfctr_slot *slot,
					  uint64_t *sequence)
{
#ifdef __aarch64__
	uint64_t sum, start, mask, index, counter;

	perfctr_load_pair(&slot->mask, &mask, &index);
	counter = perfctr_read_counter(index, sequence);
	perfctr_load_pair(&slot->sum, &sum, &start);
	return sum + ((counter - start) & mask);
#else
	uint64_t counter = perfctr_read_counter(slot->index, sequence);

	return slot->sum + ((counter - slot->start) & slot->mask);
#endif
}

/* Returns 0, with @values spoilt, if the kernel must be asked. */
PERFCTR_INLINE int perfctr_read_page(const struct perfctr_page *page,
				     const uint64_t *offsets, uint64_t *values,
				     size_t count)
{
	uint64_t sequence;
	size_t i;

	do {
		sequence = perfctr_read_begin(page);
#pragma GCC unroll 8
		for (i = 0; i < count; i++)
			values[i] =
				perfctr_read_slot(page->slots + i, &sequence) +
				(offsets ? offsets[i] : 0);
		if (!perfctr_read_failed(page, sequence))
			return 1;
	} while (sequence != PERFCTR_ASK_KERNEL);
	return 0;
}

/*
 * Makes each value its offset plus @sign times the total. Tries once, and returns
 * 0, with @values spoilt, if the slots must be read instead.
 */
PERFCTR_INLINE int
perfctr_read_shortcuts(const struct perfctr_page *page,
		       const struct perfctr_shortcut *shortcuts,
		       const uint64_t *offsets, int sign, uint64_t *values,
		       size_t count)
{
	uint64_t sequence = perfctr_read_begin(page), factor = (uint64_t)sign;
	size_t i = 0;

	if (!perfctr_has_shortcuts(page, count))
		return 0;
#ifdef __aarch64__
#pragma GCC unroll 4
	for (; i + 1 < count; i += 2) {
		uint64_t first, second, first_offset, second_offset;

		first = perfctr_read_shortcut(shortcuts + i, &sequence);
		second = perfctr_read_shortcut(shortcuts + i + 1, &sequence);
		/* Loading a base over this pointer would cost a move. */
		__asm__ __volatile__("" : : "r"(shortcuts));
		perfctr_load_pair(offsets + i, &first_offset, &second_offset);
		values[i] = first_offset + factor * first;
		values[i + 1] = second_offset + factor * second;
	}
#endif
#pragma GCC unroll 8
	for (; i < count; i++) {
		uint64_t total =
			perfctr_read_shortcut(shortcuts + i, &sequence);

		values[i] = offsets[i] + factor * total;
		/* Vector instructions would only add moves. */
		PERFCTR_BARRIER();
	}
	return !perfctr_read_failed(page, sequence);
}

#define PERFCTR_READER_OF(set) \
	((const struct perfctr_reader *)(const void *)(set))

/* Returns the reader's thread. */
PERFCTR_INLINE uintptr_t perfctr_load_reader(const struct perfctr_set *set,
					     const struct perfctr_page **page)
{
	const struct perfctr_reader *reader = PERFCTR_READER_OF(set);
	uint64_t address = (uintptr_t)reader->page, thread = reader->thread;

#ifdef __aarch64__
	perfctr_load_pair(reader, &address, &thread);
#endif
	*page = (const struct perfctr_page *)(uintptr_t)address;
	return (uintptr_t)thread;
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
	const struct perfctr_page *page;

	if (__builtin_expect(perfctr_load_reader(set, &page) ==
				     perfctr_this_thread(),
			     1) &&
	    count <= PERFCTR_SET_MAX_EVENTS &&
	    perfctr_read_shortcuts(page, page->shortcuts,
				   PERFCTR_READER_OF(set)->offsets, 1, values,
				   count))
		return 0;
	return perfctr_set_read_slowly(set, values, count);
}

#ifdef __cplusplus
}
#endif

#endif
