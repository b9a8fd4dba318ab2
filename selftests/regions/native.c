// SPDX-License-Identifier: LGPL-2.1-or-later
/* Scenes with the calls of <perfctr/regions.h>. */
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <perfctr/regions.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#include "scene.h"

static void leaf(void)
{
	PERFCTR_REGION("leaf");
}

static void *grow_tree(void *unused)
{
	PERFCTR_REGION("root");

	REPEAT(3) {
		PERFCTR_REGION("branch");

		leaf();
		if (turn == 1)
			continue;
		leaf();
	}
	leaf();
	return unused;
}

SCENE(tree)
{
	in_threads(number, grow_tree);
}

SCENE(many)
{
	PERFCTR_REGION("all");

	REPEAT(number)
		leaf();
}

SCENE(passing_threads)
{
	REPEAT(number)
		in_threads(1, grow_tree);
}

SCENE(sleeping)
{
	PERFCTR_REGION("outer");

	usleep(30000);
	perfctr_region_begin("inner");
	usleep(100000);
	perfctr_region_end();
}

SCENE(no_numbers)
{
	REPEAT(4)
		perfctr_region_counter("some", turn % 2 ? turn : NAN);
	perfctr_region_counter("none", NAN);
}

SCENE(values)
{
	PERFCTR_REGION("work");

	perfctr_region_arg_int("count", 1);
	perfctr_region_arg_int("count", INT64_MIN);
	perfctr_region_arg_real("share", 0.1);
	perfctr_region_arg_real("nothing", NAN);
	perfctr_region_arg_text("file", "a.c");
	perfctr_region_mark("halfway");
	REPEAT(3)
		perfctr_region_counter("queue", turn * 1.5);
}

/* Each name, ended by a NUL on standard input, in every role. */
SCENE(names)
{
	char *name = NULL;
	size_t size;

	while (getdelim(&name, &size, 0, stdin) > 0) {
		perfctr_region_enter_named(name, name);
		perfctr_region_arg_text(name, name);
		perfctr_region_mark(name);
		perfctr_region_counter(name, 1);
		perfctr_region_end();
	}
	free(name);
}

SCENE(distinct_names)
{
	char name[32];

	REPEAT(number) {
		snprintf(name, sizeof(name), "name %ld", turn);
		perfctr_region_begin(name);
		perfctr_region_end();
	}
}

SCENE(arguments)
{
	PERFCTR_REGION("work");
	char key[32];

	REPEAT(number) {
		snprintf(key, sizeof(key), "%ld", turn);
		perfctr_region_arg_int(key, turn);
	}
}

SCENE(deep)
{
	REPEAT(number)
		PERFCTR_REGION_BEGIN("level");
	REPEAT(number)
		perfctr_region_end();
	leaf();
}

static void *leave_open(void *unused)
{
	PERFCTR_REGION_BEGIN("abandoned");
	pthread_exit(unused);
}

SCENE(unbalanced)
{
	errno = EDOM;
	perfctr_region_end();
	leaf();
	perfctr_region_end();
	perfctr_region_begin(NULL);
	perfctr_region_arg_text(NULL, NULL);
	perfctr_region_end();
	MUST(errno == EDOM);
	in_threads(1, leave_open);
	PERFCTR_REGION_BEGIN("forgotten");
}

SCENE(family)
{
	PERFCTR_REGION("parent");
	pid_t child = fork();

	if (child) {
		MUST(!exit_status(child));
		return;
	}
	perfctr_region_end();
	leaf();
	PERFCTR_REGION_BEGIN("before exec");
	execl("/proc/self/exe", "native", "values", NULL);
	abort();
}

/* Thread 0 forks while the others define names, allocate and fill windows. */
static void *fork_or_work(void *index)
{
	static _Atomic bool done;
	void *volatile block;

	for (long left = number; !index && left; left--) {
		pid_t child = fork();

		if (!child) {
			perfctr_region_begin("child");
			free(block = malloc(1));
			perfctr_region_end();
			_exit(0);
		}
		MUST(!exit_status(child));
	}
	if (!index)
		done = true;
	for (int left = 20000; !done && left; left--) {
		char name[32];

		snprintf(name, sizeof(name), "%d", left);
		perfctr_region_begin(name);
		free(block = malloc(1));
		perfctr_region_end();
	}
	return NULL;
}

SCENE(busy_fork)
{
	in_threads(3, fork_or_work);
}

static _Atomic bool is_working;

static void *work_for_ever(void *unused)
{
	for (;; is_working = true)
		grow_tree(unused);
	return unused;
}

SCENE(exit_while_busy)
{
	pthread_t thread;

	leaf();
	MUST(!pthread_create(&thread, NULL, work_for_ever, NULL));
	MUST(EVENTUALLY(is_working));
}

SCENE(killed)
{
	PERFCTR_REGION_BEGIN("all");
	REPEAT(number)
		leaf();
	raise(SIGKILL);
}

static void on_alarm(int signal)
{
	(void)signal;
	PERFCTR_REGION("handler");
}

SCENE(interrupted)
{
	const struct itimerval often = { { 0, 50 }, { 0, 50 } };

	on_alarm(0);
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	many();
	signal(SIGALRM, SIG_IGN);
}

SCENE(closes_descriptors)
{
	leaf();
	closefrom(3);
	MUST(!chdir("/"));
	many();
}

SCENE(ticking)
{
	PERFCTR_REGION("all");

	REPEAT(number) {
		PERFCTR_REGION("tick");

		perfctr_region_arg_int("turn", turn);
		usleep(100000);
	}
}

static __attribute__((noinline)) void callee(void)
{
	PERFCTR_REGION("called");
}

static __attribute__((noinline)) void descend(long depth)
{
	depth ? descend(depth - 1) : callee(); /* calls callee */
	__asm__ __volatile__("");
}

SCENE(stack)
{
	descend(number);
}

SCENE(allocations)
{
	void *volatile early = malloc(7), *volatile kept, *volatile block;
	volatile size_t too_much = SIZE_MAX / 2;
	PERFCTR_REGION("outer");
	void *aligned;

	kept = malloc(1000);
	{
		PERFCTR_REGION("inner");

		REPEAT(3)
			free(block = calloc(4, 25));
		kept = realloc(kept, 3000);
		MUST(!realloc(kept, too_much));
		MUST(!posix_memalign(&aligned, 64, 640));
		free(aligned);
		free(block = aligned_alloc(128, 256));
		free(block = memalign(32, 96));
		free(early);
	}
}

SCENE(sizes)
{
	PERFCTR_REGION("all");
	void *volatile block;

	REPEAT(number)
		free(block = malloc(number - turn));
}
