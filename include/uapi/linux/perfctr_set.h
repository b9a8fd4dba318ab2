/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Counter sets: a list of events counted on a thread, on the threads of a
 * process, or on CPUs. A set is one close-on-exec descriptor, marked S below.
 * It starts when it is opened and never changes. Access is checked then:
 * whoever holds the descriptor may read it. Totals outlive the threads.
 *
 * Structures travel as marshalled streams (see struct perfctr_struct_buf), and
 * the numbers in the comments are their tags. In an array of structures the
 * item's index is the element's. An unknown tag in a request gives EPROTO;
 * readers must skip unknown tags in replies.
 */
#ifndef _UAPI_LINUX_PERFCTR_SET_H
#define _UAPI_LINUX_PERFCTR_SET_H

#include <linux/perfctr.h>
#include <linux/types.h>

#define PERFCTR_SET_MAX_EVENTS 32
#define PERFCTR_CPU_WORDS 256

/* An event type beside perf's: the TSC, or CNTVCT_EL0. Its config is 0. */
#define PERFCTR_TYPE_TSC 0x80000000U

/* Privilege modes. None means user mode; the others need CAP_PERFMON. */
#define PERFCTR_EVENT_USER 0x01
#define PERFCTR_EVENT_KERNEL 0x02
#define PERFCTR_EVENT_HYPERVISOR 0x04
/* Count inside virtual machines too, or only there. Needs CAP_PERFMON. */
#define PERFCTR_EVENT_GUEST 0x08
#define PERFCTR_EVENT_GUEST_ONLY 0x10
/*
 * On a hybrid CPU, PERF_TYPE_RAW means the one PMU with that type. It does so
 * without this flag too, unless the code is an architectural one.
 */
#define PERFCTR_EVENT_ONE_PMU 0x20
/* The period is a number of samples per second. */
#define PERFCTR_EVENT_FREQUENCY 0x40
/*
 * It is in one group with the event before it. A group's hardware events are on the
 * counters together or not at all, and a group that cannot fit is refused.
 */
#define PERFCTR_EVENT_GROUPED 0x80

/*
 * An event. Type and configs are those of struct perf_event_attr: hardware,
 * cache, raw and software events, a core PMU's own type, and on CPUs an uncore
 * or energy PMU, which is counted once however many of its CPUs are named.
 * Context switches and migrations count whatever the mode, and take no period.
 *
 * With a period, the event samples if the set has a ring, and signals if not.
 * With a ring and no mode, clocks and page faults are sampled in the kernel
 * too, and shown at the user instruction that entered it.
 */
struct perfctr_set_event {
	__u32 type; /* 80 */
	__u32 flags; /* 81 */
	__u64 config; /* 82 */
	__u64 config1; /* 83 */
	__u64 config2; /* 84 */
	__u64 period; /* 85 */
	__u64 _reserved[2]; /* must be zero */
};

#define PERFCTR_TARGET_THREAD 0 /* the thread pid, 0 for the caller */
#define PERFCTR_TARGET_PROCESS 1 /* pid's threads, and those they create */
#define PERFCTR_TARGET_CPUS 2 /* cpus; if empty, all, offline ones too */

/*
 * Add the threads and processes that the targets create from now on. That is the
 * default for a process, where each has a row of its own unless there is a ring.
 * For a thread they are added to its row.
 */
#define PERFCTR_SET_INHERIT 0x01
/* Add their new threads, but not their child processes. */
#define PERFCTR_SET_INHERIT_THREADS 0x02
/* Let the events take turns when there are too few counters. */
#define PERFCTR_SET_MULTIPLEX 0x04
/* In each thread, start at its next exec. */
#define PERFCTR_SET_START_ON_EXEC 0x08
/* In each thread, end at its next exec. */
#define PERFCTR_SET_END_ON_EXEC 0x10
/*
 * Offer a struct perfctr_page. Only for a thread of the caller's process,
 * without inheritance, multiplexing or a ring.
 */
#define PERFCTR_SET_USER_READ 0x20
/* Of a process, count only the threads that it has now. */
#define PERFCTR_SET_NO_INHERIT 0x40
/* On CPUs, without periods or uncore events: allow PERFCTR_SET_ADD_CGROUP. */
#define PERFCTR_SET_BY_CGROUP 0x80

