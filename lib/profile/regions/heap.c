// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Charges allocations to the innermost open task. A free names no size, so the
 * size of every live block is kept here, in memory that malloc did not give.
 */
#include <errno.h>
#include <sys/mman.h>

#include "tracer.h"

#define NR_SHARDS 64
#define FIRST_CAPACITY 256

struct block {
	uintptr_t key; /* 0 for an empty slot */
	size_t size;
};

static struct shard {
	pthread_mutex_t lock;
	struct block *slots;
	size_t capacity;
	size_t used;
} __attribute__((aligned(64)))
shards[NR_SHARDS] = { [0 ... NR_SHARDS - 1].lock = PTHREAD_MUTEX_INITIALIZER };

/* Initial-exec, because another model may allocate. */
static __thread struct {
	struct block resizing[HEAP_ITT + 1];
	bool holds_shards;
} local __attribute__((tls_model("initial-exec")));

static uint64_t hash_of(uintptr_t key)
{
	return key * 0x9e3779b97f4a7c15 >> 24;
}

static size_t home_of(const struct shard *shard, uintptr_t key)
{
	return hash_of(key) / NR_SHARDS & (shard->capacity - 1);
}

static struct block *slot_for(const struct shard *shard, uintptr_t key)
{
	size_t i = home_of(shard, key);

	while (shard->slots[i].key && shard->slots[i].key != key)
		i = (i + 1) & (shard->capacity - 1);
	return &shard->slots[i];
}

static bool grow(struct shard *shard)
{
	size_t old_capacity = shard->capacity;
	size_t capacity = old_capacity * 2 ?: FIRST_CAPACITY;
	struct block *old = shard->slots, *slots;

	slots = mmap(NULL, capacity * sizeof(*slots), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (slots == MAP_FAILED)
		return false;
	shard->slots = slots;
	shard->capacity = capacity;
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].key)
			*slot_for(shard, old[i].key) = old[i];
	if (old)
		munmap(old, old_capacity * sizeof(*old));
	return true;
}

static bool remember(struct block block)
{
	struct shard *shard = &shards[hash_of(block.key) % NR_SHARDS];
	bool has_room;

	pthread_mutex_lock(&shard->lock);
	has_room = shard->used < shard->capacity / 2 || grow(shard);
	if (has_room) {
		struct block *slot = slot_for(shard, block.key);

		shard->used += !slot->key;
		*slot = block;
	}
	pthread_mutex_unlock(&shard->lock);
	return has_room;
}

/* Moves up the blocks that a search would no longer reach past the gap. */
static void close_gap(struct shard *shard, size_t gap)
{
	size_t mask = shard->capacity - 1;

	for (size_t i = (gap + 1) & mask; shard->slots[i].key;
	     i = (i + 1) & mask) {
		size_t home = home_of(shard, shard->slots[i].key);

		if (((i - home) & mask) >= ((i - gap) & mask)) {
			shard->slots[gap] = shard->slots[i];
			gap = i;
		}
	}
	shard->slots[gap].key = 0;
	shard->used--;
}

/* Returns the block, or one with key 0 if it is not known. */
static struct block forget(uintptr_t key)
{
	struct shard *shard = &shards[hash_of(key) % NR_SHARDS];
	struct block block = { 0 }, *slot;

	pthread_mutex_lock(&shard->lock);
	if (key && shard->used) {
		slot = slot_for(shard, key);
		block = *slot;
		if (block.key)
			close_gap(shard, slot - shard->slots);
	}
	pthread_mutex_unlock(&shard->lock);
	return block;
}

static void charge(struct tracer_thread *thread, enum trace_type type,
		   struct block block)
{
	const size_t words = words_for(sizeof(struct trace_block));
	struct trace_block *record;

	if (!thread || !block.key)
		return;
	record = (struct trace_block *)call_reserve(thread, words);
	if (record) {
		record->size = block.size;
		thread->cursor =
			record_commit(thread->cursor, type, 0, words, 0);
	}
}

static void apply(struct tracer_thread *thread, struct block *resizing,
		  enum heap_change change, struct block block)
{
	switch (change) {
	case HEAP_FREEING:
		charge(thread, TRACE_FREE, forget(block.key));
		return;
	case HEAP_RESIZING:
		*resizing = forget(block.key);
		return;
	case HEAP_RESIZED:
		/* No new block is a failure, unless size 0 asked for a free. */
		if (block.key || !block.size)
			charge(thread, TRACE_FREE, *resizing);
		else if (resizing->key)
			remember(*resizing);
		resizing->key = 0;
		break;
	case HEAP_ALLOCATED:
		break;
	}
	if (block.key && remember(block))
		charge(thread, TRACE_ALLOCATE, block);
}

void perfctr_tracer_heap(enum heap_source source, enum heap_change change,
			 const void *address, size_t size)
{
	struct tracer_thread *thread = tracer_local.ready;
	struct block block = { (uintptr_t)address, size };
	int saved_errno;

	if (tracer_local.held || local.holds_shards ||
	    !perfctr_regions_enabled())
		return;
	if (thread && nesting_depth(&thread->nesting))
		call_begin();
	else
		thread = NULL;
	/* After the call has begun, so that its cost is taken out. */
	if (!__atomic_load_n(&tracer.sees_heap, __ATOMIC_RELAXED))
		__atomic_store_n(&tracer.sees_heap, true, __ATOMIC_RELAXED);
	if (address && source == HEAP_ITT)
		block.key = ~block.key;
	saved_errno = errno;
	local.holds_shards = true;
	apply(thread && !tracer_is_muted(thread) ? thread : NULL,
	      &local.resizing[source], change, block);
	local.holds_shards = false;
	errno = saved_errno;
	if (thread)
		call_end(thread);
}

static void lock_shards(void)
{
	local.holds_shards = true;
	for (int i = 0; i < NR_SHARDS; i++)
		pthread_mutex_lock(&shards[i].lock);
}

static void unlock_shards(void)
{
	for (int i = 0; i < NR_SHARDS; i++)
		pthread_mutex_unlock(&shards[i].lock);
	local.holds_shards = false;
}

static void register_fork_handlers(void)
{
	pthread_atfork(lock_shards, unlock_shards, unlock_shards);
}

void perfctr_tracer_heap_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, register_fork_handlers);
}
