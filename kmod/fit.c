// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/isolation.h>

#include "fit.h"
#include "main.h"
#include "policy.h"
#include "target.h"

/* A real-time thread may keep the worker from its CPU for good. */
#define WORKER_PATIENCE (HZ / 10)

/* Only the driver knows which counters an event can have, so it is asked. */
struct trial {
	const struct core_pmu *pmu;
	unsigned int count;
	struct {
		struct perf_event_attr attr;
		struct perf_event *made;
		/* In the new set, from 1; 0 for one that the thread has. */
		unsigned int number;
	} events[PERFCTR_SET_MAX_EVENTS];
	/* The number of the event that found no counter, or 0. */
	unsigned int misfit;
	struct work_struct work;
	struct completion done;
};

static bool needs_counter(const struct event *event, const struct core_pmu *pmu)
{
	return event->kind == EVENT_CORE &&
	       (!event->only || event->only == pmu);
}

static void add_to_trial(struct trial *trial, const struct cset *set,
			 const struct event *event, unsigned int number)
{
	struct perf_event_attr *attr = &trial->events[trial->count].attr;

	if (trial->count == ARRAY_SIZE(trial->events) ||
	    event_trial_attr(set, event, trial->pmu, attr))
		return;
	attr->pinned = 1;
	trial->events[trial->count++].number = number;
}

static void add_if_held(struct counter *counter, struct perf_event *part,
			void *data)
{
	struct trial *trial = data;

	if (part->pmu->type == trial->pmu->type && part->attr.pinned &&
	    part->state >= PERF_EVENT_STATE_INACTIVE)
		add_to_trial(trial, counter->set, counter_event(counter), 0);
}

/* Pins the events on the calling thread for a moment, as many as fit. */
static void try_here(struct trial *trial)
{
	struct perf_event *event;
	unsigned int i;

	for (i = 0; !trial->misfit && i < trial->count; i++) {
		/* The real attempt explains any other failure. */
		event = pmu_create_plain(&trial->events[i].attr, current);
		if (IS_ERR(event))
			continue;
		trial->events[i].made = event;
		if (event->state == PERF_EVENT_STATE_ERROR)
			trial->misfit = trial->events[i].number;
	}
	while (i--)
		if (trial->events[i].made)
			perf_event_release_kernel(trial->events[i].made);
}

static void try_in_worker(struct work_struct *work)
{
	struct trial *trial = container_of(work, struct trial, work);

	try_here(trial);
	complete(&trial->done);
}

/* Of the trial's type, and at best one that @task runs on. */
static unsigned int choose_cpu(struct trial *trial, struct task_struct *task)
{
	unsigned int cpu = pmu_find_cpu(trial->pmu, cpumask_of(task_cpu(task)));

	if (cpu >= nr_cpu_ids)
		cpu = pmu_find_cpu(trial->pmu, &task->cpus_mask);
	if (cpu >= nr_cpu_ids)
		cpu = pmu_find_cpu(trial->pmu,
				   housekeeping_cpumask(HK_TYPE_DOMAIN));
	return cpu;
}

static void try_elsewhere(struct trial *trial, struct task_struct *task)
{
	unsigned int cpu = choose_cpu(trial, task);

	/* A few events are not worth waking another CPU for. */
	if (cpu >= nr_cpu_ids || trial->count <= trial->pmu->nr_counters / 2)
		return;
	INIT_WORK(&trial->work, try_in_worker);
	init_completion(&trial->done);
	queue_work_on(cpu, perfctr_workqueue, &trial->work);
	wait_for_completion_timeout(&trial->done, WORKER_PATIENCE);
	cancel_work_sync(&trial->work);
}

static int try_on(struct cset *set, const struct core_pmu *pmu,
		  struct perfctr_set_reply *why)
{
	struct task_struct *task = set->targets[0]->task;
	bool here = same_thread_group(task, current) &&
		    pmu == pmu_of_cpu(raw_smp_processor_id());
	struct trial *trial;
	unsigned int i;

	/* Then the real attempt shows at once what does not fit. */
	if (here && task == current && cset_is_pinned(set) &&
	    !(set->flags & PERFCTR_SET_START_ON_EXEC))
		return 0;
	/* The caller's own counters say nothing about another thread's. */
	here &= task == current || set->target == PERFCTR_TARGET_PROCESS;

	trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->pmu = pmu;
	if (!here)
		counter_visit(task, add_if_held, trial);
	for (i = 0; i < set->nr_events; i++)
		if (needs_counter(&set->events[i], pmu))
			add_to_trial(trial, set, &set->events[i], i + 1);
	if (here)
		try_here(trial);
	else
		try_elsewhere(trial, task);
	why->event = trial->misfit;
	kfree(trial);
	return why->event ? refuse(why, PERFCTR_REASON_NO_COUNTER) : 0;
}

static int fit_on(struct cset *set, const struct core_pmu *pmu,
		  struct perfctr_set_reply *why)
{
	unsigned int i, needed = 0;

	for (i = 0; i < set->nr_events; i++) {
		needed += needs_counter(&set->events[i], pmu);
		if (needed > pmu->nr_counters + pmu->nr_fixed) {
			why->event = i + 1;
			return refuse(why, PERFCTR_REASON_NO_COUNTER);
		}
	}
	return needed ? try_on(set, pmu, why) : 0;
}

int fit_counters(struct cset *set, struct perfctr_set_reply *why)
{
	unsigned int i, count = pmu_count();
	int error = 0;

	if (!set->nr_targets || !set->targets[0]->task ||
	    set->flags & PERFCTR_SET_MULTIPLEX)
		return 0;
	for (i = 0; !error && i < count; i++)
		error = fit_on(set, &core_pmus[i], why);
	return error;
}

struct load {
	unsigned int parts;
	unsigned int timers;
	u64 timer_rate;
};

static void weigh(struct counter *counter, struct perf_event *part, void *data)
{
	struct load *load = data;
	u64 period = part->attr.sample_period;

	if (counter->set->privileged)
		return;
	load->parts++;
	/* perf has turned a timer's frequency into a period. */
	if (period && event_is_timer(&counter_event(counter)->spec)) {
		load->timers++;
		load->timer_rate += NSEC_PER_SEC / period;
	}
}

int fit_thread(struct task_struct *task, struct perfctr_set_reply *why)
{
	unsigned int max_parts = READ_ONCE(limits.max_thread_events);
	unsigned int max_rate = READ_ONCE(limits.max_sample_rate);
	struct load load = {};

	counter_visit(task, weigh, &load);
	/* A user must not be able to keep an administrator out. */
	if (load.parts > max_parts && !policy_is_privileged())
		return refuse_with(why, PERFCTR_REASON_MAX_THREAD_EVENTS,
				   max_parts);
	if (load.timers > 1 && load.timer_rate > max_rate &&
	    !policy_is_privileged())
		return refuse_with(why, PERFCTR_REASON_MAX_SAMPLE_RATE,
				   max_rate);
	return 0;
}
