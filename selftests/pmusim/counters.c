// SPDX-License-Identifier: GPL-2.0
/*
 * The registers, handled as arch/x86/events/core.c handles real ones: a counter
 * starts at minus its period, and interrupts when it passes zero.
 */
#include <linux/percpu.h>

#include "internal.h"

#define REGISTER_MASK GENMASK_ULL(PMUSIM_WIDTH - 1, 0)
#define THROTTLED (~0ULL)

struct counter {
	struct perf_event *event;
	u64 value;
	bool overflowed;
};

struct bank {
	struct counter counters[PMUSIM_COUNTERS];
	/* Nothing counts while the driver is at work. */
	int disabled;
};

static DEFINE_PER_CPU(struct bank, banks);

static bool hides_changes;

void counters_hide_changes(bool hide)
{
	WRITE_ONCE(hides_changes, hide);
}

static void announce(struct perf_event *event)
{
	if (!READ_ONCE(hides_changes))
		perf_event_update_userpage(event);
}

static struct counter *counter_at(int index)
{
	return &this_cpu_ptr(&banks)->counters[index];
}

void counters_disable(struct pmu *pmu)
{
	this_cpu_inc(banks.disabled);
	barrier();
}

void counters_enable(struct pmu *pmu)
{
	barrier();
	this_cpu_dec(banks.disabled);
}

void counters_read(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 before, now, delta;

	/* An NMI may read and reload the counter in between. */
	do {
		before = local64_read(&hw->prev_count);
		now = READ_ONCE(counter_at(hw->idx)->value);
	} while (local64_cmpxchg(&hw->prev_count, before, now) != before);
	delta = (now - before) & REGISTER_MASK;
	local64_add(delta, &event->count);
	local64_sub(delta, &hw->period_left);
}

/* Returns whether a period has ended. */
static bool reload(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	s64 left = local64_read(&hw->period_left);
	s64 period = hw->sample_period;
	bool ended = left <= 0;

	if (ended) {
		left = left <= -period ? period : left + period;
		local64_set(&hw->period_left, left);
		hw->last_period = period;
	}
	left = min_t(s64, left, MAX_PERIOD);
	local64_set(&hw->prev_count, -left);
	counter_at(hw->idx)->value = -left & REGISTER_MASK;
	counter_at(hw->idx)->overflowed = false;
	announce(event);
	return ended;
}

void counters_start(struct perf_event *event, int flags)
{
	if (WARN_ON_ONCE(!(event->hw.state & PERF_HES_STOPPED)))
		return;
	if (flags & PERF_EF_RELOAD)
		reload(event);
	event->hw.state = 0;
	announce(event);
}

void counters_stop(struct perf_event *event, int flags)
{
	event->hw.state |= PERF_HES_STOPPED;
	if (flags & PERF_EF_UPDATE && !(event->hw.state & PERF_HES_UPTODATE)) {
		counters_read(event);
		event->hw.state |= PERF_HES_UPTODATE;
	}
}

int counters_add(struct perf_event *event, int flags)
{
	int index = 0;

	while (counter_at(index)->event)
		if (++index == PMUSIM_COUNTERS)
			return -EAGAIN;
	counter_at(index)->event = event;
	event->hw.idx = index;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		counters_start(event, PERF_EF_RELOAD);
	return 0;
}

void counters_del(struct perf_event *event, int flags)
{
	counters_stop(event, PERF_EF_UPDATE);
	*counter_at(event->hw.idx) = (struct counter){};
	announce(event);
}

#define NR_BRANCHES (PMUSIM_USER_BRANCHES + 2)

static void record_branches(struct perf_branch_stack *stack)
{
	struct perf_branch_entry *entry = stack->entries;
	u64 kernel = (unsigned long)record_branches;
	unsigned int i;

	stack->nr = NR_BRANCHES;
	*entry++ = (struct perf_branch_entry){ .from = PMUSIM_BRANCH_FROM,
					       .to = kernel };
	for (i = 0; i < PMUSIM_USER_BRANCHES; i++)
		*entry++ = (struct perf_branch_entry){
			.from = PMUSIM_BRANCH_FROM + i,
			.to = PMUSIM_BRANCH_TO + i,
		};
	*entry = (struct perf_branch_entry){ .from = kernel,
					     .to = PMUSIM_BRANCH_TO };
}

/* perf_event_overflow() is not exported, so this calls the handler itself. */
static void interrupt(struct perf_event *event, bool throttle,
		      struct pt_regs *regs)
{
	union {
		struct perf_branch_stack stack;
		u8 room[sizeof(struct perf_branch_stack) +
			NR_BRANCHES * sizeof(struct perf_branch_entry)];
	} branches = {};
	struct perf_sample_data data;

	counters_read(event);
	perf_sample_data_init(&data, 0, event->hw.last_period);
	if (!reload(event) || !is_sampling_event(event))
		return;
	if (has_branch_stack(event)) {
		record_branches(&branches.stack);
		data.br_stack = &branches.stack;

#ifdef HAVE_PERF_SAMPLE_FLAGS
		data.sample_flags |= PERF_SAMPLE_BRANCH_STACK;
#endif
	}
	if (throttle)
		event->hw.interrupts = THROTTLED;
	event->overflow_handler(event, &data, regs);
	if (throttle)
		counters_stop(event, 0);
}

static bool is_running(const struct perf_event *event)
{
	return event && !(event->hw.state & PERF_HES_STOPPED);
}

static bool sees(const struct perf_event *event,
		 const struct pmusim_burst *burst)
{
	return is_running(event) && event->hw.config == burst->code &&
	       !event->attr.exclude_user;
}

int counters_count(const struct pmusim_burst *burst, struct pt_regs *regs)
{
	struct counter *counter;
	int i, seen = 0;

	if (this_cpu_read(banks.disabled))
		return 0;
	counters_disable(NULL);
	for (i = 0; i < PMUSIM_COUNTERS; i++) {
		counter = counter_at(i);
		if (!sees(counter->event, burst))
			continue;
		counter->value += burst->count;
		counter->overflowed |= counter->value > REGISTER_MASK;
		counter->value &= REGISTER_MASK;
		seen++;
	}
	for (i = 0; i < PMUSIM_COUNTERS && !(burst->flags & PMUSIM_LATE); i++) {
		counter = counter_at(i);
		if (counter->overflowed && is_running(counter->event))
			interrupt(counter->event,
				  burst->flags & PMUSIM_THROTTLE, regs);
	}
	counters_enable(NULL);
	return seen;
}
