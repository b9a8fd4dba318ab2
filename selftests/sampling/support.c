// SPDX-License-Identifier: LGPL-2.1-or-later
#include "support.h"

#include <perfctr/recording.h>
#include <perfctr/sampling.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define LONGEST_STEP_MS 2

void enter_scratch(void)
{
	char directory[] = "/tmp/sampling.XXXXXX";

	MUST(mkdtemp(directory) && !chdir(directory) &&
	     !setenv("HOME", directory, 1));
}

static long thread_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void work_for(void (*work)(long steps), long ms)
{
	for (long before = thread_ms(), now; ms > 0; before = now) {
		work(100000);
		now = thread_ms();
		/* An emulator that stalls takes no samples meanwhile. */
		ms -= MIN(now - before, LONGEST_STEP_MS);
	}
}

long samples_in(const char *function)
{
	struct perfctr_recording *recording =
		perfctr_recording_open("perf.data");
	struct perfctr_symbols *symbols =
		perfctr_symbols_open("/proc/self/exe", NULL);
	char *self = realpath("/proc/self/exe", NULL);
	const struct perfctr_sample *sample;
	long count = 0;

	MUST(recording && symbols && self);
	while (perfctr_recording_next(recording, &sample) > 0) {
		const struct perfctr_place *place = sample->frames[0];
		const char *name =
			perfctr_symbols_function(symbols, place->offset);

		count += !function || (!strcmp(place->module->path, self) &&
				       name && !strcmp(name, function));
	}
	free(self);
	perfctr_symbols_close(symbols);
	perfctr_recording_close(recording);
	return count;
}

long number_from(const char *command)
{
	FILE *output = popen(command, "r");
	long number;

	MUST(output && fscanf(output, "%ld", &number) == 1);
	pclose(output);
	return number;
}

static void *wait_and_work(void *data)
{
	struct worker *worker = data;

	perfctr_sampling_name_thread("worker");
	pthread_barrier_wait(&worker->go);
	pthread_barrier_wait(&worker->go);
	work_for(worker->work, 30);
	return NULL;
}

void worker_create(struct worker *worker, void (*work)(long steps))
{
	worker->work = work;
	pthread_barrier_init(&worker->go, NULL, 2);
	MUST(!pthread_create(&worker->thread, NULL, wait_and_work, worker));
	pthread_barrier_wait(&worker->go);
}

void worker_run(struct worker *worker)
{
	pthread_barrier_wait(&worker->go);
	pthread_join(worker->thread, NULL);
}
