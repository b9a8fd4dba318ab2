// SPDX-License-Identifier: LGPL-2.1-or-later
#include "jit_maps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/process_status.h"

bool jit_is_anonymous(const char *path)
{
	static const char *const starts[] = { "//anon",	   "[anon",
					      "[heap]",	   "/memfd:",
					      "/dev/zero", "/anon_hugepage" };

	for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++)
		if (!strncmp(path, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* Anyone can put anything in /tmp. */
static bool is_trusted(const struct stat *status)
{
	return S_ISREG(status->st_mode) &&
	       (!geteuid() || !status->st_uid || status->st_uid == geteuid());
}

/* It looks first, since opening a device can have effects. */
static int open_list(int directory, const char *name)
{
	struct stat status;
	int fd;

	if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) ||
	    !is_trusted(&status))
		return -1;
	fd = openat(directory, name,
		    O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	if (fd < 0 || (!fstat(fd, &status) && is_trusted(&status)))
		return fd;
	close(fd);
	return -1;
}

static const struct held_jit_map *find(const struct jit_maps *maps,
				       uint32_t pid)
{
	for (unsigned int i = 0; maps && i < maps->count; i++)
		if (maps->held[i].pid == pid)
			return &maps->held[i];
	return NULL;
}

/* The innermost namespace is the last. */
static uint32_t own_pid_of(uint32_t pid)
{
	char line[PROCESS_STATUS_SIZE];
	const char *last =
		strrchr(process_status_text(pid, "NSpid", line), '\t');

	return last ? strtoul(last, NULL, 10) : pid;
}

static bool is_our_directory(int fd)
{
	struct stat theirs, ours;

	return !fstat(fd, &theirs) && !stat(JIT_MAP_DIRECTORY, &ours) &&
	       theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

static int open_directory(uint32_t pid)
{
	char path[48];

	sprintf(path, "/proc/%u/root" JIT_MAP_DIRECTORY, pid);
	return open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void jit_maps_note(struct jit_maps *maps, uint32_t pid)
{
	struct held_jit_map map = { .pid = pid };

	if (maps->count == MAX_HELD_JIT_MAPS || find(maps, pid))
		return;
	map.own_pid = own_pid_of(pid);
	map.fd = open_directory(pid);
	if (map.fd < 0)
		return;
	if (map.own_pid == pid && is_our_directory(map.fd))
		close(map.fd);
	else
		maps->held[maps->count++] = map;
}

/* Returns false if the file will never come. */
static bool look_for_file(struct held_jit_map *map)
{
	/* Asked first, since Java writes its list as it exits. */
	bool is_gone = kill(map->pid, 0) && errno == ESRCH;
	char name[32];
	int fd;

	if (map->fd < 0 && (map->fd = open_directory(map->pid)) < 0)
		return false;
	sprintf(name, JIT_MAP_NAME, map->own_pid);
	fd = open_list(map->fd, name);
	if (fd < 0 && !is_gone)
		return true;
	close(map->fd);
	map->fd = fd;
	map->is_file = true;
	return fd >= 0;
}

void jit_maps_tend(struct jit_maps *maps)
{
	for (unsigned int i = maps->count; i--;)
		if (!maps->held[i].is_file && !look_for_file(&maps->held[i]))
			maps->held[i] = maps->held[--maps->count];
}

FILE *jit_maps_open(const struct jit_maps *maps, uint32_t pid)
{
	const struct held_jit_map *map = find(maps, pid);
	char path[32];
	FILE *file;
	int fd;

	if (map && !map->is_file)
		return NULL;
	sprintf(path, JIT_MAP_PATH, pid);
	fd = map ? fcntl(map->fd, F_DUPFD_CLOEXEC, 0) :
		   open_list(AT_FDCWD, path);
	if (fd < 0)
		return NULL;
	file = fdopen(fd, "r");
	if (file)
		rewind(file);
	else
		close(fd);
	return file;
}

void jit_maps_close(struct jit_maps *maps)
{
	for (struct held_jit_map *map = maps->held;
	     map < maps->held + maps->count; map++) {
		if (map->fd >= 0)
			close(map->fd);
		map->fd = -1;
		map->is_file = false;
	}
}
