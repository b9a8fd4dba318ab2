// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include <asm/syscall.h>

#include "ring.h"
#include "sample.h"
#include "stack.h"

/* With those of the interrupt, which are then dropped. */
#define MAX_KERNEL_FRAMES 80

struct sample {
	struct perf_event_header header;
	u64 identifier;
	u64 ip;
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 period;
	u64 more[];
};

struct sample_source {
	struct counter *counter;
	struct perf_sample_data *data;
	/* Where the thread is shown, and where it left user mode; or NULL. */
	struct pt_regs *regs, *user;
	bool in_kernel;
};

static struct pt_regs *user_registers(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	/* A worker has none. In an exec, their program is or may be gone. */
	if (current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER) ||
	    current->in_execve)
		return NULL;
	regs = task_pt_regs(current);
	/* An NMI can come before they are all saved. */
	return pctr_is_user_address(instruction_pointer(regs)) ? regs : NULL;
}

static struct sample *begin(const struct sample_source *source,
			    unsigned int more, struct perf_event_header *header)
{
	struct ring *ring = source->counter->set->ring;
	struct sample *sample;

	*header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = source->regs == source->user ? PERF_RECORD_MISC_USER :
						       PERF_RECORD_MISC_KERNEL,
		.size = sizeof(*sample) + more * sizeof(u64),
	};
	sample = pctr_ring_reserve(ring, *header);
	if (!sample)
		return NULL;
	sample->identifier = source->counter->event + 1;
	sample->ip = source->regs ? instruction_pointer(source->regs) : 0;
	if (likely(!ring->pid_ns->level)) {
		sample->pid = task_tgid_nr(current);
		sample->tid = task_pid_nr(current);
	} else {
		sample->pid = task_tgid_nr_ns(current, ring->pid_ns);
		sample->tid = task_pid_nr_ns(current, ring->pid_ns);
	}
	sample->time = ktime_get_mono_fast_ns();
	sample->cpu = raw_smp_processor_id();
	sample->period = source->data->period;
	return sample;
}

/* Returns the number of words, the count in front included. */
static unsigned int walk_stacks(const struct sample_source *source,
				bool wants_user_callers, u64 *chain)
{
	unsigned int count = 1;

	if (source->regs != source->user) {
		chain[count++] = PERF_CONTEXT_KERNEL;
		count += pctr_stack_walk_kernel(source->regs, chain + count,
						MAX_KERNEL_FRAMES);
	}
	if (source->user) {
		chain[count++] = PERF_CONTEXT_USER;
		count += pctr_stack_walk_user(source->user, chain + count,
					      wants_user_callers ?
						      PERFCTR_RING_MAX_FRAMES +
							      2 - count :
						      1);
	}
	chain[0] = count - 1;
	return count;
}

static void describe_entry(const struct sample_source *source,
			   struct perfctr_ring_entry *entry)
{
	struct pt_regs *user = source->user;
	u64 *end = &entry->ip;
	unsigned long frame;
	unsigned int i, words;

	if (user && source->in_kernel && current->mm && !in_compat_syscall() &&
	    syscall_get_nr(current, user) >= 0) {
		frame = frame_pointer(user);
		entry->link = pctr_arch_link_register(user);
		entry->framed = pctr_arch_next_frame(user, &frame);
		if (!pctr_is_user_address(entry->framed))
			entry->framed = 0;
		words = pctr_arch_read_stack(user, frame, entry->stack,
					     ARRAY_SIZE(entry->stack));
		/* This keeps the program's text out of the recording. */
		for (i = 0; i < words; i++)
			if (!pctr_is_user_address(entry->stack[i]))
				entry->stack[i] = 0;
		end = entry->stack + words;
	} else if (user && source->regs != user) {
		end = &entry->link;
	}
	entry->ip = user ? instruction_pointer(user) : 0;
	entry->magic = PERFCTR_RING_ENTRY_MAGIC;
	entry->size = (void *)end - (void *)&entry->magic;
}

/* Copies the user-mode branches, unless @to is NULL. Returns their number. */
static unsigned int copy_branches(const struct perf_sample_data *data,
				  struct perf_branch_entry *to)
{
	const struct perf_branch_stack *stack = compat_branch_stack(data);
	unsigned int i, count = 0;

	for (i = 0; stack && i < stack->nr; i++) {
		const struct perf_branch_entry *entry = &stack->entries[i];

		if (!pctr_is_user_address(entry->from) ||
		    !pctr_is_user_address(entry->to))
			continue;
		if (to)
			to[count] = *entry;
		if (++count == PERFCTR_RING_MAX_BRANCHES)
			break;
	}
	return count;
}

