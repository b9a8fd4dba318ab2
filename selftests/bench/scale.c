// SPDX-License-Identifier: LGPL-2.1-or-later
/* How a read grows with counters and with counted threads, and a set's size. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>

#include "peers.h"

#define TIMES 10000
#define MAX_COUNTERS 6
/* Skylake, beside its watchdog, has room for six only with this one. */
#ifdef __aarch64__
#define SIXTH_EVENT ",instructions"
#else
#define SIXTH_EVENT ",ref-cycles"
#endif
#define MAX_THREADS 1000
#define STACK_SIZE (256 << 10)

/* Not static, so that the compiler must store to it. */
uint64_t values[MAX_COUNTERS];

static pthread_barrier_t opened;

PERFCTR_INLINE void measure_counters(unsigned int count)
{
	char events[MAX_COUNTERS * sizeof(",instructions")] = "cycles",
				   name[64];
	struct perfctr_set *set;

	for (unsigned int i = 1; i < count; i++)
		strcat(events, i == 5 ? SIXTH_EVENT : ",instructions");
	set = bench_set_open(events, true);
	snprintf(name, sizeof(name), "Inline read of %u counter%s", count,
		 count > 1 ? "s" : "");
	bench_figure(name,
		     BENCH_COST(TIMES,
				perfctr_set_read_inline(set, values, count)),
		     BENCH_NO_TARGET);
	perfctr_set_close(set);
}

/* All that the kernel holds: slabs, pages, page tables and per-CPU memory. */
static double used_bytes(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	double kb, total = 0, spare = 0, anonymous = 0;
	char line[128];

	/* Lets deferred frees end, and folds the per-CPU statistics. */
	sleep(3);
	if (!file)
		err(1, "/proc/meminfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "MemTotal: %lf", &kb) == 1)
			total = kb;
		else if (sscanf(line, "MemFree: %lf", &kb) == 1)
			spare = kb;
		else if (sscanf(line, "AnonPages: %lf", &kb) == 1)
			anonymous = kb;
	}
	fclose(file);
	/* Free pages that wait on per-CPU lists are not in MemFree. */
	file = fopen("/proc/zoneinfo", "r");
	if (!file)
		err(1, "/proc/zoneinfo");
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, " count: %lf", &kb) == 1)
			spare += kb * getpagesize() / 1024;
	fclose(file);
	return (total - spare - anonymous) * 1024;
}

static void *hold_counters(void *turn)
{
	sem_wait(turn);
	bench_count_this_thread();
	pthread_barrier_wait(&opened);
	pause();
	return NULL;
}

static void measure_threads(void)
{
	static sem_t turns[MAX_THREADS];
	struct perfctr_set *set = NULL;
	pthread_attr_t attributes;
	pthread_t thread;
	char name[64];
	double bytes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_barrier_init(&opened, NULL, 2);
	for (int i = 1; i < MAX_THREADS; i++) {
		sem_init(&turns[i], 0, 0);
		if (pthread_create(&thread, &attributes, hold_counters,
				   &turns[i]))
			errx(1, "cannot start a thread");
	}
	if (!bench_peers_turn())
		set = bench_set_open(PAIR, true);

	bytes = -used_bytes();
	for (int counted = 1, next = 1; counted <= MAX_THREADS; counted++) {
		if (set && counted == next) {
			snprintf(name, sizeof(name),
				 "Inline read, %d counted thread%s", counted,
				 counted > 1 ? "s" : "");
			bench_figure(name,
				     BENCH_COST(TIMES, perfctr_set_read_inline(
							       set, values, 2)),
				     BENCH_NO_TARGET);
			next *= 10;
		}
		if (counted < MAX_THREADS) {
			sem_post(&turns[counted]);
			pthread_barrier_wait(&opened);
		}
	}
	bytes = (bytes + used_bytes()) / (MAX_THREADS - 1);

	if (set)
		bench_row("Kernel memory for a set of two, in bytes", bytes,
			  "two mapped perf events", BENCH_NO_TARGET);
	else
		bench_peer("two mapped perf events", bytes);
}

int main(void)
{
	const struct rlimit files = { 4 * MAX_THREADS, 4 * MAX_THREADS };

	if (setrlimit(RLIMIT_NOFILE, &files))
		err(1, "setrlimit");
	if (!bench_peers_turn()) {
		/* No loop: the count is a constant where it matters. */
		measure_counters(1);
		measure_counters(2);
		measure_counters(3);
		measure_counters(4);
		measure_counters(5);
		measure_counters(MAX_COUNTERS);
	}
	measure_threads();
	return 0;
}
