// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps signals and cancellation away from a thread while it locks or allocates. */
#include <errno.h>

#include "tracer.h"

void tracer_hold(struct tracer_hold *hold)
{
	/* Blocked, these would kill where the program meant to handle them. */
	static const int faults[] = { SIGBUS, SIGFPE,  SIGILL,
				      SIGSYS, SIGSEGV, SIGTRAP };
	sigset_t blocked;

	hold->saved_errno = errno;
	if (!tracer_local.held) {
		sigfillset(&blocked);
		for (size_t i = 0; i < sizeof(faults) / sizeof(*faults); i++)
			sigdelset(&blocked, faults[i]);
		pthread_sigmask(SIG_BLOCK, &blocked, &hold->signals);
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE,
				       &hold->cancel_state);
	}
	tracer_local.held++;
}

void tracer_release(const struct tracer_hold *hold)
{
	errno = hold->saved_errno;
	if (--tracer_local.held)
		return;
	pthread_setcancelstate(hold->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &hold->signals, NULL);
}

void perfctr_tracer_warn(const char *message)
{
	struct tracer_hold hold;

	tracer_hold(&hold);
	tracer_warn("%s", message);
	tracer_release(&hold);
}
