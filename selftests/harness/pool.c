// SPDX-License-Identifier: LGPL-2.1-or-later
/* Four threads take two jobs each. It prints the id of the one whose jobs are long. */
#include <perfctr/regions.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define NR_THREADS 4

static void *work(void *is_slow)
{
	for (int i = 0; i < 2; i++) {
		PERFCTR_REGION("job");

		usleep(is_slow ? 150000 : 10000);
	}
	if (is_slow)
		printf("%d\n", gettid());
	return NULL;
}

int main(void)
{
	pthread_t threads[NR_THREADS];
	PERFCTR_REGION("main");

	for (long i = 1; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)(long)(i == 2));
	work(NULL);
	for (int i = 1; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
