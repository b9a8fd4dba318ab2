// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Each of the module's paths to the PMU, on work of a known size. The margins are
 * for a real CPU, which adds a few instructions at each interrupt.
 */
#include <linux/perfctr_ring.h>
#include <perfctr/inline.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"
#include "selftests/driver/expect.h"

#define LOOP 20000000
#define MARGIN (LOOP / 1000)

#define OPEN(events, ...)                                                    \
	open_set(events, (struct perfctr_set_options){                       \
				 .size = sizeof(struct perfctr_set_options), \
				 __VA_ARGS__ })

#define EXPECT_NEAR(expected, margin, value) \
	EXPECT_WITHIN((expected) - (margin), 2 * (margin), value)

static struct perfctr_set *open_set(const char *events,
				    struct perfctr_set_options options)
{
	struct perfctr_set *set = perfctr_set_open(events, &options);

	if (!set)
		fprintf(stderr, "# %s\n", perfctr_error_message());
	MUST(set);
	return set;
}

/* In a section of its own, which tells its addresses. */
static __attribute__((noinline, section("known_loop"))) void spin(long count)
{
	loop_instructions(count);
}

extern const char __start_known_loop[], __stop_known_loop[];

/* Stores what a loop adds to each of three events at most. Returns the status. */
static int count_loop(const struct perfctr_set *set, uint64_t *counts)
{
	uint64_t before[3];
	int status;

	perfctr_set_read(set, before);
	spin(LOOP);
	status = perfctr_set_read(set, counts);
	for (unsigned int i = 0; i < perfctr_set_size(set); i++)
		counts[i] -= before[i];
	return status;
}

static int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();

	pin_to_cpu(cpu);
	return cpu;
}

TEST(instructions_and_cycles_of_a_known_loop)
{
	uint64_t counts[2];

	ASSERT_EQ(0, count_loop(OPEN("instructions,cycles", .kernel_reads = 1),
				counts));
	EXPECT_NEAR(LOOP, MARGIN, counts[0]);
	EXPECT_WITHIN(LOOP / 10, LOOP * 5, counts[1]);
}

TEST(branches_of_a_known_loop)
{
	struct perfctr_set *set = perfctr_set_open("branches", NULL);
	uint64_t count;

	NEED(set || errno != EOPNOTSUPP, "a CPU that counts branches");
	ASSERT_NE(NULL, set);
	ASSERT_EQ(0, count_loop(set, &count));
	EXPECT_NEAR(LOOP / 2, MARGIN, count);
}

TEST(user_and_kernel_mode)
{
	struct perfctr_set *set = OPEN("instructions:u,instructions:k");
	uint64_t before[2], after[2];
	const int calls = 10000;

	perfctr_set_read(set, before);
	for (int i = 0; i < calls; i++)
		syscall(SYS_getppid);
	ASSERT_EQ(0, perfctr_set_read(set, after));
	EXPECT_WITHIN(4, 40, (after[0] - before[0]) / calls);
	EXPECT_LT(50, (after[1] - before[1]) / calls);
	ASSERT_EQ(0, count_loop(set, after));
	EXPECT_GT(LOOP / 4, after[1]);
}

TEST(fast_read_against_the_kernel_and_perf)
{
	int cpu = stay_on_this_cpu();
	struct perfctr_set *set = OPEN("instructions");
	int perf = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0,
			     cpu);
	uint64_t fast, kernel;

	NEED(perfctr_set_is_fast(set),
	     "user access to the counters; see 'perfctr doctor'");
	ASSERT_LE(0, perf);
	for (int i = 1; i <= 3; i++) {
		spin(LOOP);
		ASSERT_EQ(0, perfctr_set_read_inline(set, &fast, 1));
		ASSERT_EQ(0, ioctl(perfctr_set_fd(set), PERFCTR_SET_VALUES,
				   &kernel));
		EXPECT_NEAR(i * LOOP, i * MARGIN, fast);
		EXPECT_WITHIN(fast, MARGIN, kernel);
		EXPECT_NEAR(fast, MARGIN, perf_read(perf));
	}
}

