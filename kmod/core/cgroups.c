// SPDX-License-Identifier: GPL-2.0
/*
 * An event that the kernel creates cannot have a cgroup. So the CPU's counters run
 * on, and whenever its task's cgroup changes, what they have added goes to the rows
 * of the last one and of its ancestors. Any number of cgroups then share the counters.
 *
 * All that is by CPU is changed only on that CPU, with interrupts off. An IPI thus
 * waits for whoever still uses a row or a target, and the hotplug lock keeps out a
 * CPU that runs tasks and takes no IPIs.
 */
#include <linux/cgroup.h>
#include <linux/cpu.h>
#include <linux/hashtable.h>
#include <linux/xarray.h>
#include <trace/events/cgroup.h>

#include "cgroups.h"
#include "hook.h"
#include "work.h"

struct tally {
	u64 value, running, missed;
};

/* What one cgroup has had of one CPU. */
struct share {
	u64 enabled;
	struct tally events[];
};

/* It holds no reference: ids are never used again. */
struct cgroup_row {
	u64 id;
	struct hlist_node node;
	struct share __percpu *shares;
};

struct cgroup_cpu {
	struct target *target; /* NULL while it has no perf events */
	u64 id; /* of the running task's cgroup; 0 when idle */
	unsigned int nr_shares;
	struct share *shares[PERFCTR_MAX_CGROUP_DEPTH];
	/* As of the last change, if there are shares. */
	u64 time;
	struct tally last[PERFCTR_SET_MAX_EVENTS];
};

struct cgroups {
	struct list_head link;
	struct cgroup_cpu __percpu *cpus;
	struct xarray rows;
	unsigned int last_row;
	DECLARE_HASHTABLE(by_id, 9);
};

/* The list is read under RCU. The probes are attached while it has entries. */
static DEFINE_MUTEX(all_lock);
static LIST_HEAD(all_cgroups);
static struct probe switch_probe, move_probe;

static struct cgroup_row *find_row(struct cgroups *cgroups, u64 id)
{
	struct cgroup_row *row;

	hash_for_each_possible_rcu(cgroups->by_id, row, node, id)
		if (row->id == id)
			return row;
	return NULL;
}

/* How much of the time that has @passed it was off the counters. */
static u64 find_missed(struct counter *counter, struct tally *last, u64 passed)
{
	struct perf_event *perf = counter->perf_events[0];
	struct tally before = *last;

	if (!counter->nr_perf_events)
		return 0;
	last->missed = pctr_perf_missed_time(perf);
	last->running = pctr_perf_last_running(perf);
	/* perf's clock is read a moment later, which must not pass for a turn. */
	if (last->missed != before.missed && last->running == before.running &&
	    !pctr_perf_is_active(perf))
		return passed;
	return clamp_t(s64, last->missed - before.missed, 0, passed);
}

static void share_out(struct cgroup_cpu *cpu)
{
	unsigned int event, i, nr_events = cpu->target->set->nr_events;
	struct counter *counter = cpu->target->counters;
	u64 now = local_clock(), passed = now - cpu->time;

	cpu->time = now;
	for (i = 0; i < cpu->nr_shares; i++)
		cpu->shares[i]->enabled += passed;
	for (event = 0; event < nr_events; event++, counter++) {
		u64 value = pctr_counter_read_here(counter);
		u64 added = value - cpu->last[event].value;
		u64 missed = find_missed(counter, &cpu->last[event], passed);

		cpu->last[event].value = value;
		for (i = 0; i < cpu->nr_shares; i++) {
			struct tally *tally = &cpu->shares[i]->events[event];

			tally->value += added;
			tally->running += passed - missed;
			tally->missed += missed;
		}
	}
}

/* @cgroup is NULL for the idle task. */
static void enter(struct cgroups *cgroups, struct cgroup_cpu *cpu,
		  struct cgroup *cgroup)
{
	bool has_read = cpu->nr_shares;
	struct cgroup_row *row;

	if (has_read)
		share_out(cpu);
	cpu->id = cgroup ? cgroup_id(cgroup) : 0;
	cpu->nr_shares = 0;
	for (; cgroup; cgroup = cgroup_parent(cgroup)) {
		row = find_row(cgroups, cgroup_id(cgroup));
		if (!row)
			continue;
		/* With no shares, that only takes the starting values. */
		if (!has_read)
			share_out(cpu);
		has_read = true;
		cpu->shares[cpu->nr_shares++] = this_cpu_ptr(row->shares);
	}
}

