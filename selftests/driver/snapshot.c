// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events of a set start and are read at the same instant. */
#include "kselftest_harness.h"
#include "support.h"

#define COPIES 4
/* The fast read takes each counter a few instructions after the last. */
#define FAST_READ_SPREAD 100

static struct perfctr_set_config copies_with_kernel(void)
{
	struct perfctr_set_event event = HARDWARE(INSTRUCTIONS);

	event.flags = PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL;
	return config_of(event, COPIES);
}

#define EXPECT_ALL_EQUAL(fd, row)                                     \
	do {                                                          \
		struct perfctr_set_state state_ = set_state(fd, row); \
                                                                      \
		EXPECT_LT(0, state_.counts[0].value);                 \
		for (int i_ = 1; i_ < COPIES; i_++)                   \
			EXPECT_EQ(state_.counts[0].value,             \
				  state_.counts[i_].value);           \
	} while (0)

TEST(own_kernel_mode_counts_are_equal_by_either_read_and_at_the_end)
{
	struct perfctr_set_config config = copies_with_kernel();
	int fd = set_start(&config);
	uint64_t values[COPIES];

	EXPECT_ALL_EQUAL(fd, 0);
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_VALUES, values));
	for (int i = 1; i < COPIES; i++)
		EXPECT_EQ(values[0], values[i]);
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_END, 0));
	EXPECT_ALL_EQUAL(fd, 0);
}

TEST(fast_read_differs_only_by_its_own_instructions)
{
	struct perfctr_set *set = open_names(
		"instructions:uk,instructions:uk,instructions:uk,instructions:uk");
	uint64_t values[COPIES];

	NEED_FAST_READ();
	ASSERT_EQ(1, perfctr_set_is_fast(set));
	/* An interrupt may come between two of the counters. */
	ASSERT_TRUE(
		EVENTUALLY(!perfctr_set_read(set, values) &&
			   values[COPIES - 1] - values[0] < FAST_READ_SPREAD));
}

TEST(process_counts_are_equal_in_each_row)
{
	struct perfctr_set_config config = copies_with_kernel();
	struct worker thread;
	int fd;

	config.target = PERFCTR_TARGET_PROCESS;
	fd = set_start(&config);
	pin_to_cpu(0);
	worker_create_thread(&thread);
	worker_run(&thread, 1);
	for (unsigned int row = 0; row <= 1 + !guest_is_realtime(); row++)
		EXPECT_ALL_EQUAL(fd, row);
}

TEST(counts_of_cpus_are_equal)
{
	struct perfctr_set_config config = copies_with_kernel();
	int fd;

	config.target = PERFCTR_TARGET_CPUS;
	fd = set_start(&config);
	work(1);
	EXPECT_ALL_EQUAL(fd, 0);
}

TEST(counts_of_a_busy_process_are_equal)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), COPIES);
	int fd;

	config.pid = fork();
	while (!config.pid)
		loop_nops(1000000);
	fd = set_start(&config);
	EXPECT_TRUE(EVENTUALLY(set_value(fd)));
	EXPECT_ALL_EQUAL(fd, 0);
	kill(config.pid, SIGKILL);
}

TEST(classic_slots_are_equal_once_stopped)
{
	struct vperfctr_control control = control_of(COPIES), stop = {};
	struct perfctr_sum_ctrs sum;
	int i, fd;

	for (i = 0; i < COPIES; i++)
		control.cpu_control.evntsel[i] |= PERFCTR_EVNTSEL_KERNEL;
	fd = classic_start(&control);
	ASSERT_EQ(0, _vperfctr_control(fd, &stop));
	sum = classic_sum(fd);
	EXPECT_LT(0, sum.pmc[0]);
	for (i = 1; i < COPIES; i++)
		EXPECT_EQ(sum.pmc[0], sum.pmc[i]);
}

TEST_HARNESS_MAIN
