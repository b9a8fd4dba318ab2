// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/xarray.h>

#include "compat.h"
#include "exec.h"
#include "instant.h"
#include "rows.h"

#define GFP_IN_PROBE (GFP_NOWAIT | __GFP_NOWARN | __GFP_ACCOUNT)

struct share {
	u64 value;
	u64 enabled;
	u64 running;
};

struct row {
	/* Whose events the thread has, or has copies of. NULL for the rest. */
	struct target *origin;
	struct pid *pid;
	/* With a reference, while the row is in @live. */
	struct task_struct *heir;
	struct hlist_node node;
	/* By event, as last seen. */
	struct share shares[];
};

struct rows {
	/* The targets' rows, then the heirs'. Its lock guards all of this. */
	struct xarray all;
	unsigned int count;
	/* An heir got no row. From then on, none does: they share @rest. */
	bool full;
	bool stopped;
	struct row *rest;
	/* It takes what perf has counted and no row has seen. */
	struct row *catch_all;
	DECLARE_HASHTABLE(live, 7);
};

static struct row *row_alloc(const struct cset *set, struct target *origin,
			     struct pid *pid, gfp_t flags)
{
	struct row *row =
		kzalloc(struct_size(row, shares, set->nr_events), flags);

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

int rows_alloc(struct cset *set)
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
	rows->rest = row_alloc(set, NULL, NULL, GFP_KERNEL_ACCOUNT);
	return rows->rest ? 0 : -ENOMEM;
}

void rows_free(struct rows *rows)
{
	unsigned long index;
	struct row *row;

	if (!rows)
		return;
	xa_for_each(&rows->all, index, row)
		row_free(row);
	xa_destroy(&rows->all);
	row_free(rows->rest);
	kfree(rows);
}

unsigned int rows_count(struct rows *rows)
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
	return row ?: rows->rest;
}

/* As perf_event_read_local(), which is not exported, works out the times. */
static void add_part(struct counter *counter, struct perf_event *part,
		     void *shares)
{
	struct share *share = (struct share *)shares + counter->event;
	struct perf_event_context *context = part->ctx;
	u64 enabled, unseen = 0;

	raw_spin_lock(&context->lock);
	if (part->state >= PERF_EVENT_STATE_INACTIVE)
		unseen = max_t(s64, compat_context_time(context) - part->tstamp,
			       0);
	enabled = part->total_time_enabled + unseen;
	share->enabled = min_not_zero(share->enabled, enabled);
	share->running += part->total_time_running;
	if (part->state == PERF_EVENT_STATE_ACTIVE)
		share->running += unseen;
	share->value += local64_read(&part->count);
	raw_spin_unlock(&context->lock);
}

/* A reader races with the heir's own last look, and either may be the later. */
static void advance(struct share *share, const struct share *seen)
{
	share->value = max(share->value, seen->value);
	share->enabled = max(share->enabled, seen->enabled);
	share->running =
		min(max(share->running, seen->running), share->enabled);
}

/* @heir is the row's, or NULL for a target that has its parts. */
static void look(struct row *row, struct task_struct *heir)
{
	struct share seen[PERFCTR_SET_MAX_EVENTS];
	struct target *origin = row->origin;
	struct cset *set = origin->set;
	unsigned int i;

	memset(seen, 0, set->nr_events * sizeof(*seen));
	instant_visit(origin, heir, add_part, seen);
	xa_lock(&set->rows->all);
	for (i = 0; row->heir == heir && i < set->nr_events; i++) {
		if (!heir)
			seen[i].value += origin->counters[i].base;
		advance(&row->shares[i], &seen[i]);
	}
	xa_unlock(&set->rows->all);
}

static bool is_target(const struct row *row)
{
	return row->origin && row->origin->row == row;
}

static void refresh(struct rows *rows, struct row *row)
{
	struct task_struct *heir;

	if (is_target(row) && row->origin->started)
		look(row, NULL);
	xa_lock(&rows->all);
	heir = row->heir;
	if (heir)
		get_task_struct(heir);
	xa_unlock(&rows->all);
	if (!heir)
		return;
	look(row, heir);
	put_task_struct(heir);
}

void rows_keep_target(struct target *target)
{
	look(target->row, NULL);
}

static void let_go(struct rows *rows, struct row *row)
{
	struct task_struct *heir;

	xa_lock(&rows->all);
	heir = row->heir;
	row->heir = NULL;
	hash_del(&row->node);
	if (heir && !rows->full)
		rows->catch_all = row;
	xa_unlock(&rows->all);
	if (heir)
		put_task_struct(heir);
}

void rows_stop(struct cset *set)
{
	struct rows *rows = set->rows;
	unsigned long index;
	struct row *row;

	xa_lock(&rows->all);
	rows->stopped = true;
	xa_unlock(&rows->all);
	xa_for_each_start(&rows->all, index, row, set->nr_targets)
	{
		refresh(rows, row);
		let_go(rows, row);
		cond_resched();
	}
}

static struct row *find_heir(struct rows *rows, struct task_struct *task)
{
	struct row *row;

	hash_for_each_possible(rows->live, row, node, (unsigned long)task)
		if (row->heir == task)
			break;
	return row;
}

