// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions that run, wait and sleep for known times. Each prints its name and the
 * three, in nanoseconds, by clocks that owe nothing to the tracer.
 */
#include <perfctr/regions.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/regions/scene.h"

#define MS 1000000L

static long read_clock(clockid_t clock)
{
	struct timespec now;

	MUST(!clock_gettime(clock, &now));
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static void work(long ns)
{
	long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
		loop_instructions(10000);
}

static void nap(long ns)
{
	MUST(!nanosleep(&(struct timespec){ .tv_nsec = ns }, NULL));
}

static void keep_to_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	MUST(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

/* What was neither running nor the sleep that was asked for, was waiting. */
static void phase(const char *name, long turns, long work_ns, long sleep_ns)
{
	long wall, cpu;

	perfctr_region_begin(name);
	wall = read_clock(CLOCK_MONOTONIC);
	cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
	REPEAT(turns) {
		work(work_ns);
		if (sleep_ns)
			nap(sleep_ns);
	}
	cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
	wall = read_clock(CLOCK_MONOTONIC) - wall;
	perfctr_region_end();
	printf("%s %ld %ld %ld\n", name, cpu, wall - cpu - turns * sleep_ns,
	       turns * sleep_ns);
	fflush(stdout);
}

static pid_t start_rival(void)
{
	pid_t rival = fork();

	MUST(rival >= 0);
	while (!rival)
		loop_instructions(100000);
	return rival;
}

static void *yield_to_rival(void *unused)
{
	/* Such a thread takes the CPU from nobody when it wakes. */
	MUST(!sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }));
	phase("wakes_to_wait", 4, 4 * MS, 20 * MS);
	return unused;
}

SCENE(known)
{
	pid_t rival;

	keep_to_one_cpu();
	phase("runs", 1, 40 * MS, 0);
	phase("sleeps", 1, 0, 100 * MS);
	phase("alternates", 4, 10 * MS, 20 * MS);
	rival = start_rival();
	phase("shares", 1, 40 * MS, 0);
	in_threads(1, yield_to_rival);
	MUST(!kill(rival, SIGKILL) && waitpid(rival, NULL, 0) == rival);
}

SCENE(naps)
{
	phase("sleeps", 1, 0, 100 * MS);
}

static void *nap_until_killed(void *unused)
{
	PERFCTR_REGION("never_ends");

	pause();
	return unused;
}

SCENE(killed)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, nap_until_killed, NULL));
	nap(200 * MS);
	perfctr_region_mark("last");
	raise(SIGKILL);
}

static void pass_bytes(long round_trips)
{
	int out[2], back[2];
	char byte = 0;

	keep_to_one_cpu();
	MUST(!pipe(out) && !pipe(back));
	if (!fork()) {
		REPEAT(round_trips)
			MUST(read(out[0], &byte, 1) &&
			     write(back[1], &byte, 1));
		_exit(0);
	}
	REPEAT(round_trips)
		MUST(write(out[1], &byte, 1) && read(back[0], &byte, 1));
	wait(NULL);
}

/* Prints the nanoseconds of a switch, of which a round trip has two. */
SCENE(ping_pong)
{
	long start = read_clock(CLOCK_MONOTONIC);

	pass_bytes(number);
	printf("%ld\n", (read_clock(CLOCK_MONOTONIC) - start) / (2 * number));
}

/* While perfctr, its parent, is stopped. */
SCENE(floods)
{
	phase("before", 1, 0, 100 * MS);
	nap(900 * MS);
	MUST(!kill(getppid(), SIGSTOP));
	PERFCTR_REGION_BEGIN("flood");
	pass_bytes(number);
	perfctr_region_end();
	MUST(!kill(getppid(), SIGCONT));
	nap(100 * MS);
	phase("after", 1, 0, 100 * MS);
}

/* Two processes, each number 1 in its own namespace. */
SCENE(namespaces)
{
	REPEAT(2) {
		if (fork())
			continue;
		nap(turn * 50 * MS);
		MUST(!unshare(CLONE_NEWPID));
		if (!fork())
			phase(turn ? "long" : "short", 1, 0,
			      (1 + turn) * 100 * MS);
		wait(NULL);
		exit(0);
	}
	while (wait(NULL) > 0)
		;
}
