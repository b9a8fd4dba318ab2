/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The build ids of mapped files, each read once. All zero is a start. */
#ifndef PERFCTR_SAMPLING_BUILDS_H
#define PERFCTR_SAMPLING_BUILDS_H

#include "lib/util/pair_table.h"
#include "perf_file.h"

struct builds {
	struct pair_table files; /* by device and inode */
	unsigned int round;
	/* By the clock of files: the first round, and the ring's time 0. */
	int64_t began_ns, boot_ns;
};

/* In each round, a file is checked once for having been overwritten. */
void builds_next_round(struct builds *builds);
/* Gives an MMAP2 record of the ring's layout its build id, if it has one. */
void builds_identify(struct builds *builds, struct perf_event_header *record);
void builds_free(struct builds *builds);

#endif