/* On PREEMPT_RT a probe can neither allocate nor take the rows' lock. */
static bool heirs_get_rows(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && exec_sees_last_state();
}

static void admit(struct target *origin, struct task_struct *child)
{
	struct cset *set = origin->set;
	struct rows *rows = set->rows;
	struct row *row = NULL;

	if (rows->stopped || rows->full || find_heir(rows, child))
		return;
	if (limits_charge_row(&set->charge))
		row = row_alloc(set, origin, task_pid(child), GFP_IN_PROBE);
	if (!row || __xa_insert(&rows->all, rows->count, row, GFP_IN_PROBE)) {
		row_free(row);
		rows->full = true;
		rows->catch_all = rows->rest;
		return;
	}
	rows->count++;
	row->heir = get_task_struct(child);
	hash_add(rows->live, &row->node, (unsigned long)child);
}

/* Or else perf would swap the contexts of two threads instead of switching. */
static void pin_context(struct perf_event_context *context)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&context->lock, flags);
	context->pin_count++;
	raw_spin_unlock_irqrestore(&context->lock, flags);
}

void rows_note_birth(struct counter *counter, struct perf_event *part,
		     void *child)
{
	struct rows *rows = counter->set->rows;

	if (!rows)
		return;
	pin_context(part->ctx);
	if (!heirs_get_rows()) {
		WRITE_ONCE(rows->catch_all, rows->rest);
		WRITE_ONCE(rows->full, true);
		return;
	}
	xa_lock(&rows->all);
	admit(target_of(counter), child);
	xa_unlock(&rows->all);
}

void rows_note_leaving(struct counter *counter, struct perf_event *part,
		       void *unused)
{
	struct rows *rows = counter->set->rows;
	struct row *row;

	if (!rows || !part->parent || !heirs_get_rows())
		return;
	xa_lock(&rows->all);
	row = find_heir(rows, current);
	xa_unlock(&rows->all);
	if (!row)
		return;
	look(row, current);
	let_go(rows, row);
}

static void subtract(u64 *from, u64 amount)
{
	*from -= min(*from, amount);
}

/*
 * The last steps of an exit come after an heir's last look, and some heirs have
 * no row. The total is read first, so that threads that run on add nothing here.
 * @counts is all zeroes, and is left with just the total's status.
 */
static void catch_the_rest(struct cset *set, struct row *catch_all,
			   struct perfctr_count *counts)
{
	struct rows *rows = set->rows;
	unsigned int i, index;

	for (i = 0; i < set->nr_targets; i++)
		target_add_to(set->targets[i], counts);
	for (index = 0; index < rows_count(rows); index++) {
		struct row *row = row_at(rows, index);

		refresh(rows, row);
		xa_lock(&rows->all);
		for (i = 0; i < set->nr_events; i++) {
			subtract(&counts[i].value, row->shares[i].value);
			subtract(&counts[i].time_enabled,
				 row->shares[i].enabled);
			subtract(&counts[i].time_running,
				 row->shares[i].running);
		}
		xa_unlock(&rows->all);
		cond_resched();
	}
	for (i = 0; i < set->nr_events; i++) {
		struct share *share = &catch_all->shares[i];
		struct perfctr_count *count = &counts[i];

		share->value += count->value;
		share->enabled += count->time_enabled;
		share->running = min(share->running + count->time_running,
				     share->enabled);
		*count = (struct perfctr_count){ .status = count->status };
	}
}

/* A thread has the status of its whole family, which explains any gap. */
static unsigned int status_of(struct counter *counter,
			      const struct perfctr_count *count)
{
	struct perfctr_count family = {};

	if (count->time_running < count->time_enabled &&
	    !(atomic_read(&counter->status) &
	      (PERFCTR_STATUS_MULTIPLEXED | PERFCTR_STATUS_LOST)))
		counter_add_to(counter, &family);
	return atomic_read(&counter->status);
}

void rows_read(struct cset *set, unsigned int index,
	       struct perfctr_count *counts)
{
	struct rows *rows = set->rows;
	struct row *row = row_at(rows, index);
	unsigned int i;

	lockdep_assert_held(&set->lock);
	if (row == READ_ONCE(rows->catch_all))
		catch_the_rest(set, row, counts);
	else
		refresh(rows, row);
	xa_lock(&rows->all);
	for (i = 0; i < set->nr_events; i++) {
		counts[i].value = row->shares[i].value;
		counts[i].time_enabled = row->shares[i].enabled;
		counts[i].time_running = row->shares[i].running;
	}
	xa_unlock(&rows->all);
	for (i = 0; row->origin && i < set->nr_events; i++)
		counts[i].status =
			status_of(&row->origin->counters[i], &counts[i]);
}

void rows_describe(struct cset *set, unsigned int index,
		   struct perfctr_set_state *state)
{
	struct row *row = row_at(set->rows, index);
	struct task_struct *heir;

	state->target_id = pid_vnr(row->pid);
	xa_lock(&set->rows->all);
	heir = row->heir;
	if (is_target(row))
		state->ended = target_has_left(row->origin);
	else if (row->origin)
		state->ended = !heir || READ_ONCE(heir->flags) & PF_EXITING;
	xa_unlock(&set->rows->all);
}
