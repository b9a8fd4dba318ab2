// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Measures two searches, and fails if the quicker has grown.
 *
 *	cc -O2 benchmark.c -lperfctr-profile -lperfctr -o benchmark
 *	./benchmark [EVENTS]
 */
#include <err.h>
#include <perfctr/bench.h>

#define SIZE 1000

static int table[SIZE];

static int scan(int key)
{
	int i = 0;

	while (i < SIZE && table[i] < key)
		i++;
	return i;
}

static int bisect(int key)
{
	int low = 0, high = SIZE;

	while (low < high) {
		int middle = (low + high) / 2;

		if (table[middle] < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int main(int argc, char **argv)
{
	struct perfctr_bench *bench =
		perfctr_bench_open(argc > 1 ? argv[1] : NULL, NULL);
	int key = 700;

	for (int i = 0; i < SIZE; i++)
		table[i] = i;
	PERFCTR_KEEP(&table);

	PERFCTR_BENCH(bench, "scan", {
		PERFCTR_HIDE(key);
		PERFCTR_KEEP(scan(key));
	});
	PERFCTR_BENCH(bench, "bisect", {
		PERFCTR_HIDE(key);
		PERFCTR_KEEP(bisect(key));
	});

	if (argc == 1)
		perfctr_bench_limit(bench, "bisect", "instructions", 500);
	perfctr_bench_print(bench, stdout);
	if (perfctr_bench_close(bench))
		errx(1, "%s", perfctr_error_message());
	return 0;
}
