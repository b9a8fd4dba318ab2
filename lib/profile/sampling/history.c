// SPDX-License-Identifier: LGPL-2.1-or-later
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "../symbols/object.h"
#include "history.h"

int history_init(struct history *history)
{
	history->kernel = history_module(history, KERNEL_NAME, "", 0);
	history->unknown = history_module(history, "[unknown]", "", 0);
	history->no_user_code = history_module(history, "[kernel]", "", 0);
	if (!history->kernel || !history->unknown || !history->no_user_code)
		return -ENOMEM;
	history->kernel->kind = MODULE_KERNEL;
	return 0;
}

static void free_module(void *module)
{
	rules_free(&((struct history_module *)module)->rules);
	free(module);
}

void history_free(struct history *history)
{
	free(history->processes.changes);
	free(history->threads.changes);
	tdestroy(history->strings, free);
	pair_table_free(&history->modules, free_module);
	pair_table_free(&history->places, free);
	layouts_free(&history->layouts);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *history_string(struct history *history, const char *string)
{
	char *copy = strdup(string);
	char **known =
		copy ? tsearch(copy, &history->strings, compare_strings) : NULL;

	if (!known || *known != copy)
		free(copy);
	return known ? *known : NULL;
}

struct history_module *history_module(struct history *history, const char *path,
				      const char *build_id, uint64_t inode)
{
	struct history_module *module;
	uint64_t build;

	path = history_string(history, path);
	build_id = history_string(history, build_id);
	if (!path || !build_id)
		return NULL;
	build = *build_id ? (uintptr_t)build_id : inode;
	module = pair_table_get(&history->modules, (uintptr_t)path, build);
	if (module)
		return module;
	module = pair_table_add(&history->modules, (uintptr_t)path, build,
				sizeof(*module));
	if (!module)
		return NULL;
	module->public.path = path;
	strcpy(module->public.build_id, build_id);
	module->inode = inode;
	return module;
}

int history_add(struct change_log *log, struct change change)
{
	if (log->count == log->room) {
		size_t room = 2 * log->room + 64;
		void *changes =
			reallocarray(log->changes, room, sizeof(change));

		if (!changes)
			return -ENOMEM;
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

const struct change *history_at(const struct change_log *log, uint32_t id,
				uint64_t time)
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

static uint64_t end_of(const struct change *mapping)
{
	return mapping->start +
	       MIN(mapping->length, UINT64_MAX - mapping->start);
}

static void carry_layout(struct history *history, struct change *change)
{
	const struct change *before = previous(&history->processes, change);

	change->layout = before && change->kind != CHANGE_EXEC ?
				 before->layout :
				 LAYOUT_EMPTY;
	if (change->kind == CHANGE_MAP)
		change->layout =
			layouts_map(&history->layouts, change->layout,
				    change->start, end_of(change),
				    change - history->processes.changes + 1);
}

static void carry_name(struct history *history, struct change *change)
{
	const struct change *before = previous(&history->threads, change);

	if (change->kind != CHANGE_NAME)
		change->name = before ? before->name : NULL;
}

static int earlier_first(const void *left, const void *right)
{
	const struct change *a = *(struct change *const *)left;
	const struct change *b = *(struct change *const *)right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

/* Sorts the log, and visits each change after the one that it builds on. */
static int replay(struct history *history, struct change_log *log,
		  void (*carry)(struct history *, struct change *))
{
	struct change **by_time;

	if (!log->count)
		return 0;
	by_time = calloc(log->count, sizeof(*by_time));
	if (!by_time)
		return -ENOMEM;
	qsort(log->changes, log->count, sizeof(struct change), compare_changes);
	for (size_t i = 0; i < log->count; i++)
		by_time[i] = &log->changes[i];
	qsort(by_time, log->count, sizeof(*by_time), earlier_first);
	for (size_t i = 0; i < log->count; i++)
		carry(history, by_time[i]);
	free(by_time);
	return 0;
}

int history_seal(struct history *history)
{
	struct change_log *processes = &history->processes;
	uint64_t *bounds;
	size_t count = 0;

	if (processes->count >= LAYOUT_MAX_MAPPING)
		return -ENOMEM;
	bounds = calloc(2 * processes->count + 1, sizeof(*bounds));
	if (!bounds)
		return -ENOMEM;
	for (size_t i = 0; i < processes->count; i++) {
		const struct change *change = &processes->changes[i];

		if (change->kind == CHANGE_MAP) {
			bounds[count++] = change->start;
			bounds[count++] = end_of(change);
		}
	}
	layouts_init(&history->layouts, bounds, count);
	if (replay(history, processes, carry_layout) || history->layouts.failed)
		return -ENOMEM;
	return replay(history, &history->threads, carry_name);
}

const char *history_thread_name(const struct history *history, uint32_t tid,
				uint64_t time)
{
	const struct change *change = history_at(&history->threads, tid, time);

	return change ? change->name : NULL;
}

struct perfctr_place *history_place(struct history *history,
				    struct history_module *module,
				    uint64_t offset)
{
	struct perfctr_place *place =
		pair_table_get(&history->places, (uintptr_t)module, offset);

	if (place)
		return place;
	place = pair_table_add(&history->places, (uintptr_t)module, offset,
			       sizeof(struct history_place));
	if (!place)
		return NULL;
	place->module = &module->public;
	place->offset = offset;
	module->has_samples = true;
	return place;
}

static struct perfctr_place *find_place(struct history *history, int32_t layout,
					uint64_t address)
{
	int32_t number = layouts_find(&history->layouts, layout, address);
	const struct change *mapping;

	if (!number)
		return history_place(history, history->unknown, 0);
	mapping = &history->processes.changes[number - 1];
	return history_place(history, mapping->module,
			     address - mapping->start + mapping->offset);
}

struct perfctr_place *history_resolve(struct history *history,
				      const struct change *process,
				      uint64_t address)
{
	int32_t layout = process ? process->layout : LAYOUT_EMPTY;
	struct recent_address *recent =
		&history->recent[pair_hash(layout, address) >>
				 (32 - RECENT_BITS)];

	if (!recent->place || recent->address != address ||
	    recent->layout != layout)
		*recent = (struct recent_address){
			address, layout, find_place(history, layout, address)
		};
	return recent->place;
}

struct perfctr_place *history_resolve_kernel(struct history *history,
					     uint64_t address)
{
	const struct change *modules =
		history_at(&history->processes, KERNEL_PID, UINT64_MAX);
	int32_t number = layouts_find(&history->layouts,
				      modules ? modules->layout : LAYOUT_EMPTY,
				      address);

	return history_place(
		history,
		number ? history->processes.changes[number - 1].module :
			 history->kernel,
		address);
}
