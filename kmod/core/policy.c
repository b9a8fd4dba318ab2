// SPDX-License-Identifier: GPL-2.0
/*
 * Events that the kernel creates on a thread bypass perf_event_paranoid and the
 * perf LSM hooks, so this file is the only guard. It judges the caller's
 * credentials at each call, never those of whoever opened the device.
 */
#include <linux/capability.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <net/sock.h>

#include "policy.h"
#include "set.h"

bool pctr_policy_is_privileged(void)
{
	return perfmon_capable();
}

bool pctr_policy_opener_is_privileged(const struct counter_set *set)
{
	const struct cred *cred;
	bool capable = true;

	if (set->caller && set->caller != current) {
		rcu_read_lock();
		cred = __task_cred(set->caller);
		capable = cred->user_ns == &init_user_ns &&
			  (cap_raised(cred->cap_effective, CAP_PERFMON) ||
			   cap_raised(cred->cap_effective, CAP_SYS_ADMIN));
		rcu_read_unlock();
	}
	return capable && pctr_policy_is_privileged();
}

int pctr_policy_need_privilege(struct counter_set *set,
			       enum perfctr_reason reason,
			       struct perfctr_set_reply *why)
{
	if (!reason || set->privileged)
		return 0;
	if (!pctr_policy_opener_is_privileged(set))
		return pctr_refuse(why, reason);
	set->privileged = true;
	return 0;
}

bool pctr_policy_allows_software(u64 config)
{
	switch (config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
	case PERF_COUNT_SW_PAGE_FAULTS:
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
	case PERF_COUNT_SW_CPU_MIGRATIONS:
	case PERF_COUNT_SW_CGROUP_SWITCHES:
	case PERF_COUNT_SW_ALIGNMENT_FAULTS:
	case PERF_COUNT_SW_EMULATION_FAULTS:
	case PERF_COUNT_SW_DUMMY:
		return true;
	}
	return false;
}

/* Uncore and energy PMUs, by the start of their names. */
bool pctr_policy_allows_system_pmu(const char *name)
{
	/* clang-format off */
	static const char *const allowed[] = {
		"uncore_", "power",
		"amd_df", "amd_l2", "amd_l3", "amd_nb", "amd_umc",
		"arm_cmn", "arm_cspmu", "arm_dmc620", "arm_dsu", "ccn", "CCI_",
		"ali_drw", "hisi_sccl", "imx8_ddr", "l2cache", "l3cache",
		"nvidia_",
	};
	/* clang-format on */
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(allowed); i++)
		if (strstarts(name, allowed[i]))
			return true;
	return false;
}

enum perfctr_reason pctr_policy_of_event(const struct perfctr_set_event *event,
					 bool raw)
{
	if (event->flags & (PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_HYPERVISOR |
			    PERFCTR_EVENT_GUEST | PERFCTR_EVENT_GUEST_ONLY))
		return PERFCTR_REASON_KERNEL_MODE;
	if (raw && pctr_arch_event_is_shared(event->config))
		return PERFCTR_REASON_WHOLE_CPU;
	return PERFCTR_REASON_NONE;
}

/* A tracer keeps its tracee across an exec that hides the new program. */
static bool is_dumpable(struct task_struct *task)
{
	bool dumpable;

	task_lock(task);
	dumpable = task->mm && compat_is_dumpable(task);
	task_unlock(task);
	return dumpable;
}

static bool is_tracer_of(struct task_struct *caller, struct task_struct *task)
{
	struct task_struct *tracer;
	bool traces;

	rcu_read_lock();
	tracer = ptrace_parent(task);
	traces = tracer && same_thread_group(tracer, caller);
	rcu_read_unlock();
	return traces && is_dumpable(task);
}

static bool may_count(struct task_struct *caller, struct task_struct *task)
{
	return same_thread_group(task, caller) || is_tracer_of(caller, task);
}

bool pctr_policy_allows_acting_for(struct task_struct *caller)
{
	return may_count(current, caller) || pctr_policy_is_privileged();
}

