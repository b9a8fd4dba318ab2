// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening two counters for user-mode reads. Closing is not included. */
#include "peers.h"

#define TIMES 50

static double open_perf(void)
{
	struct perf_pair pair;
	double cost = -bench_now();

	perf_pair_open(&pair, true);
	cost += bench_now();
	perf_pair_close(&pair);
	return cost;
}

static double open_set(void)
{
	double cost = -bench_now();
	struct perfctr_set *set = bench_set_open(PAIR, true);

	cost += bench_now();
	perfctr_set_close(set);
	return cost;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* A machine's first event waits for a grace period, which is not a cost. */
static double median(double (*measure)(void))
{
	double costs[TIMES];

	for (int i = 0; i < TIMES; i++)
		costs[i] = measure();
	qsort(costs, TIMES, sizeof(*costs), compare);
	return costs[TIMES / 2];
}

int main(void)
{
	if (bench_peers_turn())
		bench_peer("perf open and mmap, twice", median(open_perf));
	else
		bench_row("Opening a set of two events", median(open_set),
			  "perf open and mmap, twice", 1);
	return 0;
}
