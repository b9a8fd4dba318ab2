// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts of the calling thread are exact, whatever else the machine does. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "support.h"

#define LOOP 100000000
#define READER_COST 100

static long preemptions(void)
{
	struct rusage usage;

	MUST(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nivcsw;
}

static void stop(pid_t rival)
{
	kill(rival, SIGKILL);
	exit_status(rival);
}

TEST(known_work_is_counted_and_others_work_is_not)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct perfctr_count count;
	struct worker sibling;
	int fd;

	worker_create_thread(&sibling);
	work(1);
	fd = set_start(&config);
	work(3);
	worker_run(&sibling, 2);
	EXPECT_WORK(3, set_value(fd));
	count = set_count(fd);
	EXPECT_WORK(3, count.value);
	EXPECT_EQ(0, count.status);
	EXPECT_LT(0, count.time_running);
	EXPECT_EQ(count.time_enabled, count.time_running);
}

TEST(loop_is_exact_while_a_rival_preempts_and_takes_the_counter)
{
	uint64_t before[2], after[2], index;
	struct perfctr_set *set;
	long switches;
	pid_t rival;

	NEED_FAST_READ();
	NEED_EXACT();
	pin_to_cpu(0);
	set = open_names("instructions,cycles");
	ASSERT_EQ(1, perfctr_set_is_fast(set));
	perfctr_set_read(set, before);
	index = page_of(set)->slots[0].index;
	rival = rival_fork();
	switches = preemptions();

	perfctr_set_read(set, before);
	loop_instructions(LOOP);
	EXPECT_EQ(0, perfctr_set_read(set, after));

	EXPECT_WITHIN(LOOP, READER_COST, after[0] - before[0]);
	EXPECT_WITHIN(LOOP, READER_COST, after[1] - before[1]);
	EXPECT_LT(switches + 5, preemptions());
	/* The rival may be between two turns. */
	EXPECT_TRUE(EVENTUALLY(index != page_of(set)->slots[0].index));
	EXPECT_EQ(1, perfctr_set_is_fast(set));
	stop(rival);
}

TEST(classic_loop_is_exact_beside_a_rival)
{
	struct vperfctr_control control = control_of(1);
	struct vperfctr *state = vperfctr_open();
	uint64_t before, after;
	pid_t rival;

	NEED_FAST_READ();
	NEED_EXACT();
	pin_to_cpu(0);
	ASSERT_EQ(0, vperfctr_control(state, &control));
	rival = rival_fork();
	vperfctr_read_pmc(state, 0);
	before = vperfctr_read_pmc(state, 0);
	loop_instructions(LOOP);
	after = vperfctr_read_pmc(state, 0);
	EXPECT_WITHIN(LOOP, READER_COST, after - before);
	stop(rival);
}

#ifdef __aarch64__
TEST(wrap_of_a_32_bit_counter_loses_nothing)
{
	const uint64_t step = 500000000;
	uint64_t start, before, after;
	struct perfctr_set *set;
	int i;

	NEED_FAST_READ();
	NEED_EXACT();
	set = open_names("instructions");
	start = first_value(set);
	ASSERT_EQ(UINT32_MAX, page_of(set)->slots[0].mask);
	for (i = 0; i < 10; i++) {
		perfctr_set_read_inline(set, &before, 1);
		loop_nops(step);
		perfctr_set_read_inline(set, &after, 1);
		EXPECT_WITHIN(step, READER_COST, after - before);
	}
	/* Twice round, with no read to help. */
	perfctr_set_read_inline(set, &before, 1);
	loop_nops(20 * step);
	perfctr_set_read_inline(set, &after, 1);
	EXPECT_WITHIN(20 * step, READER_COST, after - before);
	EXPECT_WITHIN(30 * step, 10000, set_value(perfctr_set_fd(set)) - start);
}
#endif

TEST(fast_reads_never_decrease_and_lie_between_kernel_reads)
{
	uint64_t previous = 0, fast;
	struct perfctr_set *set;
	int i, j, fd;
	pid_t rival;

	NEED_PMU();
	pin_to_cpu(0);
	set = open_names("instructions");
	fd = perfctr_set_fd(set);
	rival = rival_fork();
	for (i = 0; i < 200; i++) {
		ASSERT_EQ(guest_can_follow_perf(), perfctr_set_is_fast(set));
		for (j = 0; j < 1000; j++) {
			fast = first_value(set);
			ASSERT_LE(previous, fast);
			previous = fast;
		}
		previous = set_value(fd);
		ASSERT_LE(fast, previous);
	}
	EXPECT_LT(0, previous);
	stop(rival);
}

