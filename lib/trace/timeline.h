/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool needs of a trace to lay it out, and to put other events beside it. */
#ifndef TRACE_TIMELINE_H
#define TRACE_TIMELINE_H

#include "trace.h"

/* For the item that a visitor has been given: it nests, and its parent began at the same time. */
bool trace_begins_with_parent(const struct trace_item *item);

/* Of an open trace, before it is read. Returns false if it has none. */
bool trace_find_clock(struct trace *trace, struct trace_clock *clock);

/* A trace of nothing, which is not to be read. */
struct trace *trace_open_empty(const struct trace_options *options);

/* These last as long as the trace, and are NULL without memory. */
struct trace_name *trace_make_name(struct trace *trace, const char *domain,
				   const char *text);
struct trace_track *trace_make_track(struct trace *trace,
				     const struct trace_track *like);

#endif
