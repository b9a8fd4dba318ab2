/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A few cgroups that come and go under everyone's feet. Only root can change them. */
#ifndef SELFTESTS_STRESS_CGROUP_H
#define SELFTESTS_STRESS_CGROUP_H

#include <sys/types.h>

/* Returns the directory of one, which it makes if need be, or -1. */
int cgroup_open_any(void);
/* Moves a process, or with 0 the caller's, to one. */
void cgroup_move(pid_t process);
/* Removes one, if that is empty. */
void cgroup_remove_any(void);
void cgroup_remove_all(void);

#endif
