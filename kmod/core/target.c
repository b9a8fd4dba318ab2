// SPDX-License-Identifier: GPL-2.0
#include "cgroups.h"
#include "fit.h"
#include "group.h"
#include "hotplug.h"
#include "page.h"
#include "rows.h"
#include "snapshot.h"
#include "target.h"

void pctr_target_latch(struct target *target, unsigned int status)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_counters; i++)
		pctr_counter_latch(&target->counters[i], status);
}

static bool pctr_target_on_change(struct watch *watch, enum watch_change change)
{
	struct target *target = container_of(watch, struct target, watch);
	struct counter_set *set = target->set;
	bool suspended = pctr_overflow_suspends(set) &&
			 READ_ONCE(set->overflow.sent);
	bool stays = !(set->flags & PERFCTR_SET_END_ON_EXEC);

	WRITE_ONCE(set->overflow.armed, false);
	if (change == WATCH_EXEC && stays) {
		/* The handler that would have resumed the counters is gone. */
		if (suspended)
			pctr_target_latch(target, PERFCTR_STATUS_LOST);
		return false;
	}
	if (change == WATCH_PRIVILEGED_EXEC && stays)
		pctr_target_latch(target, PERFCTR_STATUS_CUT);
	WRITE_ONCE(target->gone, true);
	pctr_set_reap_later(set);
	return true;
}

struct target *pctr_target_alloc(struct counter_set *set,
				 struct task_struct *task, int cpu)
{
	struct target *target;
	unsigned int i;

	target = kzalloc(struct_size(target, counters, set->nr_counters),
			 GFP_KERNEL_ACCOUNT);
	if (!target)
		return NULL;
	target->set = set;
	target->cpu = cpu;
	if (task) {
		target->task = get_task_struct(task);
		target->pid = get_task_pid(task, PIDTYPE_PID);
	}
	for (i = 0; i < set->nr_counters; i++) {
		target->counters[i].set = set;
		target->counters[i].event = i;
	}
	return target;
}

void pctr_target_free(struct target *target)
{
	if (target->task)
		put_task_struct(target->task);
	put_pid(target->pid);
	kfree(target);
}

void pctr_target_carry_on(struct target *target,
			  const struct perfctr_count *counts)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_events; i++) {
		target->counters[i].base = counts[i].value;
		atomic_or(counts[i].status, &target->counters[i].status);
	}
}

/*
 * When all of a context is inherited, perf swaps those of parent and child
 * instead of switching them. To tell a thread's own counts from its
 * children's, a set keeps an event that is not inherited in each context.
 */
static int prevent_context_swap(struct target *target)
{
	struct perf_event *event = pctr_pmu_create_idle_software(target->task);

	if (IS_ERR(event))
		return PTR_ERR(event);
	target->swap_blockers[0] = event;
	if (COMPAT_NR_CONTEXTS == 1 || !pctr_pmu_count())
		return 0;
	event = pctr_pmu_create_idle_hardware(target->task);
	if (IS_ERR(event))
		return PTR_ERR(event);
	target->swap_blockers[1] = event;
	return 0;
}

/*
 * Several CPUs share an uncore unit. Either its driver moves each event to one of
 * them, or its PMU has a scope that says which they are.
 */
static void release_if_duplicate(struct target *target, struct counter *counter)
{
	struct perf_event *perf = counter->perf_events[0];
	const struct cpumask *cpus = compat_scope_cpus(
		pctr_counter_event(counter)->scope, pctr_perf_cpu(perf));
	struct counter_set *set = target->set;
	unsigned int i;

	for (i = 0; i < set->nr_targets; i++) {
		struct counter *other =
			&set->targets[i]->counters[counter->event];

		if (other != counter && other->nr_perf_events &&
		    cpumask_test_cpu(pctr_perf_cpu(other->perf_events[0]),
				     cpus)) {
			counter->nr_perf_events = 0;
			perf_event_release_kernel(perf);
			return;
		}
	}
}

static int start_counter(struct target *target, struct counter *counter)
{
	int error = pctr_counter_start(counter, target->task, target->cpu);

	if (counter->nr_perf_events &&
	    pctr_counter_event(counter)->kind == EVENT_SYSTEM)
		release_if_duplicate(target, counter);
	if (!error && pctr_counter_check_lost(counter) &&
	    !(target->set->options & SET_PINS))
		error = -EBUSY;
	return error;
}

