// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/xarray.h>

#include "exec.h"
#include "rows.h"
#include "snapshot.h"

#define GFP_IN_PROBE (GFP_NOWAIT | __GFP_NOWARN | __GFP_ACCOUNT)

struct cell {
	u64 value;
	u64 enabled;
	u64 running;
};

struct row {
	/* Whose events the thread has, or has copies of. NULL for the shared row. */
	struct target *origin;
	struct pid *pid;
	/* With a reference, while the row is in @live. */
	struct task_struct *child;
	struct hlist_node node;
	/* By event, as last seen. */
	struct cell cells[];
};

struct rows {
	/* The targets' rows, then the children's. Its lock guards all of this. */
	struct xarray all;
	unsigned int count;
	/* A child got no row. From then on, none does: they share @celld. */
	bool full;
	bool stopped;
	struct row *shared;
	/* It takes what perf has counted and no row has seen. */
	struct row *takes_remainder;
	DECLARE_HASHTABLE(live, 7);
};

static struct row *row_alloc(const struct counter_set *set,
			     struct target *origin, struct pid *pid,
			     gfp_t flags)
{
	struct row *row =
		kzalloc(struct_size(row, cells, set->nr_events), flags);

	if (!row)
		return NULL;
	row->origin = origin;
	row->pid = get_pid(pid);
	return row;
}

static void row_free(struct row *row)
{
	if (row)
		put_pid(row->pid);
	kfree(row);
}

int pctr_rows_alloc(struct counter_set *set)
{
	struct rows *rows = kzalloc(sizeof(*rows), GFP_KERNEL_ACCOUNT);

	if (!rows)
		return -ENOMEM;
	set->rows = rows;
	xa_init_flags(&rows->all, XA_FLAGS_ACCOUNT);
	for (; rows->count < set->nr_targets; rows->count++) {
		struct target *target = set->targets[rows->count];
		struct row *row =
			row_alloc(set, target, target->pid, GFP_KERNEL_ACCOUNT);

		if (!row ||
		    xa_insert(&rows->all, rows->count, row, GFP_KERNEL)) {
			row_free(row);
			return -ENOMEM;
		}
		target->row = row;
	}
	rows->shared = row_alloc(set, NULL, NULL, GFP_KERNEL_ACCOUNT);
	return rows->shared ? 0 : -ENOMEM;
}

void pctr_rows_free(struct rows *rows)
{
	unsigned long index;
	struct row *row;

	if (!rows)
		return;
	xa_for_each(&rows->all, index, row)
		row_free(row);
	xa_destroy(&rows->all);
	row_free(rows->shared);
	kfree(rows);
}

unsigned int pctr_rows_count(struct rows *rows)
{
	unsigned int count;

	xa_lock(&rows->all);
	count = rows->count + rows->full;
	xa_unlock(&rows->all);
	return count;
}

static struct row *row_at(struct rows *rows, unsigned int index)
{
	struct row *row;

	xa_lock(&rows->all);
	row = xa_load(&rows->all, index);
	xa_unlock(&rows->all);
	return row ?: rows->shared;
}

static void add_to_cell(struct counter *counter, struct perf_event *perf,
			void *cells)
{
	struct cell *cell = (struct cell *)cells + counter->event;
	u64 enabled, running;

	pctr_perf_times(perf, &enabled, &running);
	cell->enabled = min_not_zero(cell->enabled, enabled);
	cell->running += running;
	cell->value += pctr_perf_count(perf);
}

/* A reader races with the child's own update as it leaves, and either may be the later. */
static void advance(struct cell *cell, const struct cell *seen)
{
	cell->value = max(cell->value, seen->value);
	cell->enabled = max(cell->enabled, seen->enabled);
	cell->running = min(max(cell->running, seen->running), cell->enabled);
}

/* @child is the row's, or NULL for a target that has its perf events. */
static void update_row(struct row *row, struct task_struct *child)
{
	struct cell seen[PERFCTR_SET_MAX_EVENTS];
	struct target *origin = row->origin;
	struct counter_set *set = origin->set;
	unsigned int i;

	memset(seen, 0, set->nr_events * sizeof(*seen));
	pctr_snapshot_visit(origin, child, add_to_cell, seen);
	xa_lock(&set->rows->all);
	for (i = 0; row->child == child && i < set->nr_events; i++) {
		if (!child)
			seen[i].value += origin->counters[i].base;
		advance(&row->cells[i], &seen[i]);
	}
	xa_unlock(&set->rows->all);
}

static bool is_target(const struct row *row)
{
	return row->origin && row->origin->row == row;
}

static void refresh(struct rows *rows, struct row *row)
{
	struct task_struct *child;

	if (is_target(row) && row->origin->started)
		update_row(row, NULL);
	xa_lock(&rows->all);
	child = row->child;
	if (child)
		get_task_struct(child);
	xa_unlock(&rows->all);
	if (!child)
		return;
	update_row(row, child);
	put_task_struct(child);
}

void pctr_rows_keep_target(struct target *target)
{
	update_row(target->row, NULL);
}

static void drop_child(struct rows *rows, struct row *row)
{
	struct task_struct *child;

	xa_lock(&rows->all);
	child = row->child;
	row->child = NULL;
	hash_del(&row->node);
	if (child && !rows->full)
		rows->takes_remainder = row;
	xa_unlock(&rows->all);
	if (child)
		put_task_struct(child);
}

