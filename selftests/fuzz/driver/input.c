// SPDX-License-Identifier: LGPL-2.1-or-later
/* Inputs as strings and as files, for both drivers. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../fuzz.h"

void fuzz_seed_text(const char *text)
{
	fuzz_seed(text, strlen(text));
}

void fuzz_seed_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	void *data;

	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", path);
	data = malloc(status.st_size);
	if (!data || read(fd, data, status.st_size) != status.st_size)
		err(1, "%s", path);
	fuzz_seed(data, status.st_size);
	free(data);
	close(fd);
}

void fuzz_seed_found(void)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), FOUND "/%s/*",
		 program_invocation_short_name);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		fuzz_seed_file(found.gl_pathv[i]);
	globfree(&found);
}

const char *fuzz_text(const uint8_t *data, size_t size)
{
	static char *text;

	free(text);
	text = strndup((const char *)data, size);
	if (!text)
		err(1, "strndup");
	return text;
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (pwrite(fd, data, size, 0) != (ssize_t)size || ftruncate(fd, size))
		err(1, "%s", path);
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void remove_directory(void)
{
	nftw(fuzz_directory(), remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_directory(void)
{
	static char name[] = "/dev/shm/perfctr-fuzz-XXXXXX";
	static const char *made;

	if (!made && (!(made = mkdtemp(name)) || atexit(remove_directory)))
		err(1, "%s", name);
	return made;
}

const char *fuzz_named_file(const char *name, const void *data, size_t size)
{
	static char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", fuzz_directory(), name);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || write(fd, data, size) != (ssize_t)size || close(fd))
		err(1, "%s", path);
	return path;
}

int fuzz_words(const uint8_t *data, size_t size, char **words, int room)
{
	static char *text;
	int count = 0;

	free(text);
	text = calloc(1, size + 1);
	if (!text)
		err(1, "calloc");
	memcpy(text, data, size);
	for (char *at = text; at <= text + size && count < room - 1;
	     at += strlen(at) + 1)
		words[count++] = at;
	words[count] = NULL;
	return count;
}
