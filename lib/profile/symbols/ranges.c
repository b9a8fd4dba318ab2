// SPDX-License-Identifier: LGPL-2.1-or-later
#include "ranges.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/util/error.h"

int ranges_add(struct ranges *ranges, struct range range)
{
	if (ranges->count == ranges->room) {
		size_t room = 2 * ranges->room + 64;
		void *items = reallocarray(ranges->items, room, sizeof(range));

		if (!items && range.owns_name)
			free((char *)range.name);
		if (!items)
			return error_explain(ENOMEM, "no memory for symbols");
		ranges->items = items;
		ranges->room = room;
	}
	ranges->items[ranges->count++] = range;
	return 0;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (!a->name)
		return 0;
	/* Then the shortest: free, not cfree. */
	return (int)(strcspn(b->name, "@") - strcspn(a->name, "@")) ?:
		       strcmp(b->name, a->name);
}

void ranges_sort(struct ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(struct range),
		      compare_ranges);
}

/* The ranges that have begun, as a heap with the highest rank on top. */
struct heap {
	const struct range **items;
	size_t count;
};

static void heap_push(struct heap *heap, const struct range *range)
{
	size_t at = heap->count++;

	for (; at && heap->items[(at - 1) / 2]->rank < range->rank;
	     at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = range;
}

static void heap_pop(struct heap *heap)
{
	const struct range *last = heap->items[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count &&
			 heap->items[child + 1]->rank >
				 heap->items[child]->rank;
		if (heap->items[child]->rank < last->rank)
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = last;
}

static int add_piece(struct ranges *pieces, const struct range *whole,
		     uint64_t start, uint64_t end)
{
	struct range piece = *whole,
		     *last = pieces->count ? &pieces->items[pieces->count - 1] :
					     NULL;

	if (last && last->rank == whole->rank) {
		last->end = end;
		return 0;
	}
	piece.start = start;
	piece.end = end;
	if (piece.owns_name && !(piece.name = strdup(piece.name)))
		return error_explain(ENOMEM, "no memory for symbols");
	return ranges_add(pieces, piece);
}

static int cut_into_pieces(const struct ranges *ranges, struct heap *heap,
			   struct ranges *pieces)
{
	const struct range *next = ranges->items, *end = next + ranges->count;
	uint64_t at = 0;
	int error = 0;

	while (!error && (next < end || heap->count)) {
		uint64_t stop;

		if (!heap->count)
			at = next->start;
		while (next < end && next->start == at)
			heap_push(heap, next++);
		stop = MIN(heap->items[0]->end,
			   next < end ? next->start : UINT64_MAX);
		error = add_piece(pieces, heap->items[0], at, stop);
		at = stop;
		while (heap->count && heap->items[0]->end <= at)
			heap_pop(heap);
	}
	return error;
}

static bool has_overlaps(const struct ranges *ranges)
{
	for (size_t i = 1; i < ranges->count; i++)
		if (ranges->items[i].start < ranges->items[i - 1].end)
			return true;
	return false;
}

int ranges_flatten(struct ranges *ranges)
{
	struct ranges pieces = {};
	struct heap heap = {};
	int error;

	ranges_sort(ranges);
	if (!has_overlaps(ranges))
		return 0;
	heap.items = calloc(ranges->count, sizeof(*heap.items));
	if (!heap.items)
		return error_explain(ENOMEM, "no memory for symbols");
	error = cut_into_pieces(ranges, &heap, &pieces);
	free(heap.items);
	ranges_free(ranges);
	*ranges = pieces;
	return error;
}

struct range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address >= ranges->items[low - 1].end)
		return NULL;
	return &ranges->items[low - 1];
}

void ranges_free(struct ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++) {
		if (ranges->items[i].owns_name)
			free((char *)ranges->items[i].name);
		free(ranges->items[i].readable);
	}
	free(ranges->items);
}
