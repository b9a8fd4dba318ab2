// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening an output: what is in the way, and how the result will get there. */
#include "output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "output_path.h"

#define GROUP_AND_OTHERS (S_IRWXG | S_IRWXO)

/* A script is text too, but is nobody's earlier result. */
static bool is_text(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[4096];
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, start, sizeof(start));
	close(fd);
	return size >= 0 && !memchr(start, '\0', size) &&
	       (size < 2 || memcmp(start, "#!", 2));
}

const struct output_kind output_text = {
	.name = "a result in text",
	.matches = is_text,
};

const struct output_kind output_private_text = {
	.name = "a result in text",
	.matches = is_text,
	.private = true,
};

int output_refuse(struct output *output, int error, const char *format, ...)
{
	va_list arguments;

	errno = error;
	va_start(arguments, format);
	vsnprintf(output->message, sizeof(output->message), format, arguments);
	va_end(arguments);
	return -error;
}

int output_cannot_write(struct output *output, int error)
{
	return output_refuse(output, -error,
			     "cannot write %s: %m; name another output",
			     output->name);
}

static mode_t file_mode(const struct output *output)
{
	return output->kind->private ? 0600 : 0666;
}

static bool is_empty(const char *path, const struct stat *status)
{
	struct dirent *entry;
	DIR *directory;

	if (!S_ISDIR(status->st_mode))
		return !status->st_size;
	directory = opendir(path);
	if (!directory)
		return false;
	do
		entry = readdir(directory);
	while (entry &&
	       (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")));
	closedir(directory);
	return !entry;
}

static bool is_of_kind(const struct output_kind *kind, const char *path,
		       const struct stat *status)
{
	if ((status->st_mode & S_IFMT) != (kind->directory ? S_IFDIR : S_IFREG))
		return false;
	return is_empty(path, status) || kind->matches(path);
}

static bool is_input(const struct stat *status, char *const inputs[])
{
	struct stat input;

	for (; inputs && *inputs; inputs++)
		if (!stat(*inputs, &input) && is_same_file(&input, status))
			return true;
	return !fstat(STDIN_FILENO, &input) && is_same_file(&input, status);
}

bool output_would_replace(const char *name, char *const inputs[])
{
	struct stat status;
	char old[PATH_MAX];

	if (stat(name, &status) || !S_ISREG(status.st_mode))
		return false;
	return is_input(&status, inputs) ||
	       (!output_path_format(old, "%s.old", name) &&
		!stat(old, &status) && is_input(&status, inputs));
}

bool output_has_old_to_keep(const struct output *output)
{
	return output->kind->keeps_old && output->found.st_nlink &&
	       !is_empty(output->path, &output->found);
}

bool output_may_replace_old(const struct output *output, char old[PATH_MAX])
{
	struct stat status;

	return !output_path_format(old, "%s.old", output->path) &&
	       (lstat(old, &status) || is_of_kind(output->kind, old, &status));
}

/* Looks at what the result would replace. */
static int inspect(struct output *output, char *const inputs[])
{
	const char *name = output->name, *kind = output->kind->name;
	struct stat status;
	char old[PATH_MAX];

	if (lstat(output->path, &output->found)) {
		output->found.st_nlink = 0;
		return errno == ENOENT ? 0 :
					 output_cannot_write(output, -errno);
	}
	if (is_input(&output->found, inputs))
		return output_refuse(
			output, EEXIST,
			"%s is an input of this run too; name another output",
			name);
	if (faccessat(AT_FDCWD, output->path, R_OK | W_OK, AT_EACCESS))
		return output_cannot_write(output, -errno);
	if (!is_of_kind(output->kind, output->path, &output->found))
		return output_refuse(
			output, EEXIST,
			"%s exists and is not %s; name another output, or remove it",
			name, kind);
	if (!output_has_old_to_keep(output))
		return 0;
	if (!output_may_replace_old(output, old))
		return output_refuse(
			output, EEXIST,
			"cannot keep the last result as %s, which is not %s; move that, or name another output",
			old, kind);
	if (!lstat(old, &status) && is_input(&status, inputs))
		return output_refuse(
			output, EEXIST,
			"the last result would replace %s, which is an input of this run; name another output",
			old);
	return 0;
}

int output_divert(struct output *output, char draft[PATH_MAX])
{
	char wanted[PATH_MAX], path[PATH_MAX];
	unsigned int number;
	struct stat status;
	int fd;

	fd = output_path_claim_numbered(output->path, draft, file_mode(output),
					&number);
	if (fd < 0)
		return output_cannot_write(output, fd);
	strcpy(wanted, output->name);
	output_path_format(path, "%s.%u", output->path, number);
	strcpy(output->path, path);
	/* A short name will do, unless it is a link or ends in a slash. */
	if ((!lstat(wanted, &status) && S_ISLNK(status.st_mode)) ||
	    strchr("/.", wanted[strlen(wanted) - 1]) ||
	    output_path_format(output->name, "%s.%u", wanted, number))
		strcpy(output->name, path);
	snprintf(output->message, sizeof(output->message),
		 "another run has %s, so this result is in %s", wanted,
		 output->name);
	output->found.st_nlink = 0;
	output->diverted = true;
	return fd;
}

void output_drop_draft(char *draft, int fd)
{
	if (*draft)
		unlink(draft);
	*draft = '\0';
	close(fd);
}

/* What is there belongs to a batch of runs, or a program, that has not ended. */
static bool is_in_use(const struct output *output)
{
	return output->found.st_nlink &&
	       (output_path_is_shared(output->path) ||
		(output->kind->is_in_use &&
		 output->kind->is_in_use(output->path)));
}

/*
 * Returns the descriptor of the draft, or a negative errno. That has no message
 * if there is something to write in, but no draft may be made beside it.
 */
static int claim(struct output *output, char *const inputs[])
{
	int fd = output_path_claim(output->path, output->draft,
				   file_mode(output));
	int error;

	if (fd == -EBUSY)
		return output_divert(output, output->draft);
	if (fd < 0)
		output->draft[0] = '\0';
	error = inspect(output, inputs);
	if (fd >= 0 && (error || is_in_use(output))) {
		output_drop_draft(output->draft, fd);
		return error ? error : output_divert(output, output->draft);
	}
	if (error)
		return error;
	if (fd < 0 &&
	    (!output->found.st_nlink || output_has_old_to_keep(output) ||
	     (fd != -EACCES && fd != -EROFS)))
		return output_cannot_write(output, fd);
	return fd;
}

/* Not tmpfile(), which ignores TMPDIR. */
int output_open_temporary(void)
{
	int fd = open(secure_getenv("TMPDIR") ?: P_tmpdir,
		      O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	return fd < 0 ? -errno : fd;
}

static int open_stream(struct output *output, int fd)
{
	if (fd < 0)
		return output_cannot_write(output, fd);
	output->stream = fdopen(fd, "w");
	if (output->stream)
		return 0;
	output_drop_draft(output->draft, fd);
	return output_cannot_write(output, -ENOMEM);
}

/* A rename would separate the file from its other names, its owner or its mount. */
static bool must_stay(const struct output *output)
{
	struct statx status;

	if (!output->found.st_nlink || output_has_old_to_keep(output))
		return false;
	return output->found.st_nlink > 1 ||
	       output->found.st_uid != geteuid() ||
	       (!statx(AT_FDCWD, output->path, 0, 0, &status) &&
		status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

mode_t output_kept_mode(const struct output *output)
{
	return output->found.st_mode & ACCESSPERMS &
	       ~(output->kind->private ? GROUP_AND_OTHERS : 0);
}

static int lock_result(struct output *output, int flags)
{
	output->fd = open(output->path, flags | O_CLOEXEC | O_NOFOLLOW);
	if (output->fd < 0)
		return output_cannot_write(output, -errno);
	if (flock(output->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return output_refuse(
			output, EBUSY,
			"another run is writing %s; name another output",
			output->name);
	return 0;
}

static int open_file(struct output *output, char *const inputs[])
{
	int fd = claim(output, inputs), error;

	if (fd < 0 && *output->message)
		return fd;
	output->method = fd < 0 || must_stay(output) ? OUTPUT_IN_PLACE :
						       OUTPUT_RENAMED;
	error = open_stream(output, fd < 0 ? output_open_temporary() : fd);
	if (error)
		return error;
	if (fd >= 0 && output->found.st_nlink)
		fchmod(fd, output_kept_mode(output));
	if (output->method == OUTPUT_IN_PLACE)
		return lock_result(output, O_RDWR);
	return 0;
}

static int set_last_aside(struct output *output)
{
	char aside[PATH_MAX];
	int error;

	if (output_path_format(aside, "%s.XXXXXX", output->path))
		return -ENAMETOOLONG;
	if (!mkdtemp(aside))
		return -errno;
	if (rename(output->path, aside)) {
		error = -errno;
		rmdir(aside);
		return error;
	}
	strcpy(output->draft, aside);
	return 0;
}

static int open_directory(struct output *output, char *const inputs[])
{
	int fd = claim(output, inputs), ret = 0;
	char claimed[PATH_MAX];

	if (fd < 0 && *output->message)
		return fd;
	strcpy(claimed, output->draft);
	output->draft[0] = '\0';
	/* An empty one is used as it is: it may be a mount, or meant to be shared. */
	if (output_has_old_to_keep(output))
		ret = set_last_aside(output);
	output->method = OUTPUT_DIRECTORY;
	if (!ret && (*output->draft || !output->found.st_nlink) &&
	    mkdir(output->path, output->kind->private ? 0700 : 0777))
		ret = -errno;
	ret = ret ? output_cannot_write(output, ret) :
		    lock_result(output, O_RDONLY | O_DIRECTORY);
	if (fd >= 0)
		output_drop_draft(claimed, fd);
	return ret;
}

static int open_device(struct output *output, int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return output_cannot_write(output, -errno);
	if (!output->kind->seeks ||
	    (!S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) >= 0)) {
		output->method = OUTPUT_DIRECT;
		return open_stream(output, fd);
	}
	output->method = OUTPUT_SPOOLED;
	output->fd = fd;
	return open_stream(output, output_open_temporary());
}

/* With these, the shell has decided whether to append. */
static int standard_descriptor(const struct stat *status)
{
	struct stat standard;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &standard) && is_same_file(&standard, status))
			return fd;
	return -1;
}

static int open_duplicate(struct output *output, int fd)
{
	return open_device(output,
			   fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

static int open_by_type(struct output *output, char *const inputs[])
{
	const char *name = output->name;
	int is_descriptor, standard;
	struct stat status;
	bool exists;

	if (!output->kind->directory && !strcmp(name, "-"))
		return open_duplicate(output, STDOUT_FILENO);
	/* The kernel has the say on whether we may follow the links. */
	exists = !stat(name, &status);
	if (!exists && (errno != ENOENT || !*name))
		return output_cannot_write(output, -errno);
	is_descriptor = output_path_expand(output->path, name);
	if (is_descriptor < 0)
		return output_cannot_write(output, is_descriptor);
	if (output->kind->directory)
		return open_directory(output, inputs);
	if (exists ? S_ISDIR(status.st_mode) : name[strlen(name) - 1] == '/')
		return output_cannot_write(output, -EISDIR);
	standard = exists ? standard_descriptor(&status) : -1;
	if (standard >= 0)
		return open_duplicate(output, standard);
	if (is_descriptor || (exists && !S_ISREG(status.st_mode)))
		return open_device(output,
				   open(name, O_WRONLY | O_APPEND | O_NOCTTY |
						      O_CLOEXEC));
	return open_file(output, inputs);
}

int output_open(struct output *output, const char *name,
		const struct output_kind *kind, char *const inputs[])
{
	int error;

	memset(output, 0, sizeof(*output));
	output->kind = kind;
	output->fd = -1;
	if (output_path_format(output->name, "%s", name))
		return output_cannot_write(output, -ENAMETOOLONG);
	strcpy(output->path, name);
	error = open_by_type(output, inputs);
	if (error)
		output_discard(output);
	return error;
}

bool output_is_device(const struct output *output)
{
	return output->method == OUTPUT_DIRECT ||
	       output->method == OUTPUT_SPOOLED;
}

void output_descriptors(const struct output *output, int descriptors[2])
{
	descriptors[0] = output->stream ? fileno(output->stream) : -1;
	descriptors[1] = output->method == OUTPUT_CLOSED ? -1 : output->fd;
}
