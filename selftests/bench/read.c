// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading two counters, and leaving a stretch of code out of the count. */
#include <libperfctr.h>
#include <papi.h>
#include <sys/ioctl.h>

#include "peers.h"
#include "perf_loop.h"

#define TIMES 10000
#define FEW_TIMES 1000
#define PAPI_IN_USER_SPACE "PAPI_read in user space"
#define PAPI_BY_KERNEL "PAPI_read by system call"

/* Instructions and cycles, in user mode. */
#ifdef __aarch64__
#define EVNTSELS 0x410008, 0x410011
#else
#define EVNTSELS 0x4100c0, 0x41003c
#endif

/* Not static, so that the compiler must store to it. */
uint64_t values[3];

static void measure_perf(void)
{
	struct perf_event_mmap_page *first, *second;
	struct perf_pair pair;
	int leader;

	perf_pair_open(&pair, true);
	first = pair.pages[0];
	second = pair.pages[1];
	bench_peer("perf mmap loop",
		   BENCH_COST(TIMES, values[0] = perf_loop_read(first),
			      values[1] = perf_loop_read(second)));
	perf_pair_close(&pair);

	perf_pair_open(&pair, false);
	leader = pair.fds[0];
	bench_peer("perf group read",
		   BENCH_COST(FEW_TIMES,
			      if (read(leader, values, sizeof(values)) < 0)
				      err(1, "read")));
	bench_peer("perf disable and enable",
		   BENCH_COST(FEW_TIMES,
			      ioctl(leader, PERF_EVENT_IOC_DISABLE,
				    PERF_IOC_FLAG_GROUP),
			      ioctl(leader, PERF_EVENT_IOC_ENABLE,
				    PERF_IOC_FLAG_GROUP)));
	perf_pair_close(&pair);
}

static long read_calls(void)
{
	FILE *file = fopen("/proc/self/io", "r");
	long calls;

	if (!file ||
	    fscanf(file, "rchar: %*d wchar: %*d syscr: %ld", &calls) != 1)
		err(1, "/proc/self/io");
	fclose(file);
	return calls;
}

/* Which way PAPI reads depends on the CPU and on how it was built, so look. */
static void measure_papi(void)
{
	int events = PAPI_NULL;
	double cost;
	long calls;
	long long counts[2];

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
	    PAPI_create_eventset(&events) ||
	    PAPI_add_named_event(events, "perf::INSTRUCTIONS") ||
	    PAPI_add_named_event(events, "perf::CYCLES") ||
	    PAPI_start(events) || PAPI_read(events, counts))
		errx(1, "PAPI cannot count");
	calls = read_calls();
	cost = BENCH_COST(FEW_TIMES, PAPI_read(events, counts));
	bench_peer(read_calls() - calls < FEW_TIMES ? PAPI_IN_USER_SPACE :
						      PAPI_BY_KERNEL,
		   cost);
	PAPI_stop(events, counts);
}

static void measure_set(void)
{
	struct perfctr_set *set = bench_set_open(PAIR, true);
	double cost =
		BENCH_COST(TIMES, perfctr_set_read_inline(set, values, 2));
	double empty;
	int fd;

	bench_row("Set read in user space, inline", cost, "perf mmap loop",
		  0.45);
	if (bench_peer_cost(PAPI_IN_USER_SPACE))
		bench_row("Set read in user space, inline", cost,
			  PAPI_IN_USER_SPACE, BENCH_NO_TARGET);
	bench_row("Set read in user space, library call",
		  BENCH_COST(TIMES, perfctr_set_read(set, values)),
		  "perf mmap loop", BENCH_NO_TARGET);
	bench_row("Pause and resume",
		  BENCH_COST(TIMES, perfctr_set_pause(set),
			     perfctr_set_resume(set)),
		  "perf disable and enable", 1.0 / 100);
	perfctr_set_close(set);

	set = bench_set_open(PAIR, false);
	cost = BENCH_COST(FEW_TIMES, perfctr_set_read(set, values));
	bench_row("Set read through the kernel", cost, "perf group read", 0.65);
	if (bench_peer_cost(PAPI_BY_KERNEL))
		bench_row("Set read through the kernel", cost, PAPI_BY_KERNEL,
			  BENCH_NO_TARGET);
	fd = perfctr_set_fd(set);
	/* The module refuses this number at once. */
	empty = BENCH_COST(FEW_TIMES, ioctl(fd, _IO(_PERFCTR_IOCTL, 255), 0));
	bench_figure("  of which an empty ioctl", empty, BENCH_NO_TARGET);
	bench_figure("  and the rest", cost - empty, 230);
	perfctr_set_close(set);
}

static void measure_mixed_set(void)
{
	struct perfctr_set *set = bench_set_open(PAIR ",page-faults", false);

	bench_figure("With a software event, all through the kernel",
		     BENCH_COST(FEW_TIMES, perfctr_set_read(set, values)),
		     BENCH_NO_TARGET);
	perfctr_set_close(set);
	set = perfctr_set_open(PAIR ",page-faults", NULL);
	if (!set)
		errx(1, "%s", perfctr_error_message());
	bench_figure("  with the hardware events in user space",
		     BENCH_COST(FEW_TIMES, perfctr_set_read(set, values)),
		     BENCH_NO_TARGET);
	bench_figure("  only those two, inline",
		     BENCH_COST(TIMES, perfctr_set_read_inline(set, values, 2)),
		     BENCH_NO_TARGET);
	perfctr_set_close(set);
}

static void measure_classic(void)
{
	struct vperfctr_control control = {
		.cpu_control = { .tsc_on = 1,
				 .nractrs = 2,
				 .pmc_map = { 0, 1 },
				 .evntsel = { EVNTSELS } },
	};
	struct vperfctr *self = vperfctr_open();
	struct perfctr_sum_ctrs sum;

	if (!self || vperfctr_control(self, &control) < 0 ||
	    vperfctr_read_ctrs(self, &sum) < 0)
		err(1, "cannot start classic counters");
	bench_row("Classic vperfctr_read_ctrs, TSC included",
		  BENCH_COST(TIMES, vperfctr_read_ctrs(self, &sum)),
		  "perf group read", 1.0 / 30);
	vperfctr_unlink(self);
	vperfctr_close(self);
}

int main(void)
{
	if (bench_peers_turn()) {
		measure_perf();
		measure_papi();
	} else {
		measure_set();
		measure_mixed_set();
		measure_classic();
	}
	return 0;
}
