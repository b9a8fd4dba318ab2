// SPDX-License-Identifier: LGPL-2.1-or-later
#include "builds.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../symbols/calls.h"

#define MAX_HELD 2048
#define MAX_RULES 200000
#define MAX_TABLES 512
#define DELETED " (deleted)"

static int64_t to_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return to_ns(now);
}

void builds_next_round(struct builds *builds)
{
	int64_t now = clock_ns(CLOCK_REALTIME);

	if (!builds->round++)
		builds->began_ns = now;
	builds->boot_ns = now - clock_ns(CLOCK_MONOTONIC);
}

static bool is_file(const char *path, uint64_t inode, struct stat *status)
{
	return !stat(path, status) && S_ISREG(status->st_mode) &&
	       status->st_ino == inode;
}

/* It may be in another mount namespace, or deleted. The last way needs privilege. */
static bool find_file(const struct record_mmap2 *mmap2, const char *path,
		      char found[PATH_MAX + 64], struct stat *status)
{
	const struct record_mmap *map = &mmap2->map;

	snprintf(found, PATH_MAX, "%s", path);
	if (is_file(found, mmap2->inode, status))
		return true;
	snprintf(found, PATH_MAX + 64, "/proc/%u/root%s", map->pid, path);
	if (is_file(found, mmap2->inode, status))
		return true;
	sprintf(found, "/proc/%u/exe", map->pid);
	if (is_file(found, mmap2->inode, status))
		return true;
	sprintf(found, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, map->pid,
		map->start, map->start + map->length);
	return is_file(found, mmap2->inode, status);
}

