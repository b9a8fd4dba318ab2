// SPDX-License-Identifier: LGPL-2.1-or-later
/* A set on a process follows it, with a row for each thread. */
#include <linux/io_uring.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "support.h"

#define NEED_CHILD_ROWS() NEED(!guest_is_realtime(), "rows for new threads")

static struct perfctr_set *open_on(const char *names, unsigned int target,
				   pid_t pid, unsigned int flags)
{
	struct perfctr_set_options options = {
		.size = sizeof(options),
		.target = target,
		.pid = pid,
		.flags = flags,
	};
	struct perfctr_set *set = perfctr_set_open(names, &options);

	if (!set)
		puts(perfctr_error_message());
	MUST(set);
	return set;
}

static struct perfctr_set *follow(pid_t pid, unsigned int flags)
{
	return open_on(work_name(), PERFCTR_TARGET_PROCESS, pid, flags);
}

static struct perfctr_set_state row_of(const struct perfctr_set *set,
				       unsigned int row)
{
	struct perfctr_set_state state;

	MUST(!perfctr_set_state(set, row, &state));
	return state;
}

static uint64_t sum_of_rows(const struct perfctr_set *set, unsigned int event)
{
	unsigned int row, count = row_of(set, 0).nr_targets;
	uint64_t sum = 0;

	for (row = 1; row <= count; row++)
		sum += row_of(set, row).counts[event].value;
	return sum;
}

#define EXPECT_ROW(set, row, id, units)                             \
	do {                                                        \
		struct perfctr_set_state state_ = row_of(set, row); \
                                                                    \
		EXPECT_EQ(id, state_.target_id);                    \
		EXPECT_EQ(0, state_.counts[0].status);              \
		EXPECT_WORK(units, state_.counts[0].value);         \
	} while (0)

/* The kernel makes it without the tracepoint of fork. */
TEST(thread_of_io_uring_has_a_row)
{
	struct io_uring_params ring = { .flags = IORING_SETUP_SQPOLL };
	struct perfctr_set *set;

	NEED_CHILD_ROWS();
	NEED(!guest_kernel_is_before(5, 12), "workers that are threads");
	set = follow(0, 0);
	NEED(syscall(SYS_io_uring_setup, 1, &ring) >= 0, "io_uring");
	EXPECT_EQ(2, row_of(set, 0).nr_targets);
}

TEST(new_threads_and_children_each_have_a_row)
{
	struct worker early, late, child, gone;
	struct perfctr_set *set;

	NEED_CHILD_ROWS();
	become_user(USER_ID);
	worker_create_thread(&early);
	set = follow(0, 0);
	worker_create_thread(&late);
	worker_fork(&child);
	worker_create_thread(&gone);
	/* In turns, since perf would rather swap two children's events. */
	for (int turn = 0; turn < 2; turn++) {
		worker_run(&early, 1);
		worker_run(&late, 2);
		worker_run(&child, 3);
		worker_run(&gone, 4);
	}
	worker_finish(&gone);
	work(1);

	ASSERT_EQ(5, row_of(set, 0).nr_targets);
	EXPECT_ROW(set, 1, gettid(), 1);
	EXPECT_ROW(set, 2, early.tid, 2);
	EXPECT_ROW(set, 3, late.tid, 4);
	EXPECT_ROW(set, 4, child.tid, 6);
	EXPECT_ROW(set, 5, gone.tid, 8);
	EXPECT_EQ(0, row_of(set, 4).ended);
	EXPECT_EQ(1, row_of(set, 5).ended);
	EXPECT_EQ(21, first_value(set) / work_unit());
}

