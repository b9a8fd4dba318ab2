// SPDX-License-Identifier: GPL-2.0
#include "snapshot.h"
#include "values.h"

void pctr_values_plan(struct counter_set *set)
{
	static const u32 no_sequence;
	struct target *target = set->targets[0];
	unsigned int i;

	if (!set->reads_unlocked || set->counts_kernel || set->overflow.armed)
		return;
	for (i = 0; i < set->nr_events; i++)
		if (target->counters[i].nr_perf_events != 1 ||
		    target->counters[i].base)
			return;
	set->sequence = set->page ? &set->page->user->sequence : &no_sequence;
	set->plain_counters = target->counters;
	set->plain_reader = target->task;
}

static bool may_read_own(struct counter_set *set)
{
	return set->targets[0]->task == current && set->reads_unlocked &&
	       !READ_ONCE(set->must_end);
}

/* The counted thread's own read, when every count is exact. It takes no lock. */
static bool read_own(struct counter_set *set, u64 *values)
{
	struct target *target = set->targets[0];
	bool exact;

	if (!may_read_own(set))
		return false;
	local_irq_disable();
	exact = READ_ONCE(set->live) &&
		!(unlikely(set->counts_kernel) ?
			  pctr_snapshot_read_here(target, values) :
			  pctr_target_read_here(target, values));
	local_irq_enable();
	return exact && pctr_values_are_still_live(set);
}

static noinline unsigned int read_locked(struct counter_set *set, u64 *values)
{
	const struct perfctr_count *counts;
	unsigned int i, status;

	pctr_set_lock(set);
	counts = pctr_set_read(set, 0);
	for (i = 0; i < set->nr_events; i++)
		values[i] = counts[i].value;
	status = pctr_set_announce_loss(set);
	pctr_set_unlock(set);
	return status;
}

unsigned int pctr_values_read(struct counter_set *set, u64 *values)
{
	return read_own(set, values) ? 0 : read_locked(set, values);
}

unsigned int pctr_values_read_software(struct counter_set *set, u64 *values)
{
	bool exact = false;

	if (may_read_own(set)) {
		local_irq_disable();
		exact = READ_ONCE(set->live) &&
			!pctr_target_read_software_here(set->targets[0],
							values);
		local_irq_enable();
	}
	return exact && pctr_values_are_still_live(set) ?
		       0 :
		       read_locked(set, values);
}

void pctr_values_read_one(struct counter_set *set, bool with_times,
			  struct perfctr_count *count)
{
	struct target *target = set->targets[0];
	bool done = false;

	if (pctr_target_is_here(target) && !READ_ONCE(set->must_end)) {
		local_irq_disable();
		done = READ_ONCE(set->live) &&
		       pctr_counter_read_alone(target->counters, with_times,
					       count);
		local_irq_enable();
	}
	if (done && pctr_values_are_still_live(set))
		return;
	pctr_set_lock(set);
	pctr_counter_check_children(target->counters);
	*count = *pctr_set_read(set, 0);
	pctr_set_announce_loss(set);
	pctr_set_unlock(set);
}
