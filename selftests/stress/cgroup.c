// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdio.h>
#include <sys/stat.h>

#include "cgroup.h"
#include "chance.h"
#include "deeds.h"

#define TOP "/sys/fs/cgroup"

/* Children come before their parents. */
static const char *const paths[] = { TOP "/stress/a/b", TOP "/stress/a",
				     TOP "/stress/c", TOP "/stress", TOP };

#define NR_PATHS (sizeof(paths) / sizeof(*paths))

static const char *make_any(void)
{
	const char *path = paths[below(NR_PATHS)];

	for (unsigned int i = NR_PATHS; i-- && access(path, F_OK);)
		mkdir(paths[i], 0755);
	return path;
}

int cgroup_open_any(void)
{
	return open(make_any(), O_RDONLY | O_CLOEXEC);
}

void cgroup_move(pid_t process)
{
	char path[64];

	snprintf(path, sizeof(path), "%s/cgroup.procs", make_any());
	deed_note(DEED_CGROUP_MOVE, !file_write(path, "%d", process));
}

void cgroup_remove_any(void)
{
	rmdir(paths[below(NR_PATHS - 1)]);
}

void cgroup_remove_all(void)
{
	for (unsigned int i = 0; i < NR_PATHS - 1; i++)
		rmdir(paths[i]);
}
