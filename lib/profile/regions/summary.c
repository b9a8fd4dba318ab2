// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Summary mode, as the program sees it. The store is memory, and a process of
 * ours sums it up. So there is a summary however the program ends.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer.h"

#define MOST_CHUNKS_BEHIND 16

/* For a second at most. */
void summary_sleep(uint32_t *word, uint32_t value)
{
	syscall(SYS_futex, word, FUTEX_WAIT, value,
		&(struct timespec){ .tv_sec = 1 });
}

void summary_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

/* Left inconsistent, the mutex tells every later caller too. */
static bool has_died(void)
{
	int error = pthread_mutex_trylock(&store->summary.alive);

	if (!error || error == EOWNERDEAD)
		pthread_mutex_unlock(&store->summary.alive);
	return error && error != EBUSY;
}

int summary_wait(uint32_t place)
{
	uint32_t *summed = &store->summary.nr_summed, seen;

	summary_wake(&store->summary.nr_retired);
	while ((int32_t)(place - (seen = __atomic_load_n(
					  summed, __ATOMIC_ACQUIRE))) > 0) {
		if (has_died())
			return -ESRCH;
		summary_sleep(summed, seen);
	}
	return 0;
}

int summary_throttle(uint32_t place)
{
	return place % (MOST_CHUNKS_BEHIND / 2) ?
		       0 :
		       summary_wait(place - MOST_CHUNKS_BEHIND / 2);
}

/* By way of a process that ends at once, so that it is not the program's child. */
static int spawn(void *fd)
{
	pid_t pid = fork();

	if (!pid) {
		summary_process_main(*(int *)fd);
		_exit(0);
	}
	return pid < 0 ? errno : 0;
}

int summary_start(void)
{
	int fd, second = -1, error;
	char path[64];

	if (!warn_has_stderr())
		return -EBADF;
	fd = memfd_create("perfctr-summary", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = store_create_from(fd);
	/* Opened again, so that it can wait for the first one's lock to go. */
	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", fd);
	if (!error && (second = open(path, O_RDWR | O_CLOEXEC)) < 0)
		error = -errno;
	close(fd);
	if (!error) {
		error = run_in_helper(spawn, &second, 0);
		close(second);
	}
	if (error)
		store_reopen(-1);
	return error;
}
