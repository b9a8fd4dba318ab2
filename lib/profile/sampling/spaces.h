/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each live process has mapped, as the ring tells it. Its size goes with the
 * processes that are alive, not with those that there have been. Start from zero.
 */
#ifndef PERFCTR_SAMPLING_SPACES_H
#define PERFCTR_SAMPLING_SPACES_H

#include "builds.h"
#include "jit_maps.h"

struct space;

struct spaces {
	struct builds builds;
	struct jit_maps jit_maps;
	struct pair_table processes;
	size_t swept_count;
	unsigned int swept_round;
};

/* Takes an MMAP2, COMM or FORK record, and gives the first its build id. */
void spaces_note(struct spaces *spaces, struct perf_event_header *record);

/* The space of a process that has been sampled, or NULL. */
struct space *spaces_sampled(struct spaces *spaces, uint32_t pid);
/* As the rule_at of struct unwind_input. */
const struct unwind_rule *spaces_rule_at(struct spaces *spaces,
					 const struct space *space,
					 uint64_t address);

/* Call it after each drain. Now and then it forgets the processes that have ended. */
void spaces_sweep(struct spaces *spaces);
void spaces_free(struct spaces *spaces);

#endif
