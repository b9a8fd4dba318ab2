// SPDX-License-Identifier: LGPL-2.1-or-later
/* Exit, exec and death. */
#include "kselftest_harness.h"
#include "support.h"

static int classic_on(pid_t tid, unsigned int flags)
{
	struct vperfctr_control control = work_control();

	control.flags = flags;
	return classic_start_on(tid, &control);
}

TEST(totals_survive_thread_exit)
{
	struct worker thread;
	int fd;

	worker_create_thread(&thread);
	fd = set_start_work(thread.tid, 0);
	worker_run(&thread, 3);
	EXPECT_EQ(0, set_state(fd, 0).ended);
	worker_finish(&thread);
	EXPECT_TRUE(set_hangs_up(fd));
	EXPECT_EQ(1, set_state(fd, 0).ended);
	EXPECT_WORK(3, set_value(fd));
	EXPECT_EQ(0, set_count(fd).status);
}

TEST(classic_sums_and_control_survive_the_reaped_thread)
{
	struct vperfctr_control control;
	struct perfctr_sum_ctrs sum;
	struct worker child;
	int fd;

	worker_fork(&child);
	fd = classic_on(child.tid, VPERFCTR_CONTROL_CLOEXEC);
	worker_run(&child, 3);
	worker_finish(&child);

	/* An unlinked state is open to whoever holds a descriptor. */
	become_user(USER_ID);
	sum = classic_sum(fd);
	EXPECT_LT(0, sum.tsc);
	EXPECT_EQ(sum.tsc, classic_sum(fd).tsc);
	if (work_is_instructions())
		EXPECT_WORK(3, sum.pmc[0]);
	ASSERT_EQ(0, _vperfctr_read_control(fd, &control));
	EXPECT_EQ(1, control.cpu_control.tsc_on);
	EXPECT_EQ(VPERFCTR_CONTROL_CLOEXEC, control.flags);
	EXPECT_ERRNO(ESRCH, _vperfctr_control(fd, &control));
	EXPECT_ERRNO(ESRCH, ioctl(fd, VPERFCTR_IRESUME));
}

TEST(exec_flags_choose_which_side_is_counted)
{
	struct launch child = launch_prepare(WORK_PROGRAM, 4);
	int both = set_start_work(child.pid, 0);
	int before = set_start_work(child.pid, PERFCTR_SET_END_ON_EXEC);
	int after = set_start_work(child.pid, PERFCTR_SET_START_ON_EXEC);

	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(5, set_value(both));
	EXPECT_WORK(1, set_value(before));
	EXPECT_WORK(4, set_value(after));
	EXPECT_EQ(0, set_count(both).status | set_count(before).status |
			     set_count(after).status);
}

TEST(classic_state_counts_on_across_exec)
{
	struct launch child;
	int fd;

	NEED_INSTRUCTIONS();
	child = launch_prepare(WORK_PROGRAM, 4);
	fd = classic_on(child.pid, 0);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(5, classic_sum(fd).pmc[0]);
}

TEST(classic_cloexec_stops_at_exec)
{
	struct launch child;
	int fd;

	NEED_INSTRUCTIONS();
	child = launch_prepare(WORK_PROGRAM, 4);
	fd = classic_on(child.pid, VPERFCTR_CONTROL_CLOEXEC);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(1, classic_sum(fd).pmc[0]);
}

/* This program, run anew, exits with the errno of creating a state. */
static void __attribute__((constructor)) create_if_asked(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "create"))
		_exit(_vperfctr_open(1) < 0 ? errno : 0);
}

static int create_after_exec(unsigned int flags)
{
	pid_t child = fork();

	if (!child) {
		classic_on(0, flags);
		execl("/proc/self/exe", "lifetime", "create", NULL);
		abort();
	}
	return exit_status(child);
}

TEST(new_program_can_create_a_state_only_after_cloexec)
{
	EXPECT_EQ(EEXIST, create_after_exec(0));
	EXPECT_EQ(0, create_after_exec(VPERFCTR_CONTROL_CLOEXEC));
}

