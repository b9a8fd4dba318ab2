/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the commands that read a trace share. */
#ifndef TOOL_TRACE_INPUT_H
#define TOOL_TRACE_INPUT_H

#include <stdlib.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "inputs.h"
#include "lib/trace/trace.h"

#define DEFAULT_TRACE "perfctr.trace"

static inline void trace_input_warn(const char *message)
{
	progress_clear();
	warn_user("%s", message);
}

static inline struct trace *trace_input_open(const struct inputs *inputs,
					     struct trace_options options)
{
	options.warn = trace_input_warn;
	options.progress = progress_update;
	return trace_open_all(inputs->paths, inputs->count, &options);
}

static inline int trace_input_read(struct trace *trace)
{
	int result;

	progress_start("Reading", trace->bytes);
	result = trace_read(trace);
	progress_clear();
	return result;
}

/* Whatever is missing has been warned of, and the rest has been shown. */
static inline int trace_input_status(const struct trace *trace,
				     const struct inputs *inputs)
{
	return inputs_check_ranks(inputs, &trace->ranks) ||
			       trace->is_incomplete ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}

#endif
