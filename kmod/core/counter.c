// SPDX-License-Identifier: GPL-2.0
#include "counter.h"
#include "group.h"
#include "hybrid.h"
#include "page.h"
#include "sample.h"
#include "target.h"

/* perf updates the two times one after the other, so a gap must persist. */
#define GAP_READS 3

/* Newer kernels stop its whole group, and tell only the one that overflowed. */
static void latch_throttled(struct counter *throttled)
{
	struct counter *counters = pctr_counter_first(throttled);
	unsigned int i = 0, end;

	while ((end = pctr_group_end(throttled->set, i)) <= throttled->event)
		i = end;
	for (; i < end; i++) {
		pctr_counter_latch(&counters[i], PERFCTR_STATUS_THROTTLED);
		if (counters[i].slot)
			pctr_page_publish(&counters[i]);
	}
}

void pctr_counter_overflow(struct perf_event *perf,
			   struct perf_sample_data *data, struct pt_regs *regs)
{
	struct counter *counter = pctr_counter_of(perf);
	struct counter_set *set = counter->set;

	if (unlikely(pctr_perf_is_throttled(perf)) &&
	    !pctr_overflow_suspends(set)) {
		atomic64_inc(&pctr_counter_event(counter)->throttled);
		latch_throttled(counter);
	}
	if (set->ring)
		pctr_sample_take(counter, data, regs);
	else if (set->ops.sample)
		pctr_sample_pass_on(counter, perf, regs);
	else
		pctr_overflow_note(counter, perf);
}

static int add_perf_event(struct counter *counter, const struct core_pmu *pmu,
			  struct task_struct *task, int cpu)
{
	const struct event *event = pctr_counter_event(counter);
	struct counter_set *set = counter->set;
	struct perf_event_attr attr;
	struct perf_event *perf;
	bool user_read;
	int error;

	user_read = set->page && counter->event < set->nr_events &&
		    (!pmu || (set->page->hardware &&
			      (pctr_set_is_pinned(set) ||
			       set->options & SET_BEHAVES_AS_PERF)));
	error = pctr_event_attr(set, event, pmu, &user_read, &attr);
	if (error)
		return error;
	/* The hook runs before the event is returned. */
	if (user_read) {
		u64 mask = GENMASK_ULL(pmu ? pmu->width - 1 : 63, 0);

		counter->mask = min_not_zero(counter->mask, mask);
		counter->slot = &set->page->user->slots[counter->event];
	}
	perf = pctr_group_create(counter, pmu, &attr, task, cpu);
	if (IS_ERR(perf))
		return PTR_ERR(perf);
	if (task && set->nr_targets > 1)
		pctr_sample_stagger(counter, perf);
	if (!counter->nr_perf_events)
		WRITE_ONCE(counter->first_pmu, pctr_perf_pmu(perf));
	counter->perf_events[counter->nr_perf_events++] = perf;
	if (user_read && pmu)
		pctr_page_offer_event(set->page, perf);
	return pctr_perf_charge(perf, GFP_KERNEL) ? 0 : -ENOMEM;
}

static int start_core(struct counter *counter, struct task_struct *task,
		      int cpu)
{
	const struct core_pmu *only = pctr_counter_event(counter)->only;
	unsigned int i, count = pctr_pmu_count();
	int error = -ENOENT;

	if (pctr_counter_event(counter)->is_ambiguous)
		pctr_counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	for (i = 0; i < count; i++) {
		const struct core_pmu *pmu = pctr_pmu_in_fork_order(i, count);

		if (!only || only == pmu) {
			error = add_perf_event(counter, pmu, task, cpu);
			if (!error)
				continue;
			/* Intel's answer for a core type with no CPU online. */
			if (error == -ENOMEM &&
			    pctr_pmu_find_cpu(pmu, cpu_online_mask) >=
				    nr_cpu_ids)
				error = -ENOENT;
			/* Either of these can mean that this type lacks it. */
			if (error != -ENOENT && error != -EINVAL)
				return error;
		}
		if (task)
			counter->missing_types |= BIT(pmu - pctr_core_pmus);
	}
	if (counter->nr_perf_events)
		return 0;
	if (task || count == 1)
		return error;
	pctr_counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	return 0;
}

