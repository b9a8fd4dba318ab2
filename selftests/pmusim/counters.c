// SPDX-License-Identifier: GPL-2.0
/*
 * The registers, handled as arch/x86/events/core.c handles real ones: a counter
 * starts at minus its period, and interrupts when it passes zero.
 */
#include <linux/percpu.h>

#include "internal.h"

#define NR_FIXED 3
#define FIXED(n) (PMUSIM_COUNTERS + (n))
#define NR_REGISTERS FIXED(NR_FIXED)
#define REGISTER_MASK GENMASK_ULL(PMUSIM_WIDTH - 1, 0)
/* Left in a free register, so that a stale index cannot read right. */
#define POISON 0x5a5a5a5a5a5aULL
#define THROTTLED (~0ULL)

struct counter {
	struct perf_event *event;
	u64 value;
	bool overflowed;
};

struct bank {
	struct counter counters[NR_REGISTERS];
	/* Nothing counts while the driver is at work. */
	int disabled;
};

static DEFINE_PER_CPU(struct bank, banks);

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
	perf_event_update_userpage(event);
	return ended;
}

void counters_start(struct perf_event *event, int flags)
{
	if (WARN_ON_ONCE(!(event->hw.state & PERF_HES_STOPPED)))
		return;
	if (flags & PERF_EF_RELOAD)
		reload(event);
	event->hw.state = 0;
	perf_event_update_userpage(event);
}

void counters_stop(struct perf_event *event, int flags)
{
	event->hw.state |= PERF_HES_STOPPED;
	if (flags & PERF_EF_UPDATE && !(event->hw.state & PERF_HES_UPTODATE)) {
		counters_read(event);
		event->hw.state |= PERF_HES_UPTODATE;
	}
}

static void assign(struct perf_event *event, int index)
{
	counter_at(index)->event = event;
	event->hw.idx = index;
	event->hw.event_base_rdpmc =
		index < FIXED(0) ? index :
				   PMUSIM_RDPMC_FIXED | (index - FIXED(0));
}

static void vacate(struct perf_event *event)
{
	*counter_at(event->hw.idx) = (struct counter){ .value = POISON };
}

static int find_free(u64 code)
{
	int i;

	if (code == PMUSIM_REF_CYCLES)
		return counter_at(FIXED(2))->event ? -EAGAIN : FIXED(2);
	if (code == PMUSIM_CYCLES && !counter_at(FIXED(1))->event)
		return FIXED(1);
	for (i = 0; i < core_nr_counters(smp_processor_id()); i++)
		if (!counter_at(i)->event)
			return i;
	return -EAGAIN;
}

int counters_add(struct perf_event *event, int flags)
{
	int index = find_free(event->hw.config);

	if (index < 0)
		return index;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	assign(event, index);
	if (flags & PERF_EF_START)
		counters_start(event, PERF_EF_RELOAD);
	return 0;
}

void counters_del(struct perf_event *event, int flags)
{
	counters_stop(event, PERF_EF_UPDATE);
	vacate(event);
	perf_event_update_userpage(event);
}

void counters_move(void *unused)
{
	unsigned int i, count = core_nr_counters(smp_processor_id());
	struct perf_event *events[PMUSIM_COUNTERS];
	unsigned long running = 0;

	counters_disable(NULL);
	for (i = 0; i < count; i++) {
		events[i] = counter_at(i)->event;
		if (!events[i])
			continue;
		if (!(events[i]->hw.state & PERF_HES_STOPPED))
			running |= BIT(i);
		counters_stop(events[i], PERF_EF_UPDATE);
		vacate(events[i]);
	}
	for (i = 0; i < count; i++) {
		if (events[i])
			assign(events[i], (i + 1) % count);
		if (running & BIT(i))
			counters_start(events[i], PERF_EF_RELOAD);
	}
	counters_enable(NULL);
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
		data.sample_flags |= PERF_SAMPLE_BRANCH_STACK;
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
	if (!is_running(event) || event->hw.config != burst->code ||
	    event->attr.exclude_host)
		return false;
	if (burst->flags & PMUSIM_KERNEL_MODE)
		return !event->attr.exclude_kernel;
	return !event->attr.exclude_user;
}

int counters_count(const struct pmusim_burst *burst, struct pt_regs *regs)
{
	struct counter *counter;
	int i, seen = 0;

	if (this_cpu_read(banks.disabled))
		return 0;
	counters_disable(NULL);
	for (i = 0; i < NR_REGISTERS; i++) {
		counter = counter_at(i);
		if (!sees(counter->event, burst))
			continue;
		counter->value += burst->count;
		counter->overflowed |= counter->value > REGISTER_MASK;
		counter->value &= REGISTER_MASK;
		seen++;
	}
	for (i = 0; i < NR_REGISTERS && !(burst->flags & PMUSIM_LATE); i++) {
		counter = counter_at(i);
		if (counter->overflowed && is_running(counter->event))
			interrupt(counter->event,
				  burst->flags & PMUSIM_THROTTLE, regs);
	}
	counters_enable(NULL);
	return seen;
}

static u32 excludes_of(const struct perf_event_attr *attr)
{
	return attr->exclude_user * PMUSIM_EXCLUDE_USER |
	       attr->exclude_kernel * PMUSIM_EXCLUDE_KERNEL |
	       attr->exclude_hv * PMUSIM_EXCLUDE_HV |
	       attr->exclude_host * PMUSIM_EXCLUDE_HOST |
	       attr->exclude_guest * PMUSIM_EXCLUDE_GUEST;
}

int counters_show(struct pmusim_setting *setting)
{
	const struct perf_event *event;
	int i;

	for (i = 0; i < NR_REGISTERS; i++) {
		event = counter_at(i)->event;
		if (!event || event->hw.config != setting->code)
			continue;
		setting->rdpmc = event->hw.event_base_rdpmc;
		setting->excludes = excludes_of(&event->attr);
		setting->pinned = event->attr.pinned;
		setting->config = event->attr.config;
		setting->config1 = event->attr.config1;
		setting->period = event->attr.sample_period;
		setting->branch_sample_type = event->attr.branch_sample_type;
		return 0;
	}
	return -ENOENT;
}

int counters_rdpmc(u64 *value)
{
	u64 index = *value;

	if (atomic_read(&current->mm->context.perf_rdpmc_allowed) <= 0)
		return -EPERM;
	if (index - PMUSIM_RDPMC_FIXED < NR_FIXED)
		index = FIXED(index - PMUSIM_RDPMC_FIXED);
	else if (index >= core_nr_counters(smp_processor_id()))
		return -EINVAL;
	*value = READ_ONCE(counter_at(index)->value);
	return 0;
}
