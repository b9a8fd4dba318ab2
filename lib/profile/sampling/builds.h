/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The files that the sampled programs map. Each one's build id is read once, and the
 * file is held while it is of use, in case that it is deleted. All zero is a start.
 */
#ifndef PERFCTR_SAMPLING_BUILDS_H
#define PERFCTR_SAMPLING_BUILDS_H

#include <sys/types.h>

#include "perf_file.h"
#include "rules.h"

/* One file, as long as it is not written to. */
struct build {
	char *path;
	char id[PERFCTR_BUILD_ID_SIZE];
	uint64_t inode;
	unsigned int round;
	int64_t changed_ns, written_ns;
	off_t size;
	/* A mapping holds it without taking one of the program's descriptors. */
	void *held;
	unsigned int nr_users;
	bool was_sampled;
	struct rules rules;
	struct build *next;
};

struct builds {
	struct pair_table files; /* the latest of each, by device and inode */
	struct build *all;
	unsigned int round, nr_held;
	/* For bounding what the rules take. */
	size_t nr_rules, nr_tables;
	/* By the clock of files: the first round, and the ring's time 0. */
	int64_t began_ns, boot_ns;
};

/* In each round, a file is checked once for having been overwritten. */
void builds_next_round(struct builds *builds);
/*
 * Gives an MMAP2 record of the ring's layout its build id, if it has one. Returns
 * the file, or NULL if that is not to be had.
 */
struct build *builds_identify(struct builds *builds,
			      struct perf_event_header *record);
/* A mapping of the file has gone. */
void builds_put(struct builds *builds, struct build *build, bool was_sampled);

const struct unwind_rule *builds_rule_at(struct builds *builds,
					 struct build *build, uint64_t offset);
/* Forgets the rules if they are too many. None may be in use. */
void builds_trim_rules(struct builds *builds);

/* A descriptor for a copy of that build, if it is held and is not at its path; or -1. */
int builds_open_held(const struct builds *builds, const char *id);
void builds_free(struct builds *builds);

#endif
