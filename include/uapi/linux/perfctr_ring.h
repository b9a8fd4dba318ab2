/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The sample ring of a counter set.
 *
 * Map it shared and writable at PERFCTR_PGOFF_RING: one page that holds struct
 * perfctr_ring, then ring_kb of data. Mapping just the first page is enough to
 * pause and resume. All CPUs write to the one ring, so a record comes after
 * the mappings that it needs.
 *
 * To read: load the 8-byte struct perf_event_header at tail % size, with
 * acquire. Zero means that nothing is ready. Otherwise use the record, which
 * never wraps, ZERO all of it, and add its size to tail, with release.
 *
 * poll() gives POLLIN while the ring is a quarter full or more, and POLLHUP
 * once the set has ended or has taken max_samples.
 *
 * Records have the layout in <linux/perf_event.h> for sample_id_all and the
 * sample type below, plus PERF_SAMPLE_CALLCHAIN and PERF_SAMPLE_BRANCH_STACK if
 * they were asked for. The identifier is the event's position, from 1; time is
 * CLOCK_MONOTONIC, outside any time namespace; process and thread ids are in
 * the pid namespace of the set's opener.
 *
 *	PERF_RECORD_SAMPLE
 *	PERF_RECORD_MMAP2	executable mappings made after the set was opened
 *	PERF_RECORD_COMM	with PERF_RECORD_MISC_COMM_EXEC at an exec
 *	PERF_RECORD_FORK
 *	PERFCTR_RECORD_PADDING	a header and filler; skip it
 *
 * What did not fit is counted: see missed in struct perfctr_count, and
 * records_lost in struct perfctr_set_state. Samples leave the last eighth of
 * the ring to the other records.
 */
#ifndef _UAPI_LINUX_PERFCTR_RING_H
#define _UAPI_LINUX_PERFCTR_RING_H

#include <linux/perf_event.h>
#include <linux/types.h>

#define PERFCTR_RING_MIN_KB 64
#define PERFCTR_RING_MAX_FRAMES 127
#define PERFCTR_RING_MAX_BRANCHES 32

#define PERFCTR_RING_SAMPLE_TYPE                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

#define PERFCTR_RECORD_PADDING 0xffff

/**
 * struct perfctr_ring - the ring's first page, written by user space only
 * @paused: while it is not 0, samples are discarded and not counted as missed
 * @_reserved: keeps the two fields in separate cache lines
 * @tail: bytes consumed so far
 */
struct perfctr_ring {
	__u32 paused;
	__u32 _reserved[31];
	__u64 tail;
};

#endif
