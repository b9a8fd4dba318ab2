// SPDX-License-Identifier: LGPL-2.1-or-later
/* The cgroup rows of some sets. Each gets the same calls, so their rows agree. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/message.h"
#include "counting.h"
#include "stats.h"

int counting_add_cgroup(struct counting *counting, const char *name)
{
	int row = 0, fd = cgroup_open(name), error = fd < 0 ? -errno : 0;
	unsigned int i;

	for (i = 0; !error && i < counting->nr_sets; i++) {
		int result = ioctl(perfctr_set_fd(counting->sets[i]),
				   PERFCTR_SET_ADD_CGROUP, fd);

		if (result < 0)
			error = -errno;
		else
			row = result;
	}
	close(fd);
	if (error && row)
		counting_drop_cgroup(counting, row);
	return error ?: row;
}

const char *counting_explain_cgroup(int error)
{
	if (error == -EDQUOT)
		return "there are too many; name fewer, or raise the module parameter max_rows";
	if (error == -ELOOP)
		return "it is nested too deep; name one of its ancestors";
	return strerror(-error);
}

void counting_drop_cgroup(struct counting *counting, unsigned int row)
{
	for (unsigned int i = 0; i < counting->nr_sets; i++)
		ioctl(perfctr_set_fd(counting->sets[i]),
		      PERFCTR_SET_DROP_CGROUP, row);
}

/* Returns the number of rows. */
static int ask(const struct perfctr_set *set, struct perfctr_set_rows **table)
{
	static unsigned int room;
	int count;

	for (;; room = count) {
		*table = allocated(
			calloc(1, sizeof(**table) +
					  room * perfctr_set_size(set) *
						  sizeof(struct perfctr_cell)));
		(*table)->room = room;
		count = ioctl(perfctr_set_fd(set), PERFCTR_SET_CGROUP_ROWS,
			      *table);
		if (count <= (int)room)
			return count < 0 ? -errno : count;
		free(*table);
	}
}

static void make_room(struct counting *counting, unsigned int nr_rows)
{
	counting->of_cgroups =
		allocated(reallocarray(counting->of_cgroups, nr_rows + 1,
				       counting->selection->info->nr_counts *
					       sizeof(*counting->of_cgroups)));
	for (unsigned int row = 1; row <= nr_rows; row++)
		perfctr_plan_clear(counting->selection->plan,
				   counting_of_cgroup(counting, row));
}

int counting_update_cgroups(struct counting *counting)
{
	for (unsigned int i = 0; i < counting->nr_sets; i++) {
		const struct perfctr_planned_set *planned =
			&counting->planned[i];
		struct perfctr_set_rows *table;
		int count = ask(counting->sets[i], &table);
		const struct perfctr_cell *cell = table->cells;

		/* A row that was taken back is in the first set if in any. */
		if (!i && count >= 0)
			make_room(counting, count);
		for (int row = 1; row <= count; row++)
			for (unsigned int j = 0; j < planned->nr_events;
			     j++, cell++)
				counting_of_cgroup(counting,
						   row)[planned->positions[j]] =
					(struct perfctr_count){
						.value = cell->value,
						.time_enabled =
							cell->time_enabled,
						.time_running =
							cell->time_running,
						/* One that never ran missed nothing. */
						.status = cell->time_enabled ?
								  cell->status :
								  0,
					};
		free(table);
		if (count < 0)
			return count;
	}
	return 0;
}

int counting_read_cgroup(struct counting *counting, unsigned int row,
			 struct perfctr_count *counts,
			 struct counting_row *about)
{
	const struct cgroup_list *list = counting->cgroups;
	int error = row ? 0 : counting_update_cgroups(counting);

	*about = (struct counting_row){ row, list->count };
	for (unsigned int i = 1; !error && i <= list->count; i++)
		if (row ? i == row : !list->items[i - 1].is_inner)
			counts_add(counts, counting_of_cgroup(counting, i),
				   counting->selection->info->nr_counts);
	return error;
}
