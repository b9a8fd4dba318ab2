/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels, from 5.10 on. Each is decided by a macro of
 * the kernel's, or by one of compat_probes.c. Versions are named only as a guide.
 */
#ifndef PERFCTR_COMPAT_H
#define PERFCTR_COMPAT_H

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/sched/coredump.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "compat_probes.h"

#ifdef HAVE_BROKEN_PROBES
#error "compat_probes.c does not compile against this kernel's headers"
#endif

#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_TRACEPOINTS)
#error "perfctr needs CONFIG_PERF_EVENTS and CONFIG_TRACEPOINTS"
#endif

/* Names that an older kernel lacks. */

#ifndef HAVE_FILE_USER_INODE /* 6.8 */
#define file_user_inode(file) file_inode(file)
#endif

#ifndef HAVE_FILE_USER_PATH /* 6.7 */
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef HAVE_HK_TYPE /* 5.18 */
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#endif

#ifndef HAVE_HRTIMER_SETUP /* 6.13 */
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef IRQ_WORK_INIT_HARD /* 5.11 */
#define IRQ_WORK_INIT_HARD(function)                        \
	((struct irq_work){ .flags = { IRQ_WORK_HARD_IRQ }, \
			    .func = (function) })
#endif

/* For pages that user space maps. A cgroup's mark once overlaid their map count. */
#ifdef HAVE_PAGE_KMEMCG /* until 5.11 */
#define COMPAT_GFP_MAPPED GFP_KERNEL
#else
#define COMPAT_GFP_MAPPED GFP_KERNEL_ACCOUNT
#endif

#ifdef HAVE_KMEM_CACHE_CHARGE /* 6.12 */
#define compat_charge_event kmem_cache_charge
#else
/*
 * The event cannot be charged after its allocation, so as many bytes are. They go
 * where perf frees them with the event, and reads them only if the PMU has filters.
 */
static inline bool compat_charge_event(struct perf_event *perf, gfp_t flags)
{
	struct perf_addr_filter_range *ballast;
	struct perf_event_context *context;
	unsigned long irq_flags;

	if (perf->pmu->nr_addr_filters)
		return true;
	ballast = kmalloc(sizeof(*perf), flags | __GFP_ACCOUNT);
	if (!ballast)
		return false;
	/* A copy that has left its context may be half freed. */
	context = READ_ONCE(perf->ctx);
	raw_spin_lock_irqsave(&context->lock, irq_flags);
	if (perf->attach_state & PERF_ATTACH_CONTEXT)
		swap(perf->addr_filter_ranges, ballast);
	raw_spin_unlock_irqrestore(&context->lock, irq_flags);
	kfree(ballast);
	return true;
}
#endif

#ifdef HAVE_MREMAP_FLAGS /* 5.11 and 5.12 */
#define COMPAT_MREMAP_PROTO struct vm_area_struct *vma, unsigned long flags
#else
#define COMPAT_MREMAP_PROTO struct vm_area_struct *vma
#endif

#ifndef PF_USER_WORKER /* 6.4 */
#define PF_USER_WORKER 0
#endif

#ifndef TASK_SIZE_MAX /* 5.11, on arm64 */
#define TASK_SIZE_MAX TASK_SIZE_64
#endif

#ifndef HAVE_VM_FLAGS_MOD /* 6.3 */
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set,
				unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_WQ_PERCPU /* 6.17; it was the default */
#define WQ_PERCPU 0
#endif

/* For a large buffer, which the compiler would otherwise fill at each call. */
#ifdef __uninitialized /* 6.11 */
#define COMPAT_UNINITIALIZED __uninitialized
#elif __has_attribute(__uninitialized__)
#define COMPAT_UNINITIALIZED __attribute__((__uninitialized__))
#else
#define COMPAT_UNINITIALIZED
#endif

#ifdef HAVE_CPUID_API_HEADER /* 6.15 */
#include <asm/cpuid/api.h>
#endif

#ifdef X86_FEATURE_PERFMON_V2 /* 5.19 */
#define compat_has_amd_perfmon_v2() boot_cpu_has(X86_FEATURE_PERFMON_V2)
#else
#define compat_has_amd_perfmon_v2() false
#endif

