// SPDX-License-Identifier: LGPL-2.1-or-later
/* Scenes whose counts are known. A region's name is its total, then its own. */
#include <fcntl.h>
#include <perfctr/regions.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>

#include "scene.h"

static pthread_barrier_t barrier;

static void *run_nested(void *unused)
{
	pthread_barrier_wait(&barrier);
	PERFCTR_REGION_BEGIN("1120000 20000");
	loop_instructions(12000);
	PERFCTR_REGION_BEGIN("1100000 99000");
	loop_instructions(90000);
	PERFCTR_REGION_BEGIN("1000000 1000000");
	loop_instructions(500000);
	/* A bare call, so that every thread is switched out in its region. */
	sched_yield();
	loop_instructions(500000);
	perfctr_region_end();
	PERFCTR_REGION_BEGIN("1000 1000");
	loop_instructions(1000);
	perfctr_region_end();
	loop_instructions(9000);
	perfctr_region_end();
	loop_instructions(8000);
	perfctr_region_end();
	return unused;
}

SCENE(nested)
{
	sched_yield();
	pthread_barrier_init(&barrier, NULL, number);
	in_threads(number, run_nested);
}

/* Each turn has 100 instructions, and the loop's own few. */
#define TURNS(name, ...)                                 \
	do {                                             \
		PERFCTR_REGION(name);                    \
		for (long left = number; left; left--) { \
			__VA_ARGS__;                     \
			loop_instructions(100);          \
		}                                        \
	} while (0)

SCENE(turns)
{
	void *volatile block = malloc(64);

	free(block);
	TURNS("regions", PERFCTR_REGION_BEGIN("empty"); perfctr_region_end());
	TURNS("named regions", perfctr_region_begin("empty");
	      perfctr_region_end());
	TURNS("markers", perfctr_region_mark("mark"));
	TURNS("arguments", perfctr_region_arg_text("key", "some text"));
	TURNS("other domain", perfctr_region_enter_named("other", "empty");
	      perfctr_region_end());
	TURNS("allocations", free(block = malloc(64)));
}

/* Lengths on both sides of what a packed reading holds, and a switch now and then. */
SCENE(mixed)
{
	static const char *const names[] = { "300 300", "500 500" };

	REPEAT(number) {
		PERFCTR_REGION("105000 1000");

		loop_instructions(1000);
		{
			PERFCTR_REGION("2000 1200");

			perfctr_region_begin(names[0]);
			loop_instructions(300);
			perfctr_region_end();
			loop_instructions(1200);
			PERFCTR_REGION(names[number > 0]);

			loop_instructions(500);
		}
		PERFCTR_REGION_BEGIN("100000 100000");
		loop_instructions(100000);
		perfctr_region_end();
		PERFCTR_REGION_BEGIN("2000 2000");
		loop_instructions(2000);
		perfctr_region_end();
		if (turn % 8 == 7)
			sched_yield();
	}
}

/* More names than a packed reading has numbers for, in one buffer. */
SCENE(late_names)
{
	char name[32];

	REPEAT(33000) {
		snprintf(name, sizeof(name), "%ld", turn);
		perfctr_region_enter_named("early", name);
		perfctr_region_end();
	}
	mixed();
}

SCENE(long_run)
{
	PERFCTR_REGION("all");

	PERFCTR_REGION_BEGIN("long");
	loop_nops(4500000000);
	perfctr_region_end();
	REPEAT(4500) {
		PERFCTR_REGION("step");

		loop_nops(1000000);
	}
}

static void touch(char **page, int count)
{
	REPEAT(count) {
		*(volatile char *)*page = 1;
		*page += 65536;
	}
}

static void *take_faults(void *unused)
{
	char *page = mmap(NULL, 1000 * 65536, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(page, 1000 * 65536, MADV_NOHUGEPAGE);
	PERFCTR_REGION_BEGIN("300 100");
	touch(&page, 100);
	PERFCTR_REGION_BEGIN("200 200");
	touch(&page, 200);
	perfctr_region_end();
	perfctr_region_end();
	return unused;
}

SCENE(faults)
{
	pid_t child;

	in_threads(number, take_faults);
	take_faults(NULL);
	child = fork();
	if (child)
		MUST(!exit_status(child));
	else
		take_faults(NULL);
}

/* As a daemon does. Its own files then get the numbers that were ours. */
SCENE(daemon_child)
{
	int fds[4];
	pid_t child;

	take_faults(NULL);
	child = fork();
	if (child) {
		MUST(!exit_status(child));
		return;
	}
	closefrom(3);
	REPEAT(4)
		fds[turn] = dup(0);
	take_faults(NULL);
	REPEAT(4)
		MUST(fcntl(fds[turn], F_GETFD) == 0);
}

static void *outlive_robbed_thread(void *unused)
{
	take_faults(NULL);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return unused;
}

SCENE(robbed)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	PERFCTR_REGION_BEGIN("robbed");
	closefrom(3);
	MUST(!pthread_create(&thread, NULL, outlive_robbed_thread, NULL));
	pthread_barrier_wait(&barrier);
	perfctr_region_end();
	pthread_barrier_wait(&barrier);
	MUST(!pthread_join(thread, NULL));
}

static void *wait_in_region(void *unused)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	PERFCTR_REGION("waiting");

	pthread_barrier_wait(&barrier);
	pthread_mutex_lock(&lock);
	MUST(!close(dup(0)));
	pthread_mutex_unlock(&lock);
	pthread_barrier_wait(&barrier);
	return unused;
}

SCENE(crowd)
{
	pthread_barrier_init(&barrier, NULL, number);
	in_threads(number, wait_in_region);
}
