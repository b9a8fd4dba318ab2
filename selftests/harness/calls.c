// SPDX-License-Identifier: LGPL-2.1-or-later
/* What <perfctr/bench.h> promises beyond exact counts. */
#include <errno.h>
#include <kselftest_harness.h>
#include <math.h>
#include <perfctr/bench.h>
#include <perfctr/metrics.h>
#include <sys/mman.h>

#include "selftests/common/loop.h"

#define NOPS(count) __asm__ __volatile__(".rept " #count "\nnop\n.endr")
#define EXPECT_FAILURE(call, error, words)                              \
	do {                                                            \
		int result = call, found = errno;                       \
                                                                        \
		EXPECT_EQ(-1, result);                                  \
		EXPECT_EQ(error, found);                                \
		EXPECT_NE(NULL, strstr(perfctr_error_message(), words)) \
		TH_LOG("%s", perfctr_error_message());                  \
	} while (0)

static struct perfctr_bench *open_bench(const char *events, const char *metrics)
{
	const struct perfctr_bench_options options = { sizeof(options), metrics,
						       21, 2 };

	return perfctr_bench_open(events, &options);
}

static struct perfctr_bench_value get(struct perfctr_bench *bench,
				      const char *name, const char *what)
{
	struct perfctr_bench_value value = { .median = NAN };

	if (perfctr_bench_get(bench, name, what, &value))
		printf("# %s\n", perfctr_error_message());
	return value;
}

TEST(statistics_leave_out_the_warm_up)
{
	struct perfctr_bench *bench = open_bench("instructions", NULL);
	struct perfctr_bench_value value;
	unsigned long run = 0, length;

	/* Each pass has two long runs to warm up, and then 100, 200 ... 2100. */
	PERFCTR_BENCH_AFTER(
		bench, "ramp",
		(length = run % 23 < 2 ? 90000 : 100 * (run % 23 - 1), run++),
		loop_instructions(length));
	value = get(bench, "ramp", "Instructions");
	EXPECT_EQ(2 * 23, run);
	EXPECT_EQ(21, value.runs);
	EXPECT_LE(100, (int)value.min);
	EXPECT_EQ(1000, (int)(value.median - value.min));
	EXPECT_EQ(2000, (int)(value.max - value.min));
	EXPECT_EQ(1000, (int)value.spread);
	EXPECT_EQ(0, perfctr_bench_close(bench));
}

TEST(more_events_than_counters_take_exact_passes)
{
	char events[512] = "", name[16];
	struct perfctr_bench *bench;
	int runs = 0;

	for (int i = 0; i < 12; i++)
		sprintf(events + strlen(events), "instructions/name=i%d/,", i);
	bench = open_bench(strcat(events, "page-faults"), NULL);
	PERFCTR_BENCH_AFTER(bench, "block", runs++, NOPS(20));
	EXPECT_GE(runs, 4 * 23);
	for (int i = 0; i < 12; i++) {
		sprintf(name, "i%d", i);
		EXPECT_EQ(20, (int)get(bench, "block", name).median);
		EXPECT_EQ(0, get(bench, "block", name).status);
	}
	EXPECT_EQ(0, perfctr_bench_close(bench));
}

TEST(software_events_and_metrics)
{
	struct perfctr_bench *bench = open_bench(
		"page-faults",
		"twice=2*instructions,never=1/(0*instructions),"
		"rate=instructions/seconds,mixed=instructions+faults");
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	PERFCTR_BENCH(bench, "block", NOPS(20));
	PERFCTR_BENCH_AFTER(bench, "touch", madvise(page, 1, MADV_DONTNEED),
			    *page = 1);
	EXPECT_EQ(40, (int)get(bench, "block", "twice").median);
	EXPECT_EQ(0, (int)get(bench, "block", "page-faults").max);
	EXPECT_EQ(1, (int)get(bench, "touch", "page-faults").median);
	EXPECT_EQ(0, get(bench, "block", "twice").status);
	EXPECT_EQ(PERFCTR_METRIC_ESTIMATE, get(bench, "block", "rate").status);
	EXPECT_EQ(PERFCTR_METRIC_ESTIMATE, get(bench, "block", "mixed").status);
	EXPECT_TRUE(isnan(get(bench, "block", "never").median));
	EXPECT_FAILURE(perfctr_bench_limit(bench, "block", "never", 1), ENODATA,
		       "undefined");
	perfctr_bench_close(bench);
}

