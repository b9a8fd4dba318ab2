// SPDX-License-Identifier: LGPL-2.1-or-later
#include "spaces.h"

#include <signal.h>
#include <string.h>

#define SWEEP_ROUNDS 16

struct space_mapping {
	uint64_t start, end, offset;
	struct build *build; /* NULL for code that is in no file */
};

/* Shared after a fork, until either process maps something. */
struct space {
	unsigned int nr_users, count;
	bool was_sampled;
	uint32_t jit_pid; /* the process that jit_maps_note() was told of */
	struct space_mapping mappings[]; /* in order, and apart */
};

struct process {
	struct space *space;
	bool is_gone;
};

static void put_space(struct spaces *spaces, struct space *space)
{
	if (!space || --space->nr_users)
		return;
	for (unsigned int i = 0; i < space->count; i++)
		if (space->mappings[i].build)
			builds_put(&spaces->builds, space->mappings[i].build,
				   space->was_sampled);
	free(space);
}

static struct space *space_of(const struct spaces *spaces, uint32_t pid)
{
	struct process *process = pair_table_get(&spaces->processes, pid, 0);

	return process ? process->space : NULL;
}

/* Takes over a use of @space. */
static void set_space(struct spaces *spaces, uint32_t pid, struct space *space)
{
	struct process *process = pair_table_get(&spaces->processes, pid, 0) ?:
					  pair_table_add(&spaces->processes,
							 pid, 0,
							 sizeof(*process));

	put_space(spaces, process ? process->space : space);
	if (process)
		*process = (struct process){ .space = space };
}

static void append(struct space *space, struct space_mapping mapping)
{
	if (mapping.start >= mapping.end)
		return;
	space->mappings[space->count++] = mapping;
	if (mapping.build)
		mapping.build->nr_users++;
}

static void add_mapping(struct spaces *spaces, uint32_t pid,
			struct space_mapping added)
{
	const struct space *old = space_of(spaces, pid);
	unsigned int i, count = old ? old->count : 0;
	struct space *space =
		malloc(sizeof(*space) + (count + 2) * sizeof(added));

	if (!space)
		return;
	*space = (struct space){ .nr_users = 1,
				 .jit_pid = old ? old->jit_pid : 0 };
	for (i = 0; i < count && old->mappings[i].start < added.start; i++) {
		struct space_mapping below = old->mappings[i];

		if (below.end > added.start)
			below.end = added.start;
		/* A JIT compiler's many small mappings become few. */
		if (!added.build && !below.build && below.end == added.start)
			added.start = below.start;
		else
			append(space, below);
	}
	append(space, added);
	for (i = 0; i < count; i++) {
		struct space_mapping above = old->mappings[i];

		if (above.start < added.end) {
			above.offset += added.end - above.start;
			above.start = added.end;
		}
		append(space, above);
	}
	set_space(spaces, pid, space);
}

static void note_anonymous_code(struct spaces *spaces, uint32_t pid)
{
	struct space *space = space_of(spaces, pid);

	if (!space || space->jit_pid == pid)
		return;
	space->jit_pid = pid;
	jit_maps_note(&spaces->jit_maps, pid);
}

void spaces_note(struct spaces *spaces, struct perf_event_header *record)
{
	const struct record_mmap *map = (void *)(record + 1);
	const struct record_fork *fork = (void *)(record + 1);
	struct space *space;

	if (record->type == PERF_RECORD_MMAP2) {
		add_mapping(spaces, map->pid,
			    (struct space_mapping){
				    map->start, map->start + map->length,
				    map->offset,
				    builds_identify(&spaces->builds, record) });
		if (jit_is_anonymous((char *)map + sizeof(struct record_mmap2)))
			note_anonymous_code(spaces, map->pid);
	} else if (record->type == PERF_RECORD_COMM &&
		   record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		set_space(spaces, map->pid, NULL);
	} else if (record->type == PERF_RECORD_FORK &&
		   fork->pid != fork->parent_pid) {
		space = space_of(spaces, fork->parent_pid);
		if (space)
			space->nr_users++;
		set_space(spaces, fork->pid, space);
	}
}

struct space *spaces_sampled(struct spaces *spaces, uint32_t pid)
{
	struct space *space = space_of(spaces, pid);

	if (space)
		space->was_sampled = true;
	return space;
}

const struct unwind_rule *spaces_rule_at(struct spaces *spaces,
					 const struct space *space,
					 uint64_t address)
{
	unsigned int low = 0, high = space ? space->count : 0;

	while (low < high) {
		unsigned int middle = (low + high) / 2;
		const struct space_mapping *mapping = &space->mappings[middle];

		if (address < mapping->start)
			high = middle;
		else if (address >= mapping->end)
			low = middle + 1;
		else if (!mapping->build)
			return &unwind_no_file;
		else
			return builds_rule_at(&spaces->builds, mapping->build,
					      address - mapping->start +
						      mapping->offset);
	}
	return NULL;
}

static void drop_process(struct spaces *spaces, struct process *process)
{
	put_space(spaces, process->space);
	free(process);
}

/* A process goes at the second sweep, since its last samples were still in the ring. */
void spaces_sweep(struct spaces *spaces)
{
	struct pair_table old = spaces->processes;

	jit_maps_tend(&spaces->jit_maps);
	if (spaces->builds.round - spaces->swept_round < SWEEP_ROUNDS &&
	    old.count < 2 * spaces->swept_count + 256)
		return;
	spaces->processes = (struct pair_table){};
	for (size_t i = 0; i < old.room; i++) {
		struct process *process = old.slots[i].value;

		if (!process)
			continue;
		if (process->is_gone ||
		    !pair_table_put(&spaces->processes, old.slots[i].first, 0,
				    process))
			drop_process(spaces, process);
		else
			process->is_gone = kill(old.slots[i].first, 0) &&
					   errno == ESRCH;
	}
	pair_table_free(&old, NULL);
	spaces->swept_round = spaces->builds.round;
	spaces->swept_count = spaces->processes.count;
}

void spaces_free(struct spaces *spaces)
{
	for (size_t i = 0; i < spaces->processes.room; i++)
		if (spaces->processes.slots[i].value)
			drop_process(spaces, spaces->processes.slots[i].value);
	pair_table_free(&spaces->processes, NULL);
	builds_free(&spaces->builds);
	jit_maps_close(&spaces->jit_maps);
}
