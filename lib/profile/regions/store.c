// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The store's file. Records go into shared mappings, so that they outlive any
 * kill. The file is opened once, and then reached by copying a mapping of it:
 * programs close descriptors, run out of them, and give up the right to a path.
 */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/util/handover.h"
#include "tracer.h"

/*
 * Only a path can lengthen the file, so it ends in a hole, which takes no room.
 * That is all the future of a process that can give up its privileges.
 */
#define SHORT_HOLE (16ULL << 20)
#define LONG_HOLE (16ULL << 30)
#define FAR_PAGE_STEP (8 * LARGEST_CHUNK)

struct store *store;

static char path[PATH_MAX]; /* empty if the file has no name for us */
static struct stat identity;
static pid_t creator;
static uint64_t hole;
/* A page near the end, so that no copy has to span the whole file. */
static char *far_page;
static uint64_t far_offset;

static bool is_privileged(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct sets[2];

	return !geteuid() ||
	       (!syscall(SYS_capget, &header, sets) && sets[0].permitted);
}

/* Going past the limit would raise SIGXFSZ, which kills. */
static uint64_t size_for(uint64_t end)
{
	struct rlimit limit;

	getrlimit(RLIMIT_FSIZE, &limit);
	return MIN(end + hole, limit.rlim_cur);
}

static bool path_leads_here(void)
{
	struct stat status;

	if (!*path) {
		errno = ENOSPC;
		return false;
	}
	if (lstat(path, &status))
		return false;
	errno = ESTALE;
	return status.st_dev == identity.st_dev &&
	       status.st_ino == identity.st_ino;
}

int store_make_room(uint64_t end)
{
	uint64_t size;

	if (end + hole / 2 <= store->size)
		return 0;
	size = size_for(end);
	if (size > store->size && path_leads_here() && !truncate(path, size))
		store->size = size;
	if (end <= store->size)
		return 0;
	return size < end ? -EFBIG : -errno;
}

static char *copy_mapping(uint64_t start, size_t size)
{
	bool is_beyond = far_page && start >= far_offset;
	size_t skip = start - (is_beyond ? far_offset : 0);
	char *copy = mremap(is_beyond ? far_page : (char *)store, 0,
			    skip + size, MREMAP_MAYMOVE);

	if (copy == MAP_FAILED)
		return NULL;
	if (skip)
		munmap(copy, skip);
	return copy + skip;
}

static void drop_far_page(void)
{
	if (far_page)
		munmap(far_page, 1);
	far_page = NULL;
	far_offset = 0;
}

void *store_map(uint64_t offset, size_t size)
{
	size_t within = offset % getpagesize();
	uint64_t start = offset - within;
	char *pages;

	if (start > far_offset + FAR_PAGE_STEP) {
		pages = copy_mapping(start, 1);
		drop_far_page();
		far_page = pages;
		far_offset = pages ? start : 0;
	}
	pages = copy_mapping(start, within + size);
	return pages ? pages + within : NULL;
}

void store_unmap(void *address, size_t size)
{
	size_t within = (uintptr_t)address % getpagesize();

	munmap((char *)address - within, within + size);
}

/* The kernel unlocks such a mutex when its owner dies or execs. */
void store_init_mutex(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attributes);
}

/* Each change is ordered so that a death in the middle at worst wastes room. */
void store_lock(void)
{
	if (pthread_mutex_lock(&store->lock) == EOWNERDEAD)
		pthread_mutex_consistent(&store->lock);
}

void store_unlock(void)
{
	pthread_mutex_unlock(&store->lock);
}

int store_reopen(int fd)
{
	void *header = NULL;

	if (fd >= 0)
		header = mmap(NULL, TRACE_HEADER_SIZE, PROT_READ | PROT_WRITE,
			      MAP_SHARED, fd, 0);
	if (header == MAP_FAILED)
		return -errno;
	if (store)
		munmap(store, TRACE_HEADER_SIZE);
	drop_far_page();
	store = header;
	return 0;
}

static void describe_machine(struct trace_file_header *header)
{
	struct timespec wall, monotonic;

	origin_find(&header->origin);
	header->boot_id = trace_boot_id();
	clock_gettime(CLOCK_REALTIME, &wall);
	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	header->wall_offset = (wall.tv_sec - monotonic.tv_sec) * 1000000000LL +
			      wall.tv_nsec - monotonic.tv_nsec;
}

static int start_file(int fd)
{
	uint64_t size = size_for(TRACE_HEADER_SIZE);
	struct trace_file_header *header;
	int error;

	if (size < TRACE_HEADER_SIZE)
		return -EFBIG;
	/* This lasts as long as any mapping, and tells others that we are here. */
	flock(fd, LOCK_SH);
	error = -posix_fallocate(fd, 0, TRACE_HEADER_SIZE);
	if (error)
		return error;
	if (ftruncate(fd, size) || fstat(fd, &identity))
		return -errno;
	error = store_reopen(fd);
	if (error)
		return error;
	creator = getpid();
	store->size = size;
	store_init_mutex(&store->lock);
	store_init_mutex(&store->summary.alive);
	header = &store->header;
	header->end = TRACE_HEADER_SIZE;
	snprintf(header->name, sizeof(header->name), "%s",
		 program_invocation_short_name);
	describe_machine(header);
	header->checksum = trace_header_checksum(header);
	header->preamble = (struct trace_preamble){ TRACE_PROCESS_MAGIC,
						    TRACE_VERSION,
						    TRACE_HEADER_SIZE };
	return 0;
}

int store_create_from(int fd)
{
	*path = '\0';
	hole = LONG_HOLE;
	return start_file(fd);
}

static void remove_file(void)
{
	unlink(path);
	rmdir(dirname(path));
	*path = '\0';
}

int store_create_in(const char *directory)
{
	int fd = trace_create_file(directory, getpid(), path), error;

	if (fd < 0)
		return fd;
	hole = is_privileged() ? LONG_HOLE : SHORT_HOLE;
	error = start_file(fd);
	close(fd);
	if (error)
		remove_file();
	return error;
}

/* perfctr trace does it later, at no cost to the program. */
static void seal(void)
{
	uint64_t end = store->header.end;
	void *all = getenv(HANDOVER_TRACE) ? NULL : store_map(0, end);

	if (!all)
		return;
	trace_seal(all, end, false);
	store_unmap(all, end);
}

void store_close(bool keep)
{
	bool is_alone, is_unused;

	if (getpid() != creator)
		__atomic_fetch_sub(&store->nr_forks, 1, __ATOMIC_RELAXED);
	if (!path_leads_here())
		return;
	is_alone = getpid() == creator &&
		   !__atomic_load_n(&store->nr_forks, __ATOMIC_RELAXED);
	store_lock();
	if (getpid() == creator)
		seal();
	is_unused = !keep && is_alone && store->header.end == TRACE_HEADER_SIZE;
	/* A process that has the path can lengthen the file again. */
	if ((is_alone || hole == SHORT_HOLE) &&
	    !truncate(path, store->header.end))
		store->size = store->header.end;
	store_unlock();
	if (is_unused) {
		store_reopen(-1);
		remove_file();
	}
}
