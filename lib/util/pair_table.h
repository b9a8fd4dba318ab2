/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A hash table from a pair of words to a pointer. It is looked up for every
 * frame of every sample, and so is inline. All zero is an empty table.
 */
#ifndef UTIL_PAIR_TABLE_H
#define UTIL_PAIR_TABLE_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

struct pair_slot {
	uint64_t first, second;
	void *value; /* NULL in a free slot */
};

struct pair_table {
	struct pair_slot *slots;
	size_t count, room; /* room is a power of two */
};

static inline uint32_t pair_hash(uint64_t first, uint64_t second)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	uint64_t hash = first * golden_ratio + second;

	return (hash ^ hash >> 32) * golden_ratio >> 32;
}

static inline struct pair_slot *pair_table_slot(const struct pair_table *table,
						uint64_t first, uint64_t second)
{
	for (size_t i = pair_hash(first, second);; i++) {
		struct pair_slot *slot = &table->slots[i & (table->room - 1)];

		if (!slot->value ||
		    (slot->first == first && slot->second == second))
			return slot;
	}
}

static inline void *pair_table_get(const struct pair_table *table,
				   uint64_t first, uint64_t second)
{
	return table->room ? pair_table_slot(table, first, second)->value :
			     NULL;
}

static inline int pair_table_grow(struct pair_table *table)
{
	struct pair_table old = *table;

	table->room = old.room ? 2 * old.room : 256;
	table->slots = calloc(table->room, sizeof(*table->slots));
	if (!table->slots) {
		*table = old;
		return -ENOMEM;
	}
	for (size_t i = 0; i < old.room; i++) {
		struct pair_slot slot = old.slots[i];

		if (slot.value)
			*pair_table_slot(table, slot.first, slot.second) = slot;
	}
	free(old.slots);
	return 0;
}

/* Returns @value, or NULL if that is NULL or there is no memory. */
static inline void *pair_table_put(struct pair_table *table, uint64_t first,
				   uint64_t second, void *value)
{
	if (!value ||
	    (2 * table->count >= table->room && pair_table_grow(table)))
		return NULL;
	*pair_table_slot(table, first, second) =
		(struct pair_slot){ first, second, value };
	table->count++;
	return value;
}

/* Adds a zeroed value of @size bytes, for free(). Returns it, or NULL. */
static inline void *pair_table_add(struct pair_table *table, uint64_t first,
				   uint64_t second, size_t size)
{
	void *value = calloc(1, size);

	if (pair_table_put(table, first, second, value))
		return value;
	free(value);
	return NULL;
}

/* @release, unless it is NULL, is called on every value. */
static inline void pair_table_free(struct pair_table *table,
				   void (*release)(void *))
{
	for (size_t i = 0; release && i < table->room; i++)
		if (table->slots[i].value)
			release(table->slots[i].value);
	free(table->slots);
}

#endif
