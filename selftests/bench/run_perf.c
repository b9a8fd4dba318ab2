// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program that was written for perf, natively and under perfctr run. */
#include <sys/wait.h>

#include "peers.h"
#include "perf_loop.h"

#define TIMES 1000

/* Not static, so that the compiler must store to it. */
uint64_t values[8];

static void report(const char *name, const char *peer, double cost,
		   double target)
{
	if (bench_peers_turn())
		bench_peer(peer, cost);
	else
		bench_row(name, cost, peer, target);
}

static double cost_of_read(int fd)
{
	return BENCH_COST(TIMES, if (read(fd, values, sizeof(values)) <= 0)
					 err(1, "read"));
}

static double cost_of_single_read(bool inherit)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = inherit,
		.exclude_kernel = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	double cost = cost_of_read(fd);

	close(fd);
	return cost;
}

static void measure_reads(void)
{
	struct perf_pair pair;

	report("run: read() of one event with times", "the same, natively",
	       cost_of_single_read(false), 1);
	report("run: read() of one inherited event", "that, natively",
	       cost_of_single_read(true), 1);
	perf_pair_open(&pair, true);
	report("run: read() of a group", "the group, natively",
	       cost_of_read(pair.fds[0]), 1);
	report("run: mapped read", "the loop, natively",
	       BENCH_COST(TIMES, values[0] = perf_loop_read(pair.pages[0]),
			  values[1] = perf_loop_read(pair.pages[1])),
	       1.01);
	perf_pair_close(&pair);
}

static void measure_other_calls(bool filtered)
{
	double empty = BENCH_COST(TIMES, getppid());
	double usual = BENCH_COST(TIMES, access("/dev/null", R_OK));

	report(filtered ? "run: getppid()" : "run --no-filter: getppid()",
	       "getppid(), natively", empty, 1.05);
	report(filtered ? "run: access()" : "run --no-filter: access()",
	       "access(), natively", usual, 1.05);
}

static int run_self(char *self, char *option)
{
	int status;

	if (!fork()) {
		execlp("perfctr", "perfctr", "run", option, self, option, NULL);
		err(1, "perfctr");
	}
	return wait(&status) < 0 || status;
}

int main(int argc, char **argv)
{
	bool filtered = argc == 1 || !strcmp(argv[1], "--");

	if (argc == 1 && !bench_peers_turn())
		return run_self(*argv, "--") || run_self(*argv, "--no-filter");
	if (filtered)
		measure_reads();
	measure_other_calls(filtered);
	return 0;
}
