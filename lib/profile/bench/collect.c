// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The file that PERFCTR_BENCH_OUTPUT names. A process may have many benches, so
 * it keeps the results of those that it has closed, and writes them all each time.
 */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.h"
#include "lib/util/warn.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct benchmark *collected;
/* NULL if no file is wanted. */
static char *path;
static bool lacks_memory;
/* The file as this process last knew it. */
static struct stat known;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static struct stat look_at_file(void)
{
	struct stat status;

	return stat(path, &status) || !S_ISREG(status.st_mode) ?
		       (struct stat){} :
		       status;
}

static void read_setting(void)
{
	const char *name = secure_getenv("PERFCTR_BENCH_OUTPUT");
	char *directory;

	if (!name || !*name)
		return;
	/* The program may move before it closes a bench. */
	directory = *name == '/' || !strcmp(name, "-") ? NULL : getcwd(NULL, 0);
	lacks_memory = asprintf(&path, "%s%s%s", directory ?: "",
				directory ? "/" : "", name) < 0 ||
		       pthread_atfork(take_lock, drop_lock, drop_lock);
	free(directory);
	if (!lacks_memory)
		known = look_at_file();
}

int collection_prepare(void)
{
	pthread_once(&once, read_setting);
	return lacks_memory ? bench_fail_memory() : 0;
}

static bool is_written_by_another(void)
{
	struct stat now = look_at_file();

	return now.st_ino &&
	       (now.st_ino != known.st_ino ||
		memcmp(&now.st_mtim, &known.st_mtim, sizeof(now.st_mtim)));
}

static int save(void)
{
	char own[PATH_MAX + 16];
	int error;

	if (is_written_by_another()) {
		snprintf(own, sizeof(own), "%s.%d", path, getpid());
		warn_as("perfctr",
			"another process has written %s, so these benchmarks go to %s",
			path, own);
		return benchmarks_save(collected, own);
	}
	error = benchmarks_save(collected, path);
	known = look_at_file();
	return error;
}

int collection_add(struct benchmark *list)
{
	int error;

	if (!path || !list) {
		benchmarks_free(list);
		return 0;
	}
	take_lock();
	benchmarks_append(&collected, list);
	error = save();
	drop_lock();
	return error;
}
