// SPDX-License-Identifier: LGPL-2.1-or-later
#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void trace_losses_add(struct trace_losses *sum, const struct trace_losses *more)
{
	for (int i = 0; i < TRACE_NR_LOSSES; i++)
		sum->counts[i] += more->counts[i];
	if (!sum->stopped) {
		sum->stopped = more->stopped;
		sum->stopped_pid = more->stopped_pid;
	}
	if (!*sum->counters_error)
		memcpy(sum->counters_error, more->counters_error,
		       sizeof(sum->counters_error) - 1);
}

int trace_create_file(const char *directory, int pid, char path[PATH_MAX])
{
	int fd;

	/* A pid comes again after an exec, and may in a long run. */
	for (unsigned int life = 0;; life++) {
		if (snprintf(path, PATH_MAX, "%s/%d.%u", directory, pid,
			     life) >= PATH_MAX - NAME_MAX)
			return -ENAMETOOLONG;
		if (!mkdir(path, 0700))
			break;
		if (errno != EEXIST)
			return -errno;
	}
	fd = open(strcat(path, "/process"),
		  O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0)
		return fd;
	fd = -errno;
	*strrchr(path, '/') = '\0';
	remove(path);
	return fd;
}

void trace_stamp(const char *path, char stamp[TRACE_STAMP_SIZE])
{
	struct stat status = { 0 };

	stat(path, &status);
	snprintf(stamp, TRACE_STAMP_SIZE, "@%lld,%lld.%09ld",
		 (long long)status.st_size, (long long)status.st_mtim.tv_sec,
		 status.st_mtim.tv_nsec);
}
