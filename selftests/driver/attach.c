// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counting other threads and processes. */
#include "kselftest_harness.h"
#include "support.h"

static int start_on_process(pid_t pid, unsigned int flags)
{
	struct perfctr_set_config config = config_of(work_event(), 1);

	config.target = PERFCTR_TARGET_PROCESS;
	config.pid = pid;
	config.flags = flags;
	return set_start(&config);
}

TEST(tracer_controls_and_reads_a_stopped_tracee)
{
	struct vperfctr_control control = work_control();
	struct perfctr_sum_ctrs sum;
	struct rvperfctr *remote;
	struct worker child;

	become_user(USER_ID);
	worker_fork(&child);
	worker_run(&child, 1);
	trace_and_stop(child.tid);
	remote = rvperfctr_open(child.tid);
	ASSERT_NE(NULL, remote);
	ASSERT_EQ(0, rvperfctr_control(remote, &control));
	untrace(child.tid);

	worker_run(&child, 3);
	work(1);
	EXPECT_ERRNO(ESRCH, rvperfctr_read_ctrs(remote, &sum));
	trace_and_stop(child.tid);
	ASSERT_EQ(0, rvperfctr_read_ctrs(remote, &sum));
	EXPECT_LT(0, sum.tsc);
	EXPECT_WORK(3 * work_is_instructions(), sum.pmc[0]);
	EXPECT_EQ(0, rvperfctr_unlink(remote));
	untrace(child.tid);

	worker_run(&child, 1);
	ASSERT_EQ(0, rvperfctr_read_ctrs(remote, &sum));
	EXPECT_WORK(3 * work_is_instructions(), sum.pmc[0]);
}

TEST(set_stays_on_a_process_after_the_tracer_lets_go)
{
	struct worker child;
	int fd;

	become_user(USER_ID);
	worker_fork(&child);
	trace_and_stop(child.tid);
	fd = set_start_work(child.tid, 0);
	untrace(child.tid);
	worker_run(&child, 3);
	work(2);
	EXPECT_WORK(3, set_value(fd));
	EXPECT_EQ(child.tid, set_state(fd, 1).target_id);
}

TEST(process_set_has_every_thread_apart_and_in_sum)
{
	struct worker threads[3], late;
	int i, fd;

	become_user(USER_ID);
	for (i = 0; i < 3; i++)
		worker_create_thread(&threads[i]);
	/* Any of its threads names the process. */
	fd = start_on_process(threads[1].tid, PERFCTR_SET_NO_INHERIT);
	worker_create_thread(&late);
	worker_run(&late, 5);
	for (i = 0; i < 3; i++)
		worker_run(&threads[i], i + 1);
	worker_finish(&threads[0]);

	ASSERT_EQ(4, set_state(fd, 0).nr_targets);
	EXPECT_WORK(6, set_value(fd));
	EXPECT_EQ(0, set_state(fd, 0).ended);
	EXPECT_EQ(gettid(), set_state(fd, 1).target_id);
	for (i = 0; i < 3; i++) {
		struct perfctr_set_state state = set_state(fd, i + 2);

		EXPECT_EQ(threads[i].tid, state.target_id);
		EXPECT_WORK(i + 1, state.counts[0].value);
		EXPECT_EQ(i == 0, state.ended);
	}
}

TEST(process_set_with_inheritance_adds_later_threads_once)
{
	struct worker early, late;
	int fd;

	worker_create_thread(&early);
	fd = start_on_process(0, PERFCTR_SET_INHERIT);
	worker_create_thread(&late);
	worker_run(&early, 1);
	worker_run(&late, 2);
	work(4);
	EXPECT_WORK(7, set_value(fd));
	EXPECT_EQ(0, set_count(fd).status);
}

TEST(thread_that_is_gone_gives_esrch)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct worker child;

	worker_fork(&child);
	worker_finish(&child);
	config.pid = child.tid;
	EXPECT_REFUSED(ESRCH, NO_THREAD, &config);
	config.target = PERFCTR_TARGET_PROCESS;
	EXPECT_REFUSED(ESRCH, NO_THREAD, &config);
	config.pid = -1;
	EXPECT_REFUSED(ESRCH, NO_THREAD, &config);
	EXPECT_ERRNO(ESRCH, ioctl(device_open(), VPERFCTR_CREAT, child.tid));
	EXPECT_ERRNO(ESRCH, ioctl(device_open(), VPERFCTR_OPEN, child.tid));
	EXPECT_ERRNO(ESRCH, ioctl(device_open(), VPERFCTR_CREAT, -1));
}

TEST(ids_are_in_the_callers_pid_namespace)
{
	struct perfctr_set_config config = config_of(work_event(), 1);
	struct vperfctr_control control = work_control();
	struct worker child;
	int set, state;

	config.pid = getpid();
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	IN_CHILD({
		worker_fork(&child);
		ASSERT_EQ(2, child.tid);
		set = set_start_work(2, 0);
		state = classic_start_on(2, &control);
		worker_run(&child, 2);
		EXPECT_WORK(2, set_value(set));
		EXPECT_WORK(2 * work_is_instructions(),
			    classic_sum(state).pmc[0]);
		EXPECT_EQ(2, set_state(set, 1).target_id);
		EXPECT_REFUSED(ESRCH, NO_THREAD, &config);
	});
}

TEST(owner_finds_and_reads_a_state_that_another_process_made)
{
	struct vperfctr_control control = work_control();
	pid_t owner = getpid();
	struct vperfctr *state;

	IN_CHILD(classic_start_on(owner, &control));
	work(2);
	state = vperfctr_open_mode(0);
	ASSERT_NE(NULL, state);
	EXPECT_EQ(1, vperfctr_is_running(state));
	EXPECT_LT(0, vperfctr_read_tsc(state));
	if (work_is_instructions())
		EXPECT_WORK(2, vperfctr_read_pmc(state, 0));
}

TEST_HARNESS_MAIN