#define PERFCTR_SAMPLE_CALLCHAIN 0x01 /* callers; the user's by frame pointer */
#define PERFCTR_SAMPLE_BRANCHES 0x02 /* the CPU's record of user branches */
#define PERFCTR_SAMPLE_PAUSED 0x04 /* start with the pause flag set */
#define PERFCTR_SAMPLE_ENTRY 0x08 /* who entered the kernel, if it was there */
/* In place of samples: when the set's threads run, wait for a CPU and sleep. */
#define PERFCTR_SAMPLE_SWITCHES 0x10
/* The user registers, and up to so many KiB of the user stack, from 1 to 60. */
#define PERFCTR_SAMPLE_STACK(kb) ((kb) << 16)
#define PERFCTR_SAMPLE_STACK_KB(flags) ((flags) >> 16)

/*
 * Overflow signals are for one thread of the caller's process, without
 * inheritance. The thread gets signo with si_code SI_PMC_OVF, the set's id in
 * si_errno and the events in si_pmc_ovf_mask. Counting goes on, but no further
 * signal comes before PERFCTR_SET_REARM, and none after an exec.
 */
struct perfctr_set_config {
	__u32 target; /* 64 */
	__u32 pid; /* 65: in the caller's pid namespace */
	__u32 flags; /* 66 */
	__u32 nr_events; /* 67 */
	__u32 signo; /* 68 */
	__u32 ring_kb; /* 69: 0, or a power of two from 64 up */
	__u32 sample_flags; /* 70 */
	__u32 _padding;
	__u64 max_samples; /* 71: 0 for no limit */
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	__u32 cpus[PERFCTR_CPU_WORDS]; /* 72: as in perfctr_cpu_mask */
};

/* Why a set was refused, with the errno that comes with it. */
enum perfctr_reason {
	PERFCTR_REASON_NONE, /* the errno says it all */
	PERFCTR_REASON_BAD_CONFIG, /* EINVAL: unknown or clashing settings */
	PERFCTR_REASON_NO_PMU, /* ENODEV */
	PERFCTR_REASON_UNSUPPORTED, /* EOPNOTSUPP: the PMU lacks the event */
	PERFCTR_REASON_NO_COUNTER, /* EBUSY: the events do not fit */
	PERFCTR_REASON_NO_THREAD, /* ESRCH */
	PERFCTR_REASON_NO_CPU, /* EINVAL: CPU "detail" is not online */
	PERFCTR_REASON_NOT_TRACER, /* EPERM: another process */
	PERFCTR_REASON_KERNEL_MODE, /* EPERM: kernel, hypervisor or guest */
	PERFCTR_REASON_WHOLE_CPU, /* EPERM: CPUs, uncore, any-thread bits */
	PERFCTR_REASON_FORBIDDEN_PMU, /* EPERM: not on the allow-list */
	PERFCTR_REASON_NEEDS_CPUS, /* EINVAL: an uncore event on a thread */
	PERFCTR_REASON_NO_OVERFLOW, /* EOPNOTSUPP: the event takes no period */
	PERFCTR_REASON_NO_BRANCHES, /* EOPNOTSUPP: no branch records */
	PERFCTR_REASON_NO_SIGNALS, /* EOPNOTSUPP: a PREEMPT_RT kernel */
	PERFCTR_REASON_NO_FTRACE, /* EOPNOTSUPP: it needs ftrace or kprobes */
	/* Module parameters. "detail" is the limit. */
	PERFCTR_REASON_MAX_EVENTS, /* E2BIG */
	PERFCTR_REASON_MAX_SETS, /* EDQUOT */
	PERFCTR_REASON_MAX_RING_KB, /* EDQUOT */
	PERFCTR_REASON_MIN_PERIOD, /* ERANGE */
	PERFCTR_REASON_MAX_SAMPLE_RATE, /* ERANGE */
	PERFCTR_REASON_MAX_STREAM_WORDS, /* E2BIG */
	PERFCTR_REASON_MAX_USER_EVENTS, /* EDQUOT */
	PERFCTR_REASON_MAX_THREAD_EVENTS /* EDQUOT */
};

