// SPDX-License-Identifier: LGPL-2.1-or-later
/* A short-lived process that the program, with its wait() and SIGCHLD, never sees. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "tracer.h"

#define HELPER_STACK_SIZE (1024 * 1024)

int run_in_helper(int (*function)(void *), void *data, int clone_flags)
{
	char *stack = mmap(NULL, HELPER_STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	int status, result;
	pid_t pid;

	if (stack == MAP_FAILED)
		return -errno;
	/* With no signal at its exit, wait() passes over it. */
	pid = clone(function, stack + HELPER_STACK_SIZE,
		    CLONE_VM | CLONE_VFORK | clone_flags, data);
	if (pid < 0 || waitpid(pid, &status, __WCLONE) < 0)
		result = -errno;
	else
		result = WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
	munmap(stack, HELPER_STACK_SIZE);
	return result;
}
