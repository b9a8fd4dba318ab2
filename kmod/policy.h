/* SPDX-License-Identifier: GPL-2.0 */
/* Who may do what. Every question is about the calling thread. */
#ifndef PERFCTR_POLICY_H
#define PERFCTR_POLICY_H

#include <linux/perfctr_set.h>
#include <linux/sched.h>

struct cset;
struct sk_buff;

bool policy_is_privileged(void);

bool policy_allows_software(u64 config);
bool policy_allows_system_pmu(const char *name);

/* These return PERFCTR_REASON_NONE, or why privilege is needed. */
enum perfctr_reason policy_of_event(const struct perfctr_set_event *event,
				    bool raw);
/* The caller holds the exec_update_lock of @task. */
enum perfctr_reason policy_of_thread(struct task_struct *task);

bool policy_allows_classic(struct task_struct *task);
bool policy_allows_signal(struct task_struct *task);

/* Asked during an exec, once the new program has its credentials. */
bool policy_exec_gained_privilege(void);

/* Someone who asks over netlink. It holds no references. */
struct viewer {
	struct pid_namespace *pid_ns;
	struct user_namespace *user_ns;
	kuid_t uid;
	bool privileged;
};

void policy_describe_viewer(struct sk_buff *request, struct viewer *viewer);
bool policy_allows_view(const struct viewer *viewer, const struct cset *set);

#endif
