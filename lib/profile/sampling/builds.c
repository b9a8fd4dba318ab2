// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "../symbols/object.h"
#include "builds.h"

struct build {
	unsigned int round;
	bool is_at_path;
	int64_t changed_ns, written_ns;
	off_t file_size;
	uint8_t size, id[PERF_BUILD_ID_BYTES];
};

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

static void read_id(struct build *build, const char *path)
{
	char hex[PERFCTR_BUILD_ID_SIZE];

	/* Reading may fail for a moment, so the next round tries again. */
	if (perfctr_symbols_build_id(path, hex))
		build->changed_ns = 0;
	build->size = build_id_from_hex(build->id, hex);
}

static void check_file(struct build *build, const char *path, uint64_t inode)
{
	struct stat st;

	build->is_at_path = !stat(path, &st) && st.st_ino == inode;
	if (!build->is_at_path || (build->changed_ns == to_ns(st.st_ctim) &&
				   build->file_size == st.st_size))
		return;
	build->changed_ns = to_ns(st.st_ctim);
	build->written_ns = to_ns(st.st_mtim);
	build->file_size = st.st_size;
	read_id(build, path);
}

static struct build *find_build(struct builds *builds,
				const struct record_mmap2 *mmap2)
{
	uint64_t device = (uint64_t)mmap2->major << 32 | mmap2->minor;
	struct build *build =
		pair_table_get(&builds->files, device, mmap2->inode);

	return build ?:
		       pair_table_add(&builds->files, device, mmap2->inode,
				      sizeof(*build));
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

void builds_identify(struct builds *builds, struct perf_event_header *record)
{
	struct record_mmap2 *mmap2 = (void *)(record + 1);
	const char *path = (const char *)(mmap2 + 1);
	/* A 32-bit program's is not the same as ours. */
	bool is_our_vdso = !strcmp(path, VDSO_NAME) &&
			   mmap2->map.start > UINT32_MAX;
	struct build *build =
		mmap2->inode || is_our_vdso ? find_build(builds, mmap2) : NULL;

	if (!build)
		return;
	if (is_our_vdso && !build->round) {
		read_id(build, path);
		build->is_at_path = true;
	} else if (!is_our_vdso && build->round != builds->round) {
		check_file(build, path, mmap2->inode);
	}
	build->round = builds->round;
	if (!build->is_at_path || !build->size)
		return;
	if (was_written_since(builds, build, record)) {
		mmap2->inode = UINT64_MAX; /* which no file will match */
		return;
	}
	record->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	mmap2->major = 0;
	mmap2->build_id_size = build->size;
	memcpy(mmap2->build_id, build->id, sizeof(build->id));
}

void builds_free(struct builds *builds)
{
	pair_table_free(&builds->files, free);
}
