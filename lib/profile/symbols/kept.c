// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * As perf has it, a build's files are in ~/.debug/PATH/ID, and
 * ~/.debug/.build-id/I/D is a link to that.
 *
 * Beside each copy of ours is an empty mark, dated when the copy was last asked
 * for. What has no mark is perf's or the user's, and neither counts nor goes.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kept.h"
#include "lib/util/error.h"
#include "lib/util/text.h"
#include "object.h"

#define BOUND_VARIABLE "PERFCTR_KEEP_MB"
#define DEFAULT_BOUND_MB 1024
#define MAX_BOUND_MB (1 << 30)
/* What a copy counts for at least, which bounds their number too. */
#define LEAST_CHARGE (256 << 10)
#define MARK ".perfctr"
#define NAME_SIZE (PATH_MAX + 32)

struct copy {
	char *mark;
	struct timespec used;
	int64_t charge;
};

int perfctr_kept_name(char name[PATH_MAX], const char *path,
		      const char *build_id, const char *role)
{
	const char *home = secure_getenv("HOME");
	size_t digits = strspn(build_id, "0123456789abcdef");

	if (digits < 4 || build_id[digits])
		return error_explain(
			EINVAL,
			"cannot keep the symbols of %s: it has no build id; link it with -Wl,--build-id",
			path);
	if (!home || !*home ||
	    snprintf(name, PATH_MAX, "%s/.debug/.build-id/%.2s/%s/%s", home,
		     build_id, build_id + 2, role) >= PATH_MAX)
		return error_explain(
			ENOENT,
			"cannot keep the symbols of %s: set HOME to a directory",
			path);
	return 0;
}

static int64_t bound(void)
{
	const char *text = secure_getenv(BOUND_VARIABLE);
	long long megabytes;
	char *end;

	if (!text || !*text)
		return (int64_t)DEFAULT_BOUND_MB << 20;
	megabytes = strtoll(text, &end, 10);
	if (end == text || *text_skip_spaces(end) || megabytes < 0 ||
	    megabytes > MAX_BOUND_MB)
		return error_explain(
			EINVAL,
			"bad " BOUND_VARIABLE
			" '%s'; give a number of megabytes, like %d",
			text, DEFAULT_BOUND_MB);
	return megabytes << 20;
}

/* Matches @pattern below the first @length bytes of @path, taken as they are. */
static int find(const char *path, size_t length, const char *pattern,
		glob_t *found)
{
	char whole[2 * NAME_SIZE], *end = whole;

	for (size_t i = 0; i < length; *end++ = path[i++])
		if (strchr("*?[\\", path[i]))
			*end++ = '\\';
	strcpy(end, pattern);
	return glob(whole, GLOB_NOSORT, NULL, found);
}

static void name_beside(char name[NAME_SIZE], const char *mark)
{
	snprintf(name, NAME_SIZE, "%.*s", (int)(strlen(mark) - strlen(MARK)),
		 mark);
}

static struct copy describe(char *mark)
{
	struct copy copy = { mark, .charge = LEAST_CHARGE };
	char name[NAME_SIZE];
	struct stat status;

	name_beside(name, mark);
	if (!lstat(mark, &status))
		copy.used = status.st_mtim;
	if (!lstat(name, &status))
		copy.charge = MAX(copy.charge, status.st_size);
	return copy;
}

