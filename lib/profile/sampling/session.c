// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A program that samples itself: one recorder, and three threads.
 *
 * The owner and the drainer share a table of descriptors that is not the
 * program's, which may then close, reuse or run out of its own. The owner waits
 * for the stop and finishes the file, since nothing outside that table can end a
 * poll in it.
 *
 * A process ends with its last thread, which these two would prevent. So the
 * watcher stays in the program's table, and exits once it is alone with them.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/util/warn.h"
#include "pause.h"
#include "recorder.h"

enum role {
	OWNER,
	DRAINER,
	WATCHER
};

#define WATCHER_INTERVAL_NS 100000000
#define NR_DESCRIPTORS 6

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	bool running;
	struct perfctr_recorder *recorder;
	pthread_t threads[NR_OWN_THREADS];
	sigset_t programs_mask;
	sem_t ready, stop, leave;
	int stop_fd;
	int descriptors[NR_DESCRIPTORS]; /* -1 where there is none */
	bool has_own_table;

	/* To and from the owner. */
	unsigned int flags;
	struct perfctr_sampling_summary *summary;
	int result, error;
	char message[768];
} session;

static void wait_for(sem_t *semaphore)
{
	TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

static void take_role(enum role role)
{
	session.recorder->own_threads[role] = gettid();
	prctl(PR_SET_NAME, "perfctr-writer");
	sem_post(&session.ready);
}

static void *drain_until_stopped(void *unused)
{
	struct pollfd fds[] = {
		{ .fd = session.stop_fd, .events = POLLIN },
		{ .fd = perfctr_recorder_fd(session.recorder),
		  .events = POLLIN },
	};

	take_role(DRAINER);
	do {
		poll(fds, 2, PERFCTR_RECORDER_DRAIN_MS);
		if (fds[1].revents & ~POLLIN)
			fds[1].fd = -1;
	} while (!fds[0].revents && !perfctr_recorder_drain(session.recorder));
	return unused;
}

static int compare_descriptors(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

static void list_descriptors(void)
{
	int *list = session.descriptors;

	list[0] = session.stop_fd;
	list[1] = perfctr_recorder_fd(session.recorder);
	output_descriptors(&session.recorder->writer.output, &list[2]);
	output_descriptors(&session.recorder->totals, &list[4]);
	qsort(list, NR_DESCRIPTORS, sizeof(*list), compare_descriptors);
}

/* Under a filter that refuses the call, we stay in the program's table. */
static bool leave_programs_table(void)
{
	int next = 0;

	if (close_range(session.descriptors[NR_DESCRIPTORS - 1] + 1, ~0U,
			CLOSE_RANGE_UNSHARE))
		return false;
	for (int i = 0; i < NR_DESCRIPTORS; i++) {
		if (session.descriptors[i] > next)
			close_range(next, session.descriptors[i] - 1, 0);
		next = MAX(next, session.descriptors[i] + 1);
	}
	return true;
}

static void *own_recorder(void *unused)
{
	pthread_t *drainer = &session.threads[DRAINER];
	int error;

	session.has_own_table = leave_programs_table();
	error = pthread_create(drainer, NULL, drain_until_stopped, NULL);
	session.error = error;
	if (error)
		sem_post(&session.ready); /* for the drainer */
	take_role(OWNER);

	wait_for(&session.stop);
	eventfd_write(session.stop_fd, 1);
	if (!error)
		pthread_join(*drainer, NULL);
	close(session.stop_fd);
	session.result = perfctr_recorder_close(session.recorder, session.flags,
						session.summary);
	session.error = errno;
	snprintf(session.message, sizeof(session.message), "%s",
		 perfctr_error_message());
	return unused;
}

/* An ended main thread stays listed, and has no "exe". This opens nothing. */
static bool program_has_ended(void)
{
	const nlink_t directory_links = 2, main_thread = 1;
	struct stat threads;
	char byte;

	return readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT &&
	       !stat("/proc/self/task", &threads) &&
	       threads.st_nlink ==
		       directory_links + main_thread + NR_OWN_THREADS;
}

static void *exit_when_alone(void *unused)
{
	struct timespec deadline;

	take_role(WATCHER);
	do {
		clock_gettime(CLOCK_MONOTONIC, &deadline);
		deadline.tv_nsec += WATCHER_INTERVAL_NS;
		deadline.tv_sec += deadline.tv_nsec / 1000000000;
		deadline.tv_nsec %= 1000000000;
		if (!sem_clockwait(&session.leave, CLOCK_MONOTONIC, &deadline))
			return unused;
	} while (!program_has_ended());
	pthread_sigmask(SIG_SETMASK, &session.programs_mask, NULL);
	exit(EXIT_SUCCESS);
}

/* The program's signals are for the program's threads. */
static int start_thread(enum role role, void *(*function)(void *))
{
	sigset_t all;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &session.programs_mask);
	error = pthread_create(&session.threads[role], NULL, function, NULL);
	pthread_sigmask(SIG_SETMASK, &session.programs_mask, NULL);
	if (error)
		return -error;
	wait_for(&session.ready);
	return 0;
}

/* The watcher may itself be stopping the session, from exit(). */
static void end_thread(enum role role, sem_t *request)
{
	sem_post(request);
	if (!pthread_equal(session.threads[role], pthread_self()))
		pthread_join(session.threads[role], NULL);
}

/* Returns as perfctr_sampling_stop() does. */
static int stop_locked(unsigned int flags,
		       struct perfctr_sampling_summary *summary)
{
	if (!session.running)
		return perfctr_error_set(
			ESRCH,
			"cannot stop sampling: this process has not started it");
	recorder_halt(session.recorder);
	pause_disconnect();
	session.flags = flags;
	session.summary = summary;
	end_thread(WATCHER, &session.leave);
	end_thread(OWNER, &session.stop);
	session.running = false;
	if (session.result)
		perfctr_error_set(session.error, "%s", session.message);
	return session.result;
}

static int start_threads(void)
{
	int error;

	sem_init(&session.ready, 0, 0);
	sem_init(&session.stop, 0, 0);
	sem_init(&session.leave, 0, 0);
	session.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (session.stop_fd < 0)
		return -errno;
	list_descriptors();
	error = start_thread(WATCHER, exit_when_alone);
	if (error)
		goto close_stop_fd;
	error = start_thread(OWNER, own_recorder);
	if (error)
		goto end_watcher;
	wait_for(&session.ready); /* the drainer too */
	return 0;

end_watcher:
	end_thread(WATCHER, &session.leave);
close_stop_fd:
	close(session.stop_fd);
	return error;
}

static int start_locked(const struct perfctr_sampling_options *options)
{
	struct perfctr_recorder *recorder;
	int error;

	if (session.running)
		return error_explain(
			EALREADY,
			"cannot start sampling: it has been started already; stop it first");
	recorder = session.recorder = recorder_prepare(options);
	if (!recorder)
		return -errno;
	error = recorder_drain(recorder);
	if (error)
		goto free;
	if (recorder->writer.output.diverted)
		warn_as("perfctr", "%s", recorder->writer.output.message);
	/* Our threads open these again, in a table of descriptors that is their own. */
	jit_maps_close(&recorder->writer.spaces.jit_maps);
	recorder->has_own_threads = true;
	error = pause_connect(perfctr_recorder_fd(recorder));
	if (!error)
		error = start_threads();
	if (error) {
		pause_disconnect();
		error = error_explain(-error, "cannot start sampling: %m");
		goto free;
	}
	session.running = true;
	recorder_begin(recorder);
	for (int i = 0; session.has_own_table && i < NR_DESCRIPTORS; i++)
		if (session.descriptors[i] >= 0)
			close(session.descriptors[i]);
	error = session.error;
	if (!error)
		return 0;
	stop_locked(0, NULL);
	return error_explain(error, "cannot start sampling: %m");

free:
	recorder_free(recorder);
	return error;
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/*
 * The recorder is the parent's, and its descriptors' numbers are the program's
 * here. A child that is being sampled may still pause.
 */
static void forget_in_child(void)
{
	if (session.running &&
	    session.recorder->flags & PERFCTR_SAMPLING_NO_CHILDREN)
		pause_disconnect();
	session.running = false;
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
	return ret ? -1 : 0;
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
	if (session.running)
		stop_locked(PERFCTR_SAMPLING_BIND, NULL);
	drop_lock();
}

void perfctr_sampling_name_thread(const char *name)
{
	if (name)
		prctl(PR_SET_NAME, name);
}
