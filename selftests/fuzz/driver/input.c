// SPDX-License-Identifier: LGPL-2.1-or-later
/* Inputs as strings and as files, for both drivers. */
#include <err.h>
#include <fcntl.h>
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
