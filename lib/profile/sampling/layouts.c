// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "layouts.h"

/* Stretch N lies between bounds N - 1 and N. The first and last are open. */
struct stretches {
	size_t first, end;
};

static int compare_bounds(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

void layouts_init(struct layouts *layouts, uint64_t *bounds, size_t count)
{
	*layouts = (struct layouts){ .bounds = bounds, .nr_nodes = 1 };
	qsort(bounds, count, sizeof(*bounds), compare_bounds);
	for (size_t i = 0; i < count; i++)
		if (!i || bounds[i] != bounds[layouts->nr_bounds - 1])
			bounds[layouts->nr_bounds++] = bounds[i];
}

void layouts_free(struct layouts *layouts)
{
	free(layouts->bounds);
	free(layouts->nodes);
}

static size_t stretch_of(const struct layouts *layouts, uint64_t address)
{
	size_t low = 0, high = layouts->nr_bounds;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (layouts->bounds[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int32_t add_node(struct layouts *layouts, int32_t lower, int32_t upper)
{
	if (layouts->nr_nodes >= layouts->room) {
		size_t room = 2 * layouts->room + 64;
		void *nodes = room > INT32_MAX ?
				      NULL :
				      reallocarray(layouts->nodes, room,
						   sizeof(*layouts->nodes));

		if (!nodes) {
			layouts->failed = true;
			return LAYOUT_EMPTY;
		}
		layouts->nodes = nodes;
		layouts->room = room;
	}
	layouts->nodes[layouts->nr_nodes][0] = lower;
	layouts->nodes[layouts->nr_nodes][1] = upper;
	return layouts->nr_nodes++;
}

/* Both halves of what one mapping covers are that mapping. */
static int32_t half(const struct layouts *layouts, int32_t layout, bool upper)
{
	return layout > 0 ? layouts->nodes[layout][upper] : layout;
}

static int32_t cover(struct layouts *layouts, int32_t layout, size_t first,
		     size_t end, struct stretches mapped, int32_t mapping)
{
	size_t middle = first + (end - first) / 2;
	int32_t lower, upper;

	if (mapped.end <= first || end <= mapped.first)
		return layout;
	if (mapped.first <= first && end <= mapped.end)
		return -mapping;
	lower = cover(layouts, half(layouts, layout, false), first, middle,
		      mapped, mapping);
	upper = cover(layouts, half(layouts, layout, true), middle, end, mapped,
		      mapping);
	return add_node(layouts, lower, upper);
}

int32_t layouts_map(struct layouts *layouts, int32_t layout, uint64_t start,
		    uint64_t end, int32_t mapping)
{
	const struct stretches mapped = { stretch_of(layouts, start),
					  stretch_of(layouts, end) };

	return cover(layouts, layout, 0, layouts->nr_bounds + 1, mapped,
		     mapping);
}

int32_t layouts_find(const struct layouts *layouts, int32_t layout,
		     uint64_t address)
{
	size_t stretch = stretch_of(layouts, address);
	size_t first = 0, end = layouts->nr_bounds + 1;

	while (layout > 0) {
		size_t middle = first + (end - first) / 2;

		layout = half(layouts, layout, stretch >= middle);
		if (stretch >= middle)
			first = middle;
		else
			end = middle;
	}
	return -layout;
}
