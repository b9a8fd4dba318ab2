// SPDX-License-Identifier: LGPL-2.1-or-later
/* A group is on the counters whole or not at all, in sets and descriptors. */
#include "kselftest_harness.h"
#include "support.h"

/* So many that they take turns, in groups that do not divide the counters. */
#define NR_GROUPS 4
#define GROUP_SIZE 3

static void take_turns(void)
{
	for (int i = 0; i < 4; i++) {
		pin_to_cpu(i % guest_nr_cpus());
		loop_nops(30000000);
	}
}

static struct perfctr_set_config grouped(unsigned int groups, unsigned int size)
{
	struct perfctr_set_config config =
		config_of(HARDWARE(INSTRUCTIONS), groups * size);

	config.flags = PERFCTR_SET_MULTIPLEX;
	for (unsigned int i = 0; i < config.nr_events; i++)
		if (i % size)
			config.events[i].flags |= PERFCTR_EVENT_GROUPED;
	return config;
}

TEST(groups_of_a_set_take_turns_whole_in_a_child)
{
	struct perfctr_set_config config = grouped(NR_GROUPS, GROUP_SIZE);
	struct perfctr_set_state state;
	int fd;

	config.flags |= PERFCTR_SET_INHERIT;
	become_user(USER_ID);
	fd = set_start(&config);
	IN_CHILD(take_turns());
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_END, 0));
	state = set_state(fd, 0);
	for (unsigned int i = 0; i < config.nr_events; i++) {
		struct perfctr_count *count = &state.counts[i];

		EXPECT_EQ(PERFCTR_STATUS_MULTIPLEXED, count->status);
		EXPECT_EQ(state.counts[i - i % GROUP_SIZE].value, count->value);
		/* An estimate goes by time, of which a debug kernel takes much. */
		EXPECT_WITHIN(guest_is_debug() ? 90000000 : 110000000,
			      guest_is_debug() ? 60000000 : 20000000,
			      perfctr_count_estimate(count));
	}
}

TEST(group_of_a_set_that_cannot_fit_is_refused)
{
	struct perfctr_set_config config = grouped(1, nr_counters() + 1);

	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config.target = PERFCTR_TARGET_CPUS;
	config.nr_events = PERFCTR_SET_MAX_EVENTS / 2;
	for (unsigned int i = 1; i < config.nr_events; i++)
		config.events[i] = config.events[1];
	EXPECT_REFUSED(EBUSY, NO_COUNTER, &config);
	config = grouped(2, true_machine().nr_counters - 1);
	EXPECT_ALLOWED(&config);
}

TEST(pinned_group_is_read_in_user_mode_and_lost_whole)
{
	struct perfctr_set *set;
	uint64_t values[2];

	pin_to_cpu(0);
	set = open_names("{instructions, instructions}:u");
	work(2);
	EXPECT_EQ(guest_can_follow_perf(), perfctr_set_is_fast(set));
	EXPECT_EQ(0, perfctr_set_read(set, values));
	EXPECT_WORK(2, values[0]);
	EXPECT_WORK(2, values[1]);
	rival_take_all(0);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(PERFCTR_STATUS_LOST,
			  set_state(perfctr_set_fd(set), 0).counts[i].status);
}

struct group_read {
	uint64_t count, enabled, running, values[GROUP_SIZE + 1];
};

TEST(groups_of_descriptors_take_turns_whole)
{
	const unsigned int format = PERF_FORMAT_GROUP | TIMES;
	int leaders[NR_GROUPS];
	struct group_read group;

	become_user(USER_ID);
	for (int i = 0; i < NR_GROUPS; i++) {
		leaders[i] = descriptor_open(
			INSTRUCTIONS(.disabled = 1, .read_format = format), -1);
		for (int j = 1; j < GROUP_SIZE; j++)
			descriptor_open(INSTRUCTIONS(), leaders[i]);
		descriptor_open(ATTR(SOFTWARE, SW_TASK_CLOCK), leaders[i]);
		descriptor_control(leaders[i], PERF_EVENT_IOC_ENABLE, 0);
	}
	take_turns();
	for (int i = 0; i < NR_GROUPS; i++) {
		ASSERT_EQ(sizeof(group),
			  read(leaders[i], &group, sizeof(group)));
		EXPECT_WITHIN(group.enabled / 8, group.enabled * 3 / 4,
			      group.running);
		for (int j = 1; j < GROUP_SIZE; j++)
			EXPECT_EQ(group.values[0], group.values[j]);
		/* As in perf, the clock shows only the group's turns. */
		EXPECT_WITHIN(group.running * 0.99, group.running * 0.02,
			      group.values[GROUP_SIZE]);
	}
}

