/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every layout that the address spaces of a recording ever had. A layout is a
 * binary tree over the stretches between the mappings' bounds, and shares with
 * the layout before it all but the paths to the new mapping. So a fork costs
 * nothing, and a mapping or a look-up the logarithm of the number of mappings.
 */
#ifndef PERFCTR_SAMPLING_LAYOUTS_H
#define PERFCTR_SAMPLING_LAYOUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LAYOUT_EMPTY 0
#define LAYOUT_MAX_MAPPING INT32_MAX

struct layouts {
	uint64_t *bounds;
	size_t nr_bounds;
	/* A layout is a node's position, or a mapping's number negated. */
	int32_t (*nodes)[2];
	size_t nr_nodes, room;
	bool failed; /* for lack of memory */
};

/* Takes over @bounds, from malloc(): every mapping's start and end. */
void layouts_init(struct layouts *layouts, uint64_t *bounds, size_t count);
void layouts_free(struct layouts *layouts);

/* Returns @layout with a mapping on top of it. Mappings are numbered from 1. */
int32_t layouts_map(struct layouts *layouts, int32_t layout, uint64_t start,
		    uint64_t end, int32_t mapping);

/* Returns the mapping at @address, or 0. */
int32_t layouts_find(const struct layouts *layouts, int32_t layout,
		     uint64_t address);

#endif
