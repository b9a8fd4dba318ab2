// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Reset and pause for a set of several threads or CPUs. The total's offsets are
 * the sums of the rows', taken in one read, so the rows go on adding up to it.
 */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "device.h"
#include "set.h"

#define FIRST_ROOM 16

/*
 * @kept has a cell for each of the kernel's: its offset while the set runs, and
 * its count while it is paused. For a thread born since, either is zero.
 */
struct perfctr_rows {
	size_t size;
	unsigned int count;
	struct perfctr_cell *kept;
	struct perfctr_set_rows now;
};

/* Not malloc(), so that a signal handler may pause a set. */
static int grow(struct perfctr_set *set, unsigned int room)
{
	size_t nr_cells = (size_t)room * set->nr_events;
	size_t size = sizeof(struct perfctr_rows) +
		      2 * nr_cells * sizeof(struct perfctr_cell);
	struct perfctr_rows *old = set->rows, *rows;

	rows = mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (rows == MAP_FAILED)
		return -ENOMEM;
	rows->size = size;
	rows->now.room = room;
	rows->kept = (struct perfctr_cell *)((char *)rows + size) - nr_cells;
	if (old) {
		rows->count = old->count;
		memcpy(rows->kept, old->kept,
		       old->count * set->nr_events * sizeof(*old->kept));
	}
	/* In this order, for a signal handler that reads a row. */
	set->rows = rows;
	if (old)
		munmap(old, old->size);
	return 0;
}

void perfctr_rows_free(struct perfctr_set *set)
{
	if (set->rows)
		munmap(set->rows, set->rows->size);
}

static int ask(struct perfctr_set *set)
{
	int count;

	if (!set->rows && grow(set, FIRST_ROOM))
		return -ENOMEM;
	for (;;) {
		count = ioctl(set->fd, PERFCTR_SET_ROWS, &set->rows->now);
		if (count < 0)
			return -errno;
		if ((unsigned int)count <= set->rows->now.room)
			return count;
		if (grow(set, 2 * count))
			return -ENOMEM;
	}
}

int perfctr_rows_ask(struct perfctr_set *set, struct perfctr_snapshot *totals)
{
	int saved = errno, count = ask(set);
	const struct perfctr_cell *cell;
	unsigned int i;

	errno = saved;
	if (count < 0)
		return count;
	set->rows->count = count;
	totals->status = 0;
	totals->lost = 0;
	memset(totals->values, 0, set->nr_events * sizeof(*totals->values));
	memset(totals->times, 0, set->nr_events * sizeof(*totals->times));
	for (cell = set->rows->now.cells; count--;) {
		for (i = 0; i < set->nr_events; i++, cell++) {
			totals->values[i] += cell->value;
			totals->times[i].enabled += cell->time_enabled;
			totals->times[i].running += cell->time_running;
			totals->status |= cell->status;
			if (cell->status & PERFCTR_STATUS_LOST)
				totals->lost |= 1U << i;
		}
	}
	return 0;
}

void perfctr_rows_move(struct perfctr_set *set, int sign)
{
	struct perfctr_rows *rows = set->rows;
	struct perfctr_cell *kept, *end;
	const struct perfctr_cell *now;

	if (!rows)
		return;
	now = rows->now.cells;
	end = rows->kept + rows->count * set->nr_events;
	for (kept = rows->kept; kept < end; kept++, now++) {
		kept->value += sign * now->value;
		kept->time_enabled += sign * now->time_enabled;
		kept->time_running += sign * now->time_running;
	}
}

void perfctr_rows_clear(struct perfctr_set *set)
{
	struct perfctr_rows *rows = set->rows;

	if (rows)
		memset(rows->kept, 0,
		       rows->count * set->nr_events * sizeof(*rows->kept));
}

void perfctr_rows_apply(const struct perfctr_set *set, unsigned int row,
			struct perfctr_count *counts)
{
	static const struct perfctr_cell zeroes[PERFCTR_SET_MAX_EVENTS];
	const struct perfctr_cell *kept = zeroes;
	unsigned int i;

	if (set->rows && row <= set->rows->count)
		kept = set->rows->kept + (row - 1) * set->nr_events;
	for (i = 0; i < set->nr_events; i++) {
		struct perfctr_count *count = &counts[i];

		count->value =
			kept[i].value + (set_is_paused(set) ? 0 : count->value);
		if (!set->multiplexed)
			continue;
		count->time_enabled =
			kept[i].time_enabled +
			(set_is_paused(set) ? 0 : count->time_enabled);
		count->time_running =
			kept[i].time_running +
			(set_is_paused(set) ? 0 : count->time_running);
	}
}
