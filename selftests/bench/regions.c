// SPDX-License-Identifier: LGPL-2.1-or-later
/* A region's begin and end with two counters, beside PAPI's high-level calls. */
#include <papi.h>
#include <perfctr/regions.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define PEER "PAPI_hl_region_begin, end"
/* Enough for the file to grow many times in each round. */
#define TIMES 100000
#define FEW_TIMES 1000

static void measure_papi(void)
{
	setenv("PAPI_EVENTS", "perf::INSTRUCTIONS,perf::CYCLES", 1);
	setenv("PAPI_OUTPUT_DIRECTORY", "/tmp", 1);
	bench_peer(PEER,
		   BENCH_COST(FEW_TIMES, if (PAPI_hl_region_begin("region") ||
					     PAPI_hl_region_end("region"))
						 errx(1, "PAPI cannot count")));
}

static double region_cost(void)
{
	return BENCH_COST(TIMES, PERFCTR_REGION("region"));
}

static void measure_off(void)
{
	bench_figure("Region, off", region_cost(), 10);
}

static void measure_trace(void)
{
	char name[] = "region";
	double cost;

	setenv("PERFCTR_TRACE", "/tmp/bench-trace", 1);
	cost = region_cost();
	if (!perfctr_regions_enabled())
		errx(1, "nothing is being recorded");
	bench_figure("Region, traced", cost, 130);
	bench_row("Region, traced", cost, PEER, 1.0 / 20);
	bench_figure("Region named at run time, traced",
		     BENCH_COST(TIMES, perfctr_region_begin("region"),
				perfctr_region_end()),
		     300);
	bench_figure("The same, from a buffer whose name keeps changing",
		     BENCH_COST(TIMES, name[5] ^= 1, perfctr_region_begin(name),
				perfctr_region_end()),
		     BENCH_NO_TARGET);
}

static void measure_summary(void)
{
	setenv("PERFCTR_SUMMARY", "1", 1);
	bench_figure("Region, in summary mode", region_cost(), 200);
}

/* A process reads its settings once. _exit() leaves out the reports. */
static void in_child(void (*measure)(void))
{
	int status;

	if (!fork()) {
		measure();
		fflush(stdout);
		_exit(0);
	}
	if (wait(&status) < 0 || status)
		exit(1);
}

int main(void)
{
	if (bench_peers_turn()) {
		in_child(measure_papi);
		return 0;
	}
	in_child(measure_off);
	in_child(measure_trace);
	in_child(measure_summary);
	return system("rm -r /tmp/bench-trace");
}
