// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * PTRACE_DETACH needs a stopped tracee, and a stop makes some of its system
 * calls fail with EINTR. But a tracer that exits lets go without one, and the
 * module accepts any thread of the tracer's process. So a thread seizes the
 * target, waits while the set is opened, and exits.
 */
#include "attach.h"

#include <errno.h>
#include <perfctr/set.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "lib/util/process_status.h"
#include "sysfile.h"

struct tracer {
	pthread_barrier_t step;
	pid_t target;
	pid_t self;
	int error;
};

static void *trace(void *data)
{
	struct tracer *tracer = data;

	tracer->self = gettid();
	if (ptrace(PTRACE_SEIZE, tracer->target, NULL, NULL))
		tracer->error = errno;
	pthread_barrier_wait(&tracer->step);
	pthread_barrier_wait(&tracer->step);
	return NULL;
}

static int explain(pid_t pid, int error)
{
	int scope = sysfile_number("/proc/sys/kernel/yama/ptrace_scope", 0);
	int other = process_status_number(pid, "TracerPid", 10);

	if (error != EPERM)
		return perfctr_error_set(error, "cannot attach to %d: %s", pid,
					 strerror(error));
	if (other)
		return perfctr_error_set(
			error,
			"cannot attach to %d: process %d is tracing it; detach that, or run as root",
			pid, other);
	if (scope && process_status_number(pid, "Uid", 10) == getuid())
		return perfctr_error_set(
			error,
			"cannot attach to %d: kernel.yama.ptrace_scope is %d; start the program under perfctr, or run as root",
			pid, scope);
	return perfctr_error_set(
		error,
		"cannot attach to %d: you may not trace it, as it is another user's or privileged; run as root, or with CAP_PERFMON",
		pid);
}

int attach_call(pid_t pid, int (*open_set)(void *data), void *data)
{
	struct tracer tracer = { .target = pid };
	int result = open_set(data), error = errno;
	pthread_t thread;

	if (!result ||
	    perfctr_error_refusal()->reason != PERFCTR_REASON_NOT_TRACER)
		return result ? -error : 0;

	pthread_barrier_init(&tracer.step, NULL, 2);
	error = pthread_create(&thread, NULL, trace, &tracer);
	if (!error) {
		pthread_barrier_wait(&tracer.step);
		errno = tracer.error;
		result = errno ? explain(pid, errno) : open_set(data);
		error = errno;
		pthread_barrier_wait(&tracer.step);
		pthread_join(thread, NULL);
		/* The join returns before the kernel has let the tracee go. */
		while (!tgkill(getpid(), tracer.self, 0))
			sched_yield();
	} else {
		errno = error;
		perfctr_error_set(error, "cannot attach to %d: %m", pid);
	}
	pthread_barrier_destroy(&tracer.step);
	return result ? -error : 0;
}
