// SPDX-License-Identifier: LGPL-2.1-or-later
/* The other tests check much in children, which must be able to fail them. */
#include "kselftest_harness.h"
#include "support.h"

/* Runs IN_CHILD() for a test that is not this one, and returns its verdict. */
static bool passes_with(int value)
{
	struct __test_metadata other = { .name = "meant_to_fail",
					 .exit_code = KSFT_PASS };
	struct __test_metadata *_metadata = &other;

	IN_CHILD(EXPECT_EQ(1, value));
	return __test_passed(&other);
}

TEST(expectation_in_a_child_decides_a_plain_test)
{
	EXPECT_TRUE(passes_with(1));
	EXPECT_FALSE(passes_with(2));
}

TEST_HARNESS_MAIN
