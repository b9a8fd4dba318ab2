// SPDX-License-Identifier: LGPL-2.1-or-later
/* A total has all of the workers' work, or none of it. */
#include <sys/param.h>

#include "kselftest_harness.h"
#include "support.h"

FIXTURE(family){};

FIXTURE_VARIANT(family)
{
	unsigned int flags;
	bool threads;
	bool processes;
};

FIXTURE_VARIANT_ADD(family, none){ 0, false, false };
FIXTURE_VARIANT_ADD(family, threads){ PERFCTR_SET_INHERIT_THREADS, true,
				      false };
FIXTURE_VARIANT_ADD(family, all){ PERFCTR_SET_INHERIT, true, true };

FIXTURE_SETUP(family)
{
	become_user(USER_ID);
}

FIXTURE_TEARDOWN(family)
{
}

TEST_F(family, total_has_living_and_exited_workers_as_chosen)
{
	unsigned int units = 1 + 2 * variant->threads + 4 * variant->processes;
	struct worker earlier, thread, child;
	int fd;

	worker_fork(&earlier);
	fd = set_start_work(0, variant->flags);
	worker_fork(&child);
	worker_create_thread(&thread);
	work(1);
	worker_run(&thread, 2);
	worker_run(&child, 4);
	worker_run(&earlier, 8);
	EXPECT_WORK(units, set_value(fd));
	worker_finish(&thread);
	worker_finish(&child);
	EXPECT_WORK(units, set_value(fd));
	EXPECT_WORK(units, set_count(fd).value);
	EXPECT_EQ(0, set_count(fd).status);
	EXPECT_EQ(0, set_state(fd, 0).ended);
}

TEST_F(family, new_program_in_a_child_is_counted_as_chosen)
{
	int fd = set_start_work(0, variant->flags);

	IN_CHILD(exec_work(WORK_PROGRAM, 3));
	EXPECT_WORK(3 * variant->processes, set_value(fd));
}

TEST(library_read_includes_the_workers)
{
	struct perfctr_set_options options = { .size = sizeof(options),
					       .flags = PERFCTR_SET_INHERIT };
	struct perfctr_set *set = perfctr_set_open(work_name(), &options);

	ASSERT_NE(NULL, set);
	EXPECT_EQ(0, perfctr_set_is_fast(set));
	IN_CHILD(work(3));
	EXPECT_WORK(3, first_value(set));
}

TEST(set_lasts_until_an_orphaned_grandchild_exits)
{
	int fd, first[2], second[2];
	pid_t child;
	char byte;

	ASSERT_EQ(0, pipe(first) || pipe(second));
	child = fork();
	if (!child) {
		close(second[1]);
		MUST(read(first[0], &byte, 1) == 1);
		work(1);
		if (!fork() && read(second[0], &byte, 1) == 1)
			work(2);
		_exit(0);
	}
	fd = set_start_work(child, PERFCTR_SET_INHERIT);
	ASSERT_EQ(1, write(first[1], "", 1));
	ASSERT_EQ(0, exit_status(child));
	EXPECT_EQ(0, set_state(fd, 0).ended);
	ASSERT_EQ(1, write(second[1], "", 1));
	EXPECT_TRUE(set_hangs_up(fd));
	EXPECT_WORK(3, set_value(fd));
}

TEST(child_that_never_execs_hands_down_the_wait_for_an_exec)
{
	int fd, first[2], second[2];
	pid_t child;
	char byte;

	ASSERT_EQ(0, pipe(first) || pipe(second));
	child = fork();
	if (!child) {
		close(second[1]);
		MUST(read(first[0], &byte, 1) == 1);
		if (fork())
			exec_work(WORK_PROGRAM, 1);
		MUST(read(second[0], &byte, 1) == 1);
		work(4);
		IN_CHILD(exec_work(WORK_PROGRAM, 2));
		_exit(0);
	}
	fd = set_start_work(child,
			    PERFCTR_SET_INHERIT | PERFCTR_SET_START_ON_EXEC);
	/* Otherwise perf may swap the contexts, and the exec would meet a copy. */
	set_start_work(child, 0);
	ASSERT_EQ(1, write(first[1], "", 1));
	ASSERT_EQ(0, exit_status(child));
	ASSERT_EQ(1, write(second[1], "", 1));
	EXPECT_TRUE(set_hangs_up(fd));
	EXPECT_WORK(3, set_value(fd));
}

TEST(child_that_ends_before_its_turn_adds_to_the_time_enabled)
{
	struct perfctr_set_config config;
	struct perfctr_set_state state;
	uint64_t least = UINT64_MAX, most = 0;
	int fd;

	NEED_PMU();
	pin_to_cpu(0);
	config = config_of(work_event(), nr_counters() + 2);
	config.flags = PERFCTR_SET_MULTIPLEX | PERFCTR_SET_INHERIT;
	fd = set_start(&config);
	for (int i = 0; i < 4; i++)
		MUST(!exit_status(
			fork() ?: (loop_instructions(2000000), _exit(0), 0)));
	ASSERT_EQ(0, ioctl(fd, PERFCTR_SET_END));
	state = set_state(fd, 0);
	for (unsigned int i = 0; i < config.nr_events; i++) {
		least = MIN(least, state.counts[i].time_enabled);
		most = MAX(most, state.counts[i].time_enabled);
	}
	EXPECT_LT(most - least, most / 6);
}