/* The caller holds task_lock(), or is the task. It has an mm. */
#ifdef HAVE_GET_DUMPABLE /* until 7.1 */
static inline bool compat_is_dumpable(struct task_struct *task)
{
	return get_dumpable(task->mm) == SUID_DUMP_USER;
}
#else
#include <linux/sched/exec_state.h>

static inline bool compat_is_dumpable(struct task_struct *task)
{
	guard(rcu)();
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) ==
	       TASK_DUMPABLE_OWNER;
}
#endif

/* Hooks and tracepoints. */

/* Before 5.11 ftrace cannot reach perf's functions anyway. */
#if defined(HAVE_FTRACE_REGS) && (defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || \
				  defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS))
#define COMPAT_HAS_FTRACE

#ifdef HAVE_FTRACE_REGS_GET_ARGUMENT /* 6.2 */
#define COMPAT_FTRACE_FLAGS                            \
	(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? \
		 0 :                                   \
		 FTRACE_OPS_FL_SAVE_REGS)
#else
#define COMPAT_FTRACE_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define ftrace_regs_get_argument(fregs, n) \
	regs_get_kernel_argument(ftrace_get_regs(fregs), n)
#endif

#ifndef HAVE_EXPORT_ftrace_free_filter /* 6.2 */
#define ftrace_free_filter(ops) ftrace_set_filter(ops, NULL, 0, 1)
#endif
#endif

#ifdef HAVE_SCHED_EXIT_GROUP_DEAD /* 6.16 */
#define COMPAT_SCHED_EXIT_PROTO struct task_struct *task, bool group_dead
#else
#define COMPAT_SCHED_EXIT_PROTO struct task_struct *task
#endif

#ifdef HAVE_NEWTASK_WIDE_FLAGS /* 6.18 */
#define COMPAT_NEWTASK_PROTO struct task_struct *child, u64 flags
#else
#define COMPAT_NEWTASK_PROTO struct task_struct *child, unsigned long flags
#endif

#ifndef task_is_running /* 5.14 */
#define task_is_running(task) (READ_ONCE((task)->state) == TASK_RUNNING)
#endif

#ifdef HAVE_SCHED_SWITCH_STATE /* 5.18 */
#define COMPAT_SCHED_SWITCH_PROTO                                         \
	bool preempt, struct task_struct *prev, struct task_struct *next, \
		unsigned int prev_state
#else
#define COMPAT_SCHED_SWITCH_PROTO \
	bool preempt, struct task_struct *prev, struct task_struct *next
#endif

#ifndef HAVE_SCHED_PREPARE_EXEC /* 6.10; attaching to it gives -ENOENT */
#define check_trace_callback_type_sched_prepare_exec(function) \
	((void)(function))
#endif

/* perf. */

/* PERF_FORMAT_LOST, from 6.0. */
#define COMPAT_FORMAT_LOST BIT(4)

/* Until 6.2 a thread has one context for hardware events and one for software. */
#define COMPAT_NR_CONTEXTS \
	(sizeof_field(struct task_struct, perf_event_ctxp) / sizeof(void *))
#define compat_context(task, n) \
	READ_ONCE(((struct perf_event_context **)&(task)->perf_event_ctxp)[n])

#ifdef HAVE_CGROUP_SWITCHES /* 5.13 */
#define COMPAT_HAS_CGROUP_SWITCHES true
#else
#define COMPAT_HAS_CGROUP_SWITCHES false
#define PERF_COUNT_SW_CGROUP_SWITCHES 11
#endif

#ifdef PERF_PMU_CAP_EXTENDED_HW_TYPE /* 5.13 */
#define COMPAT_KNOWS_X86_CORE_TYPES true
#else
#define COMPAT_KNOWS_X86_CORE_TYPES false
#define PERF_PMU_CAP_EXTENDED_HW_TYPE 0
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_HW_EVENT_MASK 0xffffffff
#endif

/* Until 5.17 x86 keeps this flag to itself, and arm64 has no user access. */
#ifndef PERF_EVENT_FLAG_USER_READ_CNT
#define PERF_EVENT_FLAG_USER_READ_CNT 0
#endif

#ifndef HAVE_PERF_REVOKED /* 6.16 */
#define PERF_EVENT_STATE_REVOKED PERF_EVENT_STATE_DEAD
#endif

/* NULL if the sample has none. */
static inline const struct perf_branch_stack *
compat_branch_stack(const struct perf_sample_data *data)
{
#ifdef HAVE_PERF_SAMPLE_FLAGS /* 6.1 */
	if (!(data->sample_flags & PERF_SAMPLE_BRANCH_STACK))
		return NULL;
#endif
	return data->br_stack;
}

