// SPDX-License-Identifier: LGPL-2.1-or-later
#include "flows.h"

#include <sys/param.h>

#include "lib/util/pair_table.h"

struct end {
	uint64_t ns;
	uint32_t track, name;
	struct flow *flow;
	size_t nr_taken; /* of the equal ends of which this is the first */
};

static struct end *ends;
static size_t nr_ends, room;
static bool is_sorted;
/* Copies of the first pass's names, by their indexes. */
static struct pair_table texts;

static const char *text_of(const struct trace_name *name)
{
	return pair_table_get(&texts, name->index, 0) ?:
		       allocated(pair_table_put(&texts, name->index, 0,
						strdup(name->text)));
}

static struct end end_at(const struct trace_place *place, struct flow *flow)
{
	return (struct end){ place->ns, place->track->index, place->name->index,
			     flow, 0 };
}

int flows_survey(const struct trace_item *item, void *unused)
{
	struct flow *flow;

	(void)unused;
	if (item->kind != TRACE_ITEM_RELATION)
		return 0;
	if (nr_ends == room) {
		room = 2 * room ?: 64;
		ends = allocated(reallocarray(ends, room, sizeof(*ends)));
	}
	flow = allocated(malloc(sizeof(*flow)));
	*flow = (struct flow){ .id = nr_ends / 2 + 1,
			       .head = text_of(item->at.name),
			       .relation = item->relation,
			       .tail = text_of(item->tail.name),
			       .first_ns = MIN(item->at.ns, item->tail.ns),
			       .last_ns = MAX(item->at.ns, item->tail.ns) };
	ends[nr_ends++] = end_at(&item->at, flow);
	ends[nr_ends++] = end_at(&item->tail, flow);
	return 0;
}

static int compare_ends(const void *left, const void *right)
{
	const struct end *a = left, *b = right;

	if (a->ns != b->ns)
		return a->ns < b->ns ? -1 : 1;
	return (int)(a->track - b->track) ?: (int)(a->name - b->name);
}

struct flow *flows_take(const struct trace_item *item)
{
	size_t low = 0, high = nr_ends;
	struct end key;

	if (!nr_ends)
		return NULL;
	if (!is_sorted)
		qsort(ends, nr_ends, sizeof(*ends), compare_ends);
	is_sorted = true;
	key = end_at(&item->at, NULL);
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_ends(&ends[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	high = low < nr_ends ? low + ends[low].nr_taken : low;
	if (high == nr_ends || compare_ends(&ends[high], &key))
		return NULL;
	ends[low].nr_taken++;
	return ends[high].flow;
}

bool flow_starts_here(struct flow *flow, const struct trace_item *item,
		      bool is_held)
{
	bool starts = flow->first_ns != flow->last_ns ?
			      item->at.ns == flow->first_ns :
			      flow->has_finish ||
				      (!flow->has_start && !is_held);

	*(starts ? &flow->has_start : &flow->has_finish) = true;
	return starts;
}

void flows_free(void)
{
	/* Each flow has two ends, and goes with the second. */
	for (size_t i = 0; i < nr_ends; i++) {
		if (ends[i].flow->id)
			ends[i].flow->id = 0;
		else
			free(ends[i].flow);
	}
	free(ends);
	pair_table_free(&texts, free);
}