/* The last switch that a probe sees on a CPU that goes offline is to its stopper. */
static struct cgroup *cgroup_of(struct task_struct *task)
{
	if (task->flags & PF_KTHREAD && !cpu_active(smp_processor_id()))
		return NULL;
	return is_idle_task(task) ? NULL : task_dfl_cgroup(task);
}

/* Under the run-queue lock. */
static void pctr_cgroups_on_switch(void *data, COMPAT_SCHED_SWITCH_PROTO)
{
	struct cgroups *cgroups;
	struct cgroup_cpu *cpu;
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = cgroup_of(next);
	list_for_each_entry_rcu(cgroups, &all_cgroups, link) {
		cpu = this_cpu_ptr(cgroups->cpus);
		if (cpu->target && cpu->id != (cgroup ? cgroup_id(cgroup) : 0))
			enter(cgroups, cpu, cgroup);
	}
	rcu_read_unlock();
}

static void pctr_cgroups_refresh_here(void *data)
{
	struct cgroups *cgroups = data;
	struct cgroup_cpu *cpu = this_cpu_ptr(cgroups->cpus);

	rcu_read_lock();
	if (cpu->target)
		enter(cgroups, cpu, cgroup_of(current));
	rcu_read_unlock();
}

static void refresh(struct cgroups *cgroups)
{
	cpus_read_lock();
	on_each_cpu(pctr_cgroups_refresh_here, cgroups, true);
	cpus_read_unlock();
}

static void pctr_cgroups_refresh_all_here(void *unused)
{
	struct cgroups *cgroups;

	rcu_read_lock();
	list_for_each_entry_rcu(cgroups, &all_cgroups, link)
		pctr_cgroups_refresh_here(cgroups);
	rcu_read_unlock();
}

static void pctr_cgroups_move_worker(struct work_struct *work)
{
	on_each_cpu(pctr_cgroups_refresh_all_here, NULL, true);
}

static DECLARE_WORK(move_work, pctr_cgroups_move_worker);

/* A running task is moved without a switch. This may not wait for other CPUs. */
static void pctr_cgroups_on_move(void *data, struct cgroup *to,
				 const char *path, struct task_struct *task,
				 bool whole_process)
{
	unsigned long flags;

	local_irq_save(flags);
	pctr_cgroups_refresh_all_here(NULL);
	local_irq_restore(flags);
	if (task != current || !thread_group_empty(task))
		queue_work(pctr_workqueue, &move_work);
}

static void detach_probes(void)
{
	pctr_probe_detach(&switch_probe);
	pctr_probe_detach(&move_probe);
	cancel_work_sync(&move_work);
}

static int attach_probes(void)
{
	int error = pctr_probe_attach(&switch_probe, sched_switch,
				      pctr_cgroups_on_switch);

	if (!error)
		error = pctr_probe_attach(&move_probe, cgroup_attach_task,
					  pctr_cgroups_on_move);
	if (error)
		detach_probes();
	return error;
}