static int least_recent_first(const void *left, const void *right)
{
	const struct timespec *a = &((const struct copy *)left)->used;
	const struct timespec *b = &((const struct copy *)right)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? -1 : 1;
	return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

static void remove_copy(const char *mark)
{
	char name[NAME_SIZE], directory[PATH_MAX];
	glob_t halves;

	/* A run that was killed has left half a copy. */
	if (!find(mark, strlen(mark), ".??????", &halves))
		for (size_t i = 0; i < halves.gl_pathc; i++)
			unlink(halves.gl_pathv[i]);
	globfree(&halves);
	name_beside(name, mark);
	unlink(name);
	unlink(mark);
	*strrchr(name, '/') = '\0';
	if (!realpath(name, directory) || rmdir(directory))
		return;
	unlink(name);
	/* This stops at ~/.debug, which has the directory of the links. */
	while (!rmdir(dirname(directory)))
		;
}

/* Frees @wanted bytes of @room if it can, and returns what is free. */
static int64_t make_room(const char *name, int64_t room, int64_t wanted)
{
	const char *end = name + strlen(name);
	struct copy *copies = NULL;
	size_t count = 0;
	glob_t marks;

	for (int level = 0; level < 3; level++)
		end = memrchr(name, '/', end - name);
	if (!find(name, end - name, "/?\?/*/*" MARK, &marks))
		copies = calloc(marks.gl_pathc, sizeof(*copies));
	for (; copies && count < marks.gl_pathc; count++) {
		copies[count] = describe(marks.gl_pathv[count]);
		room -= copies[count].charge;
	}
	if (count)
		qsort(copies, count, sizeof(*copies), least_recent_first);
	for (size_t i = 0; i < count && room < wanted; i++) {
		remove_copy(copies[i].mark);
		room += copies[i].charge;
	}
	free(copies);
	globfree(&marks);
	return room;
}

/* A failure here shows when the file is created. */
static void make_parents(char *name)
{
	for (char *slash = name; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(name, 0700);
		*slash = '/';
	}
}

/*
 * Makes the directory that @name is in, and the link to it. The first release had
 * the directory in the place of the link, and such a one is moved.
 */
static void make_directory(const char *name, const char *path)
{
	char link[NAME_SIZE], target[2 * NAME_SIZE], whole[3 * NAME_SIZE];
	char resolved[PATH_MAX], *rest, *first;
	struct stat status;

	strcpy(link, name);
	*strrchr(link, '/') = '\0';
	if (!lstat(link, &status) && S_ISLNK(status.st_mode) &&
	    !access(link, F_OK))
		return;
	rest = strrchr(link, '/') + 1;
	first = rest - 3;
	path = realpath(path, resolved) ?: path;
	if (strstr(path, "../"))
		path = strrchr(path, '/');
	snprintf(target, sizeof(target), "../../%s/%.2s%s",
		 path + (*path == '/'), first, rest);
	snprintf(whole, sizeof(whole), "%.*s%s", (int)(rest - link), link,
		 target);
	make_parents(whole);
	unlink(link);
	if (rename(link, whole))
		mkdir(whole, 0700);
	/* Another run may have been first, with another path. */
	if (symlink(target, link) && errno != EEXIST)
		rmdir(whole);
}

void perfctr_kept_renew(const char *name, const char *path)
{
	char mark[NAME_SIZE];

	make_directory(name, path);
	sprintf(mark, "%s" MARK, name);
	utimensat(AT_FDCWD, mark, NULL, 0);
}

/* Not a hard link: some builds overwrite their output in place. */
static int copy_file(int from, const char *name)
{
	char temporary[NAME_SIZE];
	off_t offset = 0;
	ssize_t copied;
	int to, error;

	sprintf(temporary, "%s" MARK, name);
	make_parents(temporary);
	to = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (to < 0)
		return -errno;
	close(to);
	to = mkostemp(strcat(temporary, ".XXXXXX"), O_CLOEXEC);
	if (to < 0)
		return -errno;
	do
		copied = sendfile(to, from, &offset, 1 << 30);
	while (copied > 0);
	if (!close(to) && !copied && !rename(temporary, name))
		return 0;
	error = -errno;
	unlink(temporary);
	return error;
}

int perfctr_kept_add(const char *name, int fd, const char *path)
{
	/* What was free when we last looked, so that most copies need no look. */
	static _Thread_local int64_t room;
	int64_t most = bound(), charge;
	struct stat status;
	int error;

	if (most < 0)
		return most;
	charge = fstat(fd, &status) ? 0 : status.st_size;
	charge = MAX(charge, LEAST_CHARGE);
	if (charge > most)
		return error_explain(
			EFBIG,
			"cannot keep the symbols of %s: it is over the %lld MB that ~/.debug may take; raise " BOUND_VARIABLE,
			path, (long long)most >> 20);
	if (room < charge)
		room = make_room(name, most, MAX(charge, most / 16));
	room -= charge;
	make_directory(name, path);
	error = copy_file(fd, name);
	if (error)
		return error_explain(-error,
				     "cannot keep the symbols of %s in %s: %s",
				     path, name, strerror(-error));
	return 0;
}
