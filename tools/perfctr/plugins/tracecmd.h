/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tool needs of libtracecmd, to read a trace.dat. */
#ifndef TOOL_PLUGINS_TRACECMD_H
#define TOOL_PLUGINS_TRACECMD_H

#include <stddef.h>
#include <stdint.h>

/**
 * struct tracecmd_record - an event
 * @time: in the unit of the file's clock
 * @cpu: where it happened
 * @tid: the thread that ran there
 * @thread: its name, or NULL
 * @lost: how many events this CPU lost just before; -1 for some
 * @name: of the event
 * @fields: as the kernel prints them; the visitor may change them
 */
struct tracecmd_record {
	uint64_t time;
	int cpu, tid;
	const char *thread;
	int64_t lost;
	const char *name;
	char *fields;
};

struct tracecmd_calls {
	/*
	 * Stores the name of the clock, or "", and then visits the events of all
	 * buffers in order of time, for as long as @visit returns 0. Returns -1 for
	 * a file that it cannot read.
	 */
	int (*read)(const char *path, char *clock, size_t clock_size,
		    int (*visit)(const struct tracecmd_record *record,
				 void *data),
		    void *data);
};

#endif