struct perfctr_set_reply {
	__u32 id; /* 96: never 0 for a set that opened */
	__u32 reason; /* 97 */
	__u32 event; /* 98: the event at fault, from 1; 0 for the whole set */
	__u32 detail; /* 99 */
};

/* A count is exact if its status is 0. The bits never clear. */

/* It lost its hardware counter, so events are missing. */
#define PERFCTR_STATUS_LOST 0x01
/* It took turns, as asked: scale it by time_enabled / time_running. */
#define PERFCTR_STATUS_MULTIPLEXED 0x02
/*
 * A thread or CPU ran on a core type that cannot count it, threads were born while
 * attaching, or a CPU came online and ran for a moment before it was counted. The
 * times leave out the other core types.
 */
#define PERFCTR_STATUS_PARTIAL 0x04
/* It overflowed so fast that the kernel stopped it for a while. */
#define PERFCTR_STATUS_THROTTLED 0x08
/* A thread left the count by running a privileged or unreadable program. */
#define PERFCTR_STATUS_CUT 0x10

struct perfctr_count {
	__u64 value; /* 112: as counted, never scaled */
	__u64 time_enabled; /* 113: nanoseconds */
	__u64 time_running; /* 114 */
	__u64 missed; /* 115: samples or signals that could not be delivered */
	__u64 throttled; /* 116: how often it was throttled */
	__u32 status; /* 117 */
	__u32 nr_missing_types; /* 118: core types that cannot count a thread */
};

/*
 * A set has a row for each thread or CPU. New threads are added at the end, and
 * a row keeps its number. Threads that can have none (past the module parameter
 * max_rows, or where the kernel lacks thread_rows) share a last row, whose id is 0.
 */
struct perfctr_set_query {
	__u32 target; /* 100: one row, from 1; 0 for their sum */
};

struct perfctr_set_state {
	__u32 nr_events; /* 104 */
	__u32 nr_targets; /* 105: the number of rows */
	__u32 target_id; /* 106: the thread id or CPU that was asked for */
	__u32 ended; /* 107: nothing is left to count */
	__u64 records_lost; /* 108: ring records other than samples */
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
};

/* One event in one row; the fields are those of struct perfctr_count. */
struct perfctr_cell {
	__u64 value;
	__u64 time_enabled;
	__u64 time_running;
	__u32 status;
	__u32 _padding;
};

struct perfctr_set_rows {
	__u32 room; /* in rows */
	__u32 _padding; /* must be zero */
	struct perfctr_cell cells[1]; /* open-ended: row by row, then by event */
};

struct perfctr_machine {
	__u32 nr_core_pmus; /* 128: 0 without a PMU, more if hybrid */
	__u32 nr_counters; /* 129: programmable, on the poorest core type */
	__u32 nr_fixed_counters; /* 130 */
	__u32 counter_width; /* 131: in bits */
	__u32 fast_read; /* 132: hardware events get an index in the page */
};

/* D, V: a perfctr_machine. */
#define PERFCTR_MACHINE _PERFCTR_IOR(32)
/*
 * D: in, a perfctr_set_config; out, a perfctr_set_reply, also on a refusal.
 * Returns the set's descriptor. wrsize must be 8 or more.
 */
#define PERFCTR_SET_OPEN _PERFCTR_IOWR(33)
/* S: in, a perfctr_set_query; out, a perfctr_set_state. */
#define PERFCTR_SET_READ _PERFCTR_IOWR(34)
/*
 * S: the short read, not marshalled. Fills a __u64 for each event, and returns
 * their status bits, ORed.
 */
#define PERFCTR_SET_VALUES _IO(_PERFCTR_IOCTL, 35)
/* S: the same for the software events alone, in their places. The page has the rest. */
#define PERFCTR_SET_SOFTWARE_VALUES _IO(_PERFCTR_IOCTL, 51)
/* S: the last overflow signal has been handled; allow the next. */
#define PERFCTR_SET_REARM _IO(_PERFCTR_IOCTL, 36)
/*
 * S: take the final counts and free the counters, whoever else still has the
 * descriptor. EPERM unless the caller's process opened the set.
 */