/* Now, on the clock of the event's tstamp. Its context's lock is held. */
static inline u64 compat_event_time(const struct perf_event *perf)
{
	const struct perf_event_context *context = perf->ctx;
#ifdef HAVE_PERF_GUEST_TIME /* 7.0 */
	u64 stamp = context->time.stamp;
	u64 time = context->time.time -
		   (perf->attr.exclude_guest ? context->timeguest.time : 0);
#else
	u64 stamp = context->timestamp;
	u64 time = context->time;
#endif

	return context->is_active ? time + local_clock() - stamp : time;
}

/* A PMU with a scope gives the same counts on all CPUs of a core, die or package. */
#ifdef HAVE_PMU_SCOPE /* 6.12 */
#define compat_pmu_scope(pmu) ((pmu)->scope)

static inline const struct cpumask *compat_scope_cpus(unsigned int scope,
						      int cpu)
{
	switch (scope) {
	case PERF_PMU_SCOPE_CORE:
		return topology_sibling_cpumask(cpu);
	case PERF_PMU_SCOPE_CLUSTER:
		return topology_cluster_cpumask(cpu);
	case PERF_PMU_SCOPE_DIE:
		return topology_die_cpumask(cpu);
	case PERF_PMU_SCOPE_PKG:
		return topology_core_cpumask(cpu);
	case PERF_PMU_SCOPE_SYS_WIDE:
		return cpu_online_mask;
	}
	return cpumask_of(cpu);
}
#else
#define compat_pmu_scope(pmu) ((void)(pmu), 0)
#define compat_scope_cpus(scope, cpu) ((void)(scope), cpumask_of(cpu))
#endif

#ifdef HAVE_PERF_REMOVE_ON_EXEC /* 5.13, with inherit_thread */

#define COMPAT_EMULATES_REMOVAL false
#define COMPAT_FOLDS_UNLOCKED false

static inline void compat_set_removal(struct perf_event_attr *attr,
				      bool remove_on_exec, bool inherit_thread)
{
	attr->remove_on_exec = remove_on_exec;
	attr->inherit_thread = inherit_thread;
}

static inline void compat_remove_event(struct perf_event *perf, bool at_exec)
{
}

#else

/* The module does the work of these attributes, by switching events off. */
#define COMPAT_EMULATES_REMOVAL true
/* A child's count is added to its parent's while the child is still listed. */
#define COMPAT_FOLDS_UNLOCKED true

#ifdef CONFIG_PREEMPT_RT
#error "with PREEMPT_RT, perfctr needs a perf that has remove_on_exec (Linux 5.13)"
#endif

static inline void compat_set_removal(struct perf_event_attr *attr,
				      bool remove_on_exec, bool inherit_thread)
{
}

/*
 * @perf is the current thread's, or that of a child which has yet to run.
 * Preemption is off, and interrupts are on.
 */
static inline void compat_remove_event(struct perf_event *perf, bool at_exec)
{
	struct perf_event_context *context = perf->ctx;

	raw_spin_lock_irq(&context->lock);
	/*
	 * perf swaps contexts that come from one generation of one parent, and in
	 * the others the event still counts. A bit for each kind of removal keeps
	 * this context, and those cloned from it, from passing for them.
	 */
	context->generation++;
	context->parent_gen |= BIT_ULL(62 + at_exec);
	perf->attr.enable_on_exec = 0;
	if (!at_exec && perf->state == PERF_EVENT_STATE_INACTIVE)
		perf->state = PERF_EVENT_STATE_OFF;
	raw_spin_unlock_irq(&context->lock);
	if (!at_exec)
		return;
	/* perf_event_disable() sleeps; this is how perf does it where it cannot. */
	WRITE_ONCE(perf->pending_disable, smp_processor_id());
	irq_work_queue(&perf->pending);
	irq_work_sync(&perf->pending);
}

#endif

/* Unless the context's lock is held, an exec that enables it may look the same. */
static inline bool compat_was_removed(const struct perf_event *perf)
{
	return COMPAT_EMULATES_REMOVAL &&
	       READ_ONCE(perf->state) == PERF_EVENT_STATE_OFF &&
	       !perf->attr.enable_on_exec;
}

#endif
