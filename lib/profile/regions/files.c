// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The files of a trace. Records go into shared mappings, so that they outlive
 * any kill. No descriptor stays open, since programs close what is not theirs.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder.h"

/* Windows grow with the file, so that a short-lived thread stays cheap. */
#define SMALLEST_WINDOW (32 * 1024)
#define LARGEST_WINDOW (1024 * 1024)

static char *process_directory;
static off_t process_file_size;

/* Writing past this limit would raise SIGXFSZ, which kills. */
static bool is_too_large(uint64_t size)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_FSIZE, &limit) && size > limit.rlim_cur;
}

static int open_file(const char *name, int flags)
{
	char *path;
	int fd;

	if (asprintf(&path, "%s/%s", process_directory, name) < 0)
		return -1;
	fd = open(path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0666);
	free(path);
	return fd;
}

static int write_file(const char *name, int flags, const void *data,
		      size_t size, off_t offset)
{
	ssize_t written;
	int fd, error;

	if (is_too_large(offset + size))
		return EFBIG;
	fd = open_file(name, flags);
	if (fd < 0)
		return errno;
	written = pwrite(fd, data, size, offset);
	error = written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
	close(fd);
	return error;
}

int files_start_process(const struct trace_process_header *header)
{
	free(process_directory);
	process_directory = NULL;
	/* A pid comes again after an exec, and may in a long run. */
	for (unsigned int life = 0; !process_directory; life++) {
		char *path;
		int error;

		if (asprintf(&path, "%s/%u.%u", recorder.directory, header->pid,
			     life) < 0)
			return ENOMEM;
		if (mkdir(path, 0777)) {
			error = errno;
			free(path);
			if (error != EEXIST)
				return error;
		} else {
			process_directory = path;
		}
	}
	process_file_size = sizeof(*header);
	return write_file("process", O_CREAT | O_EXCL, header, sizeof(*header),
			  0);
}

int files_define(const union trace_head *record)
{
	size_t size = record->words * sizeof(uint64_t);
	int error = write_file("process", 0, record, size, process_file_size);

	if (!error)
		process_file_size += size;
	return error;
}

void files_mark_stopped(int error)
{
	uint32_t stopped = error;

	if (recorder.started)
		write_file("process", 0, &stopped, sizeof(stopped),
			   offsetof(struct trace_process_header, stopped));
}

struct segment_name {
	char text[32];
};

static struct segment_name name_of(const struct recorder_thread *thread,
				   unsigned int segment)
{
	struct segment_name name;

	snprintf(name.text, sizeof(name.text), "thread-%u.%u", thread->serial,
		 segment);
	return name;
}

static uint64_t bytes_used(const struct recorder_thread *thread)
{
	return thread->window_offset +
	       ((char *)thread->cursor - (char *)thread->window);
}

/* The blocks are allocated first: a store into a hole could raise SIGBUS. */
static int map_window(struct recorder_thread *thread, uint64_t used)
{
	size_t page_size = sysconf(_SC_PAGESIZE), size = SMALLEST_WINDOW;
	uint64_t offset = used - used % page_size;
	char *window = MAP_FAILED;
	int fd, error;

	while (size < 2 * page_size || (size < used && size < LARGEST_WINDOW))
		size *= 2;
	if (is_too_large(offset + size))
		return EFBIG;
	fd = open_file(name_of(thread, thread->segment).text, 0);
	if (fd < 0)
		return errno;
	do
		error = posix_fallocate(fd, offset, size);
	while (error == EINTR);
	if (!error) {
		window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      fd, offset);
		error = window == MAP_FAILED ? errno : 0;
	}
	close(fd);
	if (error)
		return error;
	/* Or the page faults would land in the program's regions. */
	madvise(window, size, MADV_POPULATE_WRITE);
	if (thread->window)
		munmap(thread->window, thread->window_size);
	thread->window = window;
	thread->window_size = size;
	thread->window_offset = offset;
	thread->cursor = (uint64_t *)(window + (used - offset));
	thread->limit = (uint64_t *)(window + size - WINDOW_RESERVE);
	return 0;
}

static void remove_segment(const struct recorder_thread *thread,
			   unsigned int segment)
{
	char *path;

	if (asprintf(&path, "%s/%s", process_directory,
		     name_of(thread, segment).text) < 0)
		return;
	unlink(path);
	free(path);
}

int files_start_segment(struct recorder_thread *thread)
{
	int error;

	if (thread->segment >= 2)
		remove_segment(thread, thread->segment - 2);
	thread->segment_ends = recorder.ring_ticks ?
				       recorder_ticks() + recorder.ring_ticks :
				       UINT64_MAX;
	error = write_file(name_of(thread, thread->segment).text,
			   O_CREAT | O_EXCL, &thread->header,
			   sizeof(thread->header), 0);
	return error ?: map_window(thread, sizeof(thread->header));
}

int files_advance(struct recorder_thread *thread)
{
	return map_window(thread, bytes_used(thread));
}

void files_update_header(const struct recorder_thread *thread)
{
	write_file(name_of(thread, thread->segment).text, 0, &thread->header,
		   sizeof(thread->header), 0);
}

void files_finish(struct recorder_thread *thread)
{
	uint64_t used;
	int fd;

	if (!thread->window)
		return;
	used = bytes_used(thread);
	munmap(thread->window, thread->window_size);
	thread->window = NULL;
	fd = open_file(name_of(thread, thread->segment).text, 0);
	if (fd < 0)
		return;
	if (ftruncate(fd, used))
		recorder_warn_once("cannot trim a file in %s: %m",
				   process_directory);
	close(fd);
}