static int start_system(struct counter *counter, int cpu)
{
	int error = add_perf_event(counter, NULL, NULL, cpu);

	/* Drivers say either of these for a CPU that has no such unit. */
	return error == -ENODEV || error == -EINVAL ? 0 : error;
}

/*
 * Where a thread has a software context, that points for good at the PMU whose
 * event created it, which must not be one that can be unloaded.
 */
static int start_tsc(struct counter *counter, const struct core_pmu *pmu,
		     struct task_struct *task, int cpu)
{
	struct perf_event *dummy = NULL;
	int error;

	if (task && COMPAT_NR_CONTEXTS > 1) {
		dummy = pctr_pmu_create_idle_software(task);
		if (IS_ERR(dummy))
			return PTR_ERR(dummy);
	}
	error = add_perf_event(counter, pmu, task, cpu);
	if (dummy)
		perf_event_release_kernel(dummy);
	return error;
}

static int start_core_type_clock(struct counter *clock,
				 struct task_struct *task)
{
	unsigned int i,
		count = pctr_hybrid_needs_clock(clock) ? pctr_pmu_count() : 0;
	int error = 0;

	for (i = 0; !error && i < count; i++)
		error = start_tsc(clock, &pctr_core_pmus[i], task, -1);
	return error;
}

int pctr_counter_start(struct counter *counter, struct task_struct *task,
		       int cpu)
{
	lockdep_assert_held(&counter->set->lock);
	switch (pctr_counter_event(counter)->kind) {
	case EVENT_CORE:
		return start_core(counter, task, cpu);
	case EVENT_TSC:
		return start_tsc(counter, NULL, task, cpu);
	case EVENT_CORE_TYPE_CLOCK:
		return start_core_type_clock(counter, task);
	case EVENT_SYSTEM:
		return start_system(counter, cpu);
	default:
		return add_perf_event(counter, NULL, task, cpu);
	}
}

static bool has_failed(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (pctr_perf_is_in_error(counter->perf_events[i]) ||
		    pctr_perf_is_revoked(counter->perf_events[i]))
			return true;
	return false;
}

/* A CPU that goes offline breaks up its groups, and only a leader remembers. */
static bool former_leader_has_failed(struct counter *counter)
{
	if (counter->set->target != PERFCTR_TARGET_CPUS ||
	    pctr_counter_event(counter)->kind != EVENT_CORE)
		return false;
	while (counter->event &&
	       pctr_counter_event(counter)->spec.flags & PERFCTR_EVENT_GROUPED)
		if (has_failed(--counter))
			return true;
	return false;
}

bool pctr_counter_check_lost(struct counter *counter)
{
	if (!has_failed(counter) && !former_leader_has_failed(counter))
		return false;
	pctr_counter_latch(counter, PERFCTR_STATUS_LOST);
	return true;
}

void pctr_counter_check_children(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (pctr_perf_has_failed_child(counter->perf_events[i]))
			pctr_counter_latch(counter, PERFCTR_STATUS_LOST);
}

bool pctr_counter_retry(struct counter *counter)
{
	unsigned int i;

	if (!counter->nr_perf_events)
		return false;
	for (i = 0; i < counter->nr_perf_events; i++)
		if (pctr_perf_is_in_error(counter->perf_events[i]) &&
		    !pctr_perf_is_sibling(counter->perf_events[i]))
			perf_event_enable(counter->perf_events[i]);
	if (atomic_fetch_andnot(PERFCTR_STATUS_LOST, &counter->status) &
		    PERFCTR_STATUS_LOST &&
	    counter->slot)
		pctr_target_wake(pctr_target_of(counter));
	return true;
}

bool pctr_counter_awaits_exec(struct counter *counter)
{
	return counter->nr_perf_events &&
	       counter->perf_events[0]->attr.enable_on_exec;
}

void pctr_counter_set_limit(struct counter *counter, int limit)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		pctr_perf_set_limit(counter->perf_events[i], limit);
}

bool pctr_counter_has_children(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (pctr_perf_has_children(counter->perf_events[i]))
			return true;
	return false;
}

bool pctr_counter_has_waiting_child(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (pctr_perf_has_waiting_child(counter->perf_events[i]))
			return true;
	return false;
}

