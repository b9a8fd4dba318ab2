/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_ANNOTATE_H
#define TOOL_ANNOTATE_H

#include "hotspots/hotspots.h"

/* The samples at one instruction. */
struct hit {
	struct module *module;
	uint64_t offset;
	const struct event_tree *tree;
	uint64_t samples, events;
};

struct annotation {
	const char *name;
	bool full_names;
	/* Of all that fell in functions of that name. */
	uint64_t events, samples;
	/* In order. */
	struct hit **hits;
	size_t nr_hits;
};

/* The frame of the function at that place, or NULL if it is not there. */
const struct perfctr_frame *annotation_frame(const char *name,
					     const struct module *module,
					     uint64_t offset);

/* Adds the lines and the instructions. */
void annotation_add_tables(struct result *result,
			   const struct annotation *annotation);

#endif