/* Apart, so that a plain sample does not pay for this stack frame. */
static noinline struct sample *
begin_long(const struct sample_source *source,
	   const struct perfctr_ring_entry *entry,
	   struct perf_event_header *header)
{
	unsigned int flags = source->counter->set->sample_flags;
	unsigned int chain_words = 0, entry_words = 0, branch_words = 0;
	u64 chain[PERFCTR_RING_MAX_FRAMES + 2], *place;
	unsigned int branches = 0, stack_words = 0;
	struct stack_copy copy = {};
	struct sample *sample;

	if (PERFCTR_SAMPLE_STACK_KB(flags)) {
		copy = pctr_stack_plan_copy(source->user,
					    PERFCTR_SAMPLE_STACK_KB(flags));
		stack_words = pctr_stack_copy_words(&copy);
	}
	if (flags & PERFCTR_SAMPLE_CALLCHAIN)
		chain_words = walk_stacks(source, !copy.is_whole, chain);
	if (entry)
		entry_words = (sizeof(entry->size) + entry->size) / sizeof(u64);
	if (flags & PERFCTR_SAMPLE_BRANCHES) {
		branches = copy_branches(source->data, NULL);
		branch_words = 1 + branches * sizeof(struct perf_branch_entry) /
					   sizeof(u64);
	}
	sample = begin(source,
		       chain_words + entry_words + branch_words + stack_words,
		       header);
	if (!sample)
		return NULL;
	memcpy(sample->more, chain, chain_words * sizeof(u64));
	place = sample->more + chain_words;
	if (entry)
		memcpy(place, entry, entry_words * sizeof(u64));
	place += entry_words;
	if (branch_words) {
		*place = branches;
		copy_branches(source->data, (void *)(place + 1));
	}
	if (stack_words)
		pctr_stack_copy(&copy, source->in_kernel, place + branch_words);
	return sample;
}

static noinline struct sample *
begin_with_entry(const struct sample_source *source,
		 struct perf_event_header *header)
{
	struct perfctr_ring_entry entry;

	describe_entry(source, &entry);
	return begin_long(source, &entry, header);
}

void pctr_sample_take(struct counter *counter, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct sample_source source = { counter, data, regs };
	struct event *event = pctr_counter_event(counter);
	struct counter_set *set = counter->set;
	struct ring *ring = set->ring;
	struct perf_event_header header;
	struct sample *sample;

	if (pctr_ring_has_all_samples(ring) || READ_ONCE(set->must_end))
		return;
	if (pctr_pauses_hold(&ring->pauses, ring->control)) {
		pctr_ring_note_paused(ring, counter->event, data->period);
		return;
	}
	source.user = user_registers(regs);
	source.in_kernel = source.user != regs;
	/* A clock ticks there too, and any event's interrupt can skid there. */
	if (!(event->spec.flags & PERFCTR_EVENT_KERNEL))
		source.regs = source.user;
	if (!(set->sample_flags & ~PERFCTR_SAMPLE_PAUSED))
		sample = begin(&source, 0, &header);
	else if (set->sample_flags & PERFCTR_SAMPLE_ENTRY)
		sample = begin_with_entry(&source, &header);
	else
		sample = begin_long(&source, NULL, &header);
	if (sample)
		pctr_ring_commit(ring, sample, header);
	else
		atomic64_inc(&event->missed);
}

void pctr_sample_pass_on(struct counter *counter, struct perf_event *perf,
			 struct pt_regs *regs)
{
	struct set_sample sample = { .is_last = pctr_perf_reached_limit(perf) };
	struct counter_set *set = counter->set;

	/* Pairs with pctr_set_publish(). */
	if (!smp_load_acquire(&set->live) || READ_ONCE(set->must_end))
		return;
	if (pctr_counter_event(counter)->spec.flags & PERFCTR_EVENT_KERNEL)
		sample.in_kernel = !user_mode(regs);
	else
		regs = user_registers(regs);
	sample.ip = regs ? instruction_pointer(regs) : 0;
	set->ops.sample(set, &sample);
}

/*
 * Steps of the golden ratio from a random start are each as good as random, and
 * together spread more evenly, so a few hundred threads give a close estimate.
 */
void pctr_sample_stagger(struct counter *counter, struct perf_event *perf)
{
	struct ring *ring = counter->set->ring;
	u32 phase;

	/* If it is switched in meanwhile, one period has an odd length. */
	if (!ring || !is_sampling_event(perf) || pctr_perf_is_active(perf))
		return;
	phase = atomic_add_return(GOLDEN_RATIO_32,
				  &ring->phases[counter->event]);
	pctr_perf_set_period_left(
		perf, 1 + mul_u64_u32_shr(pctr_perf_period(perf), phase, 32));
}
