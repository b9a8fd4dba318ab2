// SPDX-License-Identifier: LGPL-2.1-or-later
#include "input.h"

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"

/* Those that any shell can redirect. */
#define NR_DESCRIPTORS 10

static off_t starts[NR_DESCRIPTORS]; /* negative for what is no input file */
static int real_pipe = -1, our_end = -1;

static bool is_pipe(int fd)
{
	struct stat status;

	return !fstat(fd, &status) &&
	       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool is_input(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && (flags & O_ACCMODE) == O_RDONLY;
}

static int refuse(const char *name)
{
	return fail_usage(
		"%s is a pipe with data, which only the first run would get; read from a file instead, or from /dev/null",
		name);
}

/* Refuses what a shell makes of <(...). */
static int check_word(const char *word)
{
	/* bash says /dev/fd/63, and zsh /proc/self/fd/11. */
	static const char prefix[] = "/fd/";

	for (const char *at = word; (at = strstr(at, prefix)); at++) {
		int fd = atoi(at + strlen(prefix));

		if (fd && is_input(fd) && is_pipe(fd))
			return refuse(word);
	}
	return 0;
}

int input_keep(char *const words[])
{
	int ends[2];

	for (; *words; words++)
		if (check_word(*words))
			return -EINVAL;

	for (int fd = 0; fd < NR_DESCRIPTORS; fd++)
		starts[fd] = !fd || is_input(fd) ? lseek(fd, 0, SEEK_CUR) : -1;
	if (!is_pipe(STDIN_FILENO))
		return 0;
	real_pipe = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (real_pipe < 0 || pipe2(ends, O_CLOEXEC) ||
	    dup2(ends[0], STDIN_FILENO) < 0)
		return fail("cannot replace standard input: %m");
	close(ends[0]);
	our_end = ends[1];
	return input_check();
}

int input_watched(void)
{
	return real_pipe;
}

int input_check(void)
{
	struct pollfd ready = { .fd = real_pipe, .events = POLLIN };
	int waiting = 0;

	if (poll(&ready, 1, 0) <= 0)
		return 0;
	ioctl(real_pipe, FIONREAD, &waiting);
	close(real_pipe);
	close(our_end);
	real_pipe = -1;
	return waiting ? refuse("standard input") : 0;
}

int input_rewind(void)
{
	for (int fd = 0; fd < NR_DESCRIPTORS; fd++)
		if (starts[fd] >= 0 && lseek(fd, starts[fd], SEEK_SET) < 0)
			return fail("cannot wind descriptor %d back: %m", fd);
	return input_check();
}
