// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "counter.h"
#include "hybrid.h"
#include "pages.h"
#include "sample.h"
#include "target.h"

/* What perf puts in hw.interrupts when it throttles an event. */
#define THROTTLED (~0ULL)

/* perf updates the two times one after the other, so a gap must persist. */
#define GAP_READS 3

void counter_overflow(struct perf_event *part, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct counter *counter = part->overflow_handler_context;
	struct cset *set = counter->set;

	/* A throttled event stays ACTIVE, so nothing else would show it. */
	if (unlikely(part->hw.interrupts == THROTTLED) &&
	    !overflow_suspends(set)) {
		counter_latch(counter, PERFCTR_STATUS_THROTTLED);
		atomic64_inc(&counter_event(counter)->throttled);
		if (counter->slot)
			pages_publish(counter);
	}
	if (set->ring)
		sample_take(counter, data, regs);
	else
		overflow_note(counter, part);
}

static int add_part(struct counter *counter, const struct core_pmu *pmu,
		    struct task_struct *task, int cpu)
{
	const struct event *event = counter_event(counter);
	struct cset *set = counter->set;
	struct perf_event_attr attr;
	struct perf_event *part;
	bool user_read;
	int error;

	user_read = set->pages && counter->event < set->nr_events &&
		    (!pmu || (cset_is_pinned(set) && set->pages->hardware));
	error = event_attr(set, event, pmu, &user_read, &attr);
	if (error)
		return error;
	/* The hook runs before the event is returned. */
	if (user_read) {
		u64 mask = GENMASK_ULL(pmu ? pmu->width - 1 : 63, 0);

		counter->mask = min_not_zero(counter->mask, mask);
		counter->slot = &set->pages->fast->slots[counter->event];
	}
	part = perf_event_create_kernel_counter(&attr, cpu, task,
						counter_overflow, counter);
	if (IS_ERR(part))
		return PTR_ERR(part);
	if (task && set->nr_targets > 1)
		sample_stagger(counter, part);
	if (!counter->nr_parts)
		WRITE_ONCE(counter->first_pmu, part->pmu);
	counter->parts[counter->nr_parts++] = part;
	return 0;
}

static int start_core(struct counter *counter, struct task_struct *task,
		      int cpu)
{
	const struct core_pmu *only = counter_event(counter)->only;
	unsigned int i, count = pmu_count();
	int error = -ENOENT;

	for (i = 0; i < count; i++) {
		const struct core_pmu *pmu = &core_pmus[i];

		if (!only || only == pmu) {
			error = add_part(counter, pmu, task, cpu);
			if (!error)
				continue;
			/* Intel's answer for a core type with no CPU online. */
			if (error == -ENOMEM &&
			    pmu_find_cpu(pmu, cpu_online_mask) >= nr_cpu_ids)
				error = -ENOENT;
			/* Either of these can mean that this type lacks it. */
			if (error != -ENOENT && error != -EINVAL)
				return error;
		}
		if (task)
			counter->missing_types |= BIT(i);
	}
	if (counter->nr_parts)
		return 0;
	if (task || count == 1)
		return error;
	counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	return 0;
}

static int start_system(struct counter *counter, int cpu)
{
	int error = add_part(counter, NULL, NULL, cpu);

	/* Drivers say either of these for a CPU that has no such unit. */
	return error == -ENODEV || error == -EINVAL ? 0 : error;
}

/*
 * On 6.1 a thread's software context points for good at the PMU whose event
 * created it, which must not be one that can be unloaded.
 */
static int start_ticks(struct counter *counter, const struct core_pmu *pmu,
		       struct task_struct *task, int cpu)
{
	struct perf_event *founder = NULL;
	int error;

	if (task && COMPAT_NR_CONTEXTS > 1) {
		founder = pmu_create_idle_software(task);
		if (IS_ERR(founder))
			return PTR_ERR(founder);
	}
	error = add_part(counter, pmu, task, cpu);
	if (founder)
		perf_event_release_kernel(founder);
	return error;
}

static int start_core_type_clock(struct counter *clock,
				 struct task_struct *task)
{
	unsigned int i, count = hybrid_needs_clock(clock) ? pmu_count() : 0;
	int error = 0;

	for (i = 0; !error && i < count; i++)
		error = start_ticks(clock, &core_pmus[i], task, -1);
	return error;
}

int counter_start(struct counter *counter, struct task_struct *task, int cpu)
{
	lockdep_assert_held(&counter->set->lock);
	switch (counter_event(counter)->kind) {
	case EVENT_CORE:
		return start_core(counter, task, cpu);
	case EVENT_TICKS:
		return start_ticks(counter, NULL, task, cpu);
	case EVENT_CORE_TYPE_CLOCK:
		return start_core_type_clock(counter, task);
	case EVENT_SYSTEM:
		return start_system(counter, cpu);
	default:
		return add_part(counter, NULL, task, cpu);
	}
}

bool counter_check_lost(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_parts; i++) {
		if (READ_ONCE(counter->parts[i]->state) ==
		    PERF_EVENT_STATE_ERROR) {
			counter_latch(counter, PERFCTR_STATUS_LOST);
			return true;
		}
	}
	return false;
}

bool counter_has_heirs(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_parts; i++)
		if (!list_empty(&counter->parts[i]->child_list) ||
		    atomic64_read(&counter->parts[i]->child_total_time_enabled))
			return true;
	return false;
}

