/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Work of known size, in every guest. It is instructions where those are exact
 * or simulated, and page faults elsewhere. A unit is more than the cost of a
 * fork, an exec and an exit, so count / work_unit() is the number of units done.
 */
#ifndef SELFTESTS_WORK_H
#define SELFTESTS_WORK_H

#include <linux/perfctr_set.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

bool work_is_instructions(void);
const char *work_name(void);
struct perfctr_set_event work_event(void);
uint64_t work_unit(void);
void work(unsigned int units);
void work_faults(size_t count);

/* A thread or child process that sleeps until it is given work. */
struct worker {
	pid_t tid;
	bool is_thread;
	pthread_t thread;
	int orders[2];
	int replies[2];
};

void worker_fork(struct worker *worker);
void worker_create_thread(struct worker *worker);
/* Returns when the work is done. */
void worker_run(struct worker *worker, unsigned int units);
/* Returns when the worker is gone. */
void worker_finish(struct worker *worker);

#endif
