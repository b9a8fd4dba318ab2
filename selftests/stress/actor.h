/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One of the processes of the torture test. It aborts if a total decreases. */
#ifndef SELFTESTS_STRESS_ACTOR_H
#define SELFTESTS_STRESS_ACTOR_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#define STAGE_THREADS 16

/* Shared by all. */
struct stage {
	/* Recent actors, to attach to and to kill. */
	_Atomic pid_t threads[STAGE_THREADS];
	atomic_uint next_scene;
};

_Noreturn void actor_run(struct stage *stage, uint64_t seed);

#endif
