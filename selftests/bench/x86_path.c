// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The x86-64 reads of two counters, counted by single-stepping. No guest has a
 * PMU, so the pages are made up and each rdpmc is counted but stepped over.
 */
#include <signal.h>
#include <ucontext.h>

#include "bench.h"
#include "perf_loop.h"

#define TRAP_FLAG 0x100
#define RDPMC "\x0f\x33"
#define WIDTH 48

#define MEASURED static __attribute__((noipa)) void

static volatile int steps, rdpmcs;

static void on_step(int signo, siginfo_t *info, void *context)
{
	greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

	(void)signo;
	(void)info;
	steps++;
	if (!memcmp((void *)*pc, RDPMC, strlen(RDPMC))) {
		*pc += strlen(RDPMC);
		steps++;
		rdpmcs++;
	}
}

typedef void reader_fn(const void *first, const void *second, uint64_t *values);

MEASURED read_nothing(const void *first, const void *second, uint64_t *values)
{
	(void)first;
	(void)second;
	(void)values;
}

MEASURED read_perf(const void *first, const void *second, uint64_t *values)
{
	values[0] = perf_loop_read(first);
	values[1] = perf_loop_read(second);
}

MEASURED read_set(const void *set, const void *unused, uint64_t *values)
{
	(void)unused;
	perfctr_set_read_inline(set, values, 2);
}

static __attribute__((noipa)) int count_steps(reader_fn *reader,
					      const void *object)
{
	uint64_t values[2];

	steps = 0;
	rdpmcs = 0;
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() |
				       TRAP_FLAG);
	reader(object, object, values);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() &
				       ~TRAP_FLAG);
	if (reader != read_nothing && rdpmcs != 2)
		errx(1, "a read took another path");
	return steps;
}

int main(void)
{
	const struct sigaction action = { .sa_sigaction = on_step,
					  .sa_flags = SA_SIGINFO };
	const struct perf_event_mmap_page perf = {
		.index = 1,
		.cap_user_rdpmc = 1,
		.pmc_width = WIDTH,
	};
	const struct perfctr_page page = {
		.slots = { { .mask = (1ULL << WIDTH) - 1, .index = 1 },
			   { .mask = (1ULL << WIDTH) - 1, .index = 2 } },
	};
	const struct perfctr_reader set = { .page = &page,
					    .thread = perfctr_this_thread() };
	int overhead;

	sigaction(SIGTRAP, &action, NULL);
	overhead = count_steps(read_nothing, NULL);
	bench_peer("perf mmap loop, x86-64",
		   count_steps(read_perf, &perf) - overhead);
	bench_row("Set read in user space, inline, x86-64",
		  count_steps(read_set, &set) - overhead,
		  "perf mmap loop, x86-64", BENCH_NO_TARGET);
	return 0;
}