bool pctr_counter_is_over(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (!pctr_perf_is_over(counter->perf_events[i]))
			return false;
	return true;
}

/* perf calls a perf event enabled while its thread is on other core types too. */
static bool was_on_other_types(struct counter *counter)
{
	return atomic_read(&counter->status) & PERFCTR_STATUS_PARTIAL &&
	       counter->set->target != PERFCTR_TARGET_CPUS &&
	       !(counter->set->options & SET_BEHAVES_AS_PERF) &&
	       pctr_counter_event(counter)->kind == EVENT_CORE &&
	       counter->nr_perf_events &&
	       counter->nr_perf_events < pctr_pmu_count();
}

/*
 * The perf event made last is read, disabled and removed first, so that its enabled time
 * lies within the others'. Their running times then add up to at least as much.
 */
static void read_perf_events(struct counter *counter,
			     struct perfctr_count *count)
{
	unsigned int i = counter->nr_perf_events;

	*count = (struct perfctr_count){};
	WRITE_ONCE(counter->set->reading, true);
	while (i--) {
		struct perfctr_count own;

		pctr_perf_read(counter->perf_events[i], &own);
		count->value += own.value;
		count->time_running += own.time_running;
		if (i + 1 == counter->nr_perf_events ||
		    own.time_enabled < count->time_enabled)
			count->time_enabled = own.time_enabled;
		if (own.status)
			pctr_counter_latch(counter, own.status);
	}
	WRITE_ONCE(counter->set->reading, false);
	count->time_running = min(count->time_running, count->time_enabled);
	if (was_on_other_types(counter))
		count->time_enabled = max(
			counter->enabled,
			pctr_hybrid_time_enabled(counter, count->time_running));
}

bool pctr_counter_read_alone(struct counter *counter, bool with_times,
			     struct perfctr_count *count)
{
	struct fast_page *page = counter->set->page;
	u32 sequence = page ? READ_ONCE(page->user->sequence) : 0;
	unsigned int i = counter->nr_perf_events;
	u64 enabled = 0, running = 0;

	*count = (struct perfctr_count){ .time_enabled = U64_MAX };
	while (i--) {
		struct perf_event *perf = counter->perf_events[i];

		if (!pctr_perf_add_past_children(perf, count))
			return false;
		if (with_times)
			pctr_perf_times(perf, &enabled, &running);
		count->time_enabled =
			min(count->time_enabled,
			    enabled + pctr_perf_past_children_enabled(perf));
		count->time_running += running;
	}
	count->value += pctr_counter_read_here(counter);
	count->time_running = min(count->time_running, count->time_enabled);
	count->status = atomic_read(&counter->status);
	/* An NMI during the read may have published half of it. */
	if (counter->slot && READ_ONCE(page->user->sequence) != sequence)
		pctr_page_publish(counter);
	return true;
}

void pctr_counter_last_times(struct counter *counter, u64 *enabled,
			     u64 *running)
{
	unsigned int i, count = counter->nr_perf_events;

	*enabled = pctr_perf_enabled_at(counter->perf_events[count - 1],
					counter->shown);
	*running = 0;
	for (i = 0; i < count; i++)
		*running += pctr_perf_last_running(counter->perf_events[i]);
}

static bool has_gap(struct counter *counter, struct perfctr_count *count)
{
	return count->time_running < count->time_enabled &&
	       !pctr_set_is_pinned(counter->set);
}

/* What children have counted, as of read_perf_events(): those that left, or all. */
static u64 sum_children(struct counter *counter, bool all)
{
	struct perfctr_count children;
	unsigned int i;
	u64 sum = 0;

	if (!pctr_set_inherits(counter->set))
		return 0;
	for (i = 0; i < counter->nr_perf_events; i++) {
		pctr_perf_sum_children(counter->perf_events[i], all, &children);
		sum += children.value;
		if (children.status)
			pctr_counter_latch(counter, children.status);
	}
	return sum;
}

/* Its CPU has gone offline, and the others of its package or die count on. */
static bool has_left_its_scope(struct counter *counter)
{
	return pctr_counter_event(counter)->scope && counter->nr_perf_events &&
	       pctr_perf_is_detached(counter->perf_events[0]) &&
	       !pctr_perf_is_revoked(counter->perf_events[0]);
}

