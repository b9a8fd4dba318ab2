// SPDX-License-Identifier: LGPL-2.1-or-later
/* Expected values are worked out on paper, with a table of Student's t. */
#include <math.h>

#include "cmd/compare/compare.h"
#include "kselftest_harness.h"

#define EXPECT_NEAR(wanted, value)                         \
	EXPECT_TRUE(fabsl((wanted) - (value)) < 0.005)     \
	{                                                  \
		TH_LOG("it is %Lf", (long double)(value)); \
	}

#define STATS(...)                                     \
	stats_of((const long double[]){ __VA_ARGS__ }, \
		 ARRAY_SIZE(((long double[]){ __VA_ARGS__ })))

static struct stats stats_of(const long double *values, unsigned int count)
{
	struct stats stats = {};

	while (count--)
		stats_add(&stats, *values++, 0);
	return stats;
}

static enum verdict verdict_of(struct stats a, struct stats b, double limit)
{
	return change_verdict(&a, &b, limit, false);
}

TEST(spread_survives_large_counts)
{
	struct stats stats = STATS(1e18L + 1, 1e18L + 3, 1e18L + 5);

	EXPECT_TRUE(stats.mean == 1e18L + 3);
	EXPECT_NEAR(2, stats_stddev(&stats));
	EXPECT_NEAR(2 / sqrtl(3), stats_error(&stats));
}

/* The means' variances are 1.5 and 4.9, which give 6.2 degrees of freedom. */
TEST(the_margin_is_welchs)
{
	struct stats a = STATS(100, 104, 98, 101, 97);
	struct stats b = STATS(110, 118, 105, 112, 115);
	struct change change = change_between(&a, &b);

	EXPECT_NEAR(12, change.percent);
	EXPECT_NEAR(2.447 * sqrtl(1.5 + 4.9), change.difference_margin);
	EXPECT_NEAR(2.447 * sqrtl(1.12 * 1.12 * 1.5 + 4.9),
		    change.percent_margin);
}

TEST(many_runs_follow_the_table_too)
{
	struct stats a = STATS(5, 5), b = { .runs = 21, .squares = 20 * 21 };

	EXPECT_NEAR(2.086, change_between(&a, &b).difference_margin);
}

TEST(the_gate_decides_only_beyond_the_margin)
{
	struct stats a = STATS(100, 104, 98, 101, 97);
	struct stats b = STATS(110, 118, 105, 112, 115);

	EXPECT_EQ(VERDICT_FAIL, verdict_of(a, b, 5));
	EXPECT_EQ(VERDICT_UNSURE, verdict_of(a, b, 6));
	EXPECT_EQ(VERDICT_UNSURE, verdict_of(a, b, 13));
	EXPECT_EQ(VERDICT_PASS, verdict_of(a, b, 19));
	EXPECT_EQ(VERDICT_PASS, verdict_of(b, a, 0));
	EXPECT_EQ(VERDICT_NONE, verdict_of(a, b, NAN));
	EXPECT_EQ(VERDICT_PASS,
		  verdict_of(STATS(100, 100), STATS(101, 101), 1));
}

TEST(the_gate_judges_zero_and_does_not_pass_a_lost_count)
{
	struct stats zero = STATS(0, 0), lost = {};

	stats_add(&lost, 0, 0);
	stats_add(&lost, NAN, PERFCTR_STATUS_LOST);
	EXPECT_EQ(VERDICT_PASS, verdict_of(zero, zero, 0));
	EXPECT_EQ(VERDICT_FAIL, verdict_of(zero, STATS(3, 3), 1000));
	EXPECT_EQ(VERDICT_INCOMPLETE, verdict_of(zero, lost, 1000));
}

TEST_HARNESS_MAIN
