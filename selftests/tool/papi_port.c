// SPDX-License-Identifier: LGPL-2.1-or-later
/* PAPI's calls as docs/migrating.md ports them, with the counts that PAPI gives. */
#include <perfctr/events.h>

#include "../common/work.h"
#include "kselftest_harness.h"

#define INSTRUCTIONS_PER_UNIT 1000000

static void start(struct perfctr_set *set)
{
	perfctr_set_reset(set);
	perfctr_set_resume(set);
}

static uint64_t stop(struct perfctr_set *set)
{
	uint64_t count;

	perfctr_set_pause(set);
	perfctr_set_read(set, &count);
	return count;
}

TEST(each_start_counts_from_zero)
{
	struct perfctr_event_list *list =
		perfctr_event_list_parse("PAPI_TOT_INS");
	struct perfctr_set *set = perfctr_event_list_open(list, NULL);

	ASSERT_NE(NULL, set);
	for (int phase = 0; phase < 3; phase++) {
		work(1);
		start(set);
		work(2);
		EXPECT_EQ(2U, stop(set) / INSTRUCTIONS_PER_UNIT);
	}
	perfctr_set_close(set);
	perfctr_event_list_free(list);
}

TEST_HARNESS_MAIN