static bool is_no_more_than(const struct cred *cred, const struct cred *other)
{
	return uid_eq(cred->uid, other->uid) &&
	       uid_eq(cred->euid, other->uid) &&
	       uid_eq(cred->suid, other->uid) &&
	       gid_eq(cred->gid, other->gid) &&
	       gid_eq(cred->egid, other->gid) &&
	       gid_eq(cred->sgid, other->gid) &&
	       cred->user_ns == other->user_ns &&
	       cap_issubset(cred->cap_permitted, other->cap_permitted);
}

/* It still runs its parent's program, and could have inherited the set instead. */
static bool is_waiting_child(struct task_struct *caller,
			     struct task_struct *task)
{
	bool is_own;

	rcu_read_lock();
	is_own =
		pid_alive(task) && READ_ONCE(task->flags) & PF_FORKNOEXEC &&
		thread_group_leader(task) &&
		same_thread_group(rcu_dereference(task->real_parent), caller) &&
		task->parent_exec_id == READ_ONCE(caller->self_exec_id) &&
		is_no_more_than(__task_cred(task), __task_cred(caller));
	rcu_read_unlock();
	return is_own && is_dumpable(task);
}

/* Any thread can speak for its process, whose main one may have exited. */
static bool may_count_process(struct task_struct *task)
{
	bool allowed = may_count(current, task);
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread) {
		if (allowed)
			break;
		allowed = may_count(current, thread);
	}
	rcu_read_unlock();
	return allowed;
}

enum perfctr_reason pctr_policy_of_target(const struct counter_set *set,
					  struct task_struct *task)
{
	struct task_struct *caller = set->caller ?: current;
	bool allowed;

	if (set->target == PERFCTR_TARGET_PROCESS)
		allowed = may_count_process(task);
	else
		allowed = may_count(caller, task) ||
			  (set->options & SET_BEHAVES_AS_PERF &&
			   is_waiting_child(caller, task));
	/* Asked last, since until now the caller could run a hidden program. */
	return allowed && pctr_policy_allows_acting_for(caller) ?
		       PERFCTR_REASON_NONE :
		       PERFCTR_REASON_NOT_TRACER;
}

bool pctr_policy_allows_control(struct task_struct *task)
{
	return task == current ||
	       (task_is_traced(task) && is_tracer_of(current, task)) ||
	       pctr_policy_is_privileged();
}

/* CAP_PERFMON allows watching, not killing. */
bool pctr_policy_allows_signal(struct task_struct *task)
{
	return may_count(current, task) || capable(CAP_KILL);
}

static bool has_gained_privilege(const struct cred *cred)
{
	if (!uid_eq(cred->euid, cred->uid) || !gid_eq(cred->egid, cred->gid))
		return true;
	/* Only a file gives capabilities that are neither root's nor ambient. */
	return !cap_issubset(cred->cap_permitted, cred->cap_ambient) &&
	       !uid_eq(cred->uid, make_kuid(cred->user_ns, 0));
}

bool pctr_policy_exec_gained_privilege(struct task_struct *task)
{
	bool has_gained;

	rcu_read_lock();
	has_gained = has_gained_privilege(__task_cred(task));
	rcu_read_unlock();
	return has_gained;
}

/* The socket's maker counts too: a set-id program can be made to write to it. */
void pctr_policy_describe_viewer(struct sk_buff *request, struct viewer *viewer)
{
	kuid_t maker = NETLINK_CB(request).sk->sk_uid;

	*viewer = (struct viewer){
		.pid_ns = task_active_pid_ns(current),
		.user_ns = current_user_ns(),
		.uid = uid_eq(maker, current_euid()) ? maker : INVALID_UID,
		.privileged = netlink_capable(request, CAP_PERFMON) ||
			      netlink_capable(request, CAP_SYS_ADMIN),
	};
}

bool pctr_policy_allows_view(const struct viewer *viewer,
			     const struct counter_set *set)
{
	return viewer->privileged ||
	       (uid_eq(viewer->uid, set->owner.uid) && !set->privileged &&
		pid_nr_ns(set->owner.pid, viewer->pid_ns));
}
