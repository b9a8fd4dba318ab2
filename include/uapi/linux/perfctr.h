/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The classic interface of /dev/perfctr. Counter sets, which lift its limits,
 * are in <linux/perfctr_set.h>.
 *
 * Each ioctl is marked with the descriptors that take it: D for the device,
 * V for the result of VPERFCTR_CREAT or VPERFCTR_OPEN. Any other use gives
 * EINVAL. No call needs write access.
 */
#ifndef _UAPI_LINUX_PERFCTR_H
#define _UAPI_LINUX_PERFCTR_H

#include <asm/perfctr.h>
#include <linux/ioctl.h>

#define PERFCTR_VERSION "3.0.0"

/* Each half is a major byte above a minor byte; the majors must match. */
#define PERFCTR_API_VERSION 0x0502
#define PERFCTR_ABI_VERSION (PERFCTR_API_VERSION << 16 | PERFCTR_CPU_VERSION)

/**
 * struct perfctr_struct_buf - a marshalled structure
 * @rdsize: length of the stream in words, set by whoever wrote it
 * @wrsize: room for a reply, in words; too little gives EOVERFLOW
 * @buffer: the stream, open-ended
 *
 * A stream is a run of items: a header word, then a value of one word, or of
 * two with the low half first. The header holds the field's tag in bits 31-16,
 * its array index in bits 15-1, and 1 in bit 0 for a 64-bit value. Fields that
 * are absent are zero; the last of several items for a field wins. A foreign
 * tag, a bad index or width, or a cut item gives EPROTO. A request longer than
 * the module parameter max_stream_words gives E2BIG.
 *
 * The numbers in the comments below are tags. Those of perfctr_cpu_control are
 * tsc_on 32, nractrs 33, nrictrs 34, pmc_map 35, evntsel 36, ireset 37,
 * evntsel_high 38, offcore_rsp 39 and 40, and 41-44 for the reserved fields;
 * those of perfctr_sum_ctrs are tsc 48 and pmc 49.
 */
struct perfctr_struct_buf {
	unsigned int rdsize;
	unsigned int wrsize;
	unsigned int buffer[1];
};

/**
 * struct perfctr_cpu_mask - a set of CPUs, not marshalled
 * @nrwords: in, the room in @mask; out, the driver's size. Too little room
 *	gives EOVERFLOW, with the size stored.
 * @mask: open-ended; CPU n is bit n % 32 of word n / 32
 */
struct perfctr_cpu_mask {
	unsigned int nrwords;
	unsigned int mask[1];
};

#define PERFCTR_FEATURE_RDPMC 0x01 /* counters can be read in user mode */
#define PERFCTR_FEATURE_RDTSC 0x02
#define PERFCTR_FEATURE_PCINT 0x04 /* overflow signals */

struct perfctr_info {
	unsigned int abi_version; /* 0 */
	char driver_version[32]; /* 1, as eight words */
	unsigned int cpu_type; /* 2 */
	unsigned int cpu_features; /* 3 */
	unsigned int cpu_khz; /* 4: the rate of the TSC */
	unsigned int tsc_to_cpu_mult; /* 5 */
	unsigned int _reserved2; /* 6 */
	unsigned int _reserved3; /* 7 */
	unsigned int _reserved4; /* 8 */
};

/* Unlink the state when the thread calls exec. */
#define VPERFCTR_CONTROL_CLOEXEC 0x01
/* Count new threads and children too, apart. Excludes i-mode slots. */
#define VPERFCTR_CONTROL_INHERIT 0x02

struct vperfctr_control {
	int si_signo; /* 9: the overflow signal */
	struct perfctr_cpu_control cpu_control;
	unsigned int preserve; /* 10: the slots whose sums carry on */
	unsigned int flags; /* 11: unknown bits are ignored */
	unsigned int _reserved2; /* 12 */
	unsigned int _reserved3; /* 13 */
	unsigned int _reserved4; /* 14 */
};

/* One page at offset 0 of a V descriptor: PROT_READ, MAP_SHARED. */
struct vperfctr_state {
	struct perfctr_cpu_state cpu_state;
};

struct gperfctr_cpu_control {
	unsigned int cpu; /* 15 */
	struct perfctr_cpu_control cpu_control;
	unsigned int _reserved1; /* 16 */
	unsigned int _reserved2; /* 17 */
	unsigned int _reserved3; /* 18 */
	unsigned int _reserved4; /* 19 */
};

