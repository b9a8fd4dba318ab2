// SPDX-License-Identifier: GPL-2.0
#include <linux/ratelimit.h>

#include "fit.h"
#include "group.h"
#include "policy.h"
#include "work.h"

/* A real-time thread may keep the worker from its CPU for good. */
#define WORKER_TIMEOUT (HZ / 10)
/* Trials in a second, on CPUs that the thread may not use. */
#define MAX_FOREIGN_TRIALS 100

/* The events of a set that must be on the counters together. */
struct span {
	unsigned int first;
	unsigned int end;
};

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
	/* The opener may give up on a worker that has begun. */
	struct kref references;
	struct delayed_work work;
	struct completion done;
};

static bool needs_counter(const struct event *event, const struct core_pmu *pmu)
{
	return event->kind == EVENT_CORE &&
	       (!event->only || event->only == pmu);
}

static void free_trial(struct kref *references)
{
	kfree(container_of(references, struct trial, references));
}

static void put_trial(struct trial *trial)
{
	kref_put(&trial->references, free_trial);
}

static void add_to_trial(struct trial *trial, const struct counter_set *set,
			 const struct event *event, unsigned int number)
{
	unsigned int next = trial->count;

	if (next == ARRAY_SIZE(trial->events) ||
	    pctr_event_trial_attr(set, event, trial->pmu,
				  &trial->events[next].attr))
		return;
	trial->events[next].attr.pinned = 1;
	trial->events[next].number = number;
	trial->count++;
}

static bool must_keep_counter(struct counter *counter, struct perf_event *perf)
{
	return pctr_counter_event(counter)->kind == EVENT_CORE &&
	       !(counter->set->flags & PERFCTR_SET_MULTIPLEX) &&
	       pctr_perf_is_enabled(perf);
}

static void note_if_unpinned(struct counter *counter, struct perf_event *perf,
			     void *found)
{
	*(bool *)found |= must_keep_counter(counter, perf) &&
			  !perf->attr.pinned;
}

static void add_if_held(struct counter *counter, struct perf_event *perf,
			void *data)
{
	struct trial *trial = data;

	if (pctr_perf_pmu(perf)->type == trial->pmu->type &&
	    must_keep_counter(counter, perf))
		add_to_trial(trial, counter->set, pctr_counter_event(counter),
			     0);
}

/* Pins the events on the calling thread for a moment, as many as fit. */
static void try_here(struct trial *trial)
{
	struct perf_event *perf;
	unsigned int i;

	for (i = 0; !trial->misfit && i < trial->count; i++) {
		/* The real attempt explains any other failure. */
		perf = pctr_pmu_create_plain(&trial->events[i].attr, current);
		if (IS_ERR(perf))
			continue;
		trial->events[i].made = perf;
		if (pctr_perf_is_in_error(perf))
			trial->misfit = trial->events[i].number;
	}
	while (i--)
		if (trial->events[i].made)
			perf_event_release_kernel(trial->events[i].made);
}

static void pctr_fit_worker(struct work_struct *work)
{
	struct trial *trial = container_of(work, struct trial, work.work);

	try_here(trial);
	complete(&trial->done);
	put_trial(trial);
}

/* Of the trial's type, and at best one that @task runs on. */
static unsigned int choose_cpu(struct trial *trial, struct task_struct *task)
{
	static DEFINE_RATELIMIT_STATE(foreign_trials, HZ, MAX_FOREIGN_TRIALS);
	unsigned int cpu =
		pctr_pmu_find_cpu(trial->pmu, cpumask_of(task_cpu(task)));

	if (cpu >= nr_cpu_ids)
		cpu = pctr_pmu_find_cpu(trial->pmu, &task->cpus_mask);
	/* Reaching the limit is not worth a line in the log. */
	ratelimit_set_flags(&foreign_trials, RATELIMIT_MSG_ON_RELEASE);
	if (cpu >= nr_cpu_ids && __ratelimit(&foreign_trials))
		cpu = pctr_pmu_find_cpu(trial->pmu,
					housekeeping_cpumask(HK_TYPE_DOMAIN));
	return cpu;
}

/* Returns whether the trial has been made. */
static bool try_elsewhere(struct trial *trial, struct task_struct *task)
{
	unsigned int cpu;

	/* A few events are not worth waking another CPU for. */
	if (trial->count <= trial->pmu->nr_counters / 2)
		return false;
	cpu = choose_cpu(trial, task);
	if (cpu >= nr_cpu_ids)
		return false;
	INIT_DELAYED_WORK(&trial->work, pctr_fit_worker);
	init_completion(&trial->done);
	kref_get(&trial->references);
	queue_delayed_work_on(cpu, pctr_workqueue, &trial->work, 0);
	if (wait_for_completion_timeout(&trial->done, WORKER_TIMEOUT))
		return true;
	if (cancel_delayed_work(&trial->work))
		put_trial(trial);
	return false;
}

/* On the caller, or else in a worker that stands in for the set's thread. */
static int try_on(struct counter_set *set, struct span span,
		  const struct core_pmu *pmu, bool on_caller,
		  struct perfctr_set_reply *why)
{
	struct trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	struct task_struct *task = set->targets[0]->task;
	unsigned int i;

