/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/pmusim drives a simulated x86 PMU, for guests that have none. Nothing
 * happens by itself: events occur when a test says so.
 *
 * The core PMU is "cpu". With hybrid=1 it is "cpu_core" on even CPUs and
 * "cpu_atom" on odd ones, which has one counter less and no bus cycles. Cycles
 * and reference cycles have fixed counters 1 and 2 besides. With rdpmc=0, new
 * events cannot be read from user mode.
 */
#ifndef PMUSIM_H
#define PMUSIM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMUSIM_DEVICE "/dev/pmusim"
#define PMUSIM_UNCORE_NAME "uncore_sim"
/* Works like the uncore PMU, under a name that perfctr does not know. */
#define PMUSIM_FOREIGN_NAME "simtrace"

#define PMUSIM_COUNTERS 4
#define PMUSIM_WIDTH 48
#define PMUSIM_RDPMC_FIXED 0x40000000U

/* An event's code is the low 16 bits of a raw config. These are Intel's. */
#define PMUSIM_CYCLES 0x003c
#define PMUSIM_INSTRUCTIONS 0x00c0
#define PMUSIM_CACHE_REFERENCES 0x4f2e
#define PMUSIM_CACHE_MISSES 0x412e
#define PMUSIM_BRANCHES 0x00c4
#define PMUSIM_BRANCH_MISSES 0x00c5
#define PMUSIM_BUS_CYCLES 0x013c
#define PMUSIM_REF_CYCLES 0x0300
/* The first-level data cache and the last level, by perf's numbers. */
#define PMUSIM_CACHE(cache, op, result) \
	(0xe0 | (cache) | (op) << 8 | (result) << 12)

/*
 * An overflow comes with this many branch records. Record n leads from
 * PMUSIM_BRANCH_FROM + n to PMUSIM_BRANCH_TO + n. Two more are mixed in, into
 * the kernel and out of it, as real hardware lets slip.
 */
#define PMUSIM_USER_BRANCHES 3
#define PMUSIM_BRANCH_FROM 0x401000
#define PMUSIM_BRANCH_TO 0x402000

#define PMUSIM_THIS_CPU (-1)

#define PMUSIM_KERNEL_MODE 0x01 /* the events occur in kernel mode */
#define PMUSIM_NMI 0x02 /* all of it happens in a real NMI */
#define PMUSIM_LATE 0x04 /* the interrupt waits for the next burst */
#define PMUSIM_THROTTLE 0x08 /* an overflow throttles, as perf would */

/**
 * struct pmusim_burst - events that occur at once
 * @count: how many, below 2^47. A counter interrupts once at most.
 * @code: which
 * @flags: the bits above
 * @cpu: where; another CPU needs PMUSIM_NMI
 * @_padding: unused
 */
struct pmusim_burst {
	__u64 count;
	__u32 code;
	__u32 flags;
	__s32 cpu;
	__u32 _padding;
};

#define PMUSIM_EXCLUDE_USER 0x01
#define PMUSIM_EXCLUDE_KERNEL 0x02
#define PMUSIM_EXCLUDE_HV 0x04
#define PMUSIM_EXCLUDE_HOST 0x08
#define PMUSIM_EXCLUDE_GUEST 0x10

/* What a counter was told to count. The caller sets the code. */
struct pmusim_setting {
	__u32 code;
	__u32 rdpmc;
	__u32 excludes;
	__u32 pinned;
	__u64 config;
	__u64 config1;
	__u64 period;
	__u64 branch_sample_type;
};

/* Returns the number of counters that saw the burst. */
#define PMUSIM_COUNT _IOW(0xD1, 0, struct pmusim_burst)
/* Adds the argument, by value, to the uncore PMU's one counter. */
#define PMUSIM_COUNT_UNCORE _IO(0xD1, 1)
/* Describes a counter of this CPU; ENOENT if none has the code. */
#define PMUSIM_SHOW _IOWR(0xD1, 2, struct pmusim_setting)
/* Moves each event to the next counter, on the CPU given by value. */
#define PMUSIM_MOVE _IO(0xD1, 3)
/*
 * In, the operand of rdpmc; out, the register. Where the instruction would
 * fault: EPERM for an address space without access, EINVAL for no such counter.
 */
#define PMUSIM_RDPMC _IOWR(0xD1, 4, __u64)
/* Returns the number of core events that exist on the machine. */
#define PMUSIM_NR_EVENTS _IO(0xD1, 5)

#endif
