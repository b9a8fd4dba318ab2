/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reading counters that may be stopped in the middle of the read, as a classic
 * state's can be by a signal handler or a tracer.
 */
#ifndef PERFCTR_STOPPABLE_H
#define PERFCTR_STOPPABLE_H

#include <libperfctr.h>
#include <perfctr/inline.h>
#include <stdbool.h>

#ifdef __aarch64__

#include <sys/rseq.h>

/*
 * arm64 withdraws user access with a thread's last counter, and then the
 * instruction that reads one raises SIGILL. So the way from an index to that
 * instruction is a restartable sequence: a thread that is interrupted there
 * does not come back to it.
 */
struct perfctr_guard {
	__u64 *current;
};

/* Returns whether the calling thread can use it. */
static inline bool perfctr_guard_init(struct perfctr_guard *guard)
{
	struct rseq *area =
		(struct rseq *)(perfctr_this_thread() + __rseq_offset);

	guard->current = (__u64 *)&area->rseq_cs;
	return __rseq_size && (int)area->cpu_id >= 0;
}

#define GUARD_TEXT(value) #value
#define GUARD_TEXT_OF(macro) GUARD_TEXT(macro)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define GUARD_CASE(first, second) "hint 36\n" first "\n" second "\nnop\n"
#else
#define GUARD_CASE(first, second) first "\n" second "\n"
#endif

/* clang-format off */

/*
 * Reads the shortcut, and steps to the next. With the total of a counter in
 * x16 it runs @on_counter, and goes on unless that jumps to 8. With that of the TSC it runs
 * @on_tsc. It spoils the sequence count if the kernel must be asked.
 */
#define GUARDED_READ(on_counter, on_tsc)				\
	".pushsection .data.rel.ro,\"aw\"\n"				\
	".balign 32\n"							\
	"9: .long 0, 0\n"						\
	".quad 0f, 7f - 0f, 6f\n"					\
	".popsection\n"							\
	"adrp x13, 9b\n"						\
	"add x13, x13, :lo12:9b\n"					\
	"str x13, [%[current]]\n"					\
	"0: adr x13, 2f\n"						\
	"b 1f\n"							\
	"2:\n"								\
	GUARD_CASE("b 5f", "nop")					\
	".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"			\
	"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"		\
	GUARD_CASE("mrs x16, pmevcntr\\n\\()_el0", "b 3f")		\
	".endr\n"							\
	GUARD_CASE("mrs x16, pmccntr_el0", "b 3f")			\
	GUARD_CASE("b 5f", "nop")					\
	GUARD_CASE("mrs x16, cntvct_el0", "b 4f")			\
	"3: add x16, x14, w16, sxtw\n"					\
	on_counter "\n"							\
	"1: ldp x14, x15, [%[shortcut]], 16\n"				\
	"add x15, x13, x15, lsl " PERFCTR_CASE_SHIFT "\n"		\
	"br x15\n"							\
	"7: .inst " GUARD_TEXT_OF(RSEQ_SIG_CODE) "\n"			\
	"5: 6: mov %[sequence], -1\n"					\
	"b 8f\n"							\
	"4: add x16, x14, x16\n"					\
	on_tsc "\n"							\
	"8: str xzr, [%[current]]"

/* clang-format on */

#define GUARD_CLOBBERS "x13", "x14", "x15", "x16", "memory"

/* One counter, or the TSC. */
PERFCTR_INLINE uint64_t perfctr_read_guarded(const struct perfctr_guard *guard,
					     const struct perfctr_page *page,
					     size_t slot, uint64_t *sequence)
{
	const struct perfctr_shortcut *shortcut = &page->shortcuts[slot];
	uint64_t total = 0;

	__asm__ __volatile__(GUARDED_READ("mov %[total], x16\nb 8f",
					  "mov %[total], x16")
			     : [shortcut] "+&r"(shortcut),
			       [sequence] "+&r"(*sequence), [total] "+&r"(total)
			     : [current] "r"(guard->current)
			     : GUARD_CLOBBERS);
	return total;
}

/* Every counter of a classic state, and the TSC that follows them. */
PERFCTR_INLINE bool perfctr_read_all_guarded(const struct perfctr_guard *guard,
					     const struct perfctr_page *page,
					     struct perfctr_sum_ctrs *sum)
{
	const struct perfctr_shortcut *shortcut = page->shortcuts;
	uint64_t sequence = perfctr_read_begin(page);
	unsigned long long *value = sum->pmc;

	__asm__ __volatile__(
		GUARDED_READ("str x16, [%[value]], 8", "str x16, %[tsc]")
		: [shortcut] "+&r"(shortcut), [sequence] "+&r"(sequence),
		  [value] "+&r"(value), [tsc] "=Q"(sum->tsc)
		: [current] "r"(guard->current)
		: GUARD_CLOBBERS);
	return !perfctr_read_failed(page, sequence);
}

#else

/* On x86 the right to read lasts as long as the mapping. */
struct perfctr_guard {};

static inline bool perfctr_guard_init(struct perfctr_guard *guard)
{
	(void)guard;
	return true;
}

PERFCTR_INLINE uint64_t perfctr_read_guarded(const struct perfctr_guard *guard,
					     const struct perfctr_page *page,
					     size_t slot, uint64_t *sequence)
{
	(void)guard;
	return perfctr_read_slot(&page->slots[slot], sequence);
}

#ifdef __x86_64__

/* One register indexes the slots, the shortcuts and the sums. Compilers use three. */
PERFCTR_INLINE bool perfctr_read_all_guarded(const struct perfctr_guard *guard,
					     const struct perfctr_page *page,
					     struct perfctr_sum_ctrs *sum)
{
	uint64_t sequence = perfctr_read_begin(page);
	size_t count = ((const uint8_t *)&page->cstatus)[1];
	bool is_read;

	(void)guard;
	if (!perfctr_has_shortcuts(page, (uint32_t)count))
		return false;
	/* clang-format off */
	__asm__ __volatile__("shl $3, %[i]\n"
		     "cmpl %[tsc], %c[slots] + 24(%[page], %[i], 4)\n"
		     "jne 2f\n"
		     "rdtsc\n"
		     "shl $32, %%rdx\n"
		     "add %%rdx, %%rax\n"
		     "sub %c[slots] + 8(%[page], %[i], 4), %%rax\n"
		     "add %c[slots](%[page], %[i], 4), %%rax\n"
		     "mov %%rax, (%[sum])\n"
		     "test %[i], %[i]\n"
		     "jz 2f\n"
		     "1: mov %c[shortcuts] - 8(%[page], %[i], 2), %%ecx\n"
		     "rdpmc\n"
		     "movswq %%dx, %%rdx\n"
		     "shl $32, %%rdx\n"
		     "add %%rdx, %%rax\n"
		     "add %c[shortcuts] - 16(%[page], %[i], 2), %%rax\n"
		     "mov %%rax, (%[sum], %[i])\n"
		     "sub $8, %[i]\n"
		     "jnz 1b\n"
		     "2:"
		     : [i] "+&r"(count), "=@ccz"(is_read)
		     : [page] "r"(page), [sum] "r"(sum),
		       [tsc] "i"((int)PERFCTR_INDEX_TSC),
		       [slots] "i"(offsetof(struct perfctr_page, slots)),
		       [shortcuts] "i"(offsetof(struct perfctr_page, shortcuts))
		     : "rax", "rcx", "rdx", "cc", "memory");
	/* clang-format on */
	return is_read && !perfctr_read_failed(page, sequence);
}

#else
#define perfctr_read_all_guarded(guard, page, sum) false
#endif

#endif

#endif
