// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the classic calls add to the ioctls. */
#include <fcntl.h>
#include <libperfctr.h>
#include <pthread.h>
#include <sys/ptrace.h>

#include "examples/classic_event.h"
#include "expect.h"
#include "selftests/common/guest.h"
#include "selftests/common/loop.h"

FIXTURE(handle)
{
	struct vperfctr *counters;
	struct vperfctr_control control;
};

FIXTURE_SETUP(handle)
{
	struct perfctr_info info;

	self->counters = vperfctr_open();
	ASSERT_NE(NULL, self->counters);
	ASSERT_EQ(0, vperfctr_info(self->counters, &info));
	EXPECT_EQ(0, vperfctr_is_running(self->counters));
	count_instructions(&self->control.cpu_control, &info);
	ASSERT_EQ(0, vperfctr_control(self->counters, &self->control));
}

FIXTURE_TEARDOWN(handle)
{
	vperfctr_close(self->counters);
}

TEST_F(handle, page_reads_lie_between_kernel_reads)
{
	struct perfctr_sum_ctrs before, middle, after;
	unsigned long long tsc, pmc;

	loop_instructions(1000000);
	ASSERT_EQ(0, vperfctr_read_state(self->counters, &before, NULL));
	ASSERT_EQ(0, vperfctr_read_ctrs(self->counters, &middle));
	tsc = vperfctr_read_tsc(self->counters);
	pmc = vperfctr_read_pmc(self->counters, 0);
	ASSERT_EQ(0, vperfctr_read_state(self->counters, &after, NULL));
	EXPECT_GT(before.tsc, 0);
	EXPECT_BETWEEN(before.tsc, middle.tsc, tsc);
	EXPECT_LE(tsc, after.tsc);
	EXPECT_BETWEEN(before.pmc[0], pmc, after.pmc[0]);
	if (self->control.cpu_control.nractrs)
		EXPECT_BETWEEN(before.pmc[0] + 1, middle.pmc[0], pmc - 1);
}

TEST_F(handle, unused_slot_is_zero_and_not_the_tsc)
{
	EXPECT_EQ(0, vperfctr_read_pmc(self->counters,
				       self->control.cpu_control.nractrs));
	EXPECT_EQ(~0ULL, vperfctr_read_pmc(self->counters, 18));
	EXPECT_EQ(EINVAL, errno);
}

TEST_F(handle, stop_keeps_the_sums)
{
	struct perfctr_sum_ctrs sum;
	unsigned long long tsc;

	EXPECT_EQ(1, vperfctr_is_running(self->counters));
	ASSERT_EQ(0, vperfctr_stop(self->counters));
	EXPECT_EQ(0, vperfctr_is_running(self->counters));
	tsc = vperfctr_read_tsc(self->counters);
	loop_instructions(1000000);
	ASSERT_EQ(0, vperfctr_read_ctrs(self->counters, &sum));
	EXPECT_GT(tsc, 0);
	EXPECT_EQ(tsc, sum.tsc);
}

TEST_F(handle, second_create_fails_but_mode_0_shares_the_state)
{
	struct vperfctr *again;

	EXPECT_REFUSED(vperfctr_open(), EEXIST, "vperfctr_open_mode(0)");
	EXPECT_REFUSED(vperfctr_open_mode(1), EINVAL, "mode 1");
	again = vperfctr_open_mode(0);
	ASSERT_NE(NULL, again);
	EXPECT_EQ(1, vperfctr_is_running(again));
	EXPECT_EQ(0, vperfctr_unlink(again));
	EXPECT_EQ(0, vperfctr_is_running(self->counters));
	vperfctr_close(again);
}

static void *read_elsewhere(void *counters)
{
	struct perfctr_sum_ctrs sum;

	return vperfctr_read_ctrs(counters, &sum) == -1 && errno == ESRCH &&
			       sum.tsc == ~0ULL &&
			       vperfctr_read_tsc(counters) == ~0ULL ?
		       counters :
		       NULL;
}

TEST_F(handle, sibling_gets_an_error_and_all_ones)
{
	pthread_t sibling;
	void *refused;

	ASSERT_EQ(0, pthread_create(&sibling, NULL, read_elsewhere,
				    self->counters));
	pthread_join(sibling, &refused);
	EXPECT_NE(NULL, refused);
}

TEST(empty_handle_tells_of_the_machine_and_closes_on_exec)
{
	int fd = _vperfctr_open(0);
	struct perfctr_cpus_info *cpus = perfctr_cpus_info(fd);
	struct perfctr_info info;

	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	ASSERT_NE(NULL, cpus);
	EXPECT_EQ((1U << guest_nr_cpus()) - 1, cpus->cpus->mask[0]);
	EXPECT_EQ(0, cpus->cpus_forbidden->mask[0]);
	free(cpus);
	ASSERT_EQ(0, perfctr_get_info(&info));
	EXPECT_EQ(0x05020501, info.abi_version);
	/* The emulated Cortex-A57 has six counters and the cycle counter. */
	EXPECT_EQ(guest_has_pmu() ? 7 : 0, perfctr_info_nrctrs(&info));
	EXPECT_EQ(NULL, vperfctr_open_mode(0));
}

TEST(only_major_versions_must_match)
{
	int fd = _vperfctr_open(0);

	EXPECT_EQ(0, _perfctr_abi_check_fd(fd, 0x05ff05ff));
	EXPECT_EQ(-1, _perfctr_abi_check_fd(fd, 0x06000501));
	EXPECT_EQ(EPROTO, errno);
}

TEST(remote_open_keeps_the_drivers_errno)
{
	EXPECT_REFUSED(rvperfctr_open(1), ESRCH, "ptrace");
}

TEST(remote_handle_counts_a_tracee_and_keeps_the_sums_after_a_stop)
{
	struct vperfctr_control control = { 0 }, seen;
	struct perfctr_sum_ctrs counted, stopped;
	struct rvperfctr *remote;
	struct perfctr_info info;
	pid_t child = fork();

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		for (;; loop_instructions(1000000))
			raise(SIGSTOP);
	}
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	remote = rvperfctr_open(child);
	ASSERT_NE(NULL, remote);
	EXPECT_EQ(child, rvperfctr_pid(remote));
	ASSERT_EQ(0, rvperfctr_info(remote, &info));
	count_instructions(&control.cpu_control, &info);
	ASSERT_EQ(0, rvperfctr_control(remote, &control));

	ptrace(PTRACE_CONT, child, NULL, NULL);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	ASSERT_EQ(0, rvperfctr_read_state(remote, &counted, &seen));
	EXPECT_EQ(0, memcmp(&control, &seen, sizeof(seen)));
	EXPECT_GT(counted.tsc, 0);
	if (guest_is_exact())
		EXPECT_BETWEEN(1000000, counted.pmc[0], 1001000);

	ASSERT_EQ(0, rvperfctr_stop(remote));
	ptrace(PTRACE_CONT, child, NULL, NULL);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	ASSERT_EQ(0, rvperfctr_read_ctrs(remote, &stopped));
	EXPECT_EQ(counted.tsc, stopped.tsc);
	rvperfctr_close(remote);
	kill(child, SIGKILL);
}

TEST_HARNESS_MAIN
