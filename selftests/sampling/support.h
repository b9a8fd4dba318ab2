/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_SAMPLING_SUPPORT_H
#define SELFTESTS_SAMPLING_SUPPORT_H

#include <pthread.h>

#include "../common/guest.h"
#include "spin.h"

/* Moves to a new directory, which is also $HOME. */
void enter_scratch(void);

/* Calls @work until the calling thread has had so much CPU time. */
void work_for(void (*work)(long steps), long ms);

/* The samples of perf.data in a function; all of them if it is NULL. */
long samples_in(const char *function);

/* The number that a shell command prints. */
long number_from(const char *command);

/* A thread that exists at once, and works when it is told to. */
struct worker {
	pthread_t thread;
	pthread_barrier_t go;
	void (*work)(long steps);
};

void worker_create(struct worker *worker, void (*work)(long steps));
void worker_run(struct worker *worker);

#endif
