/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_LOOP_H
#define SELFTESTS_LOOP_H

/*
 * Executes exactly @count instructions, an even number from 2 up, and touches
 * no memory. Half of them are branches.
 */
static inline __attribute__((always_inline)) void
loop_instructions(unsigned long count)
{
	unsigned long turns = count / 2;

#ifdef __aarch64__
	asm volatile("1: subs %0, %0, 1; b.ne 1b"
		     : "+r"(turns)
		     :
		     : "cc", "memory");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
#endif
}

/* Likewise for a multiple of 500, which QEMU runs a hundred times faster. */
static inline __attribute__((always_inline)) void loop_nops(unsigned long count)
{
	unsigned long turns = count / 500;

#ifdef __aarch64__
	asm volatile("1: .rept 498; nop; .endr; subs %0, %0, 1; b.ne 1b"
		     : "+r"(turns)
		     :
		     : "cc", "memory");
#else
	asm volatile("1: .rept 498; nop; .endr; dec %0; jnz 1b"
		     : "+r"(turns)
		     :
		     : "cc", "memory");
#endif
}

#endif
