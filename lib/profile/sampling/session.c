// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program that samples itself: one recorder, and a thread that drains it. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "pause.h"
#include "recorder.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct perfctr_recorder *recorder;
static pthread_t drainer;
static int stop_fd;

static void *drain_until_stopped(void *unused)
{
	struct pollfd fds[] = {
		{ .fd = stop_fd, .events = POLLIN },
		{ .fd = perfctr_recorder_fd(recorder), .events = POLLIN },
	};

	recorder->ignored_tid = gettid();
	prctl(PR_SET_NAME, "perfctr-writer");
	do {
		poll(fds, 2, PERFCTR_RECORDER_DRAIN_MS);
		if (fds[1].revents & ~POLLIN)
			fds[1].fd = -1;
	} while (!fds[0].revents && !perfctr_recorder_drain(recorder));
	return unused;
}

/* The program's signals are for the program's threads. */
static int start_drainer(void)
{
	sigset_t all, before;

	stop_fd = eventfd(0, EFD_CLOEXEC);
	if (stop_fd < 0)
		return -1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(&drainer, NULL, drain_until_stopped, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!errno)
		return 0;
	close(stop_fd);
	return -1;
}

static int start_locked(const struct perfctr_sampling_options *options)
{
	if (recorder)
		return perfctr_error_set(
			EALREADY,
			"cannot start sampling: it has been started already; stop it first");
	recorder = perfctr_recorder_prepare(options);
	if (!recorder)
		return -1;
	if (perfctr_recorder_drain(recorder))
		goto free;
	if (perfctr_pause_connect(perfctr_recorder_fd(recorder)) ||
	    start_drainer()) {
		perfctr_error_set(errno, "cannot start sampling: %m");
		perfctr_pause_disconnect();
		goto free;
	}
	perfctr_recorder_begin(recorder);
	return 0;

free:
	perfctr_recorder_free(recorder);
	recorder = NULL;
	return -1;
}

static int stop_locked(unsigned int flags,
		       struct perfctr_sampling_summary *summary)
{
	int ret;

	if (!recorder)
		return perfctr_error_set(
			ESRCH,
			"cannot stop sampling: this process has not started it");
	perfctr_pause_disconnect();
	__atomic_store_n(&recorder->ring->paused, 1, __ATOMIC_RELAXED);
	eventfd_write(stop_fd, 1);
	pthread_join(drainer, NULL);
	close(stop_fd);
	ret = perfctr_recorder_close(recorder, flags, summary);
	recorder = NULL;
	return ret;
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* The file is the parent's. A child that is being sampled may still pause. */
static void forget_in_child(void)
{
	if (recorder) {
		if (!(recorder->flags & PERFCTR_SAMPLING_CHILDREN))
			perfctr_pause_disconnect();
		close(stop_fd);
		perfctr_recorder_free(recorder);
		recorder = NULL;
	}
	drop_lock();
}

static void watch_forks(void)
{
	pthread_atfork(take_lock, drop_lock, forget_in_child);
}

int perfctr_sampling_start(const struct perfctr_sampling_options *options)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int ret;

	pthread_once(&once, watch_forks);
	take_lock();
	ret = start_locked(options);
	drop_lock();
	return ret;
}

int perfctr_sampling_stop(unsigned int flags,
			  struct perfctr_sampling_summary *summary)
{
	int ret;

	take_lock();
	ret = stop_locked(flags, summary);
	drop_lock();
	return ret;
}

/* If the lock is taken, exit() may have been called from under it. */
static __attribute__((destructor)) void stop_at_exit(void)
{
	if (pthread_mutex_trylock(&lock))
		return;
	if (recorder)
		stop_locked(PERFCTR_SAMPLING_BIND, NULL);
	drop_lock();
}

void perfctr_sampling_name_thread(const char *name)
{
	if (name)
		prctl(PR_SET_NAME, name);
}
