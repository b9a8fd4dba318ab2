// SPDX-License-Identifier: LGPL-2.1-or-later
#include <search.h>
#include <string.h>

#include "../symbols/object.h"
#include "history.h"

int perfctr_history_init(struct history *history)
{
	history->kernel = perfctr_history_module(history, KERNEL_NAME, "", 0);
	history->unknown = perfctr_history_module(history, "[unknown]", "", 0);
	return history->kernel && history->unknown ? 0 : -1;
}

void perfctr_history_free(struct history *history)
{
	free(history->processes.changes);
	free(history->threads.changes);
	tdestroy(history->strings, free);
	pair_table_free(&history->modules, free);
	pair_table_free(&history->places, free);
	pair_table_free(&history->addresses, NULL);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *perfctr_history_string(struct history *history, const char *string)
{
	char *copy = strdup(string);
	char **known =
		copy ? tsearch(copy, &history->strings, compare_strings) : NULL;

	if (!known || *known != copy)
		free(copy);
	return known ? *known : NULL;
}

struct history_module *perfctr_history_module(struct history *history,
					      const char *path,
					      const char *build_id,
					      uint64_t inode)
{
	struct history_module *module;
	uint64_t build;

	path = perfctr_history_string(history, path);
	build_id = perfctr_history_string(history, build_id);
	if (!path || !build_id)
		return NULL;
	build = *build_id ? (uintptr_t)build_id : inode;
	module = pair_table_get(&history->modules, (uintptr_t)path, build);
	if (module)
		return module;
	module = calloc(1, sizeof(*module));
	if (!pair_table_put(&history->modules, (uintptr_t)path, build,
			    module)) {
		free(module);
		return NULL;
	}
	module->public.path = path;
	strcpy(module->public.build_id, build_id);
	module->inode = inode;
	return module;
}

int perfctr_history_add(struct change_log *log, struct change change)
{
	if (log->count == log->room) {
		size_t room = 2 * log->room + 64;
		void *changes =
			reallocarray(log->changes, room, sizeof(change));

		if (!changes)
			return -1;
		log->changes = changes;
		log->room = room;
	}
	change.order = log->count;
	log->changes[log->count++] = change;
	return 0;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

static void sort_log(struct change_log *log)
{
	if (log->count)
		qsort(log->changes, log->count, sizeof(struct change),
		      compare_changes);
}

void perfctr_history_seal(struct history *history)
{
	sort_log(&history->processes);
	sort_log(&history->threads);
}

static const struct change *last_before(const struct change_log *log,
					uint32_t id, uint64_t time,
					size_t order)
{
	const struct change key = { .id = id, .time = time, .order = order };
	size_t low = 0, high = log->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_changes(&log->changes[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && log->changes[low - 1].id == id ? &log->changes[low - 1] :
						       NULL;
}

const struct change *perfctr_history_at(const struct change_log *log,
					uint32_t id, uint64_t time)
{
	return last_before(log, id, time, SIZE_MAX);
}

/* Always earlier than @change, so that no file can make a walk go round. */
static const struct change *previous(const struct change_log *log,
				     const struct change *change)
{
	if (change->kind == CHANGE_FORK)
		return last_before(log, change->parent, change->time,
				   change->order);
	if (change == log->changes || change[-1].id != change->id)
		return NULL;
	return change - 1;
}

const char *perfctr_history_thread_name(const struct history *history,
					uint32_t tid, uint64_t time)
{
	const struct change *change =
		perfctr_history_at(&history->threads, tid, time);

	while (change && change->kind != CHANGE_NAME)
		change = previous(&history->threads, change);
	return change ? change->name : NULL;
}

struct perfctr_place *perfctr_history_place(struct history *history,
					    struct history_module *module,
					    uint64_t offset)
{
	struct perfctr_place *place =
		pair_table_get(&history->places, (uintptr_t)module, offset);

	if (place)
		return place;
	place = calloc(1, sizeof(*place));
	if (!pair_table_put(&history->places, (uintptr_t)module, offset,
			    place)) {
		free(place);
		return NULL;
	}
	place->module = &module->public;
	place->offset = offset;
	module->has_samples = true;
	return place;
}

static struct perfctr_place *find_place(struct history *history,
					const struct change *change,
					uint64_t address)
{
	for (; change && change->kind != CHANGE_EXEC;
	     change = previous(&history->processes, change))
		if (change->kind == CHANGE_MAP &&
		    address - change->start < change->length)
			return perfctr_history_place(history, change->module,
						     address - change->start +
							     change->offset);
	return NULL;
}

struct perfctr_place *perfctr_history_resolve(struct history *history,
					      const struct change *process,
					      uint64_t address)
{
	struct perfctr_place *place = pair_table_get(
		&history->addresses, (uintptr_t)process, address);

	if (place)
		return place;
	place = find_place(history, process, address);
	/* Code without frame pointers gives endless junk: remember none of it. */
	if (!place)
		return perfctr_history_place(history, history->unknown, 0);
	return pair_table_put(&history->addresses, (uintptr_t)process, address,
			      place);
}
