// SPDX-License-Identifier: LGPL-2.1-or-later
/* What a differential test cannot compare: execs, pages, signals and failures. */
#include <poll.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "selftests/bench/perf_loop.h"
#include "support.h"

#define PERIOD 1000000
/* What the test and the library do between two loops. */
#define SLACK 5000

TEST(waiting_child_is_counted_from_its_exec_with_its_software_sibling)
{
	struct perf_event_attr attr = work_attr();
	struct launch launch;
	int leader, sibling;

	become_user(USER_ID);
	launch = launch_prepare(WORK_PROGRAM, 3);
	attr.disabled = attr.enable_on_exec = attr.inherit = 1;
	leader = descriptor_try(attr, launch.pid, -1, -1);
	sibling = descriptor_try(ATTR(SOFTWARE, SW_TASK_CLOCK, .inherit = 1),
				 launch.pid, -1, leader);
	ASSERT_LE(0, sibling);
	EXPECT_EQ(0, descriptor_value(sibling));
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_WORK(3, descriptor_value(leader));
	EXPECT_LT(0, descriptor_value(sibling));
}

TEST(exec_enables_what_was_disabled_before_it)
{
	struct launch launch = launch_prepare(WORK_PROGRAM, 2);
	struct perf_event_attr attr = work_attr();
	int fd;

	attr.enable_on_exec = 1;
	fd = descriptor_try(attr, launch.pid, -1, -1);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_WORK(2, descriptor_value(fd));
}

TEST(removal_at_an_exec_keeps_the_count)
{
	struct launch launch = launch_prepare(WORK_PROGRAM, 3);
	struct perf_event_attr attr = work_attr();
	int fd;

	attr.remove_on_exec = 1;
	fd = descriptor_try(attr, launch.pid, -1, -1);
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_WORK(1, descriptor_value(fd));
}

TEST(children_that_live_through_a_disable_are_stopped_too)
{
	struct perf_event_attr attr = work_attr();
	struct worker worker;
	int fd;

	attr.disabled = attr.inherit = 1;
	fd = descriptor_open(attr, -1);
	worker_fork(&worker);
	worker_run(&worker, 1);
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	worker_run(&worker, 2);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	worker_run(&worker, 4);
	worker_finish(&worker);
	EXPECT_WORK(2, descriptor_value(fd));
}

