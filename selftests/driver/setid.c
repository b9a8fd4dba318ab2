// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counting ends at an exec that gains privilege. */
#include <linux/capability.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "kselftest_harness.h"
#include "support.h"

#define PROGRAM "/tmp/privileged-work"
#define SUID_DUMPABLE "/proc/sys/fs/suid_dumpable"

FIXTURE(exec){};

FIXTURE_VARIANT(exec)
{
	mode_t mode;
	bool has_capability;
	int suid_dumpable;
};

FIXTURE_VARIANT_ADD(exec, setuid){ 04755, false, 0 };
FIXTURE_VARIANT_ADD(exec, setuid_dumpable){ 04755, false, 1 };
FIXTURE_VARIANT_ADD(exec, setgid_dumpable){ 02755, false, 1 };
FIXTURE_VARIANT_ADD(exec, capability){ 0755, true, 0 };
FIXTURE_VARIANT_ADD(exec, capability_dumpable){ 0755, true, 1 };
FIXTURE_VARIANT_ADD(exec, unreadable){ 0711, false, 0 };

FIXTURE_SETUP(exec)
{
	struct vfs_cap_data capability = {
		.magic_etc = VFS_CAP_REVISION_2 | VFS_CAP_FLAGS_EFFECTIVE,
		.data[0].permitted = CAP_TO_MASK(CAP_NET_RAW),
	};
	int from = open(WORK_PROGRAM, O_RDONLY), to = creat(PROGRAM, 0700);

	ASSERT_LT(0, sendfile(to, from, NULL, INT32_MAX));
	ASSERT_EQ(0, fchmod(to, variant->mode));
	if (variant->has_capability)
		ASSERT_EQ(0, fsetxattr(to, "security.capability", &capability,
				       sizeof(capability), 0));
	close(to);
	ASSERT_EQ(0, file_write(SUID_DUMPABLE, "%d", variant->suid_dumpable));
	become_user(USER_ID);
}

FIXTURE_TEARDOWN_PARENT(exec)
{
	file_write(SUID_DUMPABLE, "0");
	unlink(PROGRAM);
}

TEST_F(exec, set_and_classic_state_stop_and_say_why)
{
	struct vperfctr_control control = work_control();
	struct launch child = launch_prepare(PROGRAM, 4);
	int set, state;

	trace_and_stop(child.pid);
	set = set_start_work(child.pid, 0);
	state = classic_start_on(child.pid, &control);
	untrace(child.pid);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(1, set_value(set));
	EXPECT_EQ(PERFCTR_STATUS_CUT, set_count(set).status);
	EXPECT_WORK(work_is_instructions(), classic_sum(state).pmc[0]);
	EXPECT_EQ(PERFCTR_STATUS_CUT, ioctl(state, VPERFCTR_READ_STATUS));
}

TEST_F(exec, set_that_starts_on_exec_counts_nothing)
{
	struct launch child = launch_prepare(PROGRAM, 4);
	int fd;

	trace_and_stop(child.pid);
	fd = set_start_work(child.pid, PERFCTR_SET_START_ON_EXEC);
	untrace(child.pid);
	ASSERT_EQ(0, launch_run(child));
	EXPECT_WORK(0, set_value(fd));
	EXPECT_EQ(PERFCTR_STATUS_CUT, set_count(fd).status);
}

TEST_F(exec, inheriting_child_leaves_the_count)
{
	int fd = set_start_work(0, PERFCTR_SET_INHERIT);

	ASSERT_EQ(0, launch_run(launch_prepare(PROGRAM, 4)));
	EXPECT_WORK(1, set_value(fd));
	EXPECT_EQ(PERFCTR_STATUS_CUT, set_count(fd).status);
}

TEST_HARNESS_MAIN
