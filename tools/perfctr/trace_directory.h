/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes way for a new trace, and keeps the last one as DIRECTORY.old. */
#ifndef TOOL_TRACE_DIRECTORY_H
#define TOOL_TRACE_DIRECTORY_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct trace_directory {
	char path[PATH_MAX]; /* absolute */
	char old[PATH_MAX + 8];
	char aside[PATH_MAX + 8]; /* where the last trace waits, or empty */
	bool created;
};

/* Leaves an empty directory. Returns 0, or says why not and returns 1. */
int trace_directory_prepare(struct trace_directory *directory,
			    const char *name);

/* One of these follows: the command has started, or it could not. */
void trace_directory_commit(const struct trace_directory *directory);
void trace_directory_revert(const struct trace_directory *directory);

/* Returns how many processes are in it, or -1 if it holds anything else. */
int trace_directory_survey(const char *path, uint64_t *bytes);

#endif