TEST(enabling_never_leaves_out_a_child_that_waits_for_an_exec)
{
	struct perf_event_attr attr = work_attr();
	struct worker worker;
	int fd;

	attr.disabled = attr.inherit = attr.enable_on_exec = 1;
	fd = descriptor_open(attr, -1);
	worker_fork(&worker);
	EXPECT_ERRNO(EOPNOTSUPP, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	worker_finish(&worker);
}

TEST(thread_is_counted_on_one_cpu_alone)
{
	struct perf_event_attr attr = work_attr();
	uint64_t words[3];
	int fd;

	NEED_TWO_CPUS();
	attr.read_format = TIMES;
	pin_to_cpu(0);
	fd = descriptor_try(attr, 0, 1, -1);
	work(1);
	pin_to_cpu(1);
	work(2);
	ASSERT_EQ(sizeof(words), read(fd, words, sizeof(words)));
	EXPECT_WORK(2, words[0]);
	EXPECT_LT(words[2], words[1]);
}

TEST(cpu_is_counted_while_it_is_enabled)
{
	struct perf_event_attr attr = work_attr();
	int fd;

	attr.disabled = 1;
	pin_to_cpu(0);
	fd = descriptor_try(attr, -1, 0, -1);
	work(1);
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(2);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	work(4);
	EXPECT_WORK(2, descriptor_value(fd));
}

TEST(page_follows_sleeps_moves_and_resets)
{
	struct perf_event_mmap_page *page;
	uint64_t before;
	int fd;

	NEED_EXACT();
	NEED_FAST_READ();
	become_user(USER_ID);
	fd = descriptor_open(INSTRUCTIONS(.config1 = USER_READ, .disabled = 1),
			     -1);
	page = descriptor_map(fd, 0);
	EXPECT_TRUE(page->cap_user_rdpmc && !page->index && !page->offset);
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	for (int turn = 0; turn < 4; turn++) {
		before = perf_loop_read(page);
		loop_nops(1000000);
		pin_to_cpu(turn % guest_nr_cpus());
		usleep(1000);
		ASSERT_TRUE(page->cap_user_rdpmc && page->index);
		EXPECT_WITHIN(before + 1000000, SLACK, perf_loop_read(page));
		EXPECT_EQ(page->time_enabled, page->time_running);
		before = descriptor_value(fd);
		EXPECT_WITHIN(before, SLACK, perf_loop_read(page));
	}
	descriptor_control(fd, PERF_EVENT_IOC_RESET, 0);
	EXPECT_WITHIN(1, SLACK, perf_loop_read(page));
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_EQ(0, page->index);
	EXPECT_EQ(descriptor_value(fd), page->offset);
}

TEST(page_offers_no_counter_to_another_process)
{
	struct perf_event_mmap_page *page;
	struct worker worker;

	NEED_PMU();
	worker_fork(&worker);
	page = descriptor_map(descriptor_try(INSTRUCTIONS(.config1 = USER_READ),
					     worker.tid, -1, -1),
			      0);
	EXPECT_FALSE(!!page->cap_user_rdpmc);
	worker_run(&worker, 1);
	EXPECT_FALSE(page->cap_user_rdpmc || page->index);
	IN_CHILD(EXPECT_ERRNO(ENOMEM, msync(page, getpagesize(), MS_ASYNC)));
	worker_finish(&worker);
}

static volatile int nr_signals, last_code, last_fd;

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	nr_signals++;
	last_code = info->si_code;
	last_fd = info->si_fd;
}

static int open_with_signal(struct perf_event_attr attr)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO };
	struct f_owner_ex owner = { F_OWNER_TID, gettid() };
	int fd = descriptor_open(attr, -1);

	MUST(!sigaction(SIGRTMIN, &action, NULL));
	MUST(!fcntl(fd, F_SETFL, O_ASYNC) && !fcntl(fd, F_SETOWN_EX, &owner) &&
	     !fcntl(fd, F_SETSIG, SIGRTMIN));
	return fd;
}

/* The emulated arm64 notices an overflow only at an exception. */
static __attribute__((noinline)) void spin(unsigned int periods)
{
	for (unsigned int i = 0; i < 100 * periods + 50; i++) {
		loop_nops(PERIOD / 100);
		getppid();
		if (i % 70 == 69)
			pin_to_cpu(i / 70 % guest_nr_cpus());
	}
}

TEST(refresh_allows_so_many_signals_and_stops_the_group)
{
	int fd, sibling;
	uint64_t faults;

	NEED_EXACT();
	NEED_SIGNALS();
	become_user(USER_ID);
	fd = open_with_signal(
		INSTRUCTIONS(.sample_period = PERIOD, .disabled = 1));
	sibling = descriptor_open(FAULTS(), fd);
	descriptor_control(fd, PERF_EVENT_IOC_REFRESH, 3);
	spin(2);
	EXPECT_EQ(2, nr_signals);
	EXPECT_EQ(POLL_IN, last_code);
	spin(3);
	EXPECT_EQ(3, nr_signals);
	EXPECT_EQ(POLL_HUP, last_code);
	EXPECT_EQ(fd, last_fd);
	usleep(20000);
	EXPECT_WITHIN(3 * PERIOD, guest_is_hybrid() ? PERIOD : PERIOD / 50,
		      descriptor_value(fd));
	faults = descriptor_value(sibling);
	work_faults(10);
	EXPECT_EQ(faults, descriptor_value(sibling));
	descriptor_control(fd, PERF_EVENT_IOC_REFRESH, 1);
	spin(3);
	EXPECT_EQ(4, nr_signals);
}