	if (!trial)
		return -ENOMEM;
	kref_init(&trial->references);
	trial->pmu = pmu;
	if (!on_caller)
		pctr_counter_visit(task, add_if_held, trial);
	for (i = span.first; i < span.end; i++)
		if (needs_counter(&set->events[i], pmu))
			add_to_trial(trial, set, &set->events[i], i + 1);
	if (on_caller)
		try_here(trial);
	if (on_caller || try_elsewhere(trial, task))
		why->event = trial->misfit;
	put_trial(trial);
	return why->event ? pctr_refuse(why, PERFCTR_REASON_NO_COUNTER) : 0;
}

static int fit_on(struct counter_set *set, struct span span,
		  const struct core_pmu *pmu, struct perfctr_set_reply *why)
{
	struct task_struct *task = set->targets[0]->task;
	/* The caller's own counters say nothing about another thread's. */
	bool own = task == current || (set->target == PERFCTR_TARGET_PROCESS &&
				       same_thread_group(task, current));
	unsigned int i, needed = 0;
	bool fragile = false;
	int error = 0;

	for (i = span.first; i < span.end; i++) {
		needed += needs_counter(&set->events[i], pmu);
		if (needed > pmu->nr_counters + pmu->nr_fixed) {
			why->event = i + 1;
			return pctr_refuse(why, PERFCTR_REASON_NO_COUNTER);
		}
	}
	if (!needed)
		return 0;
	/* Pinning events on the caller would push off any that it has inherited. */
	if (own)
		pctr_counter_visit(current, note_if_unpinned, &fragile);
	/* The caller may change core types at any moment, so try each. */
	if (!own || fragile || pctr_pmu_count() > 1)
		error = try_on(set, span, pmu, false, why);
	/* Starting pinned events at once shows by itself what does not fit. */
	if (!error && own && !fragile &&
	    (!pctr_set_is_pinned(set) ||
	     set->flags & PERFCTR_SET_START_ON_EXEC))
		error = try_on(set, span, pmu, true, why);
	return error;
}

int pctr_fit_counters(struct counter_set *set, struct perfctr_set_reply *why)
{
	bool takes_turns = set->flags & PERFCTR_SET_MULTIPLEX;
	unsigned int i, count = pctr_pmu_count();
	struct span span = {};
	int error = 0;

	if (!set->nr_targets || !set->targets[0]->task)
		return 0;
	for (; !error && span.first < set->nr_events; span.first = span.end) {
		span.end = takes_turns ? pctr_group_end(set, span.first) :
					 set->nr_events;
		if (takes_turns && span.end - span.first == 1)
			continue;
		for (i = 0; !error && i < count; i++)
			error = fit_on(set, span, &pctr_core_pmus[i], why);
	}
	return error;
}

struct load {
	unsigned int perf_events;
	unsigned int timers;
	u64 timer_rate;
};

static void add_load(struct counter *counter, struct perf_event *perf,
		     void *data)
{
	struct load *load = data;
	u64 period = perf->attr.sample_period;

	if (counter->set->privileged)
		return;
	load->perf_events++;
	/* perf has turned a timer's frequency into a period. */
	if (period && pctr_event_is_timer(&pctr_counter_event(counter)->spec) &&
	    (!compat_was_removed(perf) ||
	     counter->set->options & SET_STARTS_OFF)) {
		load->timers++;
		load->timer_rate += NSEC_PER_SEC / period;
	}
}

int pctr_fit_thread(struct target *target, struct perfctr_set_reply *why)
{
	unsigned int max_events = READ_ONCE(pctr_limits.max_thread_events);
	unsigned int max_rate = READ_ONCE(pctr_limits.max_sample_rate);
	struct load load = {};

	/* A removed event still takes memory, and each fork copies it. */
	pctr_counter_visit_all(target->task, add_load, &load);
	/* A user must not be able to keep an administrator out. */
	if (load.perf_events > max_events &&
	    !pctr_policy_opener_is_privileged(target->set))
		return pctr_refuse_with(why, PERFCTR_REASON_MAX_THREAD_EVENTS,
					max_events);
	if (load.timers > 1 && load.timer_rate > max_rate &&
	    !pctr_policy_opener_is_privileged(target->set))
		return pctr_refuse_with(why, PERFCTR_REASON_MAX_SAMPLE_RATE,
					max_rate);
	return 0;
}

static int set_period(struct counter *counter, u64 period)
{
	unsigned int i;
	int error = 0;

	for (i = 0; !error && i < counter->nr_perf_events; i++)
		error = perf_event_period(counter->perf_events[i], period);
	return error;
}

int pctr_fit_period(struct counter *counter, u64 period)
{
	const struct event *event = pctr_counter_event(counter);
	struct event changed = { .spec = event->spec, .kind = event->kind };
	bool is_timer = pctr_event_is_timer(&event->spec);
	int error;
	u64 old;

	if (!counter->nr_perf_events)
		return 0;
	old = counter->perf_events[0]->attr.sample_period;
	changed.spec.period = period;
	/* perf has turned a timer's frequency into a period. */
	if (is_timer)
		changed.spec.flags &= ~PERFCTR_EVENT_FREQUENCY;
	error = pctr_event_check_period(counter->set, &changed, NULL);
	if (error)
		return error;
	error = set_period(counter, period);
	if (!error && is_timer)
		error = pctr_fit_thread(pctr_target_of(counter), NULL);
	if (error)
		set_period(counter, old);
	return error;
}
