// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Prints how long fixed work took, eight calls deep. On one CPU that includes
 * what the kernel and a recorder did meanwhile.
 */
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

int main(void)
{
	double start = bench_now();

	descend(DEPTH);
	printf("%.0f\n", bench_now() - start);
	return 0;
}
