/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may do what. Every question is about the calling thread, and those about a
 * set that is being opened are about the thread for which it asks too.
 */
#ifndef PERFCTR_POLICY_H
#define PERFCTR_POLICY_H

#include <linux/perfctr_set.h>
#include <linux/sched.h>

struct counter_set;
struct sk_buff;

bool pctr_policy_is_privileged(void);
bool pctr_policy_opener_is_privileged(const struct counter_set *set);
bool pctr_policy_allows_acting_for(struct task_struct *caller);
/* Unless @reason is none, refuses the set or marks it as privileged. */
int pctr_policy_need_privilege(struct counter_set *set,
			       enum perfctr_reason reason,
			       struct perfctr_set_reply *why);

bool pctr_policy_allows_software(u64 config);
bool pctr_policy_allows_system_pmu(const char *name);

/* These return PERFCTR_REASON_NONE, or why privilege is needed. */
enum perfctr_reason pctr_policy_of_event(const struct perfctr_set_event *event,
					 bool raw);
/* The caller holds the exec_update_lock of @task. */
enum perfctr_reason pctr_policy_of_target(const struct counter_set *set,
					  struct task_struct *task);

/* May the caller change counters that belong to @task itself? */
bool pctr_policy_allows_control(struct task_struct *task);
bool pctr_policy_allows_signal(struct task_struct *task);

/* Asked during an exec, once the new program has its credentials. */
bool pctr_policy_exec_gained_privilege(struct task_struct *task);

/* Someone who asks over netlink. It holds no references. */
struct viewer {
	struct pid_namespace *pid_ns;
	struct user_namespace *user_ns;
	kuid_t uid;
	bool privileged;
};

void pctr_policy_describe_viewer(struct sk_buff *request,
				 struct viewer *viewer);
bool pctr_policy_allows_view(const struct viewer *viewer,
			     const struct counter_set *set);

#endif
