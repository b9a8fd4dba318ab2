// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "fit.h"
#include "hotplug.h"
#include "pages.h"
#include "target.h"

void target_latch(struct target *target, unsigned int status)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_counters; i++)
		counter_latch(&target->counters[i], status);
}

static bool thread_changed(struct watch *watch, enum watch_change change)
{
	struct target *target = container_of(watch, struct target, watch);
	struct cset *set = target->set;
	bool suspended = overflow_suspends(set) &&
			 READ_ONCE(set->overflow.sent);
	bool stays = !(set->flags & PERFCTR_SET_END_ON_EXEC);

	WRITE_ONCE(set->overflow.armed, false);
	if (change == WATCH_EXEC && stays) {
		/* The handler that would have resumed the counters is gone. */
		if (suspended)
			target_latch(target, PERFCTR_STATUS_LOST);
		return false;
	}
	if (change == WATCH_PRIVILEGED_EXEC && stays)
		target_latch(target, PERFCTR_STATUS_CUT);
	WRITE_ONCE(target->gone, true);
	cset_settle_later(set);
	return true;
}

struct target *target_alloc(struct cset *set, struct task_struct *task, int cpu)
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

void target_free(struct target *target)
{
	if (target->task)
		put_task_struct(target->task);
	put_pid(target->pid);
	kfree(target);
}

void target_carry_on(struct target *target, const struct perfctr_count *counts)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_events; i++) {
		target->counters[i].base = counts[i].value;
		counter_latch(&target->counters[i], counts[i].status);
	}
}

/*
 * When all of a context is inherited, perf swaps those of parent and child
 * instead of switching them. A classic state tells its own counts from its
 * children's, so it keeps an event that is not inherited in each context.
 */
static int anchor(struct target *target)
{
	struct perf_event *event = pmu_create_idle_software(target->task);

	if (IS_ERR(event))
		return PTR_ERR(event);
	target->anchors[0] = event;
	if (COMPAT_NR_CONTEXTS == 1 || !pmu_count())
		return 0;
	event = pmu_create_idle_hardware(target->task);
	if (IS_ERR(event))
		return PTR_ERR(event);
	target->anchors[1] = event;
	return 0;
}

/* An uncore driver moves each event to the one CPU that speaks for its unit. */
static int keep_once(struct target *target, struct counter *counter)
{
	struct perf_event *part = counter->parts[0];
	struct cset *set = target->set;
	unsigned int i;

	if (part->pmu->task_ctx_nr != perf_invalid_context ||
	    (compat_pmu_has_scope(part->pmu) && set->nr_targets > 1))
		return -EOPNOTSUPP;
	for (i = 0; i < set->nr_targets; i++) {
		struct counter *other =
			&set->targets[i]->counters[counter->event];

		if (other != counter && other->nr_parts &&
		    READ_ONCE(other->parts[0]->cpu) == part->cpu) {
			counter->nr_parts = 0;
			perf_event_release_kernel(part);
			break;
		}
	}
	return 0;
}

static int start_counter(struct target *target, struct counter *counter)
{
	int error = counter_start(counter, target->task, target->cpu);

	if (counter->nr_parts && counter_event(counter)->kind == EVENT_SYSTEM)
		error = keep_once(target, counter);
	if (!error && counter_check_lost(counter))
		error = -EBUSY;
	return error;
}

int target_start(struct target *target, struct perfctr_set_reply *why)
{
	struct cset *set = target->set;
	unsigned int i;
	int error = 0;

	lockdep_assert_held(&set->lock);
	target->nr_pmus = pmu_count();
	if (!target->task) {
		target->generation = hotplug_generation(target->cpu);
		if (!cpu_active(target->cpu))
			return 0;
	} else if (watch_add(&target->watch, target->task, thread_changed)) {
		target->gone = true;
		return refuse(why, PERFCTR_REASON_NO_THREAD);
	}
	target->started = true;
	if (set->origin == PERFCTR_ORIGIN_VPERFCTR && cset_inherits(set))
		error = anchor(target);
	for (i = 0; !error && i < set->nr_counters; i++) {
		error = start_counter(target, &target->counters[i]);
		if (error == -ENODEV && !target->task &&
		    (!cpu_active(target->cpu) ||
		     target->generation != hotplug_generation(target->cpu)))
			return 0;
		if (error) {
			why->event = i < set->nr_events ? i + 1 : 0;
			error = event_refuse(set, &set->events[i], error, why);
		}
	}
	if (!error && target->task)
		error = fit_thread(target->task, why);
	if (error) {
		target->gone = error == -ESRCH;
		target_stop(target);
	}
	return error;
}

