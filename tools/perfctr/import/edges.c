// SPDX-License-Identifier: LGPL-2.1-or-later
/* When the trace's own tasks began and ended, or an even sample of that. */
#include "state.h"

#define MAX_EDGES (1 << 20)

static void keep_every_other_task(struct edges *edges)
{
	edges->count /= 2;
	for (size_t i = 0; i < edges->count; i++)
		edges->all[i] = edges->all[2 * i - i % 2];
	edges->skip++;
}

void edges_add(struct edges *edges, const struct trace_item *item)
{
	uint32_t tid = item->at.track->tid;

	if (edges->seen++ & ((1ULL << edges->skip) - 1))
		return;
	if (edges->count == MAX_EDGES)
		keep_every_other_task(edges);
	if (edges->count == edges->room) {
		edges->room = 2 * edges->room ?: 1024;
		edges->all = allocated(reallocarray(edges->all, edges->room,
						    sizeof(*edges->all)));
	}
	edges->all[edges->count++] =
		(struct edge){ item->at.ns, tid, false, !item->clipped };
	edges->all[edges->count++] =
		(struct edge){ item->end, tid, true, !item->open };
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	if (a->ns != b->ns)
		return a->ns < b->ns ? -1 : 1;
	return b->is_end - a->is_end;
}

void edges_sort(struct edges *edges)
{
	if (edges->count)
		qsort(edges->all, edges->count, sizeof(*edges->all),
		      compare_edges);
}

size_t edges_find(const struct edges *edges, uint32_t tid, uint64_t ns)
{
	const struct edge key = { .ns = ns, .tid = tid, .is_end = true };
	size_t low = 0, high = edges->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_edges(&edges->all[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool edges_allow(const struct edges *edges, uint32_t tid, uint64_t begin,
		 uint64_t end)
{
	size_t last = edges_find(edges, tid, end + 1);
	long depth = 0;

	if (edges->skip)
		return false;
	for (size_t i = edges_find(edges, tid, begin); i < last; i++) {
		depth += edges->all[i].is_end ? -1 : 1;
		/* At a tie a viewer could not tell which is inside. */
		if (depth < 0 || edges->all[i].ns == begin)
			return false;
	}
	return !depth;
}