static void hold(struct builds *builds, struct build *build, const char *path)
{
	int fd = build->held || builds->nr_held == MAX_HELD ?
			 -1 :
			 open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return;
	build->held = mmap(NULL, build->size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (build->held == MAP_FAILED) {
		build->held = NULL;
		return;
	}
	madvise(build->held, build->size, MADV_DONTFORK);
	builds->nr_held++;
}

static struct build *add_build(struct builds *builds, const char *path,
			       const struct record_mmap2 *mmap2)
{
	uint64_t device = (uint64_t)mmap2->major << 32 | mmap2->minor;
	struct build *build = calloc(1, sizeof(*build));

	if (!build)
		return NULL;
	build->next = builds->all;
	builds->all = build;
	build->inode = mmap2->inode;
	build->path = strdup(path);
	if (!build->path)
		return NULL;
	if (!pair_table_get(&builds->files, device, mmap2->inode))
		return pair_table_put(&builds->files, device, mmap2->inode,
				      build);
	pair_table_slot(&builds->files, device, mmap2->inode)->value = build;
	return build;
}

static struct build *check_file(struct builds *builds, struct build *build,
				const struct record_mmap2 *mmap2,
				const char *path)
{
	char found[PATH_MAX + 64];
	struct stat status;

	/* While it is held, no other file can have its inode. */
	if (!find_file(mmap2, path, found, &status))
		return build && build->held ? build : NULL;
	if (!build || build->changed_ns != to_ns(status.st_ctim) ||
	    build->size != status.st_size) {
		build = add_build(builds, path, mmap2);
		if (!build)
			return NULL;
		build->size = status.st_size;
		build->written_ns = to_ns(status.st_mtim);
		/* Reading may fail for a moment, so the next round tries again. */
		if (!perfctr_symbols_build_id(found, build->id) ||
		    errno == ENOEXEC)
			build->changed_ns = to_ns(status.st_ctim);
	}
	hold(builds, build, found);
	build->round = builds->round;
	return build;
}

static struct build *find_build(struct builds *builds,
				const struct record_mmap2 *mmap2,
				const char *path)
{
	uint64_t device = (uint64_t)mmap2->major << 32 | mmap2->minor;
	struct build *build =
		pair_table_get(&builds->files, device, mmap2->inode);

	if (mmap2->inode)
		return build && build->round == builds->round ?
			       build :
			       check_file(builds, build, mmap2, path);
	/* A 32-bit program's is not the same as ours. */
	if (strcmp(path, VDSO_NAME) || mmap2->map.start <= UINT32_MAX)
		return NULL;
	if (!build && (build = add_build(builds, path, mmap2)))
		perfctr_symbols_build_id(path, build->id);
	return build;
}

/* Then the build that is there now is not the one that was loaded. */
static bool was_written_since(const struct builds *builds,
			      const struct build *build,
			      const struct perf_event_header *record)
{
	const struct ring_sample_id *id =
		(const void *)record + record->size - sizeof(*id);

	return id->time && build->written_ns > builds->began_ns &&
	       build->written_ns > builds->boot_ns + (int64_t)id->time &&
	       build->written_ns <= clock_ns(CLOCK_REALTIME);
}

struct build *builds_identify(struct builds *builds,
			      struct perf_event_header *record)
{
	struct record_mmap2 *mmap2 = (void *)(record + 1);
	char *path = (char *)(mmap2 + 1), *end = path + strlen(path);
	struct build *build = find_build(builds, mmap2, path);

	if (!build)
		return NULL;
	if (was_written_since(builds, build, record)) {
		mmap2->inode = UINT64_MAX; /* which no file will match */
		return NULL;
	}
	if (!*build->id)
		return build;
	if (end - path > (long)strlen(DELETED) &&
	    !strcmp(end - strlen(DELETED), DELETED))
		memset(end - strlen(DELETED), 0, strlen(DELETED));
	record->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	mmap2->major = 0;
	mmap2->build_id_size = build_id_from_hex(mmap2->build_id, build->id);
	return build;
}

static void let_go(struct builds *builds, struct build *build)
{
	if (build->held)
		munmap(build->held, build->size);
	builds->nr_held -= !!build->held;
	build->held = NULL;
}

void builds_put(struct builds *builds, struct build *build, bool was_sampled)
{
	build->was_sampled |= was_sampled;
	if (!--build->nr_users && !build->was_sampled)
		let_go(builds, build);
}

static bool is_at_its_path(const struct build *build)
{
	struct stat status;

	return !build->inode || (is_file(build->path, build->inode, &status) &&
				 to_ns(status.st_mtim) == build->written_ns);
}

/* If the file has shrunk, write() fails where a load would raise SIGBUS. */
static int copy_held(const struct build *build)
{
	int fd = build->held ? memfd_create("held", MFD_CLOEXEC) : -1;

	if (fd < 0 || !file_write(fd, build->held, build->size, 0))
		return fd;
	close(fd);
	return -1;
}

/* The path of a descriptor is another way to have its build id checked. */
static int open_build(const struct build *build)
{
	char path[48];
	int copy, fd;

	if (is_at_its_path(build))
		return symbols_plugin()->open_object(build->path, build->id);
	copy = copy_held(build);
	if (copy < 0)
		return -1;
	sprintf(path, "/proc/thread-self/fd/%d", copy);
	fd = symbols_plugin()->open_object(path, build->id);
	close(copy);
	return fd;
}

const struct unwind_rule *builds_rule_at(struct builds *builds,
					 struct build *build, uint64_t offset)
{
	size_t before = build->rules.known.count;
	const struct unwind_rule *rule;

	if (!build->rules.is_loaded) {
		rules_load(&build->rules, open_build(build), build->path);
		builds->nr_tables++;
	}
	rule = rules_at(&build->rules, offset);
	builds->nr_rules += build->rules.known.count - before;
	return rule;
}

void builds_trim_rules(struct builds *builds)
{
	if (builds->nr_rules < MAX_RULES && builds->nr_tables < MAX_TABLES)
		return;
	for (struct build *build = builds->all; build; build = build->next)
		rules_free(&build->rules);
	builds->nr_rules = builds->nr_tables = 0;
}

int builds_open_held(const struct builds *builds, const char *id)
{
	const struct build *held = NULL;

	for (const struct build *build = builds->all; build;
	     build = build->next) {
		if (strcmp(build->id, id))
			continue;
		if (build->held && !is_at_its_path(build))
			held = build;
	}
	return held ? copy_held(held) : -1;
}

void builds_free(struct builds *builds)
{
	pair_table_free(&builds->files, NULL);
	while (builds->all) {
		struct build *build = builds->all;

		builds->all = build->next;
		let_go(builds, build);
		rules_free(&build->rules);
		free(build->path);
		free(build);
	}
}