static u64 own_sum(struct counter *counter)
{
	return pctr_counter_uses_snapshot(counter) ?
		       counter->base + counter->snapshot :
		       pctr_counter_sum(counter);
}

/* Everything so far, with the base. */
static void read_total(struct counter *counter, struct perfctr_count *count)
{
	struct counter_set *set = counter->set;
	unsigned int reads = 0;

	do {
		read_perf_events(counter, count);
	} while (has_gap(counter, count) &&
		 !(atomic_read(&counter->status) &
		   (PERFCTR_STATUS_MULTIPLEXED | PERFCTR_STATUS_LOST)) &&
		 ++reads < GAP_READS);
	if (has_gap(counter, count))
		pctr_counter_latch(counter, set->flags & PERFCTR_SET_MULTIPLEX ?
						    PERFCTR_STATUS_MULTIPLEXED :
						    PERFCTR_STATUS_LOST);
	pctr_counter_check_lost(counter);
	if (has_left_its_scope(counter))
		pctr_counter_latch(counter, PERFCTR_STATUS_PARTIAL);
	counter->enabled = count->time_enabled;

	count->value += counter->base;
	count->time_enabled += counter->base_enabled;
	count->time_running += counter->base_running;
	if (pctr_set_splits_children(set) && counter->nr_perf_events) {
		bool over = set->ended ||
			    pctr_target_has_left(pctr_target_of(counter));

		count->value = own_sum(counter);
		counter->children = sum_children(counter, over);
	} else if (pctr_counter_uses_snapshot(counter)) {
		count->value = own_sum(counter) + sum_children(counter, true);
	}
	/* Pairs with suspend(). Tested last, so that totals never step back. */
	if (smp_load_acquire(&counter->suspended))
		count->value = counter->frozen;
}

void pctr_counter_add_to(struct counter *counter, struct perfctr_count *count)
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

void pctr_counter_disable(struct counter *counter)
{
	unsigned int i = counter->nr_perf_events;

	while (i--)
		perf_event_disable(counter->perf_events[i]);
}

void pctr_counter_enable(struct counter *counter)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		perf_event_enable(counter->perf_events[i]);
}

/* The one that its page keeps has been disabled, and so holds no counter. */
static void let_go(struct counter_set *set, struct perf_event *perf)
{
	if (set->page && perf == set->page->rdpmc_event)
		pctr_perf_clear_context(perf);
	else
		perf_event_release_kernel(perf);
}

void pctr_counter_stop(struct counter *counter)
{
	struct perfctr_count total;

	lockdep_assert_held(&counter->set->lock);
	read_total(counter, &total);
	while (counter->nr_perf_events)
		let_go(counter->set,
		       counter->perf_events[--counter->nr_perf_events]);
	counter->index = 0;
	counter->base = total.value;
	counter->base_enabled = total.time_enabled;
	counter->base_running = total.time_running;
}

static void visit_contexts(struct task_struct *task, bool removed_too,
			   counter_visit_fn_t *visit, void *data)
{
	struct perf_event_context *context;
	struct perf_event *perf;
	struct counter *counter;
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < COMPAT_NR_CONTEXTS; i++) {
		context = compat_context(task, i);
		if (!context)
			continue;
		pctr_perf_for_each(perf, context) {
			counter = pctr_counter_of(perf);
			/* One that its user has disabled looks like a removed one. */
			if (counter &&
			    (removed_too || !compat_was_removed(perf) ||
			     counter->set->options & SET_STARTS_OFF))
				visit(counter, perf, data);
		}
	}
	rcu_read_unlock();
}

void pctr_counter_visit(struct task_struct *task, counter_visit_fn_t *visit,
			void *data)
{
	visit_contexts(task, false, visit, data);
}

void pctr_counter_visit_all(struct task_struct *task, counter_visit_fn_t *visit,
			    void *data)
{
	visit_contexts(task, true, visit, data);
}

/* If the thread were preempted, perf could give its context to a relative. */
void pctr_counter_visit_current(counter_visit_fn_t *visit, void *data)
{
	preempt_disable();
	pctr_counter_visit(current, visit, data);
	preempt_enable();
}
