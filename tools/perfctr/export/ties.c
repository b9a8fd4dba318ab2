// SPDX-License-Identifier: LGPL-2.1-or-later
#include "ties.h"

#include "lib/util/pair_table.h"

struct held {
	uint64_t ns;
	struct held *next;
	size_t size;
	char bytes[];
};

/* By track, a list with the latest first. Its head holds nothing. */
static struct pair_table lists;

static void release(struct export *export, struct held *list, uint64_t ns,
		    ties_write_fn *write)
{
	while (list && list->next && list->next->ns >= ns) {
		struct held *held = list->next;

		write(export, held->bytes, held->size);
		list->next = held->next;
		free(held);
	}
}

void ties_write(struct export *export, const struct trace_item *item,
		const void *bytes, size_t size, ties_write_fn *write)
{
	unsigned int track = item->at.track->index;
	struct held *held, *list = pair_table_get(&lists, track, 0);

	if (!export->begins_with_parent) {
		write(export, bytes, size);
		if (item->nests)
			release(export, list, item->at.ns, write);
		return;
	}
	if (!list)
		list = allocated(
			pair_table_add(&lists, track, 0, sizeof(*list)));
	held = allocated(malloc(sizeof(*held) + size));
	*held = (struct held){ item->at.ns, list->next, size };
	memcpy(held->bytes, bytes, size);
	list->next = held;
}

void ties_finish(struct export *export, ties_write_fn *write)
{
	for (size_t i = 0; i < lists.room; i++)
		release(export, lists.slots[i].value, 0, write);
	pair_table_free(&lists, free);
}
