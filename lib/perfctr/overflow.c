// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns overflow signals into callbacks. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <ucontext.h>
#include <unistd.h>

#include "device.h"
#include "set.h"
#include "signals.h"

/* What a listener's id is when it is not that of a set. */
enum {
	UNUSED = 0,
	RESERVED = -1,
	OPENING = -2
};

/* Reused but never freed, so that a handler can walk the list with no lock. */
struct perfctr_listener {
	struct perfctr_listener *next;
	atomic_int id;
	atomic_int handlers;
	_Atomic pid_t thread;
	pid_t process;
	int signo;
	struct perfctr_set *set;
	perfctr_overflow_fn *callback;
	void *data;
};

static struct perfctr_listener *_Atomic listeners;

static void *interrupted_pc(const ucontext_t *context)
{
#if defined(__aarch64__)
	return (void *)context->uc_mcontext.pc;
#elif defined(__x86_64__)
	return (void *)context->uc_mcontext.gregs[REG_RIP];
#else
	return (void *)context->uc_mcontext.gregs[REG_EIP];
#endif
}

static struct perfctr_listener *find_listener(int id)
{
	struct perfctr_listener *listener;

	for (listener = listeners; listener; listener = listener->next) {
		/* The signal can come before a sibling has learnt the id. */
		while (listener->id == OPENING && listener->thread == gettid())
			sched_yield();
		if (listener->id == id)
			break;
	}
	return listener;
}

/*
 * glibc's oldest cleanup handlers, which it no longer declares, are the only ones
 * that run when a callback leaves by siglongjmp().
 */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer,
			   void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static void finish_delivery(void *data)
{
	struct perfctr_listener *listener = data;

	if (listener->id > 0)
		ioctl(listener->set->fd, PERFCTR_SET_REARM, 0);
	listener->handlers--;
}

static void deliver(struct perfctr_listener *listener, int id, uint32_t events,
		    void *pc)
{
	struct _pthread_cleanup_buffer cleanup;

	/* Races with perfctr_overflow_stop() in a sibling: one sees the other. */
	listener->handlers++;
	if (listener->id != id) {
		listener->handlers--;
		return;
	}
	_pthread_cleanup_push(&cleanup, finish_delivery, listener);
	for (; events; events &= events - 1)
		listener->callback(listener->set, __builtin_ctz(events), pc,
				   listener->data);
	_pthread_cleanup_pop(&cleanup, 1);
}

static void on_signal(int signo, siginfo_t *info, void *context)
{
	struct perfctr_listener *listener;
	int id = info->si_errno, saved = errno;

	if (info->si_code != SI_PMC_OVF) {
		perfctr_signal_pass_on(signo);
		return;
	}
	if (id <= 0)
		return;
	listener = find_listener(id);
	if (listener)
		deliver(listener, id, info->si_pmc_ovf_mask,
			interrupted_pc(context));
	errno = saved;
}

static struct perfctr_listener *reserve_listener(void)
{
	struct perfctr_listener *listener;

	for (listener = listeners; listener; listener = listener->next) {
		int unused = UNUSED;

		if (!listener->handlers &&
		    atomic_compare_exchange_strong(&listener->id, &unused,
						   RESERVED))
			return listener;
	}
	listener = calloc(1, sizeof(*listener));
	if (!listener)
		return NULL;
	listener->id = RESERVED;
	listener->next = listeners;
	while (!atomic_compare_exchange_weak(&listeners, &listener->next,
					     listener))
		;
	return listener;
}

int perfctr_overflow_start(struct perfctr_set *set,
			   struct perfctr_set_config *config,
			   const char *const *names,
			   const struct perfctr_set_options *options)
{
	struct perfctr_listener *listener;
	sigset_t all, before;
	int id, signo;

	if (!options->overflow)
		return error_explain(
			EINVAL,
			"bad options: a period has nowhere to report; give an overflow callback or a ring");
	signo = perfctr_signal_borrow(options->overflow_signal, on_signal);
	if (signo < 0)
		return signo;
	listener = reserve_listener();
	if (!listener) {
		perfctr_signal_return(signo, on_signal);
		return error_explain(ENOMEM,
				     "cannot open a set: out of memory");
	}
	config->signo = signo;
	listener->signo = signo;
	listener->thread = config->pid ? (pid_t)config->pid : gettid();
	listener->process = getpid();
	listener->set = set;
	listener->callback = options->overflow;
	listener->data = options->overflow_data;
	set->listener = listener;

	/* A handler on this thread would wait for ever for the id. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	listener->id = OPENING;
	id = perfctr_set_start(set, config, names);
	listener->id = id < 0 ? RESERVED : id;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return id;
}

void perfctr_overflow_stop(struct perfctr_set *set)
{
	struct perfctr_listener *listener = set->listener;

	listener->id = RESERVED;
	/* Only a sibling can be in a callback now. */
	while (listener->handlers && listener->thread != gettid() &&
	       listener->process == getpid())
		sched_yield();
	perfctr_signal_return(listener->signo, on_signal);
	listener->id = UNUSED;
}