TEST(count_follows_the_thread_between_cpus)
{
	struct perfctr_set *set;
	int i;

	NEED_TWO_CPUS();
	set = open_names(work_name());
	for (i = 1; i <= 6; i++) {
		pin_to_cpu(i % 2);
		work(1);
		EXPECT_WORK(i, first_value(set));
		EXPECT_WORK(i, set_value(perfctr_set_fd(set)));
	}
}

/* With two arm64 CPUs QEMU adds some of the other's instructions: no upper bound. */
TEST(fast_read_follows_the_thread_between_cpus)
{
	uint64_t previous = 0, fast;
	struct perfctr_set *set;
	int i;

	NEED_TWO_CPUS();
	NEED_PMU();
	set = open_names("instructions");
	for (i = 0; i < 20; i++) {
		pin_to_cpu(i % 2);
		loop_instructions(100000);
		ASSERT_EQ(guest_can_follow_perf(), perfctr_set_is_fast(set));
		fast = first_value(set);
		EXPECT_LE(previous + 100000, fast);
		previous = set_value(perfctr_set_fd(set));
		EXPECT_LE(fast, previous);
	}
}

TEST(tsc_counts_only_while_the_thread_runs)
{
	struct perfctr_set *set = open_names("tsc");
	uint64_t start, spun, slept, before, running, asleep;

	ASSERT_EQ(1, perfctr_set_is_fast(set));
	start = read_ticks();
	before = first_value(set);
	loop_instructions(1000000);
	running = first_value(set) - before;
	spun = read_ticks() - start;
	EXPECT_WITHIN(1, spun, running);
	if (guest_is_exact())
		EXPECT_LE(1000000 / INSTRUCTIONS_PER_TICK, running);

	start = read_ticks();
	before = first_value(set);
	usleep(300000);
	asleep = first_value(set) - before;
	slept = read_ticks() - start;
	EXPECT_GT(slept / 2, asleep);
	before = first_value(set);
	EXPECT_LE(before, set_value(perfctr_set_fd(set)));
}

TEST(context_switches_count_without_privilege)
{
	struct perfctr_set_config config =
		config_of(SOFTWARE(CONTEXT_SWITCHES), 1);
	struct rusage before, after;
	int i, fd;

	become_user(USER_ID);
	getrusage(RUSAGE_THREAD, &before);
	fd = set_start(&config);
	for (i = 0; i < 10; i++)
		usleep(5000);
	i = set_value(fd);
	getrusage(RUSAGE_THREAD, &after);
	EXPECT_LE(5, i);
	EXPECT_GE(after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw -
			  before.ru_nivcsw,
		  i);
}

TEST(kernel_mode_is_counted_apart_from_user_mode)
{
	struct perfctr_set_config config = config_of(work_event(), 3);
	uint64_t values[3];
	int i, fd;

	NEED_INSTRUCTIONS();
	config.events[1].flags = PERFCTR_EVENT_KERNEL;
	config.events[2].flags = PERFCTR_EVENT_KERNEL | PERFCTR_EVENT_USER;
	fd = set_start(&config);
	work(20);
	for (i = 0; i < 1000; i++)
		getppid();
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_VALUES, values));
	EXPECT_WORK(20, values[0]);
	EXPECT_WITHIN(100000, 19 * work_unit(), values[1]);
	EXPECT_LE(20 * work_unit() + 100000, values[2]);
}

TEST(sets_and_a_classic_state_share_a_thread)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct vperfctr_control control = work_control();
	int first, second, classic;

	first = set_start(&config);
	work(1);
	classic = classic_start(&control);
	work(1);
	second = set_start(&config);
	work(1);
	EXPECT_WORK(3, set_value(first));
	close(first);
	work(1);
	EXPECT_WORK(2, set_value(second));
	if (work_is_instructions())
		EXPECT_WORK(3, classic_sum(classic).pmc[0]);
}

TEST(without_a_pmu_hardware_events_say_so)
{
	struct perfctr_set_config config = config_of(TICKS, 2);

	NEED(!guest_has_pmu(), "no PMU");
	config.events[1] = HARDWARE(INSTRUCTIONS);
	EXPECT_REFUSED(ENODEV, NO_PMU, &config);
	EXPECT_EQ(2, set_reply.event);
	config.events[1].type = PERF_TYPE_RAW;
	EXPECT_REFUSED(ENODEV, NO_PMU, &config);
}

TEST_HARNESS_MAIN
