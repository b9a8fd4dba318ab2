// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls of the library that need no device. */
#include <libperfctr.h>
#include <pthread.h>
#include <signal.h>

#include "expect.h"

#define USER PERFCTR_EVENT_USER
#define KERNEL PERFCTR_EVENT_KERNEL

TEST(names_give_the_numbers_that_perf_uses)
{
	/* From "perf stat -vv". */
	static const struct {
		const char *name;
		uint32_t type, flags;
		uint64_t config;
	} cases[] = {
		{ "cycles", 0, USER, 0 },
		{ "cpu-cycles:k", 0, KERNEL, 0 },
		{ " INSTRUCTIONS : Ku\r\n", 0, USER | KERNEL, 1 },
		{ "branches:h", 0, PERFCTR_EVENT_HYPERVISOR, 4 },
		{ "ref-cycles", 0, USER, 9 },
		{ "task-clock", 1, USER, 1 },
		{ "cs", 1, USER, 3 },
		{ "l1-DCACHE-load-misses", 3, USER, 0x10000 },
		{ "LLC-stores", 3, USER, 0x102 },
		{ "dTLB-prefetch-misses", 3, USER, 0x10203 },
		{ "branch-loads", 3, USER, 5 },
		{ "r1A8", 4, USER, 0x1a8 },
		{ "Rffffffffffffffff:u", 4, USER, UINT64_MAX },
		{ "tsc", PERFCTR_TYPE_TSC, USER, 0 },
	};
	struct perfctr_set_event event;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, perfctr_event_parse(cases[i].name, &event));
		EXPECT_EQ(cases[i].type, event.type);
		EXPECT_EQ(cases[i].flags, event.flags);
		EXPECT_EQ(cases[i].config, event.config);
	}
}

TEST(near_misses_are_unknown_names)
{
	static const char *const names[] = {
		":u",
		"cycle",
		"cycless",
		"cy cles",
		"r",
		"r1g",
		"r-1",
		"r0x",
		"r10000000000000000",
		"l1d-",
		"l1d-load-store",
		"iTLB-stores",
		"L2-misses",
		"misses",
	};
	struct perfctr_set_event event;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(-1, perfctr_event_parse(names[i], &event));
		EXPECT_EQ(ENOENT, errno);
	}
}

TEST(generic_names_all_parse_to_different_events)
{
	struct perfctr_set_event events[128];
	unsigned int count = 0;
	const char *name;

	for (; (name = perfctr_event_generic_name(count)); count++) {
		ASSERT_EQ(0, perfctr_event_parse(name, &events[count]));
		for (unsigned int i = 0; i < count; i++)
			EXPECT_NE(0, memcmp(&events[i], &events[count],
					    sizeof(*events)));
	}
	/* perf's hardware, software and cache events, and the TSC. */
	EXPECT_EQ(10 + 10 + 32 + 1, count);
}

TEST(bad_event_lists_are_refused_by_name)
{
	char many[33 * 3] = "cs";

	EXPECT_REFUSED(perfctr_set_open("cs, cycels ", NULL), ENOENT,
		       "'cycels'");
	EXPECT_REFUSED(perfctr_set_open("cs:p", NULL), EINVAL, "u (user)");
	EXPECT_REFUSED(perfctr_set_open("PAPI_TOT_INS", NULL), ENOENT,
		       "perfctr_event_list_parse()");
	EXPECT_REFUSED(perfctr_set_open("cpu/event=1,umask=2/", NULL), ENOENT,
		       "perfctr_event_list_parse()");
	EXPECT_REFUSED(perfctr_set_open("cycles:H", NULL), EINVAL, "the host");
	EXPECT_REFUSED(perfctr_set_open("cycles:uH", NULL), EINVAL, "the host");
	EXPECT_REFUSED(perfctr_set_open(" ", NULL), EINVAL, "empty");
	EXPECT_REFUSED(perfctr_set_open(NULL, NULL), EINVAL, "empty");
	for (int i = 1; i < 33; i++)
		strcat(many, ",cs");
	EXPECT_REFUSED(perfctr_set_open(many, NULL), E2BIG,
		       "at most 32 events");
}

static void ignore(struct perfctr_set *set, unsigned int event, void *pc,
		   void *data)
{
}