TEST(flags_narrow_what_is_followed)
{
	struct perfctr_set *threads = follow(0, PERFCTR_SET_INHERIT_THREADS);
	struct perfctr_set *present = follow(0, PERFCTR_SET_NO_INHERIT);
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct worker thread, child;

	worker_create_thread(&thread);
	worker_fork(&child);
	work(1);
	worker_run(&thread, 2);
	worker_run(&child, 4);
	EXPECT_WORK(3, first_value(threads));
	EXPECT_EQ(2, row_of(threads, 0).nr_targets);
	EXPECT_WORK(1, first_value(present));
	config.flags = PERFCTR_SET_NO_INHERIT | PERFCTR_SET_INHERIT;
	EXPECT_REFUSED(EINVAL, BAD_CONFIG, &config);
}

TEST(rows_follow_reset_and_pause)
{
	struct worker early, during;
	struct perfctr_set *set;

	NEED_CHILD_ROWS();
	worker_create_thread(&early);
	set = follow(0, 0);
	worker_run(&early, 5);
	ASSERT_EQ(0, perfctr_set_reset(set));
	worker_run(&early, 1);
	ASSERT_EQ(0, perfctr_set_pause(set));
	worker_create_thread(&during);
	worker_run(&early, 3);
	worker_run(&during, 3);
	EXPECT_ROW(set, 2, early.tid, 1);
	EXPECT_EQ(0, row_of(set, 3).counts[0].value);
	EXPECT_EQ(first_value(set), sum_of_rows(set, 0));

	ASSERT_EQ(0, perfctr_set_resume(set));
	worker_run(&early, 1);
	worker_run(&during, 4);
	EXPECT_ROW(set, 2, early.tid, 2);
	EXPECT_ROW(set, 3, during.tid, 4);
	ASSERT_EQ(0, perfctr_set_pause(set));
	EXPECT_WORK(6, first_value(set));
	EXPECT_EQ(first_value(set), sum_of_rows(set, 0));
	ASSERT_EQ(0, perfctr_set_reset(set));
	EXPECT_EQ(0, sum_of_rows(set, 0));
}

TEST(rows_of_one_thread_and_of_cpus_follow_a_reset_too)
{
	struct perfctr_set *sets[] = {
		open_on(work_name(), PERFCTR_TARGET_THREAD, 0, 0),
		open_on(work_name(), PERFCTR_TARGET_CPUS, 0, 0),
	};

	work(3);
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, perfctr_set_reset(sets[i]));
		work(1);
		ASSERT_EQ(0, perfctr_set_pause(sets[i]));
		EXPECT_LE(work_unit(), first_value(sets[i]));
		EXPECT_EQ(first_value(sets[i]), sum_of_rows(sets[i], 0));
	}
}

static void *one_unit(void *unused)
{
	work(1);
	return unused;
}

/* A process that waits at a gate, and then runs threads one after the other. */
static struct launch launch_threads(unsigned int count)
{
	struct launch launch;
	pthread_t thread;
	int gate[2];
	char go;

	MUST(!pipe(gate));
	launch.pid = fork();
	launch.gate = gate[1];
	if (launch.pid)
		return launch;
	MUST(read(gate[0], &go, 1) >= 0);
	while (count--)
		MUST(!pthread_create(&thread, NULL, one_unit, NULL) &&
		     !pthread_join(thread, NULL));
	_exit(0);
}

/* The clock runs in the kernel too, up to the last step of each exit. */
TEST(rows_of_an_ended_process_add_up_exactly_with_their_times)
{
	struct launch launch = launch_threads(40);
	struct perfctr_set_state total, row;
	uint64_t time_enabled = 0;
	struct perfctr_set *set;
	char names[64];

	NEED_CHILD_ROWS();
	sprintf(names, "%s,task-clock", work_name());
	set = open_on(names, PERFCTR_TARGET_PROCESS, launch.pid, 0);
	/* The library's table of rows starts too small for them. */
	ASSERT_EQ(0, perfctr_set_reset(set));
	ASSERT_EQ(0, launch_run(launch));
	total = row_of(set, 0);
	ASSERT_EQ(41, total.nr_targets);
	for (unsigned int i = 1; i <= total.nr_targets; i++) {
		row = row_of(set, i);
		EXPECT_WORK(i > 1, row.counts[0].value);
		EXPECT_LT(0, row.counts[0].time_enabled);
		time_enabled += row.counts[0].time_enabled;
	}
	EXPECT_EQ(total.counts[0].time_enabled, time_enabled);
	EXPECT_EQ(total.counts[1].value, sum_of_rows(set, 1));
	ASSERT_EQ(0, perfctr_set_pause(set));
	EXPECT_EQ(total.counts[1].value, row_of(set, 0).counts[1].value);
	EXPECT_EQ(total.counts[1].value, sum_of_rows(set, 1));
}