static int start_groups(struct target *target, struct perfctr_set_reply *why)
{
	struct counter_set *set = target->set;
	unsigned int first, end, i;

	if (set->flags & PERFCTR_SET_START_ON_EXEC)
		return 0;
	for (first = 0; first < set->nr_events; first = end) {
		end = pctr_group_end(set, first);
		for (i = first; i + 1 < end; i++) {
			pctr_group_enable(&target->counters[i], GROUP_LEADERS);
			if (pctr_counter_check_lost(&target->counters[i])) {
				why->event = end;
				return pctr_refuse(why,
						   PERFCTR_REASON_NO_COUNTER);
			}
		}
	}
	return 0;
}

/* Each event has been counting while the later ones were made. */
static void zero_at_snapshot(struct target *target)
{
	unsigned int i;

	pctr_snapshot_take(target);
	for (i = 0; i < target->set->nr_events; i++)
		if (pctr_counter_uses_snapshot(&target->counters[i]))
			target->counters[i].base -=
				target->counters[i].snapshot;
}

static bool has_come_online(const struct target *target)
{
	return target->generation != pctr_hotplug_generation(target->cpu);
}

int pctr_target_start(struct target *target, struct perfctr_set_reply *why)
{
	struct counter_set *set = target->set;
	unsigned int i;
	int error = 0;

	lockdep_assert_held(&set->lock);
	if (!target->task) {
		target->generation = pctr_hotplug_generation(target->cpu);
		if (!cpu_active(target->cpu))
			return 0;
	} else if (pctr_watch_add(&target->watch, target->task,
				  pctr_target_on_change)) {
		target->gone = true;
		return pctr_refuse(why, PERFCTR_REASON_NO_THREAD);
	}
	target->started = true;
	if (pctr_set_splits_children(set))
		error = prevent_context_swap(target);
	for (i = 0; !error && i < set->nr_counters; i++) {
		error = start_counter(target, &target->counters[i]);
		if (error == -ENODEV && !target->task &&
		    (!cpu_active(target->cpu) || has_come_online(target)))
			return 0;
		if (error) {
			why->event = i < set->nr_events ? i + 1 : 0;
			error = pctr_event_refuse(set, &set->events[i], error,
						  why);
		}
	}
	if (!error)
		error = start_groups(target, why);
	if (!error && target->task)
		error = pctr_fit_thread(target, why);
	if (error) {
		target->gone = error == -ESRCH;
		pctr_target_stop(target);
		return error;
	}
	if (set->reads_snapshots)
		zero_at_snapshot(target);
	if (set->cgroups)
		pctr_cgroups_attach(target);
	return 0;
}

int pctr_target_check_coverage(struct counter_set *set,
			       struct perfctr_set_reply *why)
{
	unsigned int event, i, started, perf_events;

	for (event = 0; event < set->nr_events; event++) {
		for (i = 0, started = 0, perf_events = 0; i < set->nr_targets;
		     i++) {
			started += set->targets[i]->started;
			perf_events +=
				set->targets[i]->counters[event].nr_perf_events;
		}
		if (started && !perf_events) {
			why->event = event + 1;
			return pctr_refuse(why, PERFCTR_REASON_UNSUPPORTED);
		}
	}
	return 0;
}

void pctr_target_add_to(struct target *target, struct perfctr_count *counts)
{
	unsigned int i;

	if (target->set->reads_snapshots)
		pctr_snapshot_take(target);
	for (i = 0; i < target->set->nr_events; i++)
		pctr_counter_add_to(&target->counters[i], &counts[i]);
}

void pctr_target_refresh_here(struct target *target)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_events; i++) {
		struct counter *counter = &target->counters[i];

		pctr_counter_read_here(counter);
		if (counter->slot)
			pctr_page_publish(counter);
	}
}

unsigned int pctr_target_read_here(struct target *target, u64 *values)
{
	struct counter *counter = target->counters;
	struct counter *end = counter + target->set->nr_events;
	struct fast_page *page = target->set->page;
	u32 sequence = page ? READ_ONCE(page->user->sequence) : 0;
	unsigned int status = 0;

	for (; counter < end; counter++) {
		*values++ = pctr_counter_read_here(counter);
		status |= atomic_read(&counter->status);
	}
	/* A read leaves the page true, unless an NMI published half of it. */
	if (page && READ_ONCE(page->user->sequence) != sequence)
		pctr_target_refresh_here(target);
	return status;
}