int pctr_cgroups_join(struct counter_set *set)
{
	struct cgroups *cgroups = kzalloc(sizeof(*cgroups), GFP_KERNEL_ACCOUNT);
	int error = 0;

	if (!cgroups)
		return -ENOMEM;
	xa_init_flags(&cgroups->rows, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	cgroups->cpus = alloc_percpu_gfp(struct cgroup_cpu, GFP_KERNEL_ACCOUNT);
	mutex_lock(&all_lock);
	if (!cgroups->cpus)
		error = -ENOMEM;
	else if (list_empty(&all_cgroups))
		error = attach_probes();
	if (!error)
		list_add_rcu(&cgroups->link, &all_cgroups);
	mutex_unlock(&all_lock);
	if (error)
		pctr_cgroups_free(cgroups);
	else
		set->cgroups = cgroups;
	return error;
}

void pctr_cgroups_leave(struct counter_set *set)
{
	mutex_lock(&all_lock);
	list_del_rcu(&set->cgroups->link);
	if (list_empty(&all_cgroups))
		detach_probes();
	mutex_unlock(&all_lock);
}

static void free_row(struct cgroup_row *row)
{
	free_percpu(row->shares);
	kfree(row);
}

void pctr_cgroups_free(struct cgroups *cgroups)
{
	struct cgroup_row *row;
	unsigned long number;

	xa_for_each(&cgroups->rows, number, row)
		free_row(row);
	xa_destroy(&cgroups->rows);
	free_percpu(cgroups->cpus);
	kfree(cgroups);
}

static void pctr_cgroups_attach_here(void *data)
{
	struct target *target = data;

	this_cpu_ptr(target->set->cgroups->cpus)->target = target;
	pctr_cgroups_refresh_here(target->set->cgroups);
}

/* If the CPU has gone again, its return restarts the target. */
void pctr_cgroups_attach(struct target *target)
{
	smp_call_function_single(target->cpu, pctr_cgroups_attach_here, target,
				 true);
}

static void pctr_cgroups_detach_here(void *data)
{
	struct cgroup_cpu *cpu = data;

	if (cpu->nr_shares)
		share_out(cpu);
	cpu->nr_shares = 0;
	cpu->target = NULL;
}

void pctr_cgroups_detach(struct target *target)
{
	struct cgroup_cpu *cpu =
		per_cpu_ptr(target->set->cgroups->cpus, target->cpu);

	cpus_read_lock();
	/* An offline CPU has no shares; see cgroup_of(). */
	if (smp_call_function_single(target->cpu, pctr_cgroups_detach_here, cpu,
				     true))
		cpu->target = NULL;
	cpus_read_unlock();
}

static int identify(struct cgroups *cgroups, int fd, u64 *id)
{
	struct cgroup *cgroup = cgroup_get_from_fd(fd);
	int error = 0;

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	*id = cgroup_id(cgroup);
	rcu_read_lock();
	if (cgroup->level >= PERFCTR_MAX_CGROUP_DEPTH)
		error = -ELOOP;
	else if (find_row(cgroups, *id))
		error = -EEXIST;
	rcu_read_unlock();
	cgroup_put(cgroup);
	return error;
}

int pctr_cgroups_add(struct counter_set *set, int fd)
{
	struct cgroups *cgroups = set->cgroups;
	struct cgroup_row *row;
	struct share *share;
	u32 number;
	int error;
	u64 id;

	lockdep_assert_held(&set->lock);
	error = identify(cgroups, fd, &id);
	if (error)
		return error;
	row = kzalloc(sizeof(*row), GFP_KERNEL_ACCOUNT);
	if (!row)
		return -ENOMEM;
	row->id = id;
	row->shares =
		__alloc_percpu_gfp(struct_size(share, events, set->nr_events),
				   sizeof(u64), GFP_KERNEL_ACCOUNT);
	error = row->shares ?
			xa_alloc(&cgroups->rows, &number, row,
				 XA_LIMIT(1, READ_ONCE(pctr_limits.max_rows)),
				 GFP_KERNEL_ACCOUNT) :
			-ENOMEM;
	if (error) {
		free_row(row);
		return error == -EBUSY ? -EDQUOT : error;
	}
	cgroups->last_row = max(cgroups->last_row, number);
	hash_add_rcu(cgroups->by_id, &row->node, id);
	refresh(cgroups);
	return number;
}

int pctr_cgroups_drop(struct counter_set *set, unsigned long number)
{
	struct cgroup_row *row = xa_erase(&set->cgroups->rows, number);

	lockdep_assert_held(&set->lock);
	if (!row)
		return -ENOENT;
	hash_del_rcu(&row->node);
	refresh(set->cgroups);
	free_row(row);
	return 0;
}

unsigned int pctr_cgroups_update(struct counter_set *set)
{
	refresh(set->cgroups);
	/* That latches each status. */
	pctr_set_read(set, 0);
	return set->cgroups->last_row;
}

/* This races with the CPUs, which only add. */
static void read_cell(struct counter_set *set, struct cgroup_row *row,
		      unsigned int event, struct perfctr_cell *cell)
{
	unsigned int cpu, i;
	u64 missed = 0;

	for_each_possible_cpu(cpu) {
		const struct share *share = per_cpu_ptr(row->shares, cpu);

		cell->value += READ_ONCE(share->events[event].value);
		cell->time_running += READ_ONCE(share->events[event].running);
		missed += READ_ONCE(share->events[event].missed);
		cell->time_enabled += READ_ONCE(share->enabled);
	}
	if (!missed || cell->time_running > cell->time_enabled)
		cell->time_running = cell->time_enabled;
	/* The status comes last, so that it covers all of these counts. */
	smp_rmb();
	for (i = 0; i < set->nr_targets; i++)
		cell->status |=
			atomic_read(&set->targets[i]->counters[event].status);
	if (missed && set->flags & PERFCTR_SET_MULTIPLEX)
		cell->status |= PERFCTR_STATUS_MULTIPLEXED;
}

void pctr_cgroups_read(struct counter_set *set, unsigned int number,
		       struct perfctr_cell *cells)
{
	struct cgroup_row *row = xa_load(&set->cgroups->rows, number);
	unsigned int i;

	lockdep_assert_held(&set->lock);
	memset(cells, 0, set->nr_events * sizeof(*cells));
	if (!row)
		return;
	for (i = 0; i < set->nr_events; i++)
		read_cell(set, row, i, &cells[i]);
}