TEST(group_of_descriptors_stops_growing_when_it_is_full)
{
	int leader = descriptor_open(INSTRUCTIONS(), -1), size = 1;

	while (descriptor_try(INSTRUCTIONS(), 0, -1, leader) >= 0)
		size++;
	EXPECT_EQ(EINVAL, errno);
	EXPECT_WITHIN(true_machine().nr_counters, 1, size);
	while (descriptor_try(FAULTS(), 0, -1, leader) >= 0)
		size++;
	EXPECT_EQ(E2BIG, errno);
	EXPECT_EQ(PERFCTR_SET_MAX_EVENTS, size);
}

TEST(sibling_must_leave_at_an_exec_if_its_leader_does)
{
	struct perf_event_attr leaving = INSTRUCTIONS(.remove_on_exec = 1);
	int leader = descriptor_open(leaving, -1);

	EXPECT_EQ(-1, descriptor_try(INSTRUCTIONS(), 0, -1, leader));
	EXPECT_EQ(EINVAL, errno);
	descriptor_open(leaving, leader);
}

TEST(members_are_on_their_own_once_a_software_leader_is_closed)
{
	int leader = descriptor_open(FAULTS(), -1);
	int first = descriptor_open(INSTRUCTIONS(), leader);
	int second = descriptor_open(INSTRUCTIONS(), leader);

	close(leader);
	descriptor_control(first, PERF_EVENT_IOC_DISABLE, 0);
	descriptor_control(first, PERF_EVENT_IOC_RESET, 0);
	descriptor_control(second, PERF_EVENT_IOC_RESET, 0);
	work(1);
	EXPECT_WORK(1, descriptor_value(second));
	EXPECT_EQ(0, descriptor_value(first));
}

TEST(software_event_on_one_cpu_is_not_scaled_again)
{
	int fd = descriptor_try(ATTR(SOFTWARE, SW_TASK_CLOCK,
				     .read_format = PERF_FORMAT_GROUP | TIMES),
				0, 0, -1);
	struct group_read group;

	take_turns();
	ASSERT_LT(0, read(fd, &group, sizeof(group)));
	EXPECT_WITHIN(group.running * 0.99, group.running * 0.02,
		      group.values[0]);
}

TEST(child_that_waits_for_its_exec_is_never_left_out)
{
	int fd = descriptor_open(INSTRUCTIONS(.inherit = 1, .disabled = 1,
					      .enable_on_exec = 1),
				 -1);
	struct worker worker;

	worker_fork(&worker);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(EOPNOTSUPP, errno);
	worker_finish(&worker);
}

TEST(event_that_is_disabled_again_waits_for_the_exec)
{
	struct launch child = launch_prepare(WORK_PROGRAM, 4);
	int fd = descriptor_try(INSTRUCTIONS(.inherit = 1, .disabled = 1,
					     .enable_on_exec = 1),
				child.pid, -1, -1);

	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(4, descriptor_value(fd));
}

/* Each switch to the child may swap their contexts, and a sibling must not miss. */
TEST(sibling_joins_an_inherited_leader_or_is_refused)
{
	for (int turn = 0; turn < 4; turn++) {
		int leader = descriptor_open(INSTRUCTIONS(.inherit = 1), -1),
		    fd;
		struct worker worker;

		pin_to_cpu(0);
		worker_fork(&worker);
		for (int i = 0; i < turn; i++)
			worker_run(&worker, 0);
		if (turn % 2)
			worker_finish(&worker);
		fd = descriptor_try(INSTRUCTIONS(.inherit = 1), 0, -1, leader);
		if (fd < 0) {
			EXPECT_EQ(EINVAL, errno);
		} else {
			work(1);
			EXPECT_WORK(1, descriptor_value(fd));
		}
		close(fd);
		close(leader);
		if (turn % 2 == 0)
			worker_finish(&worker);
	}
}

TEST_HARNESS_MAIN
