// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "policy.h"
#include "ring.h"
#include "sample.h"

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

struct moment {
	struct counter *counter;
	struct perf_sample_data *data;
	/* Where the thread is, and where it left user mode or NULL. */
	struct pt_regs *regs, *user;
};

static bool is_user_address(u64 address)
{
	return address < TASK_SIZE_MAX;
}

static struct pt_regs *user_registers(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER) ||
	    (current->in_execve && policy_exec_gained_privilege()))
		return NULL;
	regs = task_pt_regs(current);
	/* An NMI can come before they are all saved. */
	return is_user_address(instruction_pointer(regs)) ? regs : NULL;
}

static struct sample *begin(const struct moment *moment, unsigned int more,
			    struct perf_event_header *header)
{
	struct ring *ring = moment->counter->set->ring;
	struct sample *sample;

	*header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = moment->regs == moment->user ? PERF_RECORD_MISC_USER :
						       PERF_RECORD_MISC_KERNEL,
		.size = sizeof(*sample) + more * sizeof(u64),
	};
	sample = ring_reserve(ring, *header);
	if (!sample)
		return NULL;
	sample->identifier = moment->counter->event + 1;
	sample->ip = instruction_pointer(moment->regs);
	sample->pid = task_tgid_nr_ns(current, ring->pid_ns);
	sample->tid = task_pid_nr_ns(current, ring->pid_ns);
	sample->time = ktime_get_mono_fast_ns();
	sample->cpu = raw_smp_processor_id();
	sample->period = moment->data->period;
	return sample;
}

/* Returns the number of words, the count in front included. */
static unsigned int walk_stack(const struct moment *moment, u64 *chain)
{
	unsigned long frame, below = 0, caller;
	unsigned int count = 0;

	if (moment->regs != moment->user) {
		chain[++count] = PERF_CONTEXT_KERNEL;
		chain[++count] = instruction_pointer(moment->regs);
	}
	if (moment->user) {
		chain[++count] = PERF_CONTEXT_USER;
		chain[++count] = instruction_pointer(moment->user);
		frame = frame_pointer(moment->user);
		while (count <= PERFCTR_RING_MAX_FRAMES && frame > below) {
			below = frame;
			caller = arch_next_frame(moment->user, &frame);
			if (!caller || !is_user_address(caller))
				break;
			chain[++count] = caller;
		}
	}
	chain[0] = count;
	return count + 1;
}

/* Copies the user-mode branches, unless @to is NULL. Returns their number. */
static unsigned int copy_branches(const struct perf_sample_data *data,
				  struct perf_branch_entry *to)
{
	unsigned int i, count = 0;

	if (!(data->sample_flags & PERF_SAMPLE_BRANCH_STACK))
		return 0;
	for (i = 0; i < data->br_stack->nr; i++) {
		const struct perf_branch_entry *entry =
			&data->br_stack->entries[i];

		if (!is_user_address(entry->from) ||
		    !is_user_address(entry->to))
			continue;
		if (to)
			to[count] = *entry;
		if (++count == PERFCTR_RING_MAX_BRANCHES)
			break;
	}
	return count;
}

/* Apart, so that a plain sample does not pay for this stack frame. */
static noinline struct sample *begin_long(const struct moment *moment,
					  struct perf_event_header *header)
{
	unsigned int flags = moment->counter->set->sample_flags;
	unsigned int chain_words = 0, branch_words = 0, branches = 0;
	u64 chain[PERFCTR_RING_MAX_FRAMES + 2];
	struct sample *sample;

	if (flags & PERFCTR_SAMPLE_CALLCHAIN)
		chain_words = walk_stack(moment, chain);
	if (flags & PERFCTR_SAMPLE_BRANCHES) {
		branches = copy_branches(moment->data, NULL);
		branch_words = 1 + branches * sizeof(struct perf_branch_entry) /
					   sizeof(u64);
	}
	sample = begin(moment, chain_words + branch_words, header);
	if (!sample)
		return NULL;
	memcpy(sample->more, chain, chain_words * sizeof(u64));
	if (branch_words) {
		sample->more[chain_words] = branches;
		copy_branches(moment->data,
			      (void *)&sample->more[chain_words + 1]);
	}
	return sample;
}

void sample_take(struct counter *counter, struct perf_sample_data *data,
		 struct pt_regs *regs)
{
	struct moment moment = { counter, data, regs };
	struct event *event = counter_event(counter);
	struct cset *set = counter->set;
	struct perf_event_header header;
	struct sample *sample;

	if (READ_ONCE(set->ring->control->paused) ||
	    ring_has_all_samples(set->ring) || READ_ONCE(set->revoked))
		return;
	moment.user = user_registers(regs);
	/* The interrupt for a user-mode event can skid into the kernel. */
	if (!(event->spec.flags & PERFCTR_EVENT_KERNEL))
		moment.regs = moment.user;
	if (!moment.regs)
		sample = NULL;
	else if (set->sample_flags &
		 (PERFCTR_SAMPLE_CALLCHAIN | PERFCTR_SAMPLE_BRANCHES))
		sample = begin_long(&moment, &header);
	else
		sample = begin(&moment, 0, &header);
	if (sample)
		ring_commit(set->ring, sample, header);
	else
		atomic64_inc(&event->missed);
}
