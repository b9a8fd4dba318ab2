// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening two counters for user-mode reads. Closing is not included. */
#include <fcntl.h>

#include "peers.h"

#define TIMES 200

static double open_perf(void)
{
	struct perf_pair pair;
	double cost = -bench_now();

	perf_pair_open(&pair, true);
	cost += bench_now();
	perf_pair_close(&pair);
	return cost;
}

static double open_set(bool fast)
{
	double cost = -bench_now();
	struct perfctr_set *set = bench_set_open(PAIR, fast);

	cost += bench_now();
	perfctr_set_close(set);
	return cost;
}

static double open_mapped(void)
{
	return open_set(true);
}

static double open_unmapped(void)
{
	return open_set(false);
}

static double open_device(void)
{
	return BENCH_COST(1, if (close(open("/dev/perfctr", O_RDONLY)))
				     err(1, "/dev/perfctr"));
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/*
 * A machine's first event waits for a grace period, which is not a cost. And
 * mmap() costs half as much again whenever it splits a node of the kernel's tree
 * of mappings, so each trial has one more mapping around it than the last.
 */
static double median(double (*measure)(void))
{
	double costs[TIMES];
	void *fillers[TIMES];

	for (int i = 0; i < TIMES; i++) {
		costs[i] = measure();
		fillers[i] = mmap(NULL, getpagesize(), PROT_NONE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		if (fillers[i] == MAP_FAILED)
			err(1, "cannot map a page");
	}
	for (int i = 0; i < TIMES; i++)
		munmap(fillers[i], getpagesize());
	qsort(costs, TIMES, sizeof(*costs), compare);
	return costs[TIMES / 2];
}

int main(void)
{
	double cost;

	if (bench_peers_turn()) {
		bench_peer("perf open and mmap, twice", median(open_perf));
		return 0;
	}
	cost = median(open_mapped);
	bench_row("Opening a set of two events", cost,
		  "perf open and mmap, twice", 0.75);
	bench_figure("  of which the fast read's page",
		     cost - median(open_unmapped), BENCH_NO_TARGET);
	bench_figure("  of which opening and closing the device",
		     median(open_device), BENCH_NO_TARGET);
	return 0;
}
