// SPDX-License-Identifier: GPL-2.0
#include "fit.h"
#include "policy.h"
#include "target.h"

/* Pins the events on the caller for a moment, as many as fit. */
static int try_on_caller(struct cset *set, const struct core_pmu *pmu,
			 struct perfctr_set_reply *why)
{
	struct perf_event *trials[PERFCTR_SET_MAX_EVENTS], *trial;
	unsigned int i, made = 0;
	struct perf_event_attr attr;
	bool user_read = false;
	int error = 0;

	for (i = 0; !error && i < set->nr_events; i++) {
		const struct event *event = &set->events[i];

		if (event->kind != EVENT_CORE ||
		    (event->only && event->only != pmu) ||
		    event_attr(set, event, pmu, &user_read, &attr))
			continue;
		attr.pinned = 1;
		attr.disabled = 0;
		attr.inherit = 0;
		attr.inherit_thread = 0;
		attr.freq = 0;
		attr.sample_period = 0;
		attr.sample_type = 0;
		/* The real attempt explains any other failure. */
		trial = pmu_create_plain(&attr, current);
		if (IS_ERR(trial))
			continue;
		trials[made++] = trial;
		if (trial->state == PERF_EVENT_STATE_ERROR) {
			why->event = i + 1;
			error = refuse(why, PERFCTR_REASON_NO_COUNTER);
		}
	}
	while (made--)
		perf_event_release_kernel(trials[made]);
	return error;
}

static int count_against(struct cset *set, const struct core_pmu *pmu,
			 struct perfctr_set_reply *why)
{
	unsigned int i, needed = 0;

	for (i = 0; i < set->nr_events; i++) {
		const struct event *event = &set->events[i];

		needed += event->kind == EVENT_CORE &&
			  (!event->only || event->only == pmu);
		if (needed > pmu->nr_counters + pmu->nr_fixed) {
			why->event = i + 1;
			return refuse(why, PERFCTR_REASON_NO_COUNTER);
		}
	}
	return 0;
}

int fit_counters(struct cset *set, struct perfctr_set_reply *why)
{
	struct task_struct *task = set->nr_targets ? set->targets[0]->task :
						     NULL;
	unsigned int i, count = pmu_count();
	bool silent;
	int error = 0;

	if (!task || set->flags & PERFCTR_SET_MULTIPLEX)
		return 0;
	/* The caller's own counters say nothing about another process's. */
	silent = same_thread_group(task, current) &&
		 (!cset_is_pinned(set) ||
		  set->flags & PERFCTR_SET_START_ON_EXEC);
	for (i = 0; !error && i < count; i++) {
		error = count_against(set, &core_pmus[i], why);
		if (!error && silent)
			error = try_on_caller(set, &core_pmus[i], why);
	}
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
