// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Prints how long fixed work took, eight calls deep. On one CPU that includes
 * what the kernel and a recorder did meanwhile; with "own", only the thread's time.
 */
#include <string.h>
#include <time.h>

#include "../common/loop.h"
#include "bench.h"

#define INSTRUCTIONS 2000000000
#define DEPTH 8

static void descend(int depth)
{
	if (depth) {
		descend(depth - 1);
		return;
	}
	loop_nops(INSTRUCTIONS);
}

static double own_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv)
{
	double (*now)(void) = argc > 1 && !strcmp(argv[1], "own") ? own_time :
								    bench_now;
	double start = now();

	descend(DEPTH);
	printf("%.0f\n", now() - start);
	return 0;
}