bool counter_is_over(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_parts; i++)
		if (READ_ONCE(counter->parts[i]->state) >
			    PERF_EVENT_STATE_EXIT ||
		    !list_empty(&counter->parts[i]->child_list))
			return false;
	return true;
}

/* perf calls a part enabled while its thread is on other core types too. */
static bool was_on_other_types(struct counter *counter)
{
	return atomic_read(&counter->status) & PERFCTR_STATUS_PARTIAL &&
	       counter->set->target != PERFCTR_TARGET_CPUS &&
	       counter_event(counter)->kind == EVENT_CORE &&
	       counter->nr_parts && counter->nr_parts < pmu_count();
}

/*
 * The part made last is read first and disabled first, so that its enabled time
 * lies within the others'. Their running times then add up to at least as much.
 */
static void read_parts(struct counter *counter, struct perfctr_count *count)
{
	unsigned int i = counter->nr_parts;

	*count = (struct perfctr_count){};
	WRITE_ONCE(counter->set->reading, true);
	while (i--) {
		u64 enabled, running;

		count->value += perf_event_read_value(counter->parts[i],
						      &enabled, &running);
		count->time_running += running;
		if (i + 1 == counter->nr_parts || enabled < count->time_enabled)
			count->time_enabled = enabled;
	}
	WRITE_ONCE(counter->set->reading, false);
	count->time_running = min(count->time_running, count->time_enabled);
	if (was_on_other_types(counter))
		count->time_enabled =
			max(counter->enabled,
			    hybrid_time_enabled(counter, count->time_running));
}

static bool has_gap(struct counter *counter, struct perfctr_count *count)
{
	return count->time_running < count->time_enabled &&
	       !cset_is_pinned(counter->set);
}

/* What heirs have counted, as of read_parts(): those that left, or all. */
static u64 sum_heirs(struct counter *counter, bool all)
{
	struct perf_event *part, *copy;
	unsigned int i;
	u64 sum = 0;

	for (i = 0; cset_inherits(counter->set) && i < counter->nr_parts; i++) {
		part = counter->parts[i];
		mutex_lock(&part->child_mutex);
		sum += atomic64_read(&part->child_count);
		if (all)
			list_for_each_entry(copy, &part->child_list, child_list)
				sum += local64_read(&copy->count);
		mutex_unlock(&part->child_mutex);
	}
	return sum;
}

static u64 own_sum(struct counter *counter)
{
	return counter_is_in_step(counter) ? counter->base + counter->held :
					     counter_sum(counter);
}

/* Everything so far, with the base. */
static void read_total(struct counter *counter, struct perfctr_count *count)
{
	struct cset *set = counter->set;
	unsigned int reads = 0;

	do {
		read_parts(counter, count);
	} while (has_gap(counter, count) &&
		 !(atomic_read(&counter->status) &
		   (PERFCTR_STATUS_MULTIPLEXED | PERFCTR_STATUS_LOST)) &&
		 ++reads < GAP_READS);
	if (has_gap(counter, count))
		counter_latch(counter, set->flags & PERFCTR_SET_MULTIPLEX ?
					       PERFCTR_STATUS_MULTIPLEXED :
					       PERFCTR_STATUS_LOST);
	counter_check_lost(counter);
	counter->enabled = count->time_enabled;

	count->value += counter->base;
	count->time_enabled += counter->base_enabled;
	count->time_running += counter->base_running;
	if (set->origin == PERFCTR_ORIGIN_VPERFCTR && cset_inherits(set) &&
	    counter->nr_parts) {
		bool over = set->ended || target_has_left(target_of(counter));

		count->value = own_sum(counter);
		counter->children = sum_heirs(counter, over);
	} else if (counter_is_in_step(counter)) {
		count->value = own_sum(counter) + sum_heirs(counter, true);
	}
	/* Pairs with suspend(). Tested last, so that totals never step back. */
	if (smp_load_acquire(&counter->suspended))
		count->value = counter->frozen;
}

void counter_add_to(struct counter *counter, struct perfctr_count *count)
{
	struct perfctr_count total;

	lockdep_assert_held(&counter->set->lock);
	read_total(counter, &total);
	count->value += total.value;
	count->time_enabled += total.time_enabled;
	count->time_running += total.time_running;
	count->status |= atomic_read(&counter->status);
	count->nr_missing_types = hweight8(counter->missing_types);
}

void counter_disable(struct counter *counter)
{
	unsigned int i = counter->nr_parts;

	while (i--)
		perf_event_disable(counter->parts[i]);
}

void counter_enable(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_parts; i++)
		perf_event_enable(counter->parts[i]);
}

void counter_stop(struct counter *counter)
{
	struct perfctr_count total;

	lockdep_assert_held(&counter->set->lock);
	read_total(counter, &total);
	while (counter->nr_parts)
		perf_event_release_kernel(counter->parts[--counter->nr_parts]);
	counter->index = 0;
	counter->base = total.value;
	counter->base_enabled = total.time_enabled;
	counter->base_running = total.time_running;
}

void counter_visit(struct task_struct *task, counter_visit_fn *visit,
		   void *data)
{
	struct perf_event_context *context;
	struct perf_event *part;
	struct counter *counter;
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < COMPAT_NR_CONTEXTS; i++) {
		context = compat_context(task, i);
		if (!context)
			continue;
		list_for_each_entry_rcu(part, &context->event_list,
					event_entry) {
			counter = counter_of(part);
			if (counter)
				visit(counter, part, data);
		}
	}
	rcu_read_unlock();
}
