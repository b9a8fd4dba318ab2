// SPDX-License-Identifier: LGPL-2.1-or-later
#include <pthread.h>
#include <stdbool.h>

#include "lib/util/error.h"
#include "signals.h"

/* Programs mostly count up from SIGRTMIN, or down from SIGRTMAX. */
#define FIRST_CHOICE 4

static struct loan {
	unsigned int borrowers;
	struct sigaction before;
} loans[NSIG];

static pthread_mutex_t loan_lock = PTHREAD_MUTEX_INITIALIZER;

/* The thread that held it at the fork does not exist in the child. */
static void free_lock(void)
{
	pthread_mutex_init(&loan_lock, NULL);
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, free_lock);
}

static struct sigaction action_of(int signo)
{
	struct sigaction action = { .sa_handler = SIG_ERR };

	sigaction(signo, NULL, &action);
	return action;
}

/* A program that blocks a signal may be waiting for it, so that comes last. */
static int choose(perfctr_handler_fn *handler)
{
	int i, count = SIGRTMAX - SIGRTMIN + 1, last_resort = 0;
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (i = 0; i < count; i++) {
		int signo = SIGRTMIN + (FIRST_CHOICE + i) % count;
		struct sigaction action = action_of(signo);

		if (action.sa_handler != SIG_DFL &&
		    action.sa_sigaction != handler)
			continue;
		if (!sigismember(&blocked, signo))
			return signo;
		last_resort = last_resort ?: signo;
	}
	if (last_resort)
		return last_resort;
	return error_explain(
		EBUSY,
		"cannot call back at a threshold: the program handles or ignores every real-time signal; leave one at its default");
}

static int take(int signo, perfctr_handler_fn *handler)
{
	const struct sigaction ours = {
		.sa_sigaction = handler,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	struct sigaction before = action_of(signo);

	if (before.sa_sigaction != handler) {
		if (before.sa_handler != SIG_DFL &&
		    before.sa_handler != SIG_IGN)
			return error_explain(
				EBUSY,
				"bad options: the program has a handler for overflow_signal %d; name another signal, or 0 for any free one",
				signo);
		loans[signo].before = before;
		sigaction(signo, &ours, NULL);
	}
	loans[signo].borrowers++;
	return signo;
}

int perfctr_signal_borrow(int signo, perfctr_handler_fn *handler)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	if (signo && (signo < SIGRTMIN || signo > SIGRTMAX))
		return error_explain(
			EINVAL,
			"bad options: overflow_signal %d is not a real-time signal; use one from %d to %d",
			signo, SIGRTMIN, SIGRTMAX);
	pthread_mutex_lock(&loan_lock);
	if (!signo)
		signo = choose(handler);
	if (signo > 0)
		signo = take(signo, handler);
	pthread_mutex_unlock(&loan_lock);
	return signo;
}

void perfctr_signal_return(int signo, perfctr_handler_fn *handler)
{
	struct loan *loan = &loans[signo];

	pthread_mutex_lock(&loan_lock);
	if (!--loan->borrowers && action_of(signo).sa_sigaction == handler) {
		/* This drops any that is still queued, which would be fatal. */
		signal(signo, SIG_IGN);
		sigaction(signo, &loan->before, NULL);
	}
	pthread_mutex_unlock(&loan_lock);
}

void perfctr_signal_pass_on(int signo)
{
	if (loans[signo].before.sa_handler == SIG_IGN)
		return;
	signal(signo, SIG_DFL);
	raise(signo);
}
