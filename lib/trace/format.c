// SPDX-License-Identifier: LGPL-2.1-or-later
#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/util/text.h"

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

uint64_t trace_boot_id(void)
{
	char text[40] = {};

	text_read_line("/proc/sys/kernel/random/boot_id", text, sizeof(text));
	return *text ? trace_checksum(0, text, sizeof(text)) : 0;
}

/* Each step can be undone, so no change to a single word goes unseen. */
uint64_t trace_checksum(uint64_t sum, const void *data, size_t size)
{
	uint64_t word;

	for (size_t done = 0; done < size; done += sizeof(word)) {
		memcpy(&word, (const char *)data + done, sizeof(word));
		sum = ((sum << 29 | sum >> 35) + word + 1) * 0x9e3779b97f4a7c15;
	}
	return sum;
}

uint64_t trace_header_checksum(const struct trace_file_header *header)
{
	return trace_checksum(
		trace_checksum(0, header->name, sizeof(header->name)),
		&header->boot_id,
		offsetof(struct trace_file_header, checksum) -
			offsetof(struct trace_file_header, boot_id));
}

uint64_t trace_start_checksum(const struct trace_chunk *chunk, size_t size)
{
	return trace_checksum((uint64_t)chunk->kind << 32 | size,
			      &chunk->writer, sizeof(chunk->writer));
}

static uint64_t chunk_checksum(const struct trace_chunk *chunk, size_t size)
{
	return trace_checksum(trace_start_checksum(chunk, size), chunk->records,
			      (size - sizeof(*chunk)) & ~7UL);
}

void trace_seal(void *file, uint64_t end, bool is_done)
{
	struct trace_chunk *chunk;

	for_each_chunk(chunk, offset, file, end) {
		uint64_t size = chunk->used ?: is_done ? chunk->size : 0;

		if (chunk->kind == TRACE_CHUNK_FREE || size == chunk->sealed ||
		    size < sizeof(*chunk) || size > chunk->size)
			continue;
		/* In this order, in case of a kill. */
		__atomic_store_n(&chunk->sealed, 0, __ATOMIC_RELEASE);
		__atomic_store_n(&chunk->checksum, chunk_checksum(chunk, size),
				 __ATOMIC_RELEASE);
		__atomic_store_n(&chunk->sealed, size, __ATOMIC_RELEASE);
	}
}
