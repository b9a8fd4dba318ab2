/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Puts ftrace's events on a trace's timeline, as items like the trace's own. The
 * file is read twice: for its clock and its threads, and then for its events.
 */
#ifndef TOOL_IMPORT_H
#define TOOL_IMPORT_H

#include "ftrace.h"
#include "inputs.h"
#include "lib/trace/trace.h"

/**
 * struct import_sink - where the events go
 * @item: returns 0 to go on
 * @schedule: or NULL. It gets switches and wake-ups, on the trace's clock, in
 *	place of the items that they would become.
 * @data: passed to both
 */
struct import_sink {
	int (*item)(const struct trace_item *item, bool begins_with_parent,
		    void *data);
	void (*schedule)(const struct ftrace_event *event, void *data);
	void *data;
};

/* @trace is open on @inputs and not yet read, and may be empty. Says why if it gives NULL. */
struct import *import_open(const char *path, struct trace *trace,
			   const struct inputs *inputs);

/* Is shown each of the trace's own items. */
void import_note(struct import *import, const struct trace_item *item);

/* Once the trace has been read. */
int import_read(struct import *import, const struct import_sink *sink);

/* @import may be NULL. */
void import_close(struct import *import);

#endif