TEST(counter_taken_by_perf_in_mid_run)
{
	int cpu = stay_on_this_cpu();
	struct perfctr_set *set = OPEN("instructions");
	uint64_t count;
	int rival;

	spin(LOOP);
	rival = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1,
			  cpu);
	ASSERT_LE(0, rival);
	spin(LOOP);
	ASSERT_EQ(0, perfctr_set_read(set, &count));
	EXPECT_NEAR(2 * LOOP, 2 * MARGIN, count);
}

TEST(migration_over_every_cpu)
{
	struct perfctr_set *set = OPEN("instructions");
	uint64_t before, after;
	cpu_set_t cpus;

	ASSERT_EQ(0, sched_getaffinity(0, sizeof(cpus), &cpus));
	NEED(CPU_COUNT(&cpus) > 1, "two CPUs");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &cpus))
			continue;
		perfctr_set_read(set, &before);
		spin(LOOP / 2);
		pin_to_cpu(cpu);
		spin(LOOP / 2);
		ASSERT_EQ(0, perfctr_set_read(set, &after));
		EXPECT_NEAR(LOOP, MARGIN, after - before);
	}
}

TEST(multiplexing)
{
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	const struct perfctr_set_options options = {
		.size = sizeof(options),
		.flags = PERFCTR_SET_MULTIPLEX,
	};
	/* Many turns for each, at up to 10 ms a turn. */
	const uint64_t duration = 2000000000;
	const unsigned int count = 20;
	struct perfctr_set_state state;
	struct perfctr_set *set;
	uint64_t total = 0;

	stay_on_this_cpu();
	for (unsigned int i = 0; i < count; i++)
		perfctr_event_parse("instructions", &events[i]);
	set = perfctr_set_open_events(events, NULL, count, &options);
	ASSERT_NE(NULL, set);
	do {
		loop_nops(LOOP);
		total += LOOP;
		ASSERT_EQ(0, perfctr_set_state(set, 0, &state));
	} while (state.counts[0].time_enabled < duration);
	for (unsigned int i = 0; i < count; i++) {
		EXPECT_EQ(PERFCTR_STATUS_MULTIPLEXED, state.counts[i].status);
		EXPECT_NEAR(total, total / 10,
			    perfctr_count_estimate(&state.counts[i]));
	}
}

/* Long enough that perf throttles nothing, and that QEMU's arm64 notices each. */
#define PERIOD 5000000
#define NR_PERIODS 20

static void note_overflow(struct perfctr_set *set, unsigned int event, void *pc,
			  void *calls)
{
	(void)set, (void)event, (void)pc;
	++*(volatile int *)calls;
}

TEST(overflow_signals)
{
	volatile int calls = 0;

	NEED_SIGNALS();
	OPEN("instructions", .periods = &(uint64_t){ PERIOD },
	     .overflow = note_overflow, .overflow_data = (void *)&calls);
	spin(NR_PERIODS * PERIOD + PERIOD / 10 * 9);
	EXPECT_EQ(NR_PERIODS, calls);
}

TEST(sampling)
{
	struct perfctr_set *set = OPEN("instructions",
				       .periods = &(uint64_t){ PERIOD },
				       .ring_kb = PERFCTR_RING_MIN_KB);
	const char *record =
		mmap(NULL, getpagesize() + PERFCTR_RING_MIN_KB * 1024,
		     PROT_READ | PROT_WRITE, MAP_SHARED, perfctr_set_fd(set),
		     PERFCTR_PGOFF_RING * getpagesize());
	const struct {
		struct perf_event_header header;
		uint64_t identifier;
		const char *ip;
	} * sample;
	int in_loop = 0;

	ASSERT_NE(MAP_FAILED, record);
	spin(NR_PERIODS * PERIOD + PERIOD / 10 * 9);
	for (record += getpagesize(); (sample = (void *)record)->header.size;
	     record += sample->header.size)
		in_loop += sample->header.type == PERF_RECORD_SAMPLE &&
			   sample->ip >= __start_known_loop &&
			   sample->ip < __stop_known_loop;
	EXPECT_NEAR(NR_PERIODS, 1, in_loop);
}

TEST_HARNESS_MAIN
