// SPDX-License-Identifier: GPL-2.0
#include "snapshot.h"

struct snapshot {
	struct target *target;
	struct task_struct *child;
	counter_visit_fn_t *visit;
	void *data;
	/* The step that visit_perf_events() is taking. */
	counter_visit_fn_t *step;
	/* Where the perf events run, or -1. */
	int cpu;
	/* The core PMU that has been halted, or NULL. */
	struct pmu *halted;
};

static void step_if_copy(struct counter *counter, struct perf_event *perf,
			 void *data)
{
	struct snapshot *snapshot = data;

	if (pctr_counter_first(counter) == snapshot->target->counters &&
	    counter->event < counter->set->nr_events)
		snapshot->step(counter, perf, snapshot);
}

static void visit_perf_events(struct snapshot *snapshot,
			      counter_visit_fn_t *step)
{
	struct counter *counter = snapshot->target->counters;
	struct counter *end = counter + counter->set->nr_events;
	unsigned int i;

	if (snapshot->child) {
		snapshot->step = step;
		pctr_counter_visit(snapshot->child, step_if_copy, snapshot);
		return;
	}
	for (; counter < end; counter++)
		for (i = 0; i < counter->nr_perf_events; i++)
			step(counter, counter->perf_events[i], snapshot);
}

/* An uncore event may run on another CPU than its target. */
static int cpu_of(struct counter *counter, struct perf_event *perf)
{
	if (pctr_counter_event(counter)->kind == EVENT_SYSTEM)
		return -1;
	return pctr_perf_active_cpu(perf);
}

static void find_cpu(struct counter *counter, struct perf_event *perf,
		     void *data)
{
	struct snapshot *snapshot = data;

	snapshot->cpu = max(snapshot->cpu, cpu_of(counter, perf));
}

static void halt_pmu(struct counter *counter, struct perf_event *perf,
		     void *data)
{
	struct snapshot *snapshot = data;

	if (snapshot->halted ||
	    pctr_counter_event(counter)->kind != EVENT_CORE ||
	    cpu_of(counter, perf) != smp_processor_id())
		return;
	snapshot->halted = pctr_perf_pmu(perf);
	snapshot->halted->pmu_disable(snapshot->halted);
}

static void let_run(struct snapshot *snapshot)
{
	if (snapshot->halted)
		snapshot->halted->pmu_enable(snapshot->halted);
}

/* A thread that has left this CPU meanwhile brought its counts up to date. */
static void take(struct counter *counter, struct perf_event *perf, void *data)
{
	struct snapshot *snapshot = data;

	if (cpu_of(counter, perf) == smp_processor_id())
		pctr_perf_update_here(perf);
	snapshot->visit(counter, perf, snapshot->data);
}

static void pctr_snapshot_take_here(void *snapshot)
{
	visit_perf_events(snapshot, halt_pmu);
	visit_perf_events(snapshot, take);
	let_run(snapshot);
}

void pctr_snapshot_visit(struct target *target, struct task_struct *child,
			 counter_visit_fn_t *visit, void *data)
{
	struct snapshot snapshot = { target, child, visit, data, .cpu = -1 };
	unsigned long flags;

	if (child != current)
		visit_perf_events(&snapshot, find_cpu);
	if (snapshot.cpu >= 0 &&
	    !smp_call_function_single(snapshot.cpu, pctr_snapshot_take_here,
				      &snapshot, true))
		return;
	local_irq_save(flags);
	pctr_snapshot_take_here(&snapshot);
	local_irq_restore(flags);
}

static void hold(struct counter *counter, struct perf_event *perf, void *unused)
{
	if (perf == counter->perf_events[0])
		counter->snapshot = 0;
	counter->snapshot += pctr_perf_count(perf);
}

void pctr_snapshot_take(struct target *target)
{
	struct counter_set *set = target->set;

	lockdep_assert_held(&set->lock);
	WRITE_ONCE(set->reading, true);
	pctr_snapshot_visit(target, NULL, hold, NULL);
	WRITE_ONCE(set->reading, false);
}

unsigned int pctr_snapshot_read_here(struct target *target, u64 *values)
{
	struct snapshot snapshot = { target };
	unsigned int status;

	visit_perf_events(&snapshot, halt_pmu);
	status = pctr_target_read_here(target, values);
	let_run(&snapshot);
	return status;
}