TEST(descriptors_of_sets_close_on_exec_and_classic_ones_do_not)
{
	EXPECT_EQ(FD_CLOEXEC, fcntl(set_start_work(0, 0), F_GETFD));
	EXPECT_EQ(0, fcntl(classic_on(0, 0), F_GETFD));
}

static void *exec_from_thread(void *data)
{
	char byte;

	*(volatile pid_t *)data = gettid();
	MUST(read(STDIN_FILENO, &byte, 1) == 1);
	work(1);
	exec_work(WORK_PROGRAM, 2);
}

TEST(count_follows_a_thread_that_becomes_leader_by_exec)
{
	volatile pid_t *tid = shared_memory(sizeof(*tid));
	struct launch child;
	pthread_t thread;
	int fd, gate[2];

	ASSERT_EQ(0, pipe(gate));
	child = (struct launch){ .pid = fork(), .gate = gate[1] };
	if (!child.pid) {
		dup2(gate[0], STDIN_FILENO);
		pthread_create(&thread, NULL, exec_from_thread, (void *)tid);
		pause();
	}
	ASSERT_TRUE(EVENTUALLY(*tid));
	fd = set_start_work(*tid, 0);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(3, set_value(fd));
}

static void *hold_everything(void *ready)
{
	struct perfctr_set_config sampler = config_of(SOFTWARE(TASK_CLOCK), 1);
	int fd = classic_on(0, 0);

	classic_page(fd);
	close(fd);
	open_names(work_name());
	set_start_work(0, PERFCTR_SET_INHERIT);
	sampler.events[0].period = 1000000;
	sampler.ring_kb = 64;
	set_start(&sampler);
	__atomic_fetch_add((int *)ready, 1, __ATOMIC_SEQ_CST);
	for (;;)
		loop_instructions(1000);
	return NULL;
}

TEST(sigkill_frees_everything)
{
	volatile int *ready = shared_memory(sizeof(*ready));
	pthread_t thread;
	pid_t child;

	ASSERT_TRUE(EVENTUALLY(!module_references()));
	child = fork();
	if (!child) {
		pthread_create(&thread, NULL, hold_everything, (void *)ready);
		EVENTUALLY(*ready);
		hold_everything((void *)ready);
	}
	EXPECT_TRUE(EVENTUALLY(*ready == 2));
	EXPECT_LT(0, module_references());
	kill(child, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, exit_status(child));
	EXPECT_TRUE(EVENTUALLY(!module_references()));
	if (sim_is_present())
		EXPECT_TRUE(EVENTUALLY(!ioctl(sim_fd(), PMUSIM_NR_EVENTS)));
}

TEST(state_with_no_descriptor_goes_with_its_thread)
{
	struct worker child;

	ASSERT_TRUE(EVENTUALLY(!module_references()));
	worker_fork(&child);
	close(classic_on(child.tid, 0));
	EXPECT_LT(0, module_references());
	worker_finish(&child);
	EXPECT_TRUE(EVENTUALLY(!module_references()));
}

TEST(opening_races_with_exit_and_leaks_nothing)
{
	struct perfctr_set_config config = config_of(work_event(), 2);
	int i, fd, device = device_open();

	config.events[1] = TICKS;
	for (i = 0; i < 40; i++) {
		config.pid = fork();
		if (!config.pid) {
			loop_instructions(2 + i * 10000);
			_exit(0);
		}
		if (i % 4 == 3)
			sched_yield();
		fd = i % 2 ? set_open(&config) :
			     ioctl(device, VPERFCTR_CREAT, config.pid);
		if (fd < 0)
			EXPECT_EQ(ESRCH, errno);
		EXPECT_EQ(0, exit_status(config.pid));
		if (fd >= 0 && i % 2)
			EXPECT_TRUE(set_hangs_up(fd));
		close(fd);
	}
	close(device);
	EXPECT_TRUE(EVENTUALLY(!module_references()));
}

TEST_HARNESS_MAIN
