// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/stacktrace.h>

#include "kmod/arch/arch.h"
#include "limits.h"
#include "stack.h"

/* Time in NMIs lowers the whole machine's sample rate, so the copying is rationed. */
#define RATION_PER_SAMPLE SZ_4K
#define SIZE_PAST_RATION SZ_1K

struct ration {
	unsigned long tick;
	u64 used;
};

static DEFINE_PER_CPU(struct ration, rations);

unsigned int pctr_stack_walk_kernel(struct pt_regs *regs, u64 *chain,
				    unsigned int room)
{
	unsigned long ip = instruction_pointer(regs);
	unsigned int count = 0, first = 0;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save((unsigned long *)chain, room, 0);
#endif
	/* The trace begins here, and goes through the interrupt. */
	while (first < count && chain[first] != ip)
		first++;
	memmove(chain, chain + first, (count - first) * sizeof(*chain));
	chain[0] = ip;
	return max(count - first, 1U);
}

unsigned int pctr_stack_walk_user(struct pt_regs *user, u64 *chain,
				  unsigned int room)
{
	/* After exit_mm(), the memory in view may be another's. */
	unsigned long frame = current->mm ? frame_pointer(user) : 0;
	unsigned long below = 0, caller;
	unsigned int count = 1;

	chain[0] = instruction_pointer(user);
	while (count < room && frame > below) {
		below = frame;
		caller = pctr_arch_next_frame(user, &frame);
		if (!caller || !pctr_is_user_address(caller))
			break;
		chain[count++] = caller;
	}
	return count;
}

/* An NMI may upset the sums, which does no harm. */
static unsigned int take_ration(unsigned int size)
{
	u64 each_tick = (u64)READ_ONCE(pctr_limits.max_sample_rate) *
			RATION_PER_SAMPLE / HZ;
	struct ration *ration = raw_cpu_ptr(&rations);
	unsigned long now = jiffies;

	if (ration->tick != now)
		*ration = (struct ration){ .tick = now };
	if (ration->used > each_tick)
		size = min_t(unsigned int, size, SIZE_PAST_RATION);
	ration->used += size;
	return size;
}

struct stack_copy pctr_stack_plan_copy(struct pt_regs *user, unsigned int kb)
{
	struct stack_copy copy = { .user = user };
	unsigned long sp, depth;

	if (!user || !current->mm || pctr_arch_is_compat(user))
		return copy;
	/* No stack reaches across either of these. One that is below gives a huge depth. */
	sp = user_stack_pointer(user);
	depth = min(READ_ONCE(current->mm->start_stack) - sp,
		    pctr_arch_thread_pointer() - sp);
	copy.size = take_ration(min(depth, (unsigned long)kb << 10));
	copy.is_whole = copy.size == depth;
	copy.size = round_down(copy.size, sizeof(u64));
	return copy;
}

unsigned int pctr_stack_copy_words(const struct stack_copy *copy)
{
	return 2 + (copy->user ? PERFCTR_RING_NR_REGS : 0) +
	       (copy->size ? copy->size / sizeof(u64) + 1 : 0);
}

/* Returns how far it got. A frame may have pages that were never touched. */
static unsigned int copy_pages(const struct stack_copy *copy, void *to)
{
	unsigned long sp = user_stack_pointer(copy->user);
	unsigned int done, size, end = 0;

	for (done = 0; done < copy->size; done += size) {
		size = min_t(unsigned int, copy->size - done,
			     PAGE_SIZE - offset_in_page(sp + done));
		if (pctr_arch_copy_user(to + done, sp + done, size))
			end = done + size;
	}
	return end;
}

/* The ring is mapped, so nothing may be in it even for a moment before it is filtered. */
noinline void pctr_stack_copy(const struct stack_copy *copy, bool in_kernel,
			      u64 *words)
{
	u64 registers[PERFCTR_RING_NR_REGS];
	unsigned int i;

	if (!copy->user) {
		words[0] = PERF_SAMPLE_REGS_ABI_NONE;
		words[1] = 0;
		return;
	}
	*words++ = pctr_arch_is_compat(copy->user) ? PERF_SAMPLE_REGS_ABI_32 :
						     PERF_SAMPLE_REGS_ABI_64;
	pctr_arch_read_registers(copy->user, registers);
	/* On the way into the kernel, some may not have been saved yet. */
	for (i = 0; i < PERFCTR_RING_NR_REGS; i++)
		*words++ = !in_kernel || pctr_is_user_address(registers[i]) ?
				   registers[i] :
				   0;
	*words++ = copy->size;
	if (copy->size)
		words[copy->size / sizeof(u64)] = copy_pages(copy, words);
}
