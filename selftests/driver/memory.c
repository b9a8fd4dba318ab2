// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's events, and the copies that threads inherit, are charged to the cgroup. */
#include "capped.h"
#include "kselftest_harness.h"

#define NR_THREADS 24
#define NR_SETS 2
/* An event is over a kilobyte on every kernel, and all the rest is far less. */
#define LEAST (NR_THREADS * NR_SETS * PERFCTR_SET_MAX_EVENTS * 1024)

static struct worker threads[NR_THREADS];

static void create_threads(void)
{
	for (int i = 0; i < NR_THREADS; i++)
		worker_create_thread(&threads[i]);
}

static void finish_threads(void)
{
	for (int i = 0; i < NR_THREADS; i++)
		worker_finish(&threads[i]);
}

/* Returns how much more is charged while the sets are open. */
static long long cost_of_sets(unsigned int target, unsigned int flags,
			      void (*then)(void), int *fds)
{
	struct perfctr_set_config config =
		config_of(SOFTWARE(DUMMY), PERFCTR_SET_MAX_EVENTS);
	long long before = charged_memory();

	config.target = target;
	config.flags = flags;
	for (int i = 0; i < NR_SETS; i++)
		fds[i] = set_start(&config);
	if (then)
		then();
	return charged_memory() - before;
}

static bool closing_gives_most_back(const int *fds)
{
	long long before = charged_memory();

	for (int i = 0; i < NR_SETS; i++)
		close(fds[i]);
	return EVENTUALLY(charged_memory() < before - LEAST / 2);
}

TEST(events_are_charged_while_their_set_is_open)
{
	int fds[NR_SETS];

	cap_memory(128 * MEGABYTE);
	create_threads();
	EXPECT_LT(LEAST, cost_of_sets(PERFCTR_TARGET_PROCESS,
				      PERFCTR_SET_NO_INHERIT, NULL, fds));
	EXPECT_TRUE(closing_gives_most_back(fds));
	finish_threads();
}

TEST(inherited_copies_are_charged_too)
{
	long long threads_alone;
	int fds[NR_SETS];

	NEED(!guest_is_realtime(), "a probe that may allocate");
	cap_memory(128 * MEGABYTE);
	create_threads();
	threads_alone = charged_memory();
	EXPECT_LT(threads_alone + LEAST * 3 / 4,
		  cost_of_sets(PERFCTR_TARGET_THREAD, PERFCTR_SET_INHERIT,
			       create_threads, fds));
	EXPECT_TRUE(closing_gives_most_back(fds));
}

TEST_HARNESS_MAIN
