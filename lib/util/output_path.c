// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A run holds flock() on what it writes: first on the draft, whose name follows
 * from the path, and after the rename on the result. A lock ends with its run,
 * so the next one can tell a killed run's draft, and removes it.
 */
#include "output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_LINKS 40
#define DRAFT_ENDING ".perfctr-draft"
#define PROBE_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)

int output_path_format(char path[PATH_MAX], const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, PATH_MAX, format, arguments);
	va_end(arguments);
	return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

int output_path_expand(char path[PATH_MAX], const char *name)
{
	char parent[PATH_MAX], last[PATH_MAX], directory[PATH_MAX];
	struct statfs filesystem;
	ssize_t length;

	if (output_path_format(path, "%s", name))
		return -ENAMETOOLONG;
	for (int links = 0; links < MAX_LINKS; links++) {
		if (!realpath(dirname(strcpy(parent, path)), directory))
			return -errno;
		if (output_path_format(path, "%s/%s",
				       directory[1] ? directory : "",
				       basename(strcpy(last, path))))
			return -ENAMETOOLONG;
		length = readlink(path, last, sizeof(last) - 1);
		if (length < 0) {
			/* It may end in a dot or two. */
			if (realpath(path, last))
				strcpy(path, last);
			return 0;
		}
		if (!statfs(directory, &filesystem) &&
		    filesystem.f_type == PROC_SUPER_MAGIC)
			return 1;
		last[length] = '\0';
		if (output_path_format(path, "%s%s%s",
				       *last == '/' ? "" : directory,
				       *last == '/' ? "" : "/", last))
			return -ENAMETOOLONG;
	}
	return -ELOOP;
}

static int name_draft(char draft[PATH_MAX], const char *path)
{
	const char *base = strrchr(path, '/') + 1;
	size_t room = NAME_MAX - sizeof(DRAFT_ENDING), length = strlen(base);

	/* Of a long name it keeps the end, where the number is. */
	return output_path_format(draft, "%.*s.%s" DRAFT_ENDING,
				  (int)(base - path), path,
				  length > room ? base + length - room : base);
}

static bool is_locked(const char *path)
{
	int fd = open(path, O_RDONLY | PROBE_FLAGS);
	bool locked;

	if (fd < 0)
		return false;
	locked = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	close(fd);
	return locked;
}

/* Another run may have removed the draft between our open and our lock. */
static bool lock_draft(int fd, const char *draft)
{
	struct stat opened, named;

	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return false;
	return !fstat(fd, &opened) && !lstat(draft, &named) &&
	       is_same_file(&opened, &named);
}

static bool remove_abandoned(const char *draft)
{
	int fd = open(draft, O_RDWR | PROBE_FLAGS);
	bool removed;

	if (fd < 0)
		return errno == ENOENT;
	removed = lock_draft(fd, draft) && !unlink(draft);
	close(fd);
	return removed;
}

int output_path_claim(const char *path, char draft[PATH_MAX], mode_t mode)
{
	int fd;

	if (name_draft(draft, path))
		return -ENAMETOOLONG;
	for (;;) {
		fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (fd >= 0) {
			if (lock_draft(fd, draft))
				break;
			close(fd);
		} else if (errno != EEXIST) {
			return -errno;
		} else if (!remove_abandoned(draft)) {
			return -EBUSY;
		}
	}
	if (!is_locked(path))
		return fd;
	unlink(draft);
	close(fd);
	return -EBUSY;
}

static bool exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

int output_path_claim_numbered(const char *path, char draft[PATH_MAX],
			       mode_t mode, unsigned int *number)
{
	char numbered[PATH_MAX];
	int fd;

	for (*number = 1;; ++*number) {
		if (output_path_format(numbered, "%s.%u", path, *number))
			return -ENAMETOOLONG;
		if (exists(numbered))
			continue;
		fd = output_path_claim(numbered, draft, mode);
		if (fd == -EBUSY)
			continue;
		/* A quick run may have come and gone since we looked. */
		if (fd < 0 || !exists(numbered))
			return fd;
		unlink(draft);
		close(fd);
	}
}

bool output_path_is_shared(const char *path)
{
	char numbered[PATH_MAX], draft[PATH_MAX];

	for (unsigned int number = 1;; number++) {
		if (output_path_format(numbered, "%s.%u", path, number) ||
		    name_draft(draft, numbered))
			return false;
		if (is_locked(draft) || is_locked(numbered))
			return true;
		if (!exists(draft) && !exists(numbered))
			return false;
	}
}