struct gperfctr_cpu_state {
	unsigned int cpu; /* 20 */
	struct perfctr_cpu_control cpu_control;
	struct perfctr_sum_ctrs sum;
	unsigned int _reserved1; /* 21 */
	unsigned int _reserved2; /* 22 */
	unsigned int _reserved3; /* 23 */
	unsigned int _reserved4; /* 24 */
};

#define _PERFCTR_IOCTL 0xD0
#define _PERFCTR_IOR(nr) _IOR(_PERFCTR_IOCTL, nr, struct perfctr_struct_buf)
#define _PERFCTR_IOW(nr) _IOW(_PERFCTR_IOCTL, nr, struct perfctr_struct_buf)
#define _PERFCTR_IOWR(nr) _IOWR(_PERFCTR_IOCTL, nr, struct perfctr_struct_buf)

/* D, V: PERFCTR_ABI_VERSION, not marshalled. */
#define PERFCTR_ABI _IOR(_PERFCTR_IOCTL, 0, unsigned int)
/* D, V: a perfctr_info. */
#define PERFCTR_INFO _PERFCTR_IOR(1)
/* D, V: the online CPUs. */
#define PERFCTR_CPUS _IOWR(_PERFCTR_IOCTL, 2, struct perfctr_cpu_mask)
/* D, V: the CPUs that cannot count; always none. */
#define PERFCTR_CPUS_FORBIDDEN _IOWR(_PERFCTR_IOCTL, 3, struct perfctr_cpu_mask)

/*
 * Per-thread states. A thread has at most one. It is linked to the thread
 * until VPERFCTR_UNLINK, exit, an exec with VPERFCTR_CONTROL_CLOEXEC or an exec
 * that gains privilege, and keeps counting with no descriptor open.
 *
 * While it is linked, every VPERFCTR_* call gives ESRCH unless the caller is
 * the thread, or its tracer with the thread stopped, or has CAP_PERFMON.
 */

/* D: make a stopped state for a thread id, 0 for the caller. EEXIST if any. */
#define VPERFCTR_CREAT _IO(_PERFCTR_IOCTL, 6)
/* D: open a thread's state; with none, a handle for the PERFCTR_* calls. */
#define VPERFCTR_OPEN _IO(_PERFCTR_IOCTL, 7)
/* V: a perfctr_sum_ctrs. EBUSY if a slot in use has lost its counter. */
#define VPERFCTR_READ_SUM _PERFCTR_IOR(8)
/* V: take the final counts and leave the thread. */
#define VPERFCTR_UNLINK _IO(_PERFCTR_IOCTL, 9)
/*
 * V: stop, then start what a vperfctr_control asks for. A refusal leaves the
 * counters stopped: EINVAL, EPERM, or EBUSY if they do not fit.
 */
#define VPERFCTR_CONTROL _PERFCTR_IOW(10)
/* V: restart the counters that an overflow suspended; EPERM if none did. */
#define VPERFCTR_IRESUME _IO(_PERFCTR_IOCTL, 11)
/* V: the last vperfctr_control, with preserve 0. */
#define VPERFCTR_READ_CONTROL _PERFCTR_IOR(12)
/*
 * V: a perfctr_sum_ctrs of the inheriting threads that have exited; once the
 * counters are stopped or the thread has left, of all of them. Those that
 * outlive the thread count on, until VPERFCTR_UNLINK or the last close.
 */
#define VPERFCTR_READ_CHILDREN _PERFCTR_IOR(13)
/*
 * V: returns the PERFCTR_STATUS_* bits of the slots in use, ORed; with PARTIAL
 * for as long as inheriting threads outlive the thread.
 */
#define VPERFCTR_READ_STATUS _IO(_PERFCTR_IOCTL, 14)

/*
 * Global mode counts whole CPUs. It belongs to the open device that configured
 * it, and every call needs CAP_PERFMON (EPERM).
 */

/* D: store a gperfctr_cpu_control. Returns the number of CPUs enabled. */
#define GPERFCTR_CONTROL _PERFCTR_IOWR(16)
/*
 * D: in, a gperfctr_cpu_state with tags 20-24 only; out, all of it. Returns 0 if
 * the sums are exact, or PERFCTR_STATUS_PARTIAL; EBUSY if a counter was lost.
 */
#define GPERFCTR_READ _PERFCTR_IOWR(17)
/* D: take the final counts and disable every CPU. */
#define GPERFCTR_STOP _IO(_PERFCTR_IOCTL, 18)
/* D: start. The interval must be 0, or 10000 or more, and has no effect. */
#define GPERFCTR_START _IO(_PERFCTR_IOCTL, 19)

#endif
