// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stoppable.h"

#ifdef __aarch64__

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define CASE(instruction) "hint 36\n" instruction "\nb 2f\nnop\n"
#else
#define CASE(instruction) instruction "\nb 2f\n"
#endif

/*
 * Reads x11 slots from x9 into the values at x10. x12 and x13 are the guard. If
 * the kernel must be asked, it spoils the sequence count in x17.
 */
/* clang-format off */
__asm__(".pushsection .text\n"
	".globl perfctr_guarded_read\n"
	".hidden perfctr_guarded_read\n"
	".type perfctr_guarded_read,%function\n"
	".balign 16\n"
	"perfctr_guarded_read:\n"
	"cbz x11, 4f\n"
	"str x13, [x12]\n"
	".Lguarded_start:\n"
	"adr x13, 5f\n"
	"1: ldp x14, x15, [x9, 16]\n" /* mask, index */
	"add x15, x13, x15, lsl " PERFCTR_CASE_SHIFT "\n"
	"br x15\n"
	"5:\n"
	CASE("b .Lguarded_abort")
	".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
	"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
	CASE("mrs x16, pmevcntr\\n\\()_el0")
	".endr\n"
	CASE("mrs x16, pmccntr_el0")
	CASE("mrs x16, cntvct_el0")
	"2: ldr x15, [x9, 8]\n" /* start */
	"sub x16, x16, x15\n"
	"and x16, x16, x14\n"
	"ldr x15, [x9], 32\n" /* sum */
	"add x16, x16, x15\n"
	"str x16, [x10], 8\n"
	"sub x11, x11, 1\n"
	"cbnz x11, 1b\n"
	".Lguarded_end:\n"
	"3: str xzr, [x12]\n"
	"4: ret\n"
	".inst " TEXT_OF(RSEQ_SIG_CODE) "\n"
	".Lguarded_abort:\n"
	"mov x17, -1\n"
	"b 3b\n"
	".size perfctr_guarded_read, . - perfctr_guarded_read\n"
	".popsection\n"

	".pushsection .data.rel.ro,\"aw\"\n"
	".globl perfctr_guarded_section\n"
	".hidden perfctr_guarded_section\n"
	".balign 32\n"
	"perfctr_guarded_section:\n"
	".long 0, 0\n"
	".quad .Lguarded_start, .Lguarded_end - .Lguarded_start, .Lguarded_abort\n"
	".popsection");
/* clang-format on */

extern const struct rseq_cs perfctr_guarded_section
	__attribute__((visibility("hidden")));

bool perfctr_guard_init(struct perfctr_guard *guard)
{
	struct rseq *area =
		(struct rseq *)(perfctr_this_thread() + __rseq_offset);

	guard->current = (__u64 *)&area->rseq_cs;
	guard->section = &perfctr_guarded_section;
	return __rseq_size && (int)area->cpu_id >= 0;
}

#endif
