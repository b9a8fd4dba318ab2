// SPDX-License-Identifier: GPL-2.0
/* perf writes these records to its own rings only, so they are made here. */
#include <linux/mman.h>
#include <linux/timekeeping.h>

#include "counter.h"
#include "hook.h"
#include "policy.h"
#include "ring.h"
#include "sample.h"
#include "sideband.h"
#include "switches.h"

/* Sets on CPUs hear of every thread; the others are found by their events. */
static LIST_HEAD(cpu_sets);
static LIST_HEAD(thread_sets);
static DEFINE_MUTEX(sideband_lock);

struct mapping {
	u64 start, length, offset;
	u32 major, minor;
	u64 inode, generation;
	u32 protection, flags;
};

struct record {
	struct perf_event_header header;
	struct task_struct *task;
	struct vm_area_struct *vma;
	/* A mapping's is found when first needed, in @buffer. */
	const char *name;
	char *buffer;
};

struct sample_id {
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 identifier;
};

static const char *mapping_name(struct record *record)
{
	struct vm_area_struct *vma = record->vma;
	const char *name;

	if (!vma->vm_file) {
		name = vma->vm_ops && vma->vm_ops->name ?
			       vma->vm_ops->name(vma) :
			       NULL;
		return name ?: "//anon";
	}
	/* There the allocator and d_path() take locks that can sleep. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return NULL;
	record->buffer = kmalloc(PATH_MAX, GFP_NOWAIT | __GFP_NOWARN);
	if (!record->buffer)
		return NULL;
	name = d_path(file_user_path(vma->vm_file), record->buffer, PATH_MAX);
	return IS_ERR(name) ? "//toolong" : name;
}

static void describe_mapping(const struct vm_area_struct *vma,
			     struct mapping *mapping)
{
	const struct inode *inode;

	*mapping = (struct mapping){
		.start = vma->vm_start,
		.length = vma->vm_end - vma->vm_start,
		.offset = (u64)vma->vm_pgoff << PAGE_SHIFT,
		.protection = PROT_EXEC |
			      (vma->vm_flags & VM_READ ? PROT_READ : 0) |
			      (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0),
		.flags = vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE,
	};
	if (!vma->vm_file)
		return;
	inode = file_user_inode(vma->vm_file);
	mapping->major = MAJOR(inode->i_sb->s_dev);
	mapping->minor = MINOR(inode->i_sb->s_dev);
	mapping->inode = inode->i_ino;
	mapping->generation = inode->i_generation;
}

static void write_record(struct ring *ring, struct record *record)
{
	struct sample_id id = {
		.pid = task_tgid_nr_ns(record->task, ring->pid_ns),
		.tid = task_pid_nr_ns(record->task, ring->pid_ns),
		.time = ktime_get_mono_fast_ns(),
		.cpu = raw_smp_processor_id(),
		.identifier = 1,
	};
	struct perf_event_header header = record->header;
	union {
		struct {
			u32 pid, tid;
			struct mapping mapping;
		} named;
		struct {
			u32 pid, parent_pid, tid, parent_tid;
			u64 time;
		} fork;
	} body = { .named = { id.pid, id.tid } };
	size_t body_size = 2 * sizeof(u32), name_size = 0;
	void *room = NULL, *place;

	if (header.type == PERF_RECORD_FORK) {
		body.fork.parent_pid = task_tgid_nr_ns(current, ring->pid_ns);
		body.fork.tid = id.tid;
		body.fork.parent_tid = task_pid_nr_ns(current, ring->pid_ns);
		body.fork.time = id.time;
		body_size = sizeof(body.fork);
	} else if (record->vma) {
		describe_mapping(record->vma, &body.named.mapping);
		body_size = sizeof(body.named);
		record->name = record->name ?: mapping_name(record);
	}
	if (record->name)
		name_size = ALIGN(strlen(record->name) + 1, sizeof(u64));
	header.size = sizeof(header) + body_size + name_size + sizeof(id);

	/* Until it is committed, the record holds up the reader. */
	preempt_disable();
	if (record->name || !record->vma)
		room = pctr_ring_reserve(ring, header);
	if (room) {
		place = room + sizeof(header);
		memcpy(place, &body, body_size);
		if (record->name)
			memcpy_and_pad(place + body_size, name_size,
				       record->name, strlen(record->name), 0);
		memcpy(place + body_size + name_size, &id, sizeof(id));
		pctr_ring_commit(ring, room, header);
	} else {
		atomic64_inc(&ring->records_lost);
	}
	preempt_enable();
}