unsigned int pctr_target_read_software_here(struct target *target, u64 *values)
{
	unsigned int i, status = 0;

	for (i = 0; i < target->set->nr_events; i++) {
		if (target->set->events[i].kind != EVENT_SOFTWARE)
			continue;
		values[i] = pctr_counter_read_here(&target->counters[i]);
		status |= atomic_read(&target->counters[i].status);
	}
	return status;
}

static void pctr_target_wake_here(void *data)
{
	struct target *target = data;

	if (target->task != current)
		return;
	if (target->set->page)
		pctr_target_refresh_here(target);
	pctr_overflow_retry(target->set);
}

void pctr_target_wake(struct target *target)
{
	smp_call_function_single(task_cpu(target->task), pctr_target_wake_here,
				 target, true);
}

static void pctr_target_do_nothing(void *unused)
{
}

/*
 * Interrupts the thread's CPU, and so waits for any hook there that saw the set
 * live. None may see perf events as they are released.
 */
static void wait_for_hooks(struct target *target)
{
	unsigned int i;

	/* Disabling a leader would stop its siblings in other sets, which go on. */
	if (target->set->options & SET_BEHAVES_AS_PERF) {
		smp_call_function_single(target->task ? task_cpu(target->task) :
							target->cpu,
					 pctr_target_do_nothing, NULL, true);
		return;
	}
	for (i = 0; i < target->set->nr_counters; i++)
		pctr_counter_disable(&target->counters[i]);
}

void pctr_target_stop(struct target *target)
{
	struct counter_set *set = target->set;
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (!target->started)
		return;
	target->started = false;
	pctr_watch_remove(&target->watch);
	if (set->cgroups)
		pctr_cgroups_detach(target);
	if (target->row)
		pctr_rows_keep_target(target);
	if (set->reads_snapshots)
		pctr_snapshot_take(target);
	wait_for_hooks(target);
	irq_work_sync(&set->overflow.work);
	/* The thread may have read more than that from its page meanwhile. */
	if (set->reads_snapshots && set->page && target->task != current)
		pctr_snapshot_take(target);
	/* Siblings first, since one whose CPU has gone still points at its leader. */
	for (i = set->nr_events; i--;)
		pctr_counter_stop(&target->counters[i]);
	for (i = set->nr_events; i < set->nr_counters; i++)
		pctr_counter_stop(&target->counters[i]);
	for (i = 0; i < ARRAY_SIZE(target->swap_blockers); i++) {
		if (target->swap_blockers[i])
			perf_event_release_kernel(target->swap_blockers[i]);
		target->swap_blockers[i] = NULL;
	}
}

void pctr_target_check_online(struct target *target)
{
	if (!target->task && target->set->live && has_come_online(target))
		pctr_target_latch(target, PERFCTR_STATUS_PARTIAL);
}

/* perf detaches the events of a CPU that goes offline, for good. */
static void restart(struct target *target)
{
	struct perfctr_set_reply why;

	if (target->started && !has_come_online(target))
		return;
	pctr_target_stop(target);
	if (pctr_target_start(target, &why))
		pctr_target_latch(target, PERFCTR_STATUS_LOST);
	/* It has been running threads since it came up. */
	else if (target->started && target->set->live)
		pctr_target_latch(target, PERFCTR_STATUS_PARTIAL);
}

void pctr_target_catch_up(struct target *target)
{
	unsigned int i;

	if (!target->task) {
		restart(target);
		return;
	}
	/* The thread can now run on a core type that it has no events for. */
	if (!target->started || target->set->nr_pmus == pctr_pmu_count())
		return;
	for (i = 0; i < target->set->nr_events; i++)
		if (target->set->events[i].kind == EVENT_CORE)
			pctr_counter_latch(&target->counters[i],
					   PERFCTR_STATUS_PARTIAL);
}

bool pctr_target_is_over(struct target *target)
{
	unsigned int i;

	if (!target->task)
		return false;
	if (!target->started)
		return true;
	if (!pctr_set_inherits(target->set))
		return pctr_target_has_left(target);
	for (i = 0; i < target->set->nr_counters; i++)
		if (!pctr_counter_is_over(&target->counters[i]))
			return false;
	return true;
}
