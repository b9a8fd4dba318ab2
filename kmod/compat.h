/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels, 6.1 to 6.12. */
#ifndef PERFCTR_COMPAT_H
#define PERFCTR_COMPAT_H

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/version.h>

#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_TRACEPOINTS)
#error "perfctr needs CONFIG_PERF_EVENTS and CONFIG_TRACEPOINTS"
#endif

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || \
	defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define COMPAT_HAS_HOOKS 1
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)

/* A thread has one perf context for hardware events and one for software. */
#define COMPAT_NR_CONTEXTS perf_nr_task_contexts
#define compat_context(task, n) READ_ONCE((task)->perf_event_ctxp[n])

#define COMPAT_HOOK_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define compat_hook_argument(fregs) \
	regs_get_kernel_argument(ftrace_get_regs(fregs), 0)

#else

#define COMPAT_NR_CONTEXTS 1
#define compat_context(task, n) READ_ONCE((&(task)->perf_event_ctxp)[n])

#define COMPAT_HOOK_FLAGS                              \
	(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) ? \
		 0 :                                   \
		 FTRACE_OPS_FL_SAVE_REGS)
#define compat_hook_argument(fregs) ftrace_regs_get_argument(fregs, 0)

#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set,
				unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define file_user_path(file) (&(file)->f_path)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define file_user_inode(file) file_inode(file)
#endif

/* The clock of an event's tstamp. The context's lock is held. */
static inline u64 compat_context_time(const struct perf_event_context *context)
{
	if (!context->is_active)
		return context->time;
	return context->time + local_clock() - context->timestamp;
}

/* Such a PMU answers for a group of CPUs on any of them, without saying so. */
static inline bool compat_pmu_has_scope(const struct pmu *pmu)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	return false;
#else
	return pmu->scope != PERF_PMU_SCOPE_NONE;
#endif
}

#endif
