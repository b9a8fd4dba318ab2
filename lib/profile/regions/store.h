/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The store: the one file in which a process and the children that it forks
 * record. Calls that can fail return 0 or a negative errno. Once threads record,
 * those that map or take anything need the tracer's lock.
 */
#ifndef PROFILE_REGIONS_STORE_H
#define PROFILE_REGIONS_STORE_H

#include <stddef.h>

#include "lib/trace/format.h"

#define SMALLEST_CHUNK 1024
#define NR_CHUNK_SIZES 10
#define LARGEST_CHUNK (SMALLEST_CHUNK << (NR_CHUNK_SIZES - 1))

/* The start of the file. Chunks are named by their offsets; 0 is none. */
struct store {
	struct trace_file_header header;
	uint32_t nr_forks; /* less the children that have called exit() */

	/* Guards the header's end, and the rest. Taken after the tracer's. */
	pthread_mutex_t lock;
	uint64_t size;
	uint32_t nr_sites, nr_setups;
	uint64_t first_definitions, definitions; /* the latest chunk of them */
	uint32_t definitions_size;
	uint64_t free_chunks[NR_CHUNK_SIZES];
	uint64_t swept_ticks;

	/* Between the writers and the process that makes a summary. */
	struct {
		pthread_mutex_t alive;
		uint64_t latest; /* retired and not yet taken; the rest follow */
		uint32_t nr_retired, nr_summed; /* futexes */
	} summary;
};

_Static_assert(sizeof(struct store) <= TRACE_HEADER_SIZE, "header too long");

/* A chunk, where this process has it mapped. */
struct window {
	struct trace_chunk *chunk;
	uint64_t offset;
	size_t size;
};

/* NULL until one of the next two has succeeded. */
extern struct store *store __attribute__((visibility("hidden")));

/* store.c */
int store_create_in(const char *directory);
/* Adopts an empty file that has no name. The caller keeps @fd. */
int store_create_from(int fd);
/* Gives back the room that no process will use, and the file too if it may. */
void store_close(bool keep);
/* Lets go of the file, and maps it again from @fd unless that is -1. */
int store_reopen(int fd);
int store_make_room(uint64_t end);
void *store_map(uint64_t offset, size_t size);
void store_unmap(void *address, size_t size);
void store_init_mutex(pthread_mutex_t *mutex);
void store_lock(void);
void store_unlock(void);

/* chunks.c. A thread gets its number with its first chunk, and retires its own. */
int store_take(struct window *window, enum trace_chunk_kind kind, size_t size,
	       struct trace_writer *writer);
/* Allocates its blocks. It needs no lock. */
int store_populate(const struct window *window);
/* Returns its place in the summary's queue. */
uint32_t store_retire(struct window *window, size_t used);
/* Appends a record, and gives a site or a setup its number. */
int store_define(union trace_head *record);
/* These need the store's lock, and take any chunk of a mapping of it all. */
void store_free(struct trace_chunk *chunk, uint64_t offset);
bool store_is_abandoned(struct trace_chunk *chunk);

#endif