TEST(child_keeps_its_row_through_an_exec_unless_that_ends_it)
{
	struct perfctr_set *through = follow(0, 0);
	struct perfctr_set *until = follow(0, PERFCTR_SET_END_ON_EXEC);
	struct launch launch = launch_prepare(WORK_PROGRAM, 3);

	NEED_CHILD_ROWS();
	ASSERT_EQ(0, launch_run(launch));
	EXPECT_ROW(through, 2, launch.pid, 4);
	EXPECT_ROW(until, 2, launch.pid, 1);
}

FIXTURE(few_rows)
{
	long long usual;
};

FIXTURE_SETUP(few_rows)
{
	self->usual = file_number(PARAMETER("max_rows"));
	ASSERT_EQ(0, file_write(PARAMETER("max_rows"), "2"));
}

FIXTURE_TEARDOWN_PARENT(few_rows)
{
	file_write(PARAMETER("max_rows"), "%lld", self->usual);
}

TEST_F(few_rows, threads_past_the_limit_share_the_last_row)
{
	NEED_CHILD_ROWS();
	/* Closing gives the rows back. */
	for (int round = 0; round < 2; round++) {
		struct launch launch = launch_threads(5);
		struct perfctr_set *set = follow(launch.pid, 0);

		ASSERT_EQ(0, launch_run(launch));
		ASSERT_EQ(4, row_of(set, 0).nr_targets);
		EXPECT_ROW(set, 1, launch.pid, 0);
		EXPECT_WORK(1, row_of(set, 3).counts[0].value);
		EXPECT_ROW(set, 4, 0, 3);
		EXPECT_EQ(first_value(set), sum_of_rows(set, 0));
		perfctr_set_close(set);
	}
}

static struct worker *survivor;

static bool is_zombie(pid_t pid)
{
	char path[64];

	sprintf(path, "/proc/%d/stat", pid);
	return strstr(file_text(path), ") Z ");
}

static void *work_on_order(void *unused)
{
	int units;

	survivor->tid = gettid();
	while (read(survivor->orders[0], &units, sizeof(units)) > 0) {
		work(units);
		MUST(write(survivor->replies[1], &units, sizeof(units)) > 0);
	}
	return unused;
}

TEST(tracer_names_a_process_whose_main_thread_has_exited)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct perfctr_set *set;
	pthread_t thread;
	pid_t pid;

	become_user(USER_ID);
	survivor = shared_memory(sizeof(*survivor));
	ASSERT_EQ(0, pipe(survivor->orders) || pipe(survivor->replies));
	pid = fork();
	if (!pid) {
		close(survivor->orders[1]);
		MUST(!pthread_create(&thread, NULL, work_on_order, NULL));
		syscall(SYS_exit, 0);
	}
	worker_run(survivor, 0);
	ASSERT_TRUE(EVENTUALLY(is_zombie(pid)));
	config.target = PERFCTR_TARGET_PROCESS;
	config.pid = pid;
	EXPECT_REFUSED(EPERM, NOT_TRACER, &config);
	trace_and_stop(survivor->tid);
	set = follow(pid, 0);
	untrace(survivor->tid);
	worker_run(survivor, 2);
	EXPECT_EQ(1, row_of(set, 0).nr_targets);
	EXPECT_ROW(set, 1, survivor->tid, 2);
}

TEST_HARNESS_MAIN
