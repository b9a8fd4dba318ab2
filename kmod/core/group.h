/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Groups of hardware events, which perf puts on the counters whole or not at all.
 *
 * perf_event_create_kernel_counter() takes no leader, but a PMU may hand a new
 * event on to another. So a sibling is created with the type of the module's own
 * PMU, which names its leader and hands it on. The driver then checks the group,
 * and perf links it, as they do for the system call.
 */
#ifndef PERFCTR_GROUP_H
#define PERFCTR_GROUP_H

#include "counter.h"

/*
 * perf_event_create_kernel_counter(), in the counter's group if it has one. A
 * leader whose siblings are yet to come is made disabled.
 */
struct perf_event *pctr_group_create(struct counter *counter,
				     const struct core_pmu *pmu,
				     struct perf_event_attr *attr,
				     struct task_struct *task, int cpu);
/* From the event_init() of the module's PMU, for a counter that is joining. */
int pctr_group_hand_on(struct counter *counter, struct perf_event *perf);

/* The index after the last event of the group that @first begins. */
unsigned int pctr_group_end(const struct counter_set *set, unsigned int first);

/* Call it on taking the set's lock: a leader in another set may have gone. */
void pctr_group_check_leader(struct counter_set *set);

/* Which of a counter's perf events. One that is in no group leads. */
enum group_role {
	GROUP_LEADERS = BIT(0),
	GROUP_SIBLINGS = BIT(1),
};

/* With the set's lock held. Neither reaches the copies that children have. */
void pctr_group_enable(struct counter *counter, unsigned int roles);
void pctr_group_disable(struct counter *counter, unsigned int roles);

#endif
