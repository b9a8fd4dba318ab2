/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks of the thread that a sample interrupts. All of it is NMI-safe. */
#ifndef PERFCTR_STACK_H
#define PERFCTR_STACK_H

#include <linux/perfctr_ring.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

/* The part of the user stack that goes into a sample. */
struct stack_copy {
	struct pt_regs *user; /* NULL if the thread has no user mode */
	unsigned int size;
	bool is_whole;
};

static inline bool pctr_is_user_address(u64 address)
{
	return address < TASK_SIZE_MAX;
}

/* These two store the instruction and its callers, and return their number. */
unsigned int pctr_stack_walk_kernel(struct pt_regs *regs, u64 *chain,
				    unsigned int room);
unsigned int pctr_stack_walk_user(struct pt_regs *user, u64 *chain,
				  unsigned int room);

struct stack_copy pctr_stack_plan_copy(struct pt_regs *user, unsigned int kb);
/* PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER: their length, and themselves. */
unsigned int pctr_stack_copy_words(const struct stack_copy *copy);
void pctr_stack_copy(const struct stack_copy *copy, bool in_kernel, u64 *words);

#endif
