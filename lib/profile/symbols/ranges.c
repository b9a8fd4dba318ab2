// SPDX-License-Identifier: LGPL-2.1-or-later
#include "ranges.h"

#include <stdlib.h>
#include <string.h>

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