TEST(work_is_neither_deleted_nor_hoisted)
{
	struct perfctr_bench *bench = open_bench("instructions", NULL);
	unsigned long number = 3;
	double real = 3;

	PERFCTR_BENCH(bench, "deleted", (void)(number * number));
	PERFCTR_BENCH(bench, "whole", PERFCTR_HIDE(number);
		      PERFCTR_KEEP(number * number));
	PERFCTR_BENCH(bench, "real", PERFCTR_HIDE(real);
		      PERFCTR_KEEP(real * real));
	EXPECT_EQ(0, (int)get(bench, "deleted", "instructions").median);
	EXPECT_LE(1, (int)get(bench, "whole", "instructions").median);
	EXPECT_LE(1, (int)get(bench, "real", "instructions").median);
	EXPECT_EQ(0, perfctr_bench_close(bench));
}

TEST(a_limit_holds_to_the_instruction_and_fails_the_close)
{
	struct perfctr_bench *bench = open_bench("instructions", NULL);

	EXPECT_EQ(0, PERFCTR_BENCH(bench, "block", NOPS(20)));
	EXPECT_EQ(0, perfctr_bench_limit(bench, "block", "instructions", 20));
	EXPECT_FAILURE(perfctr_bench_limit(bench, "block", "instructions", 19),
		       ERANGE, "instructions is 20, above the limit of 19");
	EXPECT_FAILURE(perfctr_bench_limit(bench, "block", "cycles", 99),
		       ENOENT, "did not count 'cycles'");
	EXPECT_FAILURE(perfctr_bench_limit(bench, "other", "instructions", 99),
		       ENOENT, "'other' has no result");
	EXPECT_FAILURE(perfctr_bench_close(bench), ERANGE, "limit of 19");
}

TEST(a_slow_block_gets_fewer_runs)
{
	struct perfctr_bench *bench = perfctr_bench_open("instructions", NULL);
	int calls = 0;

	/* Only in the pass that decides. */
	PERFCTR_BENCH(bench, "slow", usleep(calls++ < 6 ? 130000 : 0));
	EXPECT_EQ(5, get(bench, "slow", "duration_time").runs);
	EXPECT_LE(129000000, get(bench, "slow", "duration_time").min);
	EXPECT_EQ(0, perfctr_bench_close(bench));
}

static void jump_out(struct perfctr_bench *bench)
{
	PERFCTR_BENCH(bench, "jump", return );
}

TEST(misuse_is_explained)
{
	struct perfctr_bench *bench = open_bench("instructions", NULL);
	struct perfctr_bench *inner = open_bench("instructions", NULL);

	jump_out(bench);
	EXPECT_EQ(0, PERFCTR_BENCH(bench, "block", NOPS(1)));
	EXPECT_FAILURE(PERFCTR_BENCH(bench, "block", NOPS(1)), EEXIST,
		       "its own name");
	EXPECT_FAILURE(PERFCTR_BENCH(bench, "", NOPS(1)), EINVAL, "a name");
	EXPECT_FAILURE(PERFCTR_BENCH(bench, "outer",
				     perfctr_bench_function(inner, "inner",
							    free, NULL)),
		       ECANCELED, "'outer' did not finish");
	EXPECT_FAILURE(perfctr_bench_save(bench, "-"), ECANCELED,
		       "is not written");
	EXPECT_FAILURE(perfctr_bench_close(bench), ECANCELED, "'jump'");
	EXPECT_EQ(0, perfctr_bench_close(inner));
	EXPECT_FAILURE(perfctr_bench_close(open_bench("nonsense", NULL)),
		       ENOENT, "nonsense");
	EXPECT_FAILURE(perfctr_bench_close(perfctr_bench_open(
			       NULL, &(struct perfctr_bench_options){})),
		       EINVAL, "sizeof");
}

TEST_HARNESS_MAIN
