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

struct news {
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

static const char *mapping_name(struct news *news)
{
	struct vm_area_struct *vma = news->vma;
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
	news->buffer = kmalloc(PATH_MAX, GFP_NOWAIT | __GFP_NOWARN);
	if (!news->buffer)
		return NULL;
	name = d_path(file_user_path(vma->vm_file), news->buffer, PATH_MAX);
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

static void write_record(struct ring *ring, struct news *news)
{
	struct sample_id id = {
		.pid = task_tgid_nr_ns(news->task, ring->pid_ns),
		.tid = task_pid_nr_ns(news->task, ring->pid_ns),
		.time = ktime_get_mono_fast_ns(),
		.cpu = raw_smp_processor_id(),
		.identifier = 1,
	};
	struct perf_event_header header = news->header;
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
	void *record = NULL, *place;

	if (header.type == PERF_RECORD_FORK) {
		body.fork.parent_pid = task_tgid_nr_ns(current, ring->pid_ns);
		body.fork.tid = id.tid;
		body.fork.parent_tid = task_pid_nr_ns(current, ring->pid_ns);
		body.fork.time = id.time;
		body_size = sizeof(body.fork);
	} else if (news->vma) {
		describe_mapping(news->vma, &body.named.mapping);
		body_size = sizeof(body.named);
		news->name = news->name ?: mapping_name(news);
	}
	if (news->name)
		name_size = ALIGN(strlen(news->name) + 1, sizeof(u64));
	header.size = sizeof(header) + body_size + name_size + sizeof(id);

	/* Until it is committed, the record holds up the reader. */
	preempt_disable();
	if (news->name || !news->vma)
		record = ring_reserve(ring, header);
	if (record) {
		place = record + sizeof(header);
		memcpy(place, &body, body_size);
		if (news->name)
			memcpy_and_pad(place + body_size, name_size, news->name,
				       strlen(news->name), 0);
		memcpy(place + body_size + name_size, &id, sizeof(id));
		ring_commit(ring, record, header);
	} else {
		atomic64_inc(&ring->records_lost);
	}
	preempt_enable();
}

static void tell_thread_set(struct counter *counter, struct perf_event *part,
			    void *data)
{
	struct cset *set = counter->set;
	struct news *news = data;

	/* One part speaks for the set. */
	if (!set->ring || counter->event ||
	    part->pmu != READ_ONCE(counter->first_pmu) ||
	    part->state == PERF_EVENT_STATE_OFF || READ_ONCE(set->revoked))
		return;
	if (news->header.type != PERF_RECORD_FORK || cset_inherits(set))
		write_record(set->ring, news);
}

static void tell(struct news *news)
{
	/* A child is news of its parent's sets, and a name of its bearer's. */
	struct task_struct *subject =
		news->header.type == PERF_RECORD_FORK ? current : news->task;
	struct cset *set;

	/* Where a privileged program is loaded is its secret. */
	if (!list_empty(&thread_sets) &&
	    !(current->in_execve && policy_exec_gained_privilege()))
		counter_visit(subject, tell_thread_set, news);
	rcu_read_lock();
	list_for_each_entry_rcu(set, &cpu_sets, sideband)
		write_record(set->ring, news);
	rcu_read_unlock();
}

static void on_mapping(void *argument)
{
	struct news news = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER },
		.task = current,
		.vma = argument,
	};

	if (!(news.vma->vm_flags & VM_EXEC))
		return;
	tell(&news);
	kfree(news.buffer);
}

static void on_rename(void *unused, struct task_struct *task, const char *name)
{
	char comm[TASK_COMM_LEN];
	struct news news = {
		.header = { PERF_RECORD_COMM },
		.task = task,
		.name = comm,
	};

	strscpy(comm, name, sizeof(comm));
	if (task == current && current->in_execve)
		news.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	tell(&news);
}

static void stagger(struct counter *counter, struct perf_event *part,
		    void *unused)
{
	sample_stagger(counter, part);
}

static void on_fork(void *unused, struct task_struct *parent,
		    struct task_struct *child)
{
	struct news news = { .header = { PERF_RECORD_FORK }, .task = child };

	tell(&news);
	if (!list_empty(&thread_sets))
		counter_visit(child, stagger, NULL);
}

static struct hook mapping_hook = {
	.name = "perf_event_mmap",
	.call = on_mapping,
};

static struct probe rename_probe = { "task_rename", on_rename };
static struct probe fork_probe = { "sched_process_fork", on_fork };

void sideband_stop(void)
{
	hook_detach(&mapping_hook);
	probe_detach(&fork_probe);
	probe_detach(&rename_probe);
}

/* At the first sampling, and for good: patching the kernel is slow. */
static int attach(void)
{
	int error;

	if (mapping_hook.attached)
		return 0;
	error = probe_attach(&rename_probe) ?: probe_attach(&fork_probe);
	error = error ?: hook_attach(&mapping_hook);
	if (error)
		sideband_stop();
	return error;
}

int sideband_join(struct cset *set, struct perfctr_set_reply *why)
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
	return refuse(why, PERFCTR_REASON_NO_FTRACE);
}

void sideband_leave(struct cset *set)
{
	mutex_lock(&sideband_lock);
	if (set->sideband.next)
		list_del_rcu(&set->sideband);
	mutex_unlock(&sideband_lock);
}
