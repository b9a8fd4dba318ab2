/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool needs of libtracecmd, to read a trace.dat. */
#ifndef TOOL_PLUGINS_TRACECMD_H
#define TOOL_PLUGINS_TRACECMD_H

#include <stdint.h>

/**
 * struct tracecmd_record - an event
 * @clock: the name of its buffer's, or ""
 * @time: in the unit of that clock
 * @cpu: where it happened
 * @tid: the thread that ran there
 * @thread: its name, or NULL
 * @lost: how many events this CPU lost just before; -1 for some
 * @name: of the event
 * @fields: as the kernel prints them; the visitor may change them
 */
struct tracecmd_record {
	const char *clock;
	uint64_t time;
	int cpu, tid;
	const char *thread;
	int64_t lost;
	const char *name;
	char *fields;
};

struct tracecmd_calls {
	/*
	 * Visits the events of all buffers in order of time, for as long as @visit
	 * returns 0. Returns -1 for a file that it cannot read.
	 */
	int (*read)(const char *path,
		    int (*visit)(const struct tracecmd_record *record,
				 void *data),
		    void *data);
};

#endif
