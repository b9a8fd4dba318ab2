// SPDX-License-Identifier: LGPL-2.1-or-later
/* Four threads of two million instructions. The argument says how it ends. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "selftests/common/loop.h"

#define NR_THREADS 4

static pthread_t first;
static pthread_barrier_t done;
static const char *ending;

static void *run(void *is_last)
{
	if (!strcmp(ending, "pthread_exit") && is_last) {
		pthread_join(first, NULL);
		usleep(20000);
	}
	loop_instructions(2000000);
	if (!strcmp(ending, "exit")) {
		pthread_barrier_wait(&done);
		pause();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];
	int i;

	ending = argv[argc - 1];
	first = pthread_self();
	pthread_barrier_init(&done, NULL, NR_THREADS + 1);
	for (i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, run,
			       i + 1 == NR_THREADS ? threads : NULL);
	if (!strcmp(ending, "pthread_exit"))
		pthread_exit(NULL);
	if (!strcmp(ending, "exit"))
		pthread_barrier_wait(&done);
	for (i = 0; !strcmp(ending, "join") && i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
