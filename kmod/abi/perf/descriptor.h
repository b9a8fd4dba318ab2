/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's protocol. A descriptor is a set of one event, and a group is a list of
 * descriptors, whose hardware events are a group in perf too.
 *
 * Locks, outermost first: the group's, then those in kmod/core/set.h. A mapping's
 * comes after mmap_lock.
 */
#ifndef PERFCTR_PERF_DESCRIPTOR_H
#define PERFCTR_PERF_DESCRIPTOR_H

#include <linux/perfctr_perf.h>

#include "kmod/core/target.h"

struct reading {
	u64 value;
	u64 enabled;
	u64 running;
};

/* If a leader is closed, its siblings lead themselves, and still share this. */
struct descriptor_group {
	struct mutex lock; /* guards its members */
	struct list_head members;
	struct kref references;
};

/* The first page is there from the start, and the ring from its first mmap(). */
struct mapping {
	struct perf_event_mmap_page *page;
	struct fast_page *fast;
	u32 sequence;
	/* Another address space than the thread's has mapped it. */
	bool is_foreign;
	bool was_mapped;

	struct mutex lock; /* guards the making of the ring */
	u64 *ring;
	u64 ring_size;
	bool reader_frees;
	struct charge charge;

	/* Written at an overflow. The page's copies are never trusted. */
	u64 head;
	u64 lost;
	u64 lost_reported;
};

struct signals {
	struct fasync_struct *listeners;
	/* What is left of PERF_EVENT_IOC_REFRESH, or 0 for no limit. */
	atomic_t limit;
	bool limit_reached;
	int band;
	atomic_t readable;
	struct irq_work send;
	struct work_struct stop;
};

struct descriptor {
	/* Constant from here to the node. */
	struct counter_set *set;
	struct counter *counter;
	struct descriptor_group *group;
	struct pid *opener;
	unsigned int flags;
	unsigned int read_format;
	int cpu;

	/* Empty once it is closed. */
	struct list_head node;
	struct descriptor *leader;
	/* The member whose perf events lead this one's, or NULL. */
	struct descriptor *carrier;
	/* As its user has left it. */
	bool enabled;
	bool awaits_exec;
	/* The roles in which its perf events have been enabled. */
	unsigned int roles;
	/*
	 * Whether its reading is the counter's less @origin, or else is @frozen.
	 * Children's events cannot be disabled, so this is all that stops them.
	 */
	bool counting;
	struct reading origin;
	struct reading frozen;
	/* It is pinned, and lost its counter while it was counting. */
	bool lost;
	/* Of a software event: see share_of_group() in read.c. */
	struct reading seen;
	u64 share;

	struct mapping mapping;
	struct signals signals;
};

/* The next of a leader's members, in the order in which they were opened. */
static inline struct descriptor *pctr_descriptor_next(struct descriptor *member)
{
	/* Once a leader has gone, its siblings and their new ones are mixed. */
	struct descriptor *leader = member->leader;

	list_for_each_entry_continue(member, &leader->group->members, node)
		if (member->leader == leader)
			return member;
	return NULL;
}

#define for_each_descriptor(member, leader) \
	for (member = (leader); member; member = pctr_descriptor_next(member))

static inline bool pctr_descriptor_is_hardware(const struct descriptor *self)
{
	return self->set->events->kind == EVENT_CORE;
}

static inline bool pctr_descriptor_inherits(const struct descriptor *self)
{
	return self->flags & PERFCTR_PERF_INHERIT;
}

/* file.c */
extern const struct file_operations pctr_descriptor_operations;
/* It is freed with its set. */
void pctr_descriptor_close(struct descriptor *self);

/* control.c. The group's lock is held. */
/* Takes note of what an exec or a last overflow has switched. */
void pctr_control_catch_up(struct descriptor_group *group);
/* Makes the counters and the readings follow what the members say. */
void pctr_control_apply(struct descriptor_group *group);
/* The member whose perf events would lead a new one's, or NULL. */
struct descriptor *pctr_control_find_carrier(struct descriptor *leader);
/* Would enabling it start its carrier before the exec which that one waits for? */
bool pctr_control_would_start_carrier(const struct descriptor *self);
int pctr_control_switch(struct descriptor *self, bool enable, bool whole_group);
void pctr_control_reset(struct descriptor *self, bool whole_group);
void pctr_control_leave_group(struct descriptor *self);

/* read.c */
/* With the group's lock held: since the set was opened, and as its user sees it. */
struct reading pctr_read_counter(struct descriptor *self, bool with_times);
struct reading pctr_read_descriptor(struct descriptor *self, bool with_times);
ssize_t pctr_read_file(struct file *file, char __user *buffer, size_t size,
		       loff_t *position);

/* mapping.c */
int pctr_mapping_alloc(struct descriptor *self, struct task_struct *task);
void pctr_mapping_free(struct mapping *mapping);
int pctr_mapping_mmap(struct file *file, struct vm_area_struct *vma);
/* For struct set_ops. */
void pctr_mapping_publish(struct counter_set *set);
/* With the group's lock held, after a change of state or origin. */
void pctr_mapping_refresh(struct descriptor *self);
/* At an overflow. */
void pctr_mapping_add_sample(struct descriptor *self,
			     const struct set_sample *sample);

/* signals.c */
void pctr_signals_init(struct signals *signals);
/* Once no overflow can come. */
void pctr_signals_cancel(struct signals *signals);
/* For struct set_ops. */
void pctr_signals_overflow(struct counter_set *set,
			   const struct set_sample *sample);
/* With the group's lock held. */
int pctr_signals_refresh(struct descriptor *self, int count);
int pctr_signals_set_period(struct descriptor *self, u64 period);

#endif