TEST(bad_options_are_refused_by_name)
{
	const struct perfctr_set_options unsized = { .pid = 1 };
	struct {
		struct perfctr_set_options known;
		uint64_t later;
	} newer = { { .size = sizeof(newer) }, 1 };
	const uint64_t period = 1000000;

	EXPECT_REFUSED(perfctr_set_open("cs", &unsized), EINVAL, "sizeof");
	EXPECT_REFUSED(perfctr_set_open("cs", &newer.known), E2BIG, "upgrade");
	EXPECT_REFUSED(perfctr_set_open("cs", OPTIONS(.cpus = "0")), EINVAL,
		       "PERFCTR_TARGET_CPUS");
	EXPECT_REFUSED(perfctr_set_open("cpu-clock",
					OPTIONS(.periods = &period)),
		       EINVAL, "callback");
	EXPECT_REFUSED(perfctr_set_open("cpu-clock",
					OPTIONS(.periods = &period,
						.overflow = ignore,
						.overflow_signal = SIGPROF)),
		       EINVAL, "real-time");
}

TEST(cpu_lists_become_masks)
{
	uint32_t mask[PERFCTR_CPU_WORDS];

	ASSERT_EQ(0, perfctr_cpu_list_parse(" 0, 2 - 5,31-33,08,8191\n", mask));
	EXPECT_EQ(0x8000013d, mask[0]);
	EXPECT_EQ(3, mask[1]);
	EXPECT_EQ(0x80000000, mask[255]);
	ASSERT_EQ(0, perfctr_cpu_list_parse("", mask));
	EXPECT_EQ(0, mask[0]);
}

TEST(bad_cpu_lists_are_refused)
{
	static const char *const lists[] = {
		"5-2", "1,",  ",1",   "1 2",	"-1",
		"1-",  "0x1", "8192", "0-8192", "18446744073709551617",
	};
	uint32_t mask[PERFCTR_CPU_WORDS];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		EXPECT_EQ(-1, perfctr_cpu_list_parse(lists[i], mask));
		EXPECT_EQ(EINVAL, errno);
		EXPECT_MESSAGE(lists[i]);
	}
}

static uint64_t estimate(uint64_t value, uint64_t enabled, uint64_t running,
			 uint32_t status)
{
	return perfctr_count_estimate(
		&(struct perfctr_count){ .value = value,
					 .time_enabled = enabled,
					 .time_running = running,
					 .status = status });
}

TEST(estimate_scales_only_what_took_turns)
{
	const uint32_t turns = PERFCTR_STATUS_MULTIPLEXED;

	EXPECT_EQ(100, estimate(100, 30, 10, 0));
	EXPECT_EQ(300, estimate(100, 30, 10, turns));
	EXPECT_EQ(3ULL << 60,
		  estimate(1ULL << 60, 3ULL << 40, 1ULL << 40, turns));
	EXPECT_EQ(PERFCTR_NO_VALUE, estimate(1ULL << 60, 100, 1, turns));
	EXPECT_EQ(PERFCTR_NO_VALUE, estimate(0, 30, 0, turns));
	EXPECT_EQ(PERFCTR_NO_VALUE, estimate(100, 30, 30, PERFCTR_STATUS_LOST));
}

TEST(status_is_named_for_its_gravest_bit)
{
	EXPECT_STREQ("exact", perfctr_status_name(0));
	EXPECT_STREQ("estimated", perfctr_status_name(0x02));
	EXPECT_STREQ("partial", perfctr_status_name(0x06));
	EXPECT_STREQ("throttled", perfctr_status_name(0x0e));
	EXPECT_STREQ("cut", perfctr_status_name(0x1e));
	EXPECT_STREQ("lost", perfctr_status_name(0x1f));
	EXPECT_STRNE("exact", perfctr_status_name(0x100));
}

static void *fail_too(void *unused)
{
	perfctr_error_set(EIO, "another thread's");
	return unused;
}

TEST(message_belongs_to_its_thread_and_may_quote_itself)
{
	pthread_t thread;

	perfctr_error_set(EIO, "inner");
	ASSERT_EQ(0, pthread_create(&thread, NULL, fail_too, NULL));
	pthread_join(thread, NULL);
	EXPECT_EQ(-1, perfctr_error_set(EDOM, "outer: %s",
					perfctr_error_message()));
	EXPECT_EQ(EDOM, errno);
	EXPECT_STREQ("outer: inner", perfctr_error_message());
}

TEST(old_cpu_types_keep_their_names_and_counters)
{
	struct perfctr_info info = { .cpu_type = 18 };

	EXPECT_STREQ("Intel Core 2", perfctr_info_cpu_name(&info));
	EXPECT_EQ(5, perfctr_info_nrctrs(&info));
	info.cpu_type = 99;
	EXPECT_STREQ("?", perfctr_info_cpu_name(&info));
	EXPECT_EQ(0, perfctr_info_nrctrs(&info));
	EXPECT_EQ(0, perfctr_cpu_event_set(0)->nevents);
	EXPECT_EQ(NULL, perfctr_cpu_event_set(17));
}

TEST_HARNESS_MAIN
