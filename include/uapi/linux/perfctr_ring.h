/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The sample ring of a counter set.
 *
 * Map it shared and writable at PERFCTR_PGOFF_RING: one page that holds struct
 * perfctr_ring, then ring_kb of data. Mapping just the first page is enough to
 * pause and resume everything. All CPUs write to the one ring, so a record comes
 * after the mappings that it needs.
 *
 * To read: load the 8-byte struct perf_event_header at tail % size, with
 * acquire. Zero means that nothing is ready. Otherwise use the record, which
 * never wraps, ZERO all of it, and add its size to tail, with release.
 *
 * poll() gives POLLIN while the ring is a quarter full or more, and POLLHUP
 * once the set has ended or has taken max_samples.
 *
 * Records have the layout in <linux/perf_event.h> for sample_id_all and the
 * sample type below, plus PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_RAW (a struct
 * perfctr_ring_entry), PERF_SAMPLE_BRANCH_STACK, and PERF_SAMPLE_REGS_USER with
 * PERF_SAMPLE_STACK_USER, if they were asked for. The
 * identifier is the event's position, from 1; time is CLOCK_MONOTONIC, outside
 * any time namespace; process and thread ids are in the pid namespace of the
 * set's opener.
 *
 *	PERF_RECORD_SAMPLE
 *	PERF_RECORD_MMAP2	executable mappings made after the set was opened
 *	PERF_RECORD_COMM	with PERF_RECORD_MISC_COMM_EXEC at an exec
 *	PERF_RECORD_FORK
 *	PERFCTR_RECORD_PADDING	a header and filler; skip it
 *
 * Without PERFCTR_EVENT_KERNEL, a sample that falls in the kernel has the user
 * instruction that entered it, or 0 if there is none, as during an exec.
 *
 * A copy of the stack stops at the thread's first frame, where that is known. Only
 * if it stops short of that, the call chain has the user's callers as well. A CPU
 * copies at most 4 KiB times max_sample_rate in a second, and then 1 KiB at a time.
 *
 * Each thread but a set's only target starts at a random point of the period, so
 * that threads shorter than a period get their share of the samples.
 *
 * With PERFCTR_SAMPLE_SWITCHES the ring has only PERFCTR_RECORD_SWITCH and padding,
 * and is never paused. The set is on threads, with no period, no max_samples and no
 * other sample flag. Its first event, which may be PERF_COUNT_SW_DUMMY, says by
 * being enabled which threads are recorded. A thread that execs goes on under the id
 * of its process, with no record of that.
 *
 * What did not fit is counted: see missed in struct perfctr_count, and
 * records_lost in struct perfctr_set_state. Samples leave the last eighth of
 * the ring to the other records.
 */
#ifndef _UAPI_LINUX_PERFCTR_RING_H
#define _UAPI_LINUX_PERFCTR_RING_H

#include <linux/perf_event.h>
#include <linux/perfctr_set.h>
#include <linux/types.h>

#define PERFCTR_RING_MIN_KB 64
#define PERFCTR_RING_MAX_FRAMES 127
#define PERFCTR_RING_MAX_BRANCHES 32
/* The ring must be at least PERFCTR_RING_MIN_STACKS times as large as a copy. */
#define PERFCTR_RING_MAX_STACK_KB 60
#define PERFCTR_RING_MIN_STACKS 4

/* The sample_regs_user of a copy: the general registers, and the instruction. */
#ifdef __aarch64__
#define PERFCTR_RING_REGS 0x1ffffffffULL
#define PERFCTR_RING_NR_REGS 33
#else
#define PERFCTR_RING_REGS 0xff01ffULL
#define PERFCTR_RING_NR_REGS 17
#endif

#define PERFCTR_RING_SAMPLE_TYPE                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

#define PERFCTR_RECORD_SWITCH 0xfffe
#define PERFCTR_RECORD_PADDING 0xffff

enum perfctr_switch {
	PERFCTR_SWITCH_IN, /* it runs */
	PERFCTR_SWITCH_PREEMPTED, /* or it yielded: it waits for a CPU */
	PERFCTR_SWITCH_BLOCKED, /* it sleeps, or is stopped */
	PERFCTR_SWITCH_WOKEN, /* if it was blocked, it now waits for a CPU */
	PERFCTR_SWITCH_BORN, /* it is new, and waits for a CPU */
	PERFCTR_SWITCH_GONE /* it leaves the set, by an exit or an exec */
};

/**
 * struct perfctr_ring_switch - a PERFCTR_RECORD_SWITCH; a thread's are in order
 * @header: its misc is an enum perfctr_switch
 * @tid: the thread, in the pid namespace of the set's opener
 * @own_tid: the same, as its own gettid() has it
 * @ticks: the TSC, or CNTVCT_EL0
 */
struct perfctr_ring_switch {
	struct perf_event_header header;
	__u32 tid;
	__u32 own_tid;
	__u64 ticks;
};

/*
 * One shared, writable page at this offset holds a __u32 that is each process's
 * own, even after a fork: 0 to be sampled, 1 to pause. It holds until the
 * process unmaps it, execs or ends. A process whose flag is unset, as it is at
 * first, follows its nearest ancestor that has set one, or else the ring's. The
 * mapping cannot be moved, and using a second in one process raises SIGBUS.
 */
#define PERFCTR_PGOFF_PAUSE 0x40000
#define PERFCTR_PAUSE_UNSET 0xffffffffU

/**
 * struct perfctr_ring - the ring's first page
 * @paused: while it is not 0, samples are discarded and not counted as missed
 * @stopped: likewise, whatever a process's own flag says
 * @follows_any: if not 0, the newest flag of any process comes before @paused. This
 *	is for sets whose targets are not related to the process that pauses.
 * @_reserved: keeps the fields in separate cache lines
 * @tail: bytes consumed so far
 * @_reserved2: as above
 * @paused_events: by event, the sum of the periods of the discarded samples.
 *	The kernel writes only this.
 */
struct perfctr_ring {
	__u32 paused;
	__u32 stopped;
	__u32 follows_any;
	__u32 _reserved[29];
	__u64 tail;
	__u64 _reserved2[15];
	__u64 paused_events[PERFCTR_SET_MAX_EVENTS];
};

#define PERFCTR_RING_ENTRY_MAGIC 0x31544e45 /* "ENT1" */
#define PERFCTR_RING_ENTRY_WORDS 24

/**
 * struct perfctr_ring_entry - how a sampled thread had entered the kernel
 * @size: the bytes after this field. The rest is left out where it is unknown.
 * @magic: PERFCTR_RING_ENTRY_MAGIC
 * @ip: the user instruction, if the sample fell in the kernel
 * @link: in a system call, the link register; 0 on x86-64
 * @framed: in a system call, the return address at the frame pointer
 * @stack: in a system call on x86-64, the words from the stack pointer up, with 0
 *	for those that cannot be addresses; on arm64, the return addresses of a few
 *	frames beyond that of @framed
 *
 * Wrappers of system calls often have no frame. Their unwinding tables say which
 * of these words is the caller.
 */
struct perfctr_ring_entry {
	__u32 size;
	__u32 magic;
	__u64 ip;
	__u64 link;
	__u64 framed;
	__u64 stack[PERFCTR_RING_ENTRY_WORDS];
};

#endif