static void emit_to_thread_set(struct counter *counter, struct perf_event *perf,
			       void *data)
{
	struct counter_set *set = counter->set;
	struct record *record = data;

	if (!set->ring || pctr_set_records_switches(set) ||
	    !pctr_counter_speaks_for_set(counter, perf) ||
	    READ_ONCE(set->must_end))
		return;
	if (record->header.type != PERF_RECORD_FORK || pctr_set_inherits(set))
		write_record(set->ring, record);
}

static void emit(struct record *record)
{
	/* A fork goes to the parent's sets, and a new name to its bearer's. */
	struct task_struct *subject = record->header.type == PERF_RECORD_FORK ?
					      current :
					      record->task;
	struct counter_set *set;

	/* Where a privileged program is loaded is its secret. */
	if (!list_empty(&thread_sets) &&
	    !(current->in_execve && pctr_policy_exec_gained_privilege(current)))
		pctr_counter_visit(subject, emit_to_thread_set, record);
	rcu_read_lock();
	list_for_each_entry_rcu(set, &cpu_sets, sideband)
		write_record(set->ring, record);
	rcu_read_unlock();
}

static void pctr_sideband_on_mapping(void *argument)
{
	struct record record = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER },
		.task = current,
		.vma = argument,
	};

	if (!(record.vma->vm_flags & VM_EXEC))
		return;
	emit(&record);
	kfree(record.buffer);
}

static void pctr_sideband_on_rename(void *unused, struct task_struct *task,
				    const char *name)
{
	char comm[TASK_COMM_LEN];
	struct record record = {
		.header = { PERF_RECORD_COMM },
		.task = task,
		.name = comm,
	};

	strscpy(comm, name, sizeof(comm));
	if (task == current && current->in_execve)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	emit(&record);
}

static void stagger(struct counter *counter, struct perf_event *perf,
		    void *unused)
{
	pctr_sample_stagger(counter, perf);
}

static void pctr_sideband_on_fork(void *unused, struct task_struct *parent,
				  struct task_struct *child)
{
	struct record record = { .header = { PERF_RECORD_FORK },
				 .task = child };

	emit(&record);
	if (!list_empty(&thread_sets))
		pctr_counter_visit(child, stagger, NULL);
}

static struct hook mapping_hook = {
	.name = "perf_event_mmap",
	.call = pctr_sideband_on_mapping,
};

static struct probe rename_probe, fork_probe;

void pctr_sideband_stop(void)
{
	pctr_hook_detach(&mapping_hook);
	pctr_probe_detach(&fork_probe);
	pctr_probe_detach(&rename_probe);
}

/* At the first sampling, and for good: patching the kernel is slow. */
static int attach(void)
{
	int error;

	if (pctr_hook_is_attached(&mapping_hook))
		return 0;
	error = pctr_probe_attach(&rename_probe, task_rename,
				  pctr_sideband_on_rename);
	if (error)
		goto stop;
	error = pctr_probe_attach(&fork_probe, sched_process_fork,
				  pctr_sideband_on_fork);
	if (error)
		goto stop;
	error = pctr_hook_attach(&mapping_hook);
	if (error)
		goto stop;
	return 0;

stop:
	pctr_sideband_stop();
	return error;
}

int pctr_sideband_join(struct counter_set *set, struct perfctr_set_reply *why)
{
	bool on_cpus = set->target == PERFCTR_TARGET_CPUS;
	int error;

	mutex_lock(&sideband_lock);
	error = attach();
	if (!error)
		list_add_rcu(&set->sideband,
			     on_cpus ? &cpu_sets : &thread_sets);
	mutex_unlock(&sideband_lock);
	if (!error || error == -ENOMEM)
		return error;
	return pctr_refuse(why, PERFCTR_REASON_NO_FTRACE);
}

void pctr_sideband_leave(struct counter_set *set)
{
	mutex_lock(&sideband_lock);
	if (set->sideband.next)
		list_del_rcu(&set->sideband);
	mutex_unlock(&sideband_lock);
}
