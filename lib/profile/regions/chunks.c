// SPDX-License-Identifier: LGPL-2.1-or-later
/* Shares the store out in chunks, and takes back those that a ring is done with. */
#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer.h"

#define LARGEST_DEFINITIONS (64 * 1024)

/* This process's view of the latest chunk of definitions. */
static struct window definitions;

static size_t round_size(size_t size)
{
	size_t rounded = SMALLEST_CHUNK;

	while (rounded < size && rounded < LARGEST_CHUNK)
		rounded *= 2;
	return rounded;
}

static uint64_t *free_list(size_t size)
{
	return &store->free_chunks[__builtin_ctzl(round_size(size) /
						  SMALLEST_CHUNK)];
}

static int map_window(struct window *window, uint64_t offset, size_t size)
{
	*window = (struct window){ store_map(offset, size), offset, size };
	return window->chunk ? 0 : -errno;
}

/*
 * Before Linux 5.14. The kernel adds 0 to a word of each page, which changes
 * nothing and fails with an error where a store of ours would raise a signal.
 */
static int touch_pages(char *start, size_t size)
{
	for (char *page = start; page < start + size; page += getpagesize())
		if (syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0L, page,
			    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0)
			return -1;
	return 0;
}

/* Or a full disk would raise SIGBUS, and page faults would land in regions. */
static int populate(void *address, size_t size)
{
	size_t within = (uintptr_t)address % getpagesize();
	char *start = (char *)address - within;

	if (!madvise(start, within + size, MADV_POPULATE_WRITE) ||
	    (errno == EINVAL && !touch_pages(start, within + size)))
		return 0;
	return errno == EFAULT ? -ENOSPC : -errno;
}

int store_populate(const struct window *window)
{
	return window->size > SMALLEST_CHUNK ?
		       populate(window->chunk, window->size) :
		       0;
}

void store_free(struct trace_chunk *chunk, uint64_t offset)
{
	chunk->kind = TRACE_CHUNK_FREE;
	if (chunk->size != round_size(chunk->size))
		return;
	chunk->next = *free_list(chunk->size);
	__atomic_store_n(free_list(chunk->size), offset, __ATOMIC_RELEASE);
}

bool store_is_abandoned(struct trace_chunk *chunk)
{
	int error = pthread_mutex_trylock(&chunk->owner);

	if (error == EOWNERDEAD)
		pthread_mutex_consistent(&chunk->owner);
	if (error != EBUSY)
		pthread_mutex_unlock(&chunk->owner);
	return error != EBUSY;
}

/* Frees whatever was last written longer ago than the ring lasts. */
static void sweep(void)
{
	uint64_t now = trace_ticks(), end = store->header.end;
	struct trace_chunk *chunk;
	void *all;

	if (now - store->swept_ticks < tracer.ring_ticks / 4)
		return;
	store->swept_ticks = now;
	all = store_map(0, end);
	if (!all)
		return;
	for_each_chunk(chunk, offset, all, end) {
		if (chunk->kind < TRACE_CHUNK_THREAD)
			continue;
		if (!chunk->retired_ticks && store_is_abandoned(chunk))
			chunk->retired_ticks = now;
		if (chunk->retired_ticks &&
		    (int64_t)(now - chunk->retired_ticks) >
			    (int64_t)tracer.ring_ticks)
			store_free(chunk, offset);
	}
	store_unmap(all, end);
}

static int reuse(struct window *window, size_t size)
{
	int error = map_window(window, *free_list(size), size);
	struct trace_chunk *chunk = window->chunk;

	if (error)
		return error;
	*free_list(size) = chunk->next;
	/* Past what was written there are zeroes, or no blocks at all. */
	error = chunk->used ? 0 : populate(chunk, size);
	if (error) {
		store_unmap(chunk, size);
		return error;
	}
	memset(&chunk->used, 0,
	       MAX(MIN(chunk->used ?: size, size), sizeof(*chunk)) -
		       offsetof(struct trace_chunk, used));
	return 0;
}

