/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/pmusim drives a simulated x86 PMU, for what the emulated one cannot do:
 * branch records, uncore units, an overflow or a throttle at a chosen moment, and
 * CPUs that run in parallel. Events occur only when a test says so, and user mode
 * cannot read the counters.
 */
#ifndef PMUSIM_H
#define PMUSIM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMUSIM_DEVICE "/dev/pmusim"
#define PMUSIM_UNCORE_NAME "uncore_sim"
/* With these uncore events only CPU 1 has the unit, and CPU 0 gives that error. */
#define PMUSIM_UNCORE_ENODEV 2
#define PMUSIM_UNCORE_EINVAL 3
/* Works like the uncore PMU, under a name that perfctr does not know. */
#define PMUSIM_FOREIGN_NAME "simtrace"

/* Where perf has scopes: the same, for each package as RAPL is, and each core. */
#define PMUSIM_PACKAGE_NAME "power"
#define PMUSIM_CORE_NAME "power_core"

#define PMUSIM_COUNTERS 4
#define PMUSIM_WIDTH 48

/* An event's code is the low 16 bits of a raw config. These are Intel's. */
#define PMUSIM_CYCLES 0x003c
#define PMUSIM_INSTRUCTIONS 0x00c0

/*
 * An overflow comes with this many branch records. Record n leads from
 * PMUSIM_BRANCH_FROM + n to PMUSIM_BRANCH_TO + n. Two more are mixed in, into
 * the kernel and out of it, as real hardware lets slip.
 */
#define PMUSIM_USER_BRANCHES 3
#define PMUSIM_BRANCH_FROM 0x401000
#define PMUSIM_BRANCH_TO 0x402000

#define PMUSIM_THIS_CPU (-1)

#define PMUSIM_NMI 0x01 /* all of it happens in a real NMI */
#define PMUSIM_LATE 0x02 /* the interrupt waits for the next burst */
#define PMUSIM_THROTTLE 0x04 /* an overflow throttles, as perf would */
/* In an NMI, to a thread that looks like a vhost worker; or EOPNOTSUPP. */
#define PMUSIM_AS_WORKER 0x08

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

/* Returns the number of counters that saw the burst. */
#define PMUSIM_COUNT _IOW(0xD1, 0, struct pmusim_burst)
/* Adds the argument, by value, to the uncore PMU's one counter. */
#define PMUSIM_COUNT_UNCORE _IO(0xD1, 1)
/* Returns the number of core events that exist on the machine. */
#define PMUSIM_NR_EVENTS _IO(0xD1, 2)
/* With 1 takes the uncore PMU away, and with 0 brings it back; or EOPNOTSUPP. */
#define PMUSIM_UNBIND_UNCORE _IO(0xD1, 3)
/* With 1 the driver's changes pass no hook, as if LTO had inlined the call. */
#define PMUSIM_HIDE_CHANGES _IO(0xD1, 4)

#endif
