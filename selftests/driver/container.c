// SPDX-License-Identifier: LGPL-2.1-or-later
/* A process with nothing but the device counts itself. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "support.h"

#define NAMESPACES                                                  \
	(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWUTS | \
	 CLONE_NEWCGROUP)

/* There is no /proc and no /sys afterwards. */
static void keep_only_the_device(void)
{
	struct stat device;

	MUST(!stat(DEVICE, &device));
	MUST(!mount("none", "/tmp", "tmpfs", 0, NULL));
	MUST(!chroot("/tmp") && !chdir("/") && !mkdir("/dev", 0755));
	MUST(!mknod(DEVICE, S_IFCHR, device.st_rdev));
	MUST(!chown(DEVICE, 0, device.st_gid) && !chmod(DEVICE, 0660));
}

static void deny_perf_event_open(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	MUST(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

TEST(contained_process_counts_itself_on_the_fast_path)
{
	bool is_fast = work_is_instructions() && guest_can_follow_perf();
	struct vperfctr_control control = work_control();
	struct perfctr_set *set;
	struct vperfctr *state;
	pid_t child;

	ASSERT_EQ(0, unshare(NAMESPACES));
	IN_CHILD({
		keep_only_the_device();
		become_user(USER_ID);
		deny_perf_event_open();
		child = fork();
		if (!child)
			_exit(perf_open(PERF_TYPE_SOFTWARE, 0, 0, -1));
		EXPECT_EQ(128 + SIGSYS, exit_status(child));

		set = open_names(work_name());
		state = vperfctr_open();
		ASSERT_EQ(0, vperfctr_control(state, &control));
		work(3);
		EXPECT_WORK(3, first_value(set));
		EXPECT_EQ(is_fast, perfctr_set_is_fast(set));
		EXPECT_LT(0, vperfctr_read_tsc(state));
		if (work_is_instructions())
			EXPECT_WORK(3, vperfctr_read_pmc(state, 0));
	});
}

TEST_HARNESS_MAIN