static int append(struct window *window, size_t size)
{
	uint64_t offset = store->header.end;
	int error = store_make_room(offset + size);

	if (error)
		return error;
	error = map_window(window, offset, size);
	if (error)
		return error;
	error = populate(window->chunk, SMALLEST_CHUNK);
	if (error) {
		store_unmap(window->chunk, size);
		return error;
	}
	memcpy(window->chunk->magic, TRACE_CHUNK_MAGIC,
	       sizeof(window->chunk->magic));
	window->chunk->size = size;
	__atomic_store_n(&store->header.end, offset + size, __ATOMIC_RELEASE);
	return 0;
}

int store_take(struct window *window, enum trace_chunk_kind kind, size_t size,
	       struct trace_writer *writer)
{
	bool is_new = kind == TRACE_CHUNK_THREAD && !writer->thread;
	int error;

	size = round_size(size);
	store_lock();
	if (tracer.ring_ticks)
		sweep();
	error = *free_list(size) ? reuse(window, size) : append(window, size);
	if (!error) {
		if (is_new)
			writer->thread = store->header.nr_threads + 1;
		window->chunk->writer = *writer;
		store_init_mutex(&window->chunk->owner);
		pthread_mutex_trylock(&window->chunk->owner);
		__atomic_store_n(&window->chunk->kind, kind, __ATOMIC_RELEASE);
		store->header.nr_threads += is_new;
	}
	store_unlock();
	return error;
}

uint32_t store_retire(struct window *window, size_t used)
{
	size_t trimmed = roundup(used, TRACE_CHUNK_ALIGNMENT);
	struct trace_chunk *chunk = window->chunk;
	uint32_t place = 0;

	store_lock();
	chunk->used = used;
	chunk->retired_ticks = trace_ticks();
	pthread_mutex_unlock(&chunk->owner);
	if (!tracer.directory) {
		chunk->next = store->summary.latest;
		store->summary.latest = window->offset;
		place = __atomic_add_fetch(&store->summary.nr_retired, 1,
					   __ATOMIC_RELEASE);
	} else if (!tracer.ring_ticks &&
		   window->offset + window->size == store->header.end) {
		store->header.end = window->offset + trimmed;
		__atomic_store_n(&chunk->size, trimmed, __ATOMIC_RELEASE);
	}
	store_unlock();
	store_unmap(chunk, window->size);
	window->chunk = NULL;
	return place;
}

/* They are never reused, so the file has them in order. Each leads to the next. */
static int add_definitions_chunk(size_t room)
{
	size_t size = MIN(2 * store->definitions_size, LARGEST_DEFINITIONS);
	struct window added;
	int error;

	size = round_size(MAX(size, sizeof(struct trace_chunk) + room));
	error = append(&added, size);
	if (error)
		return error;
	error = store_populate(&added);
	if (!error) {
		added.chunk->used = sizeof(struct trace_chunk);
		added.chunk->kind = TRACE_CHUNK_DEFINITIONS;
		store->definitions_size = size;
		store->definitions = added.offset;
		if (!store->first_definitions)
			store->first_definitions = added.offset;
		if (definitions.chunk)
			__atomic_store_n(&definitions.chunk->next, added.offset,
					 __ATOMIC_RELEASE);
	}
	store_unmap(added.chunk, size);
	return error;
}

/* Another process may have moved on to a new chunk. */
static int follow_definitions(void)
{
	if (definitions.offset == store->definitions && definitions.chunk)
		return 0;
	if (definitions.chunk)
		store_unmap(definitions.chunk, definitions.size);
	return map_window(&definitions, store->definitions,
			  store->definitions_size);
}

static int find_room_to_define(size_t size)
{
	int error;

	if (store->definitions) {
		error = follow_definitions();
		if (error || definitions.chunk->used + size <= definitions.size)
			return error;
	}
	error = add_definitions_chunk(size);
	return error ? error : follow_definitions();
}

int store_define(union trace_head *record)
{
	size_t size = record->words * sizeof(*record);
	struct trace_chunk *chunk;
	int error;

	store_lock();
	error = find_room_to_define(size);
	if (!error) {
		chunk = definitions.chunk;
		if (record->type == TRACE_SETUP)
			record->site = ++store->nr_setups;
		else if (record->type >= TRACE_SITE)
			record->site = ++store->nr_sites;
		memcpy((char *)chunk + chunk->used, record, size);
		__atomic_store_n(&chunk->used, chunk->used + size,
				 __ATOMIC_RELEASE);
	}
	store_unlock();
	return error;
}
