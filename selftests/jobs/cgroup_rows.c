// SPDX-License-Identifier: LGPL-2.1-or-later
/* The ioctls for cgroups, as root. */
#include <fcntl.h>
#include <perfctr/set.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"

#define TOP "/sys/fs/cgroup"

static struct perfctr_set *open_cpus(unsigned int flags)
{
	return perfctr_set_open(
		"page-faults",
		&(struct perfctr_set_options){
			.size = sizeof(struct perfctr_set_options),
			.target = PERFCTR_TARGET_CPUS,
			.flags = flags });
}

static int call(const struct perfctr_set *set, unsigned long command,
		long argument)
{
	int result = ioctl(perfctr_set_fd(set), command, argument);

	return result < 0 ? -errno : result;
}

TEST(rows_are_added_dropped_and_used_again)
{
	struct perfctr_set *set = open_cpus(PERFCTR_SET_BY_CGROUP);
	struct perfctr_set_rows table = { .room = 0 };
	int top = open(TOP, O_RDONLY), inner;

	ASSERT_NE(NULL, set);
	mkdir(TOP "/rows", 0755);
	inner = open(TOP "/rows", O_RDONLY);
	EXPECT_EQ(1, call(set, PERFCTR_SET_ADD_CGROUP, top));
	EXPECT_EQ(-EEXIST, call(set, PERFCTR_SET_ADD_CGROUP, top));
	EXPECT_EQ(2, call(set, PERFCTR_SET_ADD_CGROUP, inner));
	EXPECT_EQ(2, call(set, PERFCTR_SET_CGROUP_ROWS, (long)&table));
	EXPECT_EQ(0, call(set, PERFCTR_SET_DROP_CGROUP, 1));
	EXPECT_EQ(-ENOENT, call(set, PERFCTR_SET_DROP_CGROUP, 1));
	EXPECT_EQ(1, call(set, PERFCTR_SET_ADD_CGROUP, top));
	EXPECT_EQ(-EBADF,
		  call(set, PERFCTR_SET_ADD_CGROUP, open("/", O_RDONLY)));
	EXPECT_EQ(0, rmdir(TOP "/rows"));
}

TEST(only_such_a_set_and_only_with_privilege)
{
	struct perfctr_set *set = open_cpus(PERFCTR_SET_BY_CGROUP);
	const struct perfctr_set_options thread = {
		.size = sizeof(thread), .flags = PERFCTR_SET_BY_CGROUP
	};
	int top = open(TOP, O_RDONLY);

	EXPECT_EQ(-EINVAL, call(open_cpus(0), PERFCTR_SET_ADD_CGROUP, top));
	EXPECT_EQ(NULL, perfctr_set_open("page-faults", &thread));
	ASSERT_EQ(0, setuid(1000));
	EXPECT_EQ(-EPERM, call(set, PERFCTR_SET_ADD_CGROUP, top));
}

TEST(depth_has_a_limit)
{
	struct perfctr_set *set = open_cpus(PERFCTR_SET_BY_CGROUP);
	char path[256] = TOP;

	for (int depth = 0; depth <= PERFCTR_MAX_CGROUP_DEPTH; depth++) {
		EXPECT_EQ(depth < PERFCTR_MAX_CGROUP_DEPTH ? depth + 1 : -ELOOP,
			  call(set, PERFCTR_SET_ADD_CGROUP,
			       open(path, O_RDONLY)));
		mkdir(strcat(path, "/d"), 0755);
	}
	while (strcmp(path, TOP) && !rmdir(path))
		*strrchr(path, '/') = '\0';
}

TEST_HARNESS_MAIN