/* perf swaps the contexts of a parent and a child that share a CPU. */
TEST(parent_is_still_counted_after_taking_turns_with_a_child)
{
	struct worker child;
	int i, fd;

	pin_to_cpu(0);
	fd = set_start_work(0, PERFCTR_SET_INHERIT);
	for (i = 1; i <= 3; i++) {
		worker_fork(&child);
		worker_run(&child, 1);
		worker_finish(&child);
		work(1);
		EXPECT_WORK(2 * i, set_value(fd));
		EXPECT_EQ(0, set_state(fd, 0).ended);
	}
}

/* It preempts the attach, again and again. */
static _Noreturn void keep_forking(void)
{
	struct sched_param urgent = { .sched_priority = 1 };
	int i;

	MUST(!sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &urgent));
	for (i = 0; i < 8; i++) {
		usleep(1000);
		if (!fork()) {
			usleep(200000);
			work_faults(1000);
			_exit(0);
		}
	}
	for (;;)
		pause();
}

/* Each child has every event or none, unless the set says otherwise. */
TEST(attach_to_a_forking_process_gives_children_all_events)
{
	struct perfctr_set_config config = config_of(SOFTWARE(PAGE_FAULTS), 32);
	struct perfctr_set_state state;
	int turn, fd, device = device_open();

	pin_to_cpu(0);
	config.flags = PERFCTR_SET_INHERIT;
	for (turn = 0; turn < 3; turn++) {
		config.pid = fork();
		if (!config.pid)
			keep_forking();
		usleep(1000);
		fd = set_open_on(device, &config);
		kill(config.pid, SIGKILL);
		exit_status(config.pid);
		ASSERT_TRUE(set_hangs_up(fd));
		state = set_state(fd, 0);
		close(fd);
		EXPECT_TRUE(state.counts[0].status == PERFCTR_STATUS_PARTIAL ||
			    state.counts[0].value <
				    state.counts[31].value + 1000);
	}
}

TEST(closing_the_set_frees_it_while_children_live)
{
	struct worker child;
	int fd;

	ASSERT_TRUE(EVENTUALLY(!module_references()));
	fd = set_start_work(0, PERFCTR_SET_INHERIT);
	worker_create_thread(&child);
	close(fd);
	EXPECT_TRUE(EVENTUALLY(!module_references()));
	worker_run(&child, 1);
	worker_finish(&child);
}

static struct perfctr_sum_ctrs children(int fd)
{
	struct perfctr_sum_ctrs sum;

	MUST(!_vperfctr_read_children(fd, &sum));
	return sum;
}

TEST(classic_children_are_summed_apart_from_the_parent)
{
	struct vperfctr_control control = work_control();
	unsigned int one = work_is_instructions();
	struct worker thread, child;
	int fd;

	pin_to_cpu(0);
	control.flags = VPERFCTR_CONTROL_INHERIT;
	fd = classic_start(&control);
	worker_fork(&child);
	worker_create_thread(&thread);
	worker_run(&child, 2);
	worker_run(&thread, 4);
	work(1);
	EXPECT_EQ(0, children(fd).tsc);
	EXPECT_WORK(one, classic_sum(fd).pmc[0]);
	worker_finish(&child);
	worker_finish(&thread);
	EXPECT_LT(0, children(fd).tsc);
	EXPECT_WORK(6 * one, children(fd).pmc[0]);
	EXPECT_WORK(one, classic_sum(fd).pmc[0]);
	if (one)
		EXPECT_WORK(1, vperfctr_read_pmc(vperfctr_open_mode(0), 0));

	EXPECT_EQ(0, ioctl(fd, VPERFCTR_UNLINK));
	EXPECT_WORK(6 * one, children(fd).pmc[0]);
}

TEST(classic_control_zeroes_and_disowns_the_children)
{
	struct vperfctr_control control = work_control();
	struct worker child;
	int fd;

	control.flags = VPERFCTR_CONTROL_INHERIT;
	fd = classic_start(&control);
	IN_CHILD(work(1));
	worker_fork(&child);
	EXPECT_LT(0, children(fd).tsc);
	ASSERT_EQ(0, _vperfctr_control(fd, &control));
	worker_run(&child, 2);
	worker_finish(&child);
	EXPECT_EQ(0, children(fd).tsc);
	EXPECT_EQ(0, children(fd).pmc[0]);
}

TEST(classic_children_are_not_counted_unasked)
{
	struct vperfctr_control control = work_control();
	int fd = classic_start(&control);

	IN_CHILD(work(1));
	EXPECT_EQ(0, children(fd).tsc);
	EXPECT_EQ(0, children(fd).pmc[0]);
}

TEST_HARNESS_MAIN