void pctr_rows_stop(struct counter_set *set)
{
	struct rows *rows = set->rows;
	unsigned long index;
	struct row *row;

	xa_lock(&rows->all);
	rows->stopped = true;
	xa_unlock(&rows->all);
	xa_for_each_start(&rows->all, index, row, set->nr_targets) {
		refresh(rows, row);
		drop_child(rows, row);
		cond_resched();
	}
}

static struct row *find_child(struct rows *rows, struct task_struct *task)
{
	struct row *row;

	hash_for_each_possible(rows->live, row, node, (unsigned long)task)
		if (row->child == task)
			break;
	return row;
}

/* On PREEMPT_RT a probe can neither allocate nor take the rows' lock. */
bool pctr_rows_follow_children(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && pctr_exec_has_hooks();
}

static void add_child(struct target *origin, struct task_struct *child)
{
	struct counter_set *set = origin->set;
	struct rows *rows = set->rows;
	struct row *row = NULL;

	if (rows->stopped || rows->full || find_child(rows, child))
		return;
	if (pctr_limits_charge_row(&set->charge))
		row = row_alloc(set, origin, task_pid(child), GFP_IN_PROBE);
	if (!row || __xa_insert(&rows->all, rows->count, row, GFP_IN_PROBE)) {
		row_free(row);
		rows->full = true;
		rows->takes_remainder = rows->shared;
		return;
	}
	rows->count++;
	row->child = get_task_struct(child);
	hash_add(rows->live, &row->node, (unsigned long)child);
}

void pctr_rows_note_birth(struct counter *counter, struct perf_event *perf,
			  void *child)
{
	struct rows *rows = counter->set->rows;

	if (!rows)
		return;
	pctr_perf_pin_context(perf);
	if (!pctr_rows_follow_children()) {
		WRITE_ONCE(rows->takes_remainder, rows->shared);
		WRITE_ONCE(rows->full, true);
		return;
	}
	xa_lock(&rows->all);
	add_child(pctr_target_of(counter), child);
	xa_unlock(&rows->all);
}

void pctr_rows_note_leaving(struct counter *counter, struct perf_event *perf)
{
	struct rows *rows = counter->set->rows;
	struct row *row;

	if (!rows || !pctr_perf_is_inherited(perf) ||
	    !pctr_rows_follow_children())
		return;
	xa_lock(&rows->all);
	row = find_child(rows, current);
	xa_unlock(&rows->all);
	if (!row)
		return;
	update_row(row, current);
	drop_child(rows, row);
}

static void subtract(u64 *from, u64 amount)
{
	*from -= min(*from, amount);
}

/*
 * The last steps of an exit come after a child's last update, and some children have
 * no row. The total is read first, so that threads that run on add nothing here.
 * @counts is all zeroes, and is left with just the total's status.
 */
static void add_remainder(struct counter_set *set, struct row *takes_remainder,
			  struct perfctr_count *counts)
{
	struct rows *rows = set->rows;
	unsigned int i, index;

	for (i = 0; i < set->nr_targets; i++)
		pctr_target_add_to(set->targets[i], counts);
	for (index = 0; index < pctr_rows_count(rows); index++) {
		struct row *row = row_at(rows, index);

		refresh(rows, row);
		xa_lock(&rows->all);
		for (i = 0; i < set->nr_events; i++) {
			subtract(&counts[i].value, row->cells[i].value);
			subtract(&counts[i].time_enabled,
				 row->cells[i].enabled);
			subtract(&counts[i].time_running,
				 row->cells[i].running);
		}
		xa_unlock(&rows->all);
		cond_resched();
	}
	for (i = 0; i < set->nr_events; i++) {
		struct cell *cell = &takes_remainder->cells[i];
		struct perfctr_count *count = &counts[i];

		cell->value += count->value;
		cell->enabled += count->time_enabled;
		cell->running =
			min(cell->running + count->time_running, cell->enabled);
		*count = (struct perfctr_count){ .status = count->status };
	}
}

/* A row has the status of its target's total, which explains any gap. */
static unsigned int status_of(struct counter *counter,
			      const struct perfctr_count *count)
{
	struct perfctr_count total = {};

	if (count->time_running < count->time_enabled &&
	    !(atomic_read(&counter->status) &
	      (PERFCTR_STATUS_MULTIPLEXED | PERFCTR_STATUS_LOST |
	       PERFCTR_STATUS_PARTIAL)))
		pctr_counter_add_to(counter, &total);
	return atomic_read(&counter->status);
}

void pctr_rows_read(struct counter_set *set, unsigned int index,
		    struct perfctr_count *counts)
{
	struct rows *rows = set->rows;
	struct row *row = row_at(rows, index);
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (row == READ_ONCE(rows->takes_remainder))
		add_remainder(set, row, counts);
	else
		refresh(rows, row);
	xa_lock(&rows->all);
	for (i = 0; i < set->nr_events; i++) {
		counts[i].value = row->cells[i].value;
		counts[i].time_enabled = row->cells[i].enabled;
		counts[i].time_running = row->cells[i].running;
	}
	xa_unlock(&rows->all);
	for (i = 0; row->origin && i < set->nr_events; i++)
		counts[i].status =
			status_of(&row->origin->counters[i], &counts[i]);
}

void pctr_rows_describe(struct counter_set *set, unsigned int index,
			struct perfctr_set_state *state)
{
	struct row *row = row_at(set->rows, index);
	struct task_struct *child;

	state->target_id = pid_vnr(row->pid);
	xa_lock(&set->rows->all);
	child = row->child;
	if (is_target(row))
		state->ended = pctr_target_has_left(row->origin);
	else if (row->origin)
		state->ended = !child || READ_ONCE(child->flags) & PF_EXITING;
	xa_unlock(&set->rows->all);
}
