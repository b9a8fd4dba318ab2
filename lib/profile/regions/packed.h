/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The packed reading, which is most of what a short region costs. While the
 * page's sequence count stays the same, the counters are where they were and
 * count for this thread alone, so no more of the page need be read.
 */
#ifndef PROFILE_REGIONS_PACKED_H
#define PROFILE_REGIONS_PACKED_H

#include <perfctr/inline.h>

#include "tracer.h"

/*
 * arm64 loads these in pairs and keeps them over a reading. x86 has no registers
 * to spare, and loads each where it is used.
 */
struct kept {
	uint64_t cursor, innermost, limit, page, sequence, counters;
};

_Static_assert(offsetof(struct tracer_thread, nesting.innermost) ==
		       offsetof(struct tracer_thread, cursor) + sizeof(void *),
	       "they are loaded together");

#ifdef __aarch64__
#define KEPT(copy, original) ((typeof(original))(copy))
#else
#define KEPT(copy, original) ((void)(copy), original)
#endif
#define cursor_of(thread, kept) KEPT((kept).cursor, (thread)->cursor)
#define innermost_of(thread, kept) \
	KEPT((kept).innermost, (thread)->nesting.innermost)

ALWAYS_INLINE struct kept keep(const struct tracer_thread *thread)
{
	struct kept kept = { .page = (uintptr_t)thread->burst.page };

#ifdef __aarch64__
	perfctr_load_pair(&thread->cursor, &kept.cursor, &kept.innermost);
	perfctr_load_pair(&thread->burst.limit, &kept.limit, &kept.page);
	perfctr_load_pair(&thread->burst.sequence, &kept.sequence,
			  &kept.counters);
#endif
	return kept;
}

ALWAYS_INLINE bool burst_has_room(const struct tracer_thread *thread,
				  struct kept kept)
{
	return cursor_of(thread, kept) < KEPT(kept.limit, thread->burst.limit);
}

ALWAYS_INLINE uint32_t sequence_change(const struct burst *burst,
				       struct kept kept)
{
	return READ_ONCE(((const struct perfctr_page *)kept.page)->sequence) ^
	       (uint32_t)KEPT(kept.sequence, burst->sequence);
}

/* Before the counters too: reading one that the thread no longer has may trap. */
ALWAYS_INLINE bool burst_lasts(const struct burst *burst, struct kept kept)
{
	return !sequence_change(burst, kept);
}

/*
 * Returns all the amounts or'ed together. The low 32 bits of a counter are
 * enough, since none gets through them in TRACE_PACKED_RANGE ticks.
 */
ALWAYS_INLINE uint64_t read_packed(const struct burst *burst, struct kept kept,
				   uint32_t tag, uint64_t *word)
{
#ifdef __aarch64__
	register uint64_t first __asm__("x16"), second __asm__("x17");
	uint64_t ticks, start_ticks, starts;

	__asm__ __volatile__("blr %2"
			     : "=r"(first), "=r"(second)
			     : "r"(kept.counters)
			     : "x30", "memory");
	ticks = trace_ticks();
	perfctr_load_pair(&burst->ticks, &start_ticks, &starts);
	__asm__("sub %[ticks], %[ticks], %[start_ticks]\n"
		"sub %w[first], %w[first], %w[starts]\n"
		"sub %[second], %[second], %[starts], lsr 32\n"
		"orr %[word], %[ticks], %x[tag], lsl 48\n"
		"orr %[word], %[word], %[first], lsl 16\n"
		"orr %[word], %[word], %[second], lsl 32\n"
		"orr %w[first], %w[first], %w[second]"
		: [word] "=&r"(*word), [ticks] "+&r"(ticks),
		  [first] "+&r"(first), [second] "+&r"(second)
		: [start_ticks] "r"(start_ticks), [starts] "r"(starts),
		  [tag] "r"(tag));
	return ticks | first;
#else
	uint64_t all;

	(void)kept;
	/* Each shrd pushes a field in from the top. */
	__asm__ __volatile__(
		"rdtsc\n"
		"shl $32, %%rdx\n"
		"lea (%%rax,%%rdx), %[all]\n"
		"sub %[ticks], %[all]\n"
		"shrd $16, %[all], %[word]\n"
		"mov %[counter0], %%ecx\n"
		"rdpmc\n"
		"sub %[start0], %%eax\n"
		"shrd $16, %%rax, %[word]\n"
		"or %%rax, %[all]\n"
		"mov %[counter1], %%ecx\n"
		"rdpmc\n"
		"sub %[start1], %%eax\n"
		"shrd $16, %%rax, %[word]\n"
		"or %%rax, %[all]\n"
		"shrd $16, %q[tag], %[word]"
		: [word] "=&r"(*word), [all] "=&r"(all)
		: [ticks] "m"(burst->ticks), [counter0] "m"(burst->counters[0]),
		  [counter1] "m"(burst->counters[1]),
		  [start0] "m"(burst->starts[0]),
		  [start1] "m"(burst->starts[1]), [tag] "r"(tag)
		: "rax", "rcx", "rdx", "memory");
	return all;
#endif
}

/* Returns false if the reading does not fit a word, or the burst is over. */
ALWAYS_INLINE bool take_packed(const struct burst *burst, struct kept kept,
			       uint32_t tag, uint64_t *word)
{
	uint64_t excess =
		read_packed(burst, kept, tag, word) / TRACE_PACKED_RANGE;

	/* One branch does for both. */
	return likely(!(excess | sequence_change(burst, kept)));
}

/* One store makes the record whole, so it needs no barrier. */
ALWAYS_INLINE void put_packed(struct tracer_thread *thread, struct kept kept,
			      uint64_t word)
{
	uint64_t *record = cursor_of(thread, kept);

	*(volatile uint64_t *)record = word;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	thread->cursor = record + 1;
}

#endif
