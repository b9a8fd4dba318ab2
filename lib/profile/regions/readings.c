// SPDX-License-Identifier: LGPL-2.1-or-later
/* Long readings, and the burst of packed ones that may follow each. */
#include <perfctr/inline.h>
#include <sys/param.h>

#include "lib/perfctr/set.h"
#include "tracer.h"

/* A lookup may follow the test for room, and this reading's begin is not open yet. */
#define SPARE_WORDS 4

#ifdef __aarch64__
#define NR_INDEXES 33
#define PAIR_READER_SIZE 16
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define LANDING_PAD "hint 34\n"
#else
#define LANDING_PAD ""
#endif

/* The counter is part of the instruction, so each pair has code of its own. */
/* clang-format off */
#define EVENT_COUNTERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15," \
		       "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
__asm__(".macro read_pair first, second, number\n"
	".balign 16\n"
	LANDING_PAD
	"mrs x16, \\first\\()_el0\n"
	"mrs x17, \\second\\number\\()_el0\n"
	"ret\n"
	".endm\n"
	".macro read_pairs first\n"
	".irp n," EVENT_COUNTERS "\n"
	"read_pair \\first, pmevcntr, \\n\n"
	".endr\n"
	"read_pair \\first, pmccntr\n"
	"read_pair \\first, cntvct\n"
	".endm\n"
	".pushsection .text.pair_readers,\"ax\",%progbits\n"
	".type pair_readers,%function\n"
	".balign 16\n"
	"pair_readers:\n"
	".cfi_startproc\n"
	".irp m," EVENT_COUNTERS "\n"
	"read_pairs pmevcntr\\m\n"
	".endr\n"
	"read_pairs pmccntr\n"
	"read_pairs cntvct\n"
	".cfi_endproc\n"
	".size pair_readers, . - pair_readers\n"
	".popsection");
/* clang-format on */

extern const char pair_readers[] __attribute__((visibility("hidden")));

static bool aim(struct burst *burst, const struct perfctr_slot *slots)
{
	/* An index may be 0; the reading then fails, and this is not used. */
	burst->counters[0] =
		(uintptr_t)pair_readers +
		PAIR_READER_SIZE * ((slots[0].index - 1) * NR_INDEXES +
				    slots[1].index - 1);
	return true;
}
#else
/* The TSC has a negative index, and another instruction. */
static bool aim(struct burst *burst, const struct perfctr_slot *slots)
{
	burst->counters[0] = slots[0].index - 1;
	burst->counters[1] = slots[1].index - 1;
	return (int32_t)(slots[0].index | slots[1].index) > 0;
}
#endif

void readings_init(struct tracer_thread *thread)
{
	static const struct perfctr_page unreadable;

	thread->burst = (struct burst){ .page = &unreadable, .sequence = 1 };
	/* The set is never reset or paused, so it has no offsets to add. */
	if (thread->nr_events == 2) {
		thread->burst.page = thread->set->reader.page;
		thread->burst.sequence = thread->burst.page->sequence - 1;
	}
	/* No counter gets through 32 bits in 1/256 s. */
	if (thread->nr_events == 2 &&
	    tracer.clock.hz / 256 >= TRACE_PACKED_RANGE)
		thread->form = TRACE_FORM_PACKED;
}

static uint64_t *read_set(struct tracer_thread *thread, uint64_t *record,
			  unsigned int type, unsigned int detail, uint32_t site)
{
	int status = 0;

	record[1] = trace_ticks();
	if (thread->nr_events)
		status = perfctr_set_read(thread->set, record + 2);
	detail |= status < 0 ? PERFCTR_STATUS_LOST : status;
	return record_commit(record, type, detail, 2 + thread->nr_events, site);
}

void tracer_read(struct tracer_thread *thread, uint64_t *record,
		 unsigned int type)
{
	read_set(thread, record, type, 0, 0);
}

/* Returns false if the kernel must be asked. Otherwise the burst is set up. */
static bool read_pair(struct burst *burst, uint64_t *record, bool *can_pack)
{
	const struct perfctr_page *page = burst->page;
	const struct perfctr_slot *slots = page->slots;
	uint64_t sequence = perfctr_read_begin(page), first, second;

	burst->sequence = sequence;
	burst->ticks = record[1] = trace_ticks();
	record[2] = first = perfctr_read_slot(&slots[0], &sequence);
	record[3] = second = perfctr_read_slot(&slots[1], &sequence);
	burst->starts[0] = first - slots[0].sum + slots[0].start;
	burst->starts[1] = second - slots[1].sum + slots[1].start;
	*can_pack = aim(burst, slots) &
		    ((uint32_t)(slots[0].mask & slots[1].mask) == UINT32_MAX);
	return !perfctr_read_failed(page, sequence);
}

static void limit_burst(struct tracer_thread *thread, bool can_pack)
{
	ptrdiff_t depth = nesting_depth(&thread->nesting);
	ptrdiff_t room = thread->limit - thread->cursor - depth - SPARE_WORDS;
	struct burst *burst = &thread->burst;

	/* A count that the page has left behind sends all the long way. */
	burst->sequence -= !can_pack | (room < 0) |
			   (thread->form == TRACE_FORM_LONG);
	burst->ticks -=
		(thread->form == TRACE_FORM_RETAKEN) * TRACE_PACKED_RANGE;
	/* Pairs with perfctr_tracer_pause(): one of us sees the other's store. */
	__atomic_store_n(&burst->limit,
			 thread->cursor +
				 MIN(room / 2, TRACE_MAX_DEPTH - 1 - depth),
			 __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&thread->begin_limit, __ATOMIC_SEQ_CST))
		burst->limit = NULL;
}

void tracer_put_reading(struct tracer_thread *thread, unsigned int type,
			enum trace_form form, uint32_t site)
{
	unsigned int detail = form << TRACE_FORM_SHIFT;
	uint64_t *record = thread->cursor;
	bool can_pack = false, is_pair = thread->nr_events == 2;

	if (is_pair && read_pair(&thread->burst, record, &can_pack)) {
		thread->cursor = record_commit(record, type, detail, 4, site);
	} else {
		thread->cursor = read_set(thread, record, type, detail, site);
		can_pack = false;
	}
	/* Once a ring's chunk is old enough to replace, the next begin is a call. */
	if (unlikely(record[1] >= thread->segment_ends))
		thread->begin_limit = NULL;
	if (is_pair)
		limit_burst(thread, can_pack);
}
