/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Two call trees, of recordings or of traces, laid over each other. Frames go by their
 * names alone, since the two builds differ in all else. Start from zero.
 */
#ifndef TOOL_DIFF_H
#define TOOL_DIFF_H

#include "hotspots/hotspots.h"
#include "inputs.h"

struct diff {
	struct hotspots names;
	struct call_tree tree; /* its amounts are DIFF_WIDTH, DIFF_A and DIFF_B */
	struct call_node *root;
	struct pair_table rows; /* by label */
	const char *event;
	bool is_time, is_of_regions;
	/* Of a recording, the events that a sample stands for. */
	double periods[NR_DIFF_AMOUNTS];
	struct coverage_text coverages[NR_DIFF_AMOUNTS];
	bool is_incomplete;
};

/* @side is DIFF_A or DIFF_B. Says why if it fails. */
int diff_load(struct diff *diff, int side, const struct inputs *inputs,
	      const struct options *options);
/* After both sides. */
void diff_finish(struct diff *diff);
struct result *diff_result(struct diff *diff, size_t max_rows);
void diff_free(struct diff *diff);

#endif
