// SPDX-License-Identifier: LGPL-2.1-or-later
/* Allocations by size. New sizes pile up at the end, and are sorted in batches. */
#include <stdlib.h>

#include "decode.h"

static int compare_sizes(const void *a, const void *b)
{
	const struct trace_size *left = a, *right = b;

	return (left->size > right->size) - (left->size < right->size);
}

void trace_sizes_sort(struct trace_sizes *sizes)
{
	struct trace_size *rows = sizes->rows, *last = rows;

	if (sizes->sorted == sizes->count)
		return;
	qsort(rows, sizes->count, sizeof(*rows), compare_sizes);
	for (size_t i = 1; i < sizes->count; i++) {
		if (rows[i].size == last->size) {
			last->allocations += rows[i].allocations;
			last->frees += rows[i].frees;
		} else {
			*++last = rows[i];
		}
	}
	sizes->sorted = sizes->count = last - rows + 1;
}

void trace_sizes_add(struct decoder *decoder, struct trace_sizes *sizes,
		     uint64_t size, bool is_free)
{
	const struct trace_size one = { size, !is_free, is_free };
	struct trace_size *row = NULL, *rows;

	if (sizes->sorted)
		row = bsearch(&one, sizes->rows, sizes->sorted, sizeof(one),
			      compare_sizes);
	if (row) {
		row->allocations += one.allocations;
		row->frees += one.frees;
		return;
	}
	rows = trace_grow(decoder, sizes->rows, sizes->count, sizeof(one));
	if (!rows)
		return;
	sizes->rows = rows;
	rows[sizes->count++] = one;
	if (sizes->count > 2 * sizes->sorted)
		trace_sizes_sort(sizes);
}
