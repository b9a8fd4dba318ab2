// SPDX-License-Identifier: GPL-2.0
#include "group.h"
#include "target.h"
#include "tsc.h"

struct joining {
	struct perf_event *leader;
	u32 type;
};

static bool is_grouped(const struct counter_set *set, unsigned int event)
{
	return event && event < set->nr_events &&
	       set->events[event].spec.flags & PERFCTR_EVENT_GROUPED;
}

unsigned int pctr_group_end(const struct counter_set *set, unsigned int first)
{
	while (is_grouped(set, ++first))
		;
	return first;
}

static struct perf_event *leader_on(struct counter *counter,
				    const struct core_pmu *pmu)
{
	unsigned int i;

	if (pctr_counter_event(counter)->kind != EVENT_CORE)
		return NULL;
	for (i = 0; i < counter->nr_perf_events; i++) {
		struct perf_event *perf = counter->perf_events[i];

		if (pctr_perf_pmu(perf) == pmu->driver &&
		    !pctr_perf_is_sibling(perf))
			return perf;
	}
	return NULL;
}

/* Each core type has a group of its own, of the members that it can count. */
static struct perf_event *find_leader(struct counter *counter,
				      const struct core_pmu *pmu)
{
	const struct set_group *outer = counter->set->joins;
	struct perf_event *leader = NULL;

	if (outer)
		return leader_on(outer->leader, pmu);
	while (!leader && is_grouped(counter->set, counter->event))
		leader = leader_on(--counter, pmu);
	return leader;
}

int pctr_group_hand_on(struct counter *counter, struct perf_event *perf)
{
	pctr_perf_set_leader(perf, counter->joining->leader);
	perf->attr.type = counter->joining->type;
	return -ENOENT;
}

/* On its own and disabled, an event shows what its driver makes of it. */
static struct perf_event *create_alone(struct perf_event_attr attr,
				       struct task_struct *task)
{
	attr.disabled = 1;
	attr.enable_on_exec = 0;
	attr.inherit = 0;
	compat_set_removal(&attr, false, false);
	return pctr_pmu_create_plain(&attr, task ?: current);
}

/* perf ignores the core type in a generic event that is handed on. */
static int make_raw(struct perf_event_attr *attr, const struct core_pmu *pmu,
		    struct task_struct *task)
{
	struct perf_event *alone;

	if (pctr_pmu_count() == 1 || attr->type == pmu->type)
		return 0;
	alone = create_alone(*attr, task);
	if (IS_ERR(alone))
		return PTR_ERR(alone);
	attr->type = pmu->type;
	attr->config = pctr_arch_raw_config(pctr_perf_hardware(alone));
	attr->config1 = alone->attr.config1;
	perf_event_release_kernel(alone);
	return 0;
}

/* Drivers say EINVAL both for a bad event and for a group that cannot fit. */
static int blame(const struct perf_event_attr *attr, struct task_struct *task)
{
	struct perf_event *alone = create_alone(*attr, task);

	if (IS_ERR(alone))
		return PTR_ERR(alone);
	perf_event_release_kernel(alone);
	return -ENOSPC;
}

static struct perf_event *create_sibling(struct counter *counter,
					 struct perf_event *leader,
					 struct perf_event_attr *attr,
					 struct task_struct *task, int cpu)
{
	struct joining joining = { leader, attr->type };
	struct perf_event *perf;

	attr->type = pctr_tsc_pmu.type;
	counter->joining = &joining;
	perf = perf_event_create_kernel_counter(attr, cpu, task,
						pctr_counter_overflow, counter);
	counter->joining = NULL;
	attr->type = joining.type;
	return perf == ERR_PTR(-EINVAL) ? ERR_PTR(blame(attr, task)) : perf;
}

/*
 * A sibling must land in its leader's context, and nothing checks that. The
 * caller keeps the thread from an exec. But perf may have swapped an inherited
 * context with a child's, which it cannot while one event there is not inherited.
 */
static struct perf_event *join(struct counter *counter,
			       struct perf_event *leader,
			       struct perf_event_attr *attr,
			       struct task_struct *task, int cpu)
{
	struct perf_event *blocker = NULL, *perf;

	if (attr->inherit) {
		blocker = pctr_pmu_create_idle_hardware(task);
		if (IS_ERR(blocker))
			return blocker;
	}
	if (blocker && !pctr_perf_share_context(blocker, leader))
		perf = ERR_PTR(-EAGAIN);
	else if (pctr_perf_is_detached(leader))
		perf = ERR_PTR(task ? -ESRCH : -ENODEV);
	else
		perf = create_sibling(counter, leader, attr, task, cpu);
	if (blocker)
		perf_event_release_kernel(blocker);
	/* Its CPU went and came back meanwhile, so the leader would leave it linked. */
	if (!task && !IS_ERR(perf) && pctr_perf_is_detached(leader)) {
		perf_event_release_kernel(perf);
		return ERR_PTR(-ENODEV);
	}
	return perf;
}

struct perf_event *pctr_group_create(struct counter *counter,
				     const struct core_pmu *pmu,
				     struct perf_event_attr *attr,
				     struct task_struct *task, int cpu)
{
	const struct set_group *outer = counter->set->joins;
	struct perf_event *leader = NULL;
	int error;

	if (pctr_counter_event(counter)->kind == EVENT_CORE) {
		leader = find_leader(counter, pmu);
		attr->disabled |= is_grouped(counter->set, counter->event + 1);
	}
	/* The group's times would not tell of what it counts on other core types. */
	if (!leader && outer && pctr_counter_event(counter)->kind == EVENT_CORE)
		return ERR_PTR(pctr_pmu_count() > 1 ? -EINVAL : -ESRCH);
	if (!leader)
		return perf_event_create_kernel_counter(
			attr, cpu, task, pctr_counter_overflow, counter);
	attr->pinned = 0;
	attr->disabled = outer && outer->starts_off;
	attr->enable_on_exec = outer && outer->starts_on_exec;
	error = make_raw(attr, pmu, task);
	return error ? ERR_PTR(error) : join(counter, leader, attr, task, cpu);
}

void pctr_group_check_leader(struct counter_set *set)
{
	struct counter *counter;
	unsigned int i;

	if (!(set->options & SET_BEHAVES_AS_PERF) || !set->nr_targets ||
	    set->target != PERFCTR_TARGET_CPUS)
		return;
	counter = set->targets[0]->counters;
	for (i = 0; i < counter->nr_perf_events; i++)
		pctr_perf_forget_former_leader(counter->perf_events[i]);
}

static unsigned int role_of(const struct perf_event *perf)
{
	return pctr_perf_is_sibling(perf) ? GROUP_SIBLINGS : GROUP_LEADERS;
}

void pctr_group_enable(struct counter *counter, unsigned int roles)
{
	unsigned int i;

	for (i = 0; i < counter->nr_perf_events; i++)
		if (role_of(counter->perf_events[i]) & roles)
			perf_event_enable(counter->perf_events[i]);
}

void pctr_group_disable(struct counter *counter, unsigned int roles)
{
	unsigned int i = counter->nr_perf_events;

	while (i--)
		if (role_of(counter->perf_events[i]) & roles)
			perf_event_disable(counter->perf_events[i]);
}
