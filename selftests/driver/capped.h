/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef SELFTESTS_DRIVER_CAPPED_H
#define SELFTESTS_DRIVER_CAPPED_H

#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "support.h"

#define MEGABYTE (1 << 20)

static char cgroup[64];

static inline const char *cgroup_file(const char *name)
{
	static char path[128];

	snprintf(path, sizeof(path), "%s/%s", cgroup, name);
	return path;
}

/* Moves the caller to a new cgroup that may have so much memory. */
static inline void cap_memory(long long bytes)
{
	/* Or a thread's stack would be charged a huge page now and then. */
	MUST(!prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	MUST(!mount("cgroup2", "/sys/fs/cgroup", "cgroup2", 0, NULL) ||
	     errno == EBUSY);
	MUST(!file_write("/sys/fs/cgroup/cgroup.subtree_control", "+memory"));
	snprintf(cgroup, sizeof(cgroup), "/sys/fs/cgroup/capped-%d", getpid());
	MUST(!mkdir(cgroup, 0755));
	MUST(!file_write(cgroup_file("memory.max"), "%lld", bytes));
	MUST(!file_write(cgroup_file("cgroup.procs"), "0"));
}

static inline long long charged_memory(void)
{
	return file_number(cgroup_file("memory.current"));
}

#endif
