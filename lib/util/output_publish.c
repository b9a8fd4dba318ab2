// SPDX-License-Identifier: LGPL-2.1-or-later
/* Closing an output: the result takes its place, or everything is taken back. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "output.h"
#include "output_path.h"

#define WALK_DESCRIPTORS 4

/* The measured program, say, may have written at our path meanwhile. */
static bool is_as_found(const struct output *output)
{
	const struct stat *found = &output->found;
	struct stat now;

	if (lstat(output->path, &now))
		return true;
	return found->st_nlink && is_same_file(&now, found) &&
	       now.st_size == found->st_size &&
	       !memcmp(&now.st_mtim, &found->st_mtim, sizeof(now.st_mtim));
}

static int rename_draft(struct output *output)
{
	char old[PATH_MAX], claimed[PATH_MAX];
	bool keep = output_has_old_to_keep(output);
	int fd = -1, ret = 0;

	if (!is_as_found(output) ||
	    (keep && !output_may_replace_old(output, old))) {
		fd = output_divert(output, claimed);
		if (fd < 0)
			return fd;
	} else if (keep && rename(output->path, old) && errno != ENOENT) {
		return output_cannot_write(output, -errno);
	}
	if (rename(output->draft, output->path))
		ret = output_cannot_write(output, -errno);
	else
		output->draft[0] = '\0';
	if (fd >= 0)
		output_drop_draft(claimed, fd);
	return ret;
}

static int copy_draft(struct output *output)
{
	ssize_t size, written;
	char buffer[BUFSIZ];

	for (off_t offset = 0;; offset += written) {
		size = pread(fileno(output->stream), buffer, sizeof(buffer),
			     offset);
		if (size <= 0)
			return size ? output_cannot_write(output, -errno) : 0;
		written = TEMP_FAILURE_RETRY(write(output->fd, buffer, size));
		if (written < 0)
			return output_cannot_write(output, -errno);
	}
}

static int replace_contents(struct output *output)
{
	int error;

	fchmod(output->fd, output_kept_mode(output));
	if (ftruncate(output->fd, 0))
		return output_cannot_write(output, -errno);
	error = copy_draft(output);
	if (error)
		return error;
	if (*output->draft)
		unlink(output->draft);
	output->draft[0] = '\0';
	if (dup3(output->fd, fileno(output->stream), O_CLOEXEC) < 0)
		return output_cannot_write(output, -errno);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

static int keep_last_directory(struct output *output)
{
	char old[PATH_MAX];

	if (!*output->draft)
		return 0;
	if (output_may_replace_old(output, old))
		nftw(old, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
	if (rename(output->draft, old))
		return output_refuse(output, errno,
				     "the last result is in %s, not %s: %m",
				     output->draft, old);
	return 0;
}

static int flush(struct output *output)
{
	if (!output->stream)
		return 0;
	if (fflush(output->stream))
		return output_cannot_write(output, -errno);
	if (!ferror(output->stream))
		return 0;
	/* The reason has most likely outlasted the write that failed. */
	return output_cannot_write(output, errno ? -errno : -EIO);
}

int output_publish(struct output *output)
{
	int ret = flush(output);

	if (ret || output->published)
		return ret;
	if (output->method == OUTPUT_RENAMED)
		ret = rename_draft(output);
	else if (output->method == OUTPUT_IN_PLACE)
		ret = replace_contents(output);
	else if (output->method == OUTPUT_DIRECTORY)
		ret = keep_last_directory(output);
	output->published = !ret || output->method == OUTPUT_DIRECTORY;
	return ret;
}

/* A network file system reports a full disk when a descriptor is closed. */
static int check_written(struct output *output)
{
	int fd, error = flush(output);

	if (error)
		return error;
	fd = output->stream ? dup(fileno(output->stream)) : -1;
	return fd >= 0 && close(fd) ? output_cannot_write(output, -errno) : 0;
}

int output_close(struct output *output)
{
	int ret = check_written(output);

	if (!ret)
		ret = output_publish(output);
	if (!ret && output->method == OUTPUT_SPOOLED)
		ret = copy_draft(output);
	output_discard(output);
	return ret;
}

static void take_back(struct output *output)
{
	if (output->method != OUTPUT_DIRECTORY) {
		if (*output->draft)
			unlink(output->draft);
	} else if (*output->draft) {
		rename(output->draft, output->path);
	} else if (!output->found.st_nlink) {
		rmdir(output->path);
	}
}

void output_discard(struct output *output)
{
	if (output->method == OUTPUT_CLOSED)
		return;
	if (!output->published)
		take_back(output);
	/* Closing would not do: a forked child may share the lock. */
	if (output->method == OUTPUT_RENAMED && output->stream)
		flock(fileno(output->stream), LOCK_UN);
	else if (output->method == OUTPUT_IN_PLACE ||
		 output->method == OUTPUT_DIRECTORY)
		flock(output->fd, LOCK_UN);
	if (output->stream) {
		__fpurge(output->stream);
		fclose(output->stream);
	}
	if (output->fd >= 0)
		close(output->fd);
	output->stream = NULL;
	output->method = OUTPUT_CLOSED;
}
