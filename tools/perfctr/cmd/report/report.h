/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perfctr report reads three kinds of input, and has a file for each. */
#ifndef TOOL_REPORT_H
#define TOOL_REPORT_H

#include "cli/listing.h"
#include "cli/message.h"
#include "inputs.h"

/* These follow the values of enum result_format. */
enum {
	REPORT_FOLDED = RESULT_JSON + 1,
	REPORT_SVG,
	REPORT_PPROF,
	REPORT_FIREFOX
};

/* Each returns an exit status, or a negative errno. */
int report_recordings(const struct inputs *inputs,
		      const struct options *options, struct listing *listing);
int report_traces(const struct inputs *inputs, const struct options *options,
		  struct listing *listing);
int report_counts(const struct inputs *inputs, const struct options *options,
		  struct listing *listing);

#endif
