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

#define TALLY(...)                                     \
	tally_of((const long double[]){ __VA_ARGS__ }, \
		 ARRAY_SIZE(((long double[]){ __VA_ARGS__ })))

static struct tally tally_of(const long double *values, unsigned int count)
{
	struct tally tally = {};

	while (count--)
		tally_add(&tally, *values++, 0);
	return tally;
}

static enum verdict verdict_of(struct tally a, struct tally b, double limit)
{
	static struct comparison comparison;

	if (!comparison.selection.events)
		selection_add_events(&comparison.selection, "cycles");
	comparison.tallies[SIDE_A].items[0] = a;
	comparison.tallies[SIDE_B].items[0] = b;
	comparison.limit = limit;
	return comparison_verdict(&comparison, 0);
}

TEST(spread_survives_large_counts)
{
	struct tally tally = TALLY(1e18L + 1, 1e18L + 3, 1e18L + 5);

	EXPECT_TRUE(tally.mean == 1e18L + 3);
	EXPECT_NEAR(2, tally_deviation(&tally));
	EXPECT_NEAR(2 / sqrtl(3), tally_error(&tally));
}

/* The means' variances are 1.5 and 4.9, which give 6.2 degrees of freedom. */
TEST(the_margin_is_welchs)
{
	struct tally a = TALLY(100, 104, 98, 101, 97);
	struct tally b = TALLY(110, 118, 105, 112, 115);
	struct change change = change_between(&a, &b);

	EXPECT_NEAR(12, change.percent);
	EXPECT_NEAR(2.447 * sqrtl(1.5 + 4.9), change.difference_margin);
	EXPECT_NEAR(2.447 * sqrtl(1.12 * 1.12 * 1.5 + 4.9),
		    change.percent_margin);
}

TEST(many_runs_follow_the_table_too)
{
	struct tally a = TALLY(5, 5), b = { .runs = 21, .squares = 20 * 21 };

	EXPECT_NEAR(2.086, change_between(&a, &b).difference_margin);
}

TEST(the_gate_decides_only_beyond_the_margin)
{
	struct tally a = TALLY(100, 104, 98, 101, 97);
	struct tally b = TALLY(110, 118, 105, 112, 115);

	EXPECT_EQ(VERDICT_FAIL, verdict_of(a, b, 5));
	EXPECT_EQ(VERDICT_UNSURE, verdict_of(a, b, 6));
	EXPECT_EQ(VERDICT_UNSURE, verdict_of(a, b, 13));
	EXPECT_EQ(VERDICT_PASS, verdict_of(a, b, 19));
	EXPECT_EQ(VERDICT_PASS, verdict_of(b, a, 0));
	EXPECT_EQ(VERDICT_NONE, verdict_of(a, b, NAN));
	EXPECT_EQ(VERDICT_PASS,
		  verdict_of(TALLY(100, 100), TALLY(101, 101), 1));
}

TEST(the_gate_judges_zero_and_does_not_pass_a_lost_count)
{
	struct tally zero = TALLY(0, 0), lost = {};

	tally_add(&lost, 0, 0);
	tally_add(&lost, NAN, PERFCTR_STATUS_LOST);
	EXPECT_EQ(VERDICT_PASS, verdict_of(zero, zero, 0));
	EXPECT_EQ(VERDICT_FAIL, verdict_of(zero, TALLY(3, 3), 1000));
	EXPECT_EQ(VERDICT_INCOMPLETE, verdict_of(zero, lost, 1000));
}

TEST_HARNESS_MAIN
