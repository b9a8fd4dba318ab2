// SPDX-License-Identifier: GPL-2.0
#include "instant.h"

struct instant {
	struct target *target;
	struct task_struct *heir;
	counter_visit_fn *visit;
	void *data;
	/* The step that for_each_part() is taking. */
	counter_visit_fn *step;
	/* Where the parts run, or -1. */
	int cpu;
	/* The core PMU that has been halted, or NULL. */
	struct pmu *halted;
};

static void step_if_copy(struct counter *counter, struct perf_event *part,
			 void *data)
{
	struct instant *instant = data;

	if (counter_first(counter) == instant->target->counters &&
	    counter->event < counter->set->nr_events)
		instant->step(counter, part, instant);
}

static void for_each_part(struct instant *instant, counter_visit_fn *step)
{
	struct counter *counter = instant->target->counters;
	struct counter *end = counter + counter->set->nr_events;
	unsigned int i;

	if (instant->heir) {
		instant->step = step;
		counter_visit(instant->heir, step_if_copy, instant);
		return;
	}
	for (; counter < end; counter++)
		for (i = 0; i < counter->nr_parts; i++)
			step(counter, counter->parts[i], instant);
}

/* An uncore event may run on another CPU than its target. */
static int cpu_of(struct counter *counter, struct perf_event *part)
{
	if (READ_ONCE(part->state) != PERF_EVENT_STATE_ACTIVE ||
	    counter_event(counter)->kind == EVENT_SYSTEM)
		return -1;
	return READ_ONCE(part->oncpu);
}

static void find_cpu(struct counter *counter, struct perf_event *part,
		     void *data)
{
	struct instant *instant = data;

	instant->cpu = max(instant->cpu, cpu_of(counter, part));
}

static void halt_pmu(struct counter *counter, struct perf_event *part,
		     void *data)
{
	struct instant *instant = data;

	if (instant->halted || counter_event(counter)->kind != EVENT_CORE ||
	    cpu_of(counter, part) != smp_processor_id())
		return;
	instant->halted = part->pmu;
	part->pmu->pmu_disable(part->pmu);
}

static void let_run(struct instant *instant)
{
	if (instant->halted)
		instant->halted->pmu_enable(instant->halted);
}

/* A thread that has left this CPU meanwhile brought its counts up to date. */
static void take(struct counter *counter, struct perf_event *part, void *data)
{
	struct instant *instant = data;

	if (cpu_of(counter, part) == smp_processor_id())
		part->pmu->read(part);
	instant->visit(counter, part, instant->data);
}

static void take_here(void *instant)
{
	for_each_part(instant, halt_pmu);
	for_each_part(instant, take);
	let_run(instant);
}

void instant_visit(struct target *target, struct task_struct *heir,
		   counter_visit_fn *visit, void *data)
{
	struct instant instant = { target, heir, visit, data, .cpu = -1 };
	unsigned long flags;

	if (heir != current)
		for_each_part(&instant, find_cpu);
	if (instant.cpu >= 0 &&
	    !smp_call_function_single(instant.cpu, take_here, &instant, true))
		return;
	local_irq_save(flags);
	take_here(&instant);
	local_irq_restore(flags);
}

static void hold(struct counter *counter, struct perf_event *part, void *unused)
{
	if (part == counter->parts[0])
		counter->held = 0;
	counter->held += local64_read(&part->count);
}

void instant_hold(struct target *target)
{
	struct cset *set = target->set;

	lockdep_assert_held(&set->lock);
	WRITE_ONCE(set->reading, true);
	instant_visit(target, NULL, hold, NULL);
	WRITE_ONCE(set->reading, false);
}

unsigned int instant_read_here(struct target *target, u64 *values)
{
	struct instant instant = { target };
	unsigned int status;

	for_each_part(&instant, halt_pmu);
	status = target_read_here(target, values);
	let_run(&instant);
	return status;
}