TEST(ring_has_each_overflow_or_says_that_it_was_lost)
{
	int fd = descriptor_open(
		FAULTS(.sample_period = 1, .sample_type = PERF_SAMPLE_IP,
		       .read_format = PERF_FORMAT_LOST, .disabled = 1),
		-1);
	struct perf_event_mmap_page *page = descriptor_map(fd, 1);
	uint64_t *ring = (void *)page + page->data_offset, words[2], kept;
	size_t room = page->data_size / sizeof(*ring);
	struct pollfd file = { fd, POLLIN, 0 };

	EXPECT_EQ(0, poll(&file, 1, 0));
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	work_faults(room);
	descriptor_control(fd, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_EQ(1, poll(&file, 1, 1000));
	ASSERT_EQ(sizeof(words), read(fd, words, sizeof(words)));
	kept = page->data_head / 16;
	EXPECT_EQ(room / 2 - 1, kept);
	EXPECT_EQ(words[0], kept + words[1]);
	EXPECT_EQ(PERF_RECORD_SAMPLE, (uint32_t)ring[room / 2]);
	EXPECT_WITHIN((uintptr_t)work_faults - 4096, 8192, ring[room / 2 + 1]);

	page->data_tail = page->data_head;
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	work_faults(1);
	EXPECT_EQ(PERF_RECORD_LOST, (uint32_t)ring[room - 2]);
	EXPECT_EQ(words[1], ring[0]);
}

TEST(period_changes_within_the_limits)
{
	int fd = open_with_signal(FAULTS(.sample_period = 200));
	int timer = descriptor_open(
		ATTR(SOFTWARE, SW_TASK_CLOCK, .sample_period = 1e9), -1);

	descriptor_control(fd, PERF_EVENT_IOC_PERIOD,
			   (uintptr_t) & (uint64_t){ 10 });
	/* perf lets one more of the old periods pass, unless the thread is switched. */
	work_faults(200 + 500);
	EXPECT_TRUE(EVENTUALLY(nr_signals >= 40));
	EXPECT_GE(73, nr_signals);
	EXPECT_ERRNO(EINVAL,
		     ioctl(timer, PERF_EVENT_IOC_PERIOD, &(uint64_t){ 1 }));
}

TEST(pinned_group_that_loses_its_counter_reads_as_the_end_of_the_file)
{
	int leader, sibling;
	uint64_t value;

	NEED_EXACT();
	pin_to_cpu(0);
	leader = descriptor_open(INSTRUCTIONS(.pinned = 1), -1);
	sibling = descriptor_open(INSTRUCTIONS(), leader);
	rival_take_all(0);
	rival_let_go();
	EXPECT_EQ(0, read(leader, &value, sizeof(value)));
	EXPECT_EQ(0, read(sibling, &value, sizeof(value)));
	descriptor_control(leader, PERF_EVENT_IOC_ENABLE, 0);
	descriptor_control(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	work(2);
	EXPECT_WORK(2, descriptor_value(leader));
	EXPECT_WORK(2, descriptor_value(sibling));
}

TEST(so_does_one_whose_child_loses_it)
{
	struct worker worker;
	uint64_t value;
	int fd;

	NEED_EXACT();
	NEED_TWO_CPUS();
	pin_to_cpu(1);
	fd = descriptor_open(INSTRUCTIONS(.pinned = 1, .inherit = 1), -1);
	/* perf swaps no contexts while one event is not inherited. */
	descriptor_open(INSTRUCTIONS(.disabled = 1), -1);
	worker_fork(&worker);
	MUST(!sched_setaffinity(worker.tid, sizeof(long),
				(cpu_set_t *)&(long[16]){ 1 }));
	rival_take_all(0);
	worker_run(&worker, 1);
	EXPECT_EQ(0, read(fd, &value, sizeof(value)));
	worker_finish(&worker);
	descriptor_control(fd, PERF_EVENT_IOC_ENABLE, 0);
	EXPECT_EQ(0, read(fd, &value, sizeof(value)));
}

TEST(nothing_is_left)
{
	EXPECT_TRUE(EVENTUALLY(!module_references()));
}

TEST_HARNESS_MAIN