int target_check_coverage(struct cset *set, struct perfctr_set_reply *why)
{
	unsigned int event, i, started, parts;

	for (event = 0; event < set->nr_events; event++) {
		for (i = 0, started = 0, parts = 0; i < set->nr_targets; i++) {
			started += set->targets[i]->started;
			parts += set->targets[i]->counters[event].nr_parts;
		}
		if (started && !parts) {
			why->event = event + 1;
			return refuse(why, PERFCTR_REASON_UNSUPPORTED);
		}
	}
	return 0;
}

void target_refresh_here(struct target *target)
{
	unsigned int i;

	for (i = 0; i < target->set->nr_events; i++) {
		struct counter *counter = &target->counters[i];

		counter_read_here(counter);
		if (counter->slot)
			pages_publish(counter);
	}
}

unsigned int target_read_here(struct target *target, u64 *values)
{
	struct counter *counter = target->counters;
	struct counter *end = counter + target->set->nr_events;
	struct pages *pages = target->set->pages;
	u32 sequence = pages ? READ_ONCE(pages->fast->sequence) : 0;
	unsigned int status = 0;

	for (; counter < end; counter++) {
		*values++ = counter_read_here(counter);
		status |= atomic_read(&counter->status);
	}
	/* A read leaves the page true, unless an NMI published half of it. */
	if (pages && READ_ONCE(pages->fast->sequence) != sequence)
		target_refresh_here(target);
	return status;
}

static void wake_here(void *data)
{
	struct target *target = data;

	if (target->task != current)
		return;
	if (target->set->pages)
		target_refresh_here(target);
	overflow_retry(target->set);
}

void target_wake(struct target *target)
{
	smp_call_function_single(task_cpu(target->task), wake_here, target,
				 true);
}

void target_stop(struct target *target)
{
	struct cset *set = target->set;
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (!target->started)
		return;
	target->started = false;
	watch_remove(&target->watch);
	/*
	 * Disabling interrupts the thread's CPU, and so waits for any hook there
	 * that saw the set live. None may see parts as they are released.
	 */
	for (i = 0; i < set->nr_counters; i++)
		counter_disable(&target->counters[i]);
	irq_work_sync(&set->overflow.work);
	for (i = 0; i < set->nr_counters; i++)
		counter_stop(&target->counters[i]);
	for (i = 0; i < ARRAY_SIZE(target->anchors); i++) {
		if (target->anchors[i])
			perf_event_release_kernel(target->anchors[i]);
		target->anchors[i] = NULL;
	}
}

/* perf detaches the events of a CPU that goes offline, for good. */
static void revive(struct target *target)
{
	struct perfctr_set_reply why;

	if (target->started &&
	    target->generation == hotplug_generation(target->cpu))
		return;
	target_stop(target);
	if (target_start(target, &why))
		target_latch(target, PERFCTR_STATUS_LOST);
	/* It has been running threads since it came up. */
	else if (target->started && target->set->live)
		target_latch(target, PERFCTR_STATUS_PARTIAL);
}

void target_catch_up(struct target *target)
{
	unsigned int i;

	if (!target->task) {
		revive(target);
		return;
	}
	/* The thread can now run on a core type that it has no events for. */
	if (!target->started || target->nr_pmus == pmu_count())
		return;
	for (i = 0; i < target->set->nr_events; i++)
		if (target->set->events[i].kind == EVENT_CORE)
			counter_latch(&target->counters[i],
				      PERFCTR_STATUS_PARTIAL);
}

bool target_is_over(struct target *target)
{
	unsigned int i;

	if (!target->task)
		return false;
	if (!target->started)
		return true;
	if (!cset_inherits(target->set))
		return READ_ONCE(target->gone) ||
		       READ_ONCE(target->task->flags) & PF_EXITING;
	for (i = 0; i < target->set->nr_counters; i++)
		if (!counter_is_over(&target->counters[i]))
			return false;
	return true;
}
