/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Descriptors that count as those of perf_event_open(2) do: they take its read(),
 * ioctl(), mmap(), poll() and O_ASYNC. Each is a set of one event, under the same
 * policy and limits. "perfctr run" turns the system call into these requests.
 *
 * Requests are plain structures, and are not marshalled.
 */
#ifndef _UAPI_LINUX_PERFCTR_PERF_H
#define _UAPI_LINUX_PERFCTR_PERF_H

#include <linux/perfctr_set.h>

/* As the attributes and flags of perf that have these names. */
#define PERFCTR_PERF_DISABLED 0x001
#define PERFCTR_PERF_INHERIT 0x002
#define PERFCTR_PERF_INHERIT_THREAD 0x004
#define PERFCTR_PERF_PINNED 0x008
#define PERFCTR_PERF_ENABLE_ON_EXEC 0x010
#define PERFCTR_PERF_REMOVE_ON_EXEC 0x020
#define PERFCTR_PERF_FD_CLOEXEC 0x040
#define PERFCTR_PERF_SAMPLE_IP 0x080
/* Offer the hardware counter in the mapped page. */
#define PERFCTR_PERF_USER_READ 0x100

/**
 * struct perfctr_perf_open - the arguments of perf_event_open()
 * @event: with a period, it signals, and writes a sample into the mapped ring. That
 *	is for one thread, without inheritance.
 * @flags: PERFCTR_PERF_ bits
 * @read_format: PERF_FORMAT_ bits
 * @pid: a thread in the caller's pid namespace, 0 for the caller, or -1 for all
 * @cpu: or -1 for any
 * @group_fd: or -1 for none. A group has at most PERFCTR_SET_MAX_EVENTS members.
 * @caller: 0, or the thread for which this one asks, as its tracer. The request is
 *	then judged as that thread's, with no more privilege than both have.
 * @reply: out. With PERFCTR_REASON_UNSUPPORTED or PERFCTR_REASON_FORBIDDEN_PMU, a
 *	detail other than 0 is the errno that perf has for this event.
 * @_reserved: must be zero
 */
struct perfctr_perf_open {
	struct perfctr_set_event event;
	__u32 flags;
	__u32 read_format;
	__s32 pid;
	__s32 cpu;
	__s32 group_fd;
	__u32 caller;
	struct perfctr_set_reply reply;
	__u64 _reserved[2];
};

/**
 * struct perfctr_perf_switch - prctl(PR_TASK_PERF_EVENTS_ENABLE), and _DISABLE
 * @caller: as above
 * @enable: 0 or 1
 */
struct perfctr_perf_switch {
	__u32 caller;
	__u32 enable;
};

/* D: in and out, a perfctr_perf_open. Returns the descriptor. */
#define PERFCTR_PERF_OPEN _IO(_PERFCTR_IOCTL, 40)
/* D: in, a perfctr_perf_switch. It applies to all that the caller has opened. */
#define PERFCTR_PERF_SWITCH _IO(_PERFCTR_IOCTL, 41)

#endif
