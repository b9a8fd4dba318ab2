// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out what the kernel has. Distributions backport freely, so its version
 * says little. Kbuild compiles this file once and throws the result away; each
 * probe whose lines draw no error becomes a HAVE_ macro for compat.h.
 */
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#define PROBE(name) static void probe_##name(void)

PROBE(CGROUP_SWITCHES)
{
	(void)PERF_COUNT_SW_CGROUP_SWITCHES;
}

PROBE(CPUID_API_HEADER)
{
#if !__has_include("asm/cpuid/api.h")
#error
#endif
}

PROBE(FILE_USER_INODE)
{
	(void)file_user_inode;
}

PROBE(FILE_USER_PATH)
{
	(void)file_user_path;
}

PROBE(FTRACE_REGS)
{
	(void)ftrace_get_regs;
}

PROBE(FTRACE_REGS_GET_ARGUMENT)
{
#ifndef ftrace_regs_get_argument
	(void)ftrace_regs_get_argument;
#endif
}

PROBE(GET_DUMPABLE)
{
	(void)get_dumpable;
}

PROBE(HK_TYPE)
{
	(void)HK_TYPE_DOMAIN;
}

PROBE(HRTIMER_SETUP)
{
	(void)hrtimer_setup;
}

PROBE(KMEM_CACHE_CHARGE)
{
	(void)kmem_cache_charge;
}

PROBE(MREMAP_FLAGS)
{
	const struct vm_operations_struct *operations = NULL;

	static_assert(__same_type(*operations->mremap,
				  int(struct vm_area_struct *, unsigned long)));
}

PROBE(NEWTASK_WIDE_FLAGS)
{
	static_assert(
		__same_type(check_trace_callback_type_task_newtask,
			    void(void (*)(void *, struct task_struct *, u64))));
}

PROBE(PAGE_KMEMCG)
{
	(void)PageKmemcg;
}

PROBE(PERF_GUEST_TIME)
{
	(void)sizeof_field(struct perf_event_context, timeguest.time);
}

PROBE(PERF_REMOVE_ON_EXEC)
{
	(void)(struct perf_event_attr){ .remove_on_exec = 1,
					.inherit_thread = 1 };
}

PROBE(PERF_REVOKED)
{
	(void)PERF_EVENT_STATE_REVOKED;
}

PROBE(PERF_SAMPLE_FLAGS)
{
	(void)sizeof_field(struct perf_sample_data, sample_flags);
}

PROBE(PMU_SCOPE)
{
	(void)PERF_PMU_SCOPE_PKG;
}

PROBE(SCHED_EXIT_GROUP_DEAD)
{
	static_assert(__same_type(
		check_trace_callback_type_sched_process_exit,
		void(void (*)(void *, struct task_struct *, bool))));
}

PROBE(SCHED_PREPARE_EXEC)
{
	(void)check_trace_callback_type_sched_prepare_exec;
}

PROBE(SCHED_SWITCH_STATE)
{
	static_assert(__same_type(
		check_trace_callback_type_sched_switch,
		void(void (*)(void *, bool, struct task_struct *,
			      struct task_struct *, unsigned int))));
}

PROBE(VM_FLAGS_MOD)
{
	(void)vm_flags_mod;
}

PROBE(WQ_PERCPU)
{
	(void)WQ_PERCPU;
}

/* If this one passes, the compiler gave up early or its errors went unseen. */
PROBE(BROKEN_PROBES)
{
	(void)no_kernel_has_this;
}
