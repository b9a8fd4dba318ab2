// SPDX-License-Identifier: LGPL-2.1-or-later
/* Descriptors open the door no wider than sets do. */
#include <linux/capability.h>
#include <linux/perfctr_perf.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "support.h"

static int try_as(pid_t caller, struct perf_event_attr attr, pid_t pid, int cpu)
{
	return perfctr_perf_open(&(struct perfctr_perf_call){
		&attr, pid, cpu, .group_fd = -1, .caller = caller });
}

static struct perf_event_attr with_kernel(void)
{
	struct perf_event_attr attr = FAULTS();

	attr.exclude_kernel = 0;
	return attr;
}

/* A child that has run @step, and then sleeps. */
#define CHILD_AFTER(step)                                 \
	({                                                \
		pid_t pid_ = fork();                      \
                                                          \
		if (!pid_) {                              \
			step;                             \
			prctl(PR_SET_PDEATHSIG, SIGKILL); \
			raise(SIGSTOP);                   \
			_exit(0);                         \
		}                                         \
		waitpid(pid_, NULL, WUNTRACED);           \
		pid_;                                     \
	})

TEST(user_is_refused_as_perf_would)
{
	struct perf_event_attr other = FAULTS();

	become_user(USER_ID);
	EXPECT_ERRNO(EACCES, descriptor_try(with_kernel(), 0, -1, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), -1, 0, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), 1, -1, -1));
	for (other.type = PERF_TYPE_TRACEPOINT;
	     other.type <= PERF_TYPE_BREAKPOINT;
	     other.type += PERF_TYPE_BREAKPOINT - PERF_TYPE_TRACEPOINT)
		EXPECT_ERRNO(EACCES, descriptor_try(other, 0, -1, -1));
	EXPECT_ERRNO(EACCES,
		     descriptor_try(ATTR(SOFTWARE, SW_BPF_OUTPUT), 0, -1, -1));
	EXPECT_ERRNO(EOPNOTSUPP,
		     descriptor_try(FAULTS(.sample_period = 1,
					   .sample_type = PERF_SAMPLE_ADDR),
				    0, -1, -1));
	EXPECT_ERRNO(EOPNOTSUPP, descriptor_try(FAULTS(.mmap = 1), 0, -1, -1));
}

TEST(only_a_child_that_is_still_the_callers_own_may_be_counted)
{
	pid_t others = CHILD_AFTER(become_user(OTHER_USER_ID));
	pid_t capable = CHILD_AFTER(become_user_with(USER_ID, CAP_KILL));
	pid_t own, hidden, another_program;

	become_user(USER_ID);
	own = CHILD_AFTER();
	hidden = CHILD_AFTER(prctl(PR_SET_DUMPABLE, 0));
	another_program =
		CHILD_AFTER(execlp("sh", "sh", "-c", "kill -STOP $$", NULL));
	EXPECT_LE(0, descriptor_try(FAULTS(), own, -1, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), others, -1, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), capable, -1, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), hidden, -1, -1));
	EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), another_program, -1, -1));
	IN_CHILD(EXPECT_ERRNO(EACCES, descriptor_try(FAULTS(), own, -1, -1)));
	kill(another_program, SIGKILL);
	kill(capable, SIGKILL);
}

TEST(only_its_tracer_asks_in_a_threads_name)
{
	struct worker worker;

	become_user(USER_ID);
	worker_fork(&worker);
	EXPECT_ERRNO(EACCES, try_as(worker.tid, FAULTS(), 0, -1));
	EXPECT_ERRNO(EPERM, perfctr_perf_switch(worker.tid, 0));
	trace_and_stop(worker.tid);
	EXPECT_LE(0, try_as(worker.tid, FAULTS(), 0, -1));
	EXPECT_EQ(0, perfctr_perf_switch(worker.tid, 0));
	/* The thread could not count its tracer. */
	EXPECT_ERRNO(EACCES, try_as(worker.tid, FAULTS(), getpid(), -1));
	untrace(worker.tid);
	worker_finish(&worker);
}

TEST(root_lends_no_privilege_to_the_thread_that_it_asks_for)
{
	pid_t user = CHILD_AFTER(become_user(USER_ID)), root = CHILD_AFTER();
	pid_t contained = CHILD_AFTER(MUST(!unshare(CLONE_NEWUSER)));

	EXPECT_LE(0, try_as(user, FAULTS(), 0, -1));
	EXPECT_ERRNO(EACCES, try_as(user, with_kernel(), 0, -1));
	EXPECT_ERRNO(EACCES, try_as(user, FAULTS(), -1, 0));
	EXPECT_ERRNO(EACCES, try_as(user, FAULTS(), root, -1));
	EXPECT_ERRNO(EACCES, try_as(contained, with_kernel(), 0, -1));
	EXPECT_LE(0, try_as(root, with_kernel(), 0, -1));
}

TEST(reserved_fields_must_be_zero)
{
	const struct perfctr_perf_open good = { .event = SOFTWARE(PAGE_FAULTS),
						.cpu = -1,
						.group_fd = -1 };
	struct perfctr_perf_open bad[] = { good, good, good, good };
	int device = device_open();

	bad[0]._reserved[1] = 1;
	bad[1].event._reserved[0] = 1;
	bad[2].flags = 1U << 31;
	bad[3].read_format = 1U << 31;
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_ERRNO(EINVAL, ioctl(device, PERFCTR_PERF_OPEN, &bad[i]));
	bad[0] = good;
	EXPECT_LE(0, ioctl(device, PERFCTR_PERF_OPEN, &bad[0]));
}

TEST(ring_comes_out_of_the_users_allowance)
{
	size_t size = file_number(PARAMETER("max_ring_kb")) * 2048;

	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, getpagesize() + size, PROT_READ, MAP_SHARED,
		       descriptor_open(FAULTS(), -1), 0));
	EXPECT_EQ(EPERM, errno);
}

TEST_HARNESS_MAIN
