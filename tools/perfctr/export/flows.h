/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An arrow is written with the slices that it joins. A program may relate them long
 * after they have ended, so a first pass collects the relations.
 */
#ifndef TOOL_EXPORT_FLOWS_H
#define TOOL_EXPORT_FLOWS_H

#include "export.h"

/* It reads: @head is @relation @tail. */
struct flow {
	uint64_t id; /* not 0 */
	const char *head, *relation, *tail;
	uint64_t first_ns, last_ns;
	bool has_start, has_finish;
};

int flows_survey(const struct trace_item *item, void *unused);

/* Gives each flow that has an end at @item, and then NULL. */
struct flow *flows_take(const struct trace_item *item);

/* An arrow points forward in time. With @is_held, @item's parent will be written first. */
bool flow_starts_here(struct flow *flow, const struct trace_item *item,
		      bool is_held);

void flows_free(void);

#endif
