/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One of the processes of the torture test. It aborts if a total decreases. */
#ifndef SELFTESTS_STRESS_ACTOR_H
#define SELFTESTS_STRESS_ACTOR_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#define STAGE_THREADS 16

/* What must have happened, or the test proved nothing. */
enum deed {
	DEED_OPEN,
	DEED_CONTROL,
	DEED_READ,
	DEED_FAST_READ,
	DEED_MAP,
	DEED_SIGNAL,
	DEED_SAMPLE,
	DEED_FORK,
	DEED_EXEC,
	DEED_KILL,
	DEED_JOIN,
	NR_DEEDS
};

/* Shared by all. */
struct stage {
	/* Recent actors, to attach to and to kill. */
	_Atomic pid_t threads[STAGE_THREADS];
	atomic_ulong deeds[NR_DEEDS];
};

_Noreturn void actor_run(struct stage *stage, uint64_t seed);

#endif
