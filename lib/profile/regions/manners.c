// SPDX-License-Identifier: LGPL-2.1-or-later
/* Working inside a program whose signals, standard error and children are its own. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder.h"

#define ASIDE_STACK_SIZE (1024 * 1024)

void recorder_hold(struct recorder_hold *hold)
{
	/* Blocked, these would kill where the program meant to handle them. */
	static const int faults[] = { SIGBUS, SIGFPE,  SIGILL,
				      SIGSYS, SIGSEGV, SIGTRAP };
	sigset_t blocked;

	hold->saved_errno = errno;
	if (!recorder_local.held) {
		sigfillset(&blocked);
		for (size_t i = 0; i < sizeof(faults) / sizeof(*faults); i++)
			sigdelset(&blocked, faults[i]);
		pthread_sigmask(SIG_BLOCK, &blocked, &hold->signals);
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE,
				       &hold->cancel_state);
	}
	recorder_local.held++;
}

void recorder_release(const struct recorder_hold *hold)
{
	errno = hold->saved_errno;
	if (--recorder_local.held)
		return;
	pthread_setcancelstate(hold->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &hold->signals, NULL);
}

void perfctr_recorder_warn(const char *message)
{
	struct recorder_hold hold;

	recorder_hold(&hold);
	recorder_warn("%s", message);
	recorder_release(&hold);
}

int recorder_run_aside(int (*function)(void *), void *data, int clone_flags)
{
	char *stack = mmap(NULL, ASIDE_STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	int status, result;
	pid_t pid;

	if (stack == MAP_FAILED)
		return errno;
	/* With no signal at its exit, wait() passes over it. */
	pid = clone(function, stack + ASIDE_STACK_SIZE,
		    CLONE_VM | CLONE_VFORK | clone_flags, data);
	if (pid < 0 || waitpid(pid, &status, __WCLONE) < 0)
		result = errno;
	else
		result = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	munmap(stack, ASIDE_STACK_SIZE);
	return result;
}
