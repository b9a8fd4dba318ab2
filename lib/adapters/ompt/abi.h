/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What we need of OpenMP 5's interface for tools, so that the build needs no runtime. */
#ifndef ADAPTERS_OMPT_ABI_H
#define ADAPTERS_OMPT_ABI_H

#include <stdint.h>

/* A word that the runtime keeps for us with each team and task. It starts at 0. */
union ompt_data {
	uint64_t value;
	void *pointer;
};

enum ompt_event {
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_TASK_SCHEDULE = 6,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION = 23
};

enum ompt_endpoint {
	OMPT_BEGIN = 1,
	OMPT_END = 2
};

enum ompt_sync_kind {
	/* Before OpenMP 5.1, the end of a parallel construct or of a loop. */
	OMPT_BARRIER_IMPLICIT = 2,
	OMPT_TASKWAIT = 5,
	OMPT_TASKGROUP = 6,
	OMPT_REDUCTION = 7,
	OMPT_BARRIER_OF_PARALLEL = 9
};

/* The flag of a thread's first task, which is in no parallel construct. */
#define OMPT_TASK_INITIAL 0x1
/* From ompt_set_callback(): the runtime reports every such event. */
#define OMPT_SET_ALWAYS 5

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup_fn(const char *name);
typedef int ompt_set_callback_fn(enum ompt_event event,
				 ompt_function *callback);

struct ompt_tool {
	/* Returns 0 to withdraw. */
	int (*initialize)(ompt_lookup_fn *lookup, int device,
			  union ompt_data *data);
	void (*finalize)(union ompt_data *data);
	union ompt_data data;
};

__attribute__((visibility("default"))) struct ompt_tool *
ompt_start_tool(unsigned int openmp_version, const char *runtime);

#endif
