/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file of ftrace's events, as text or a trace.dat, which can be read several times. */
#ifndef TOOL_IMPORT_SOURCE_H
#define TOOL_IMPORT_SOURCE_H

#include <stdio.h>

#include "ftrace.h"

/**
 * struct source - the file
 * @name: for messages
 * @file: a copy, if it came through a pipe
 * @is_binary: it is a trace.dat
 * @clock: its name, or "" if the file does not say; known once it has been read
 * @nr_unknown: the lines or events that made no sense in the latest reading
 * @first_unknown: the place of the first, from 1
 */
struct source {
	const char *name;
	FILE *file;
	bool is_binary;
	char clock[32];
	uint64_t nr_unknown, first_unknown;
};

/* Returns 0 to go on, or says why not. It may change the event. */
typedef int source_visit_fn(struct ftrace_event *event, void *data);

/* "-" is standard input. */
int source_open(struct source *source, const char *path);
int source_read(struct source *source, source_visit_fn *visit, void *data);
void source_close(struct source *source);

#endif
