/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When the threads of a trace were off a CPU. Ticks count from @first_ticks. */
#ifndef TRACE_SWITCHES_H
#define TRACE_SWITCHES_H

#include "decode.h"
#include "switch_format.h"

/* Any thread may have switched in it, unrecorded. */
struct trace_gap {
	uint64_t from, to;
};

struct trace_switches {
	void *file;
	size_t size;
	uint64_t boot_id, first_ticks;
	/* By own_tid, then by tid, and then in order of time. None is empty. */
	const struct trace_switch_block **blocks;
	size_t nr_blocks;
	/* In order. The last is for ever. */
	struct trace_gap *gaps;
	size_t nr_gaps;
	struct trace_site sites[TRACE_NR_OFF_CPU];
};

/* files/switches.c. Returns NULL if the directory has none that can be used. */
struct trace_switches *trace_open_switches(struct decoder *decoder,
					   const char *directory);
/* @switches may be NULL. */
void trace_close_switches(struct trace_switches *switches);

#endif
