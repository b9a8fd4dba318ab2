/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file "switches" of a trace. docs/trace-format.md describes it. */
#ifndef TRACE_SWITCH_FORMAT_H
#define TRACE_SWITCH_FORMAT_H

#include <linux/perfctr_ring.h>

#include "format.h"

#define TRACE_SWITCHES_FILE "switches"
#define TRACE_SWITCHES_MAGIC "PCTRSWCH"

struct trace_switches_header {
	struct trace_preamble preamble;
	uint64_t boot_id;
	uint64_t first_ticks; /* all others count from here */
	uint64_t checksum; /* of all before it */
};

/* A word of a thread's block is its ticks, and then an enum perfctr_switch. */
#define TRACE_SWITCH_KIND_BITS 3

/* With no thread, its words are a struct trace_switch_mark. */
struct trace_switch_block {
	uint64_t checksum; /* of the rest */
	uint32_t tid, own_tid;
	uint64_t nr_words;
	uint64_t words[];
};

static inline uint64_t
trace_switch_checksum(const struct trace_switch_block *block)
{
	return trace_checksum(0, &block->checksum + 1,
			      sizeof(*block) +
				      (block->nr_words - 1) * sizeof(uint64_t));
}

/**
 * struct trace_switch_mark - how far the blocks before it go
 * @ticks: they have every record up to here, unless some were lost
 * @nr_lost: records that were lost after the @ticks of the last mark
 * @lost_before: the ticks by which that had happened
 * @is_last: the recording ended here
 */
struct trace_switch_mark {
	uint64_t ticks;
	uint64_t nr_lost, lost_before;
	uint64_t is_last;
};

#endif