#define PERFCTR_SET_END _IO(_PERFCTR_IOCTL, 37)
/*
 * S: a perfctr_set_rows, not marshalled. Returns the number of rows, and fills
 * them in if there is room for all.
 */
#define PERFCTR_SET_ROWS _IO(_PERFCTR_IOCTL, 38)
/*
 * S: from now on, also count apart what runs in a version 2 cgroup and below it. The
 * argument is a descriptor of its directory. Returns the lowest free cgroup row,
 * from 1. Needs CAP_PERFMON. EEXIST if it has a row, EDQUOT past max_rows, and ELOOP
 * if it has PERFCTR_MAX_CGROUP_DEPTH ancestors. The set does not keep a cgroup alive.
 */
#define PERFCTR_SET_ADD_CGROUP _IO(_PERFCTR_IOCTL, 48)
#define PERFCTR_MAX_CGROUP_DEPTH 32
/* S: frees the cgroup row that is the argument. Needs CAP_PERFMON. */
#define PERFCTR_SET_DROP_CGROUP _IO(_PERFCTR_IOCTL, 49)
/*
 * S: as PERFCTR_SET_ROWS, for the cgroup rows; a free one is zeroes. The times are
 * those for which the cgroup ran, and the status is that of the whole set.
 */
#define PERFCTR_SET_CGROUP_ROWS _IO(_PERFCTR_IOCTL, 50)

/* Offsets for mmap, in pages. Page 0 is the classic one. */
#define PERFCTR_PGOFF_PAGE 1 /* S, V: one page, PROT_READ, MAP_SHARED */
#define PERFCTR_PGOFF_RING 2 /* S: see <linux/perfctr_ring.h> */

/* The index of the TSC. Any other is the hardware counter's number plus 1. */
#ifdef __aarch64__
#define PERFCTR_INDEX_TSC 33
#else
#define PERFCTR_INDEX_TSC 0x80000000U
#endif

/**
 * struct perfctr_slot - how to read one event in user mode
 * @sum: the total when the counter held @start
 * @start: see @sum
 * @mask: the counter's width, as a mask
 * @index: the counter to read, or 0 to ask the kernel instead
 *
 * The total is @sum + ((counter - @start) & @mask). It is exact: an event with
 * any status has index 0.
 */
struct perfctr_slot {
	__u64 sum;
	__u64 start;
	__u64 mask;
	__u64 index;
};

#ifdef __aarch64__
#define PERFCTR_SHORTCUT_WIDTH 32
#define PERFCTR_SHORTCUT_TSC 34
#else
#define PERFCTR_SHORTCUT_WIDTH 48
#endif

/**
 * struct perfctr_shortcut - a slot, in the form that is quickest to read
 * @base: the total, less the counter sign-extended from PERFCTR_SHORTCUT_WIDTH
 *	bits. For the TSC, less all of its bits.
 * @counter: on x86 the operand of rdpmc. On arm64 the slot's index, or
 *	PERFCTR_SHORTCUT_TSC, or 0 if the reader must use the slot.
 *
 * A slot that can be read need not have one: its counter may be of another width.
 */
struct perfctr_shortcut {
	__u64 base;
	__u64 counter;
};

/**
 * struct perfctr_page - the fast read, for the counted thread only
 * @sequence: read it before and after, and repeat if it changed. The kernel
 *	writes while the thread is interrupted, so compiler barriers suffice.
 * @cstatus: of a classic state, as configured; 0 when it is stopped
 * @nr_shortcuts: on x86, how many may be used, from the first; never the TSC's
 * @_reserved: zero
 * @slots: by event. A classic state has its TSC after its last counter.
 * @shortcuts: by slot
 *
 * Other address spaces, such as a forked child's, see a page of zeroes.
 */
struct perfctr_page {
	__u32 sequence;
	__u32 cstatus;
	__u32 nr_shortcuts;
	__u32 _reserved[5];
	struct perfctr_slot slots[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_shortcut shortcuts[PERFCTR_SET_MAX_EVENTS];
};

#endif
