// SPDX-License-Identifier: GPL-2.0
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/perfctr_netlink.h>
#include <linux/pid_namespace.h>

#include "kmod/core/group.h"
#include "kmod/core/page.h"
#include "kmod/core/policy.h"
#include "kmod/core/registry.h"
#include "descriptor.h"
#include "open.h"

#define KNOWN_FLAGS (2 * PERFCTR_PERF_USER_READ - 1)
#define KNOWN_FORMATS (2 * COMPAT_FORMAT_LOST - 1)

/* A request, and what its numbers stand for. Each pointer holds a reference. */
struct opening {
	struct perfctr_perf_open request;
	struct task_struct *caller;
	/* NULL for a CPU. */
	struct task_struct *task;
	/* NULL for a new group. */
	struct file *leader;
	struct perfctr_set_config config;
};

static bool is_consistent(const struct perfctr_perf_open *request)
{
	unsigned int flags = request->flags;

	if (flags & ~KNOWN_FLAGS || request->read_format & ~KNOWN_FORMATS ||
	    request->event.flags & PERFCTR_EVENT_GROUPED ||
	    memchr_inv(request->_reserved, 0, sizeof(request->_reserved)) ||
	    memchr_inv(request->event._reserved, 0,
		       sizeof(request->event._reserved)))
		return false;
	if (request->cpu < -1 ||
	    request->cpu >= min_t(int, nr_cpu_ids, PERFCTR_CPU_WORDS * 32) ||
	    (request->pid == -1 && request->cpu == -1))
		return false;
	if (flags & PERFCTR_PERF_INHERIT_THREAD &&
	    !(flags & PERFCTR_PERF_INHERIT))
		return false;
	if (flags & PERFCTR_PERF_PINNED && request->group_fd != -1)
		return false;
	return !(flags & PERFCTR_PERF_ENABLE_ON_EXEC &&
		 flags & PERFCTR_PERF_REMOVE_ON_EXEC);
}

static struct task_struct *find_for(struct task_struct *caller, pid_t id)
{
	struct task_struct *task = NULL;
	struct pid_namespace *ns;

	if (!id)
		return get_task_struct(caller);
	rcu_read_lock();
	ns = task_active_pid_ns(caller);
	if (ns && id > 0)
		task = get_pid_task(find_pid_ns(id, ns), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

static int look_up(struct opening *opening)
{
	struct perfctr_perf_open *request = &opening->request;

	if (request->group_fd != -1) {
		opening->leader = fget(request->group_fd);
		if (!opening->leader ||
		    opening->leader->f_op != &pctr_descriptor_operations)
			return -EBADF;
	}
	opening->caller = pctr_watch_find_thread(request->caller);
	if (!opening->caller)
		return pctr_refuse(&request->reply, PERFCTR_REASON_NO_THREAD);
	if (!pctr_policy_allows_acting_for(opening->caller))
		return pctr_refuse(&request->reply, PERFCTR_REASON_NOT_TRACER);
	if (request->pid == -1) {
		/* As in perf, these mean nothing on a CPU. */
		request->flags &=
			~(PERFCTR_PERF_INHERIT | PERFCTR_PERF_INHERIT_THREAD |
			  PERFCTR_PERF_ENABLE_ON_EXEC |
			  PERFCTR_PERF_REMOVE_ON_EXEC);
		return 0;
	}
	opening->task = find_for(opening->caller, request->pid);
	if (!opening->task)
		return pctr_refuse(&request->reply, PERFCTR_REASON_NO_THREAD);
	return 0;
}

static void put_opening(struct opening *opening)
{
	if (opening->task)
		put_task_struct(opening->task);
	if (opening->caller)
		put_task_struct(opening->caller);
	if (opening->leader)
		fput(opening->leader);
	kfree(opening);
}

static void free_group(struct kref *references)
{
	kfree(container_of(references, struct descriptor_group, references));
}

static struct descriptor_group *get_group(struct descriptor *leader)
{
	struct descriptor_group *group;

	if (leader) {
		kref_get(&leader->group->references);
		return leader->group;
	}
	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return NULL;
	mutex_init(&group->lock);
	INIT_LIST_HEAD(&group->members);
	kref_init(&group->references);
	return group;
}

static void free_descriptor(struct descriptor *self)
{
	pctr_signals_cancel(&self->signals);
	pctr_mapping_free(&self->mapping);
	if (self->group)
		kref_put(&self->group->references, free_group);
	put_pid(self->opener);
	kfree(self);
}

static struct descriptor *alloc_descriptor(const struct opening *opening,
					   struct descriptor *leader)
{
	struct descriptor *self = kzalloc(sizeof(*self), GFP_KERNEL_ACCOUNT);

	if (!self)
		return NULL;
	self->flags = opening->request.flags;
	self->read_format = opening->request.read_format;
	self->cpu = opening->request.cpu;
	self->opener = get_task_pid(opening->caller, PIDTYPE_PID);
	self->leader = leader ?: self;
	self->enabled = !(self->flags & PERFCTR_PERF_DISABLED);
	self->awaits_exec = self->flags & PERFCTR_PERF_ENABLE_ON_EXEC;
	INIT_LIST_HEAD(&self->node);
	pctr_signals_init(&self->signals);
	self->group = get_group(leader);
	if (self->group && !pctr_mapping_alloc(self, opening->task))
		return self;
	free_descriptor(self);
	return NULL;
}

static void pctr_descriptor_on_start(struct counter_set *set)
{
	struct descriptor *self = set->private;

	self->set = set;
	self->counter = set->targets[0]->counters;
	if (!pctr_descriptor_is_hardware(self))
		self->carrier = NULL;
}

static void pctr_descriptor_on_free(struct counter_set *set)
{
	free_descriptor(set->private);
}

static const struct set_ops descriptor_ops = {
	.start = pctr_descriptor_on_start,
	.publish = pctr_mapping_publish,
	.sample = pctr_signals_overflow,
	.free = pctr_descriptor_on_free,
};

static int check_leader(struct opening *opening, struct descriptor *leader)
{
	struct perfctr_perf_open *request = &opening->request;
	struct descriptor *member;
	unsigned int count = 0;

	if (leader->leader != leader || leader->cpu != request->cpu ||
	    leader->set->targets[0]->task != opening->task ||
	    (leader->flags ^ request->flags) & PERFCTR_PERF_INHERIT)
		return pctr_refuse(&request->reply, PERFCTR_REASON_BAD_CONFIG);
	for_each_descriptor(member, leader)
		count++;
	if (count == PERFCTR_SET_MAX_EVENTS)
		return pctr_refuse_with(&request->reply,
					PERFCTR_REASON_MAX_EVENTS, count);
	pctr_control_catch_up(leader->group);
	return 0;
}

static int find_carrier(struct opening *opening, struct descriptor *self)
{
	const struct perfctr_set_event *event = &opening->request.event;

	if (event->type == PERF_TYPE_SOFTWARE)
		return 0;
	self->carrier = pctr_control_find_carrier(self->leader);
	/* Older kernels corrupt a list when an exec leaves a sibling leaderless. */
	if ((self->carrier && self->carrier->flags & ~self->flags &
				      PERFCTR_PERF_REMOVE_ON_EXEC) ||
	    (self->enabled && pctr_control_would_start_carrier(self)))
		return pctr_refuse(&opening->request.reply,
				   PERFCTR_REASON_BAD_CONFIG);
	return 0;
}

static void configure(struct opening *opening, const struct descriptor *self)
{
	struct perfctr_set_config *config = &opening->config;

	config->nr_events = 1;
	config->events[0] = opening->request.event;
	config->flags = PERFCTR_SET_MULTIPLEX;
	if (!opening->task) {
		config->target = PERFCTR_TARGET_CPUS;
		config->cpus[self->cpu / 32] = BIT(self->cpu % 32);
	}
	if (self->flags & PERFCTR_PERF_INHERIT_THREAD)
		config->flags |= PERFCTR_SET_INHERIT_THREADS;
	else if (self->flags & PERFCTR_PERF_INHERIT)
		config->flags |= PERFCTR_SET_INHERIT;
	if (self->awaits_exec || self->leader->awaits_exec)
		config->flags |= PERFCTR_SET_START_ON_EXEC;
	if (self->flags & PERFCTR_PERF_REMOVE_ON_EXEC)
		config->flags |= PERFCTR_SET_END_ON_EXEC;
}

/* With the group's lock held. */
static int open_set(struct opening *opening, struct descriptor *self)
{
	struct descriptor *leader = self->leader;
	bool inherits = pctr_descriptor_inherits(self);
	struct set_group joins = {
		.starts_off = !self->enabled &&
			      (!inherits || self->awaits_exec),
		.starts_on_exec = self->awaits_exec,
	};
	struct set_interface interface = {
		.origin = PERFCTR_ORIGIN_PERF,
		.options = SET_BEHAVES_AS_PERF,
		.ops = &descriptor_ops,
		.private = self,
		.task = opening->task,
		.page = self->mapping.fast,
		.caller = opening->caller,
		.cpu = self->cpu >= 0 ? &self->cpu : NULL,
	};
	int error;

	if (leader != self) {
		error = check_leader(opening, leader);
		if (error)
			return error;
		error = find_carrier(opening, self);
		if (error)
			return error;
	}
	if (self->carrier) {
		joins.leader = self->carrier->counter;
		interface.joins = &joins;
	}
	/* A child must never be born while an inherited event is off by chance. */
	if (!inherits)
		interface.options |= SET_STARTS_OFF;
	if (leader->flags & PERFCTR_PERF_PINNED)
		interface.options |= SET_PINS;
	self->roles = joins.starts_off ? 0 : GROUP_SIBLINGS;
	configure(opening, self);
	return PTR_ERR_OR_ZERO(pctr_set_open(&opening->config, &interface,
					     &opening->request.reply));
}

static struct file *open_file(struct opening *opening)
{
	struct descriptor *self;
	struct file *file;
	int error;

	if (!is_consistent(&opening->request))
		return ERR_PTR(pctr_refuse(&opening->request.reply,
					   PERFCTR_REASON_BAD_CONFIG));
	error = look_up(opening);
	if (error)
		return ERR_PTR(error);
	/* The fast page puts an event on the thread before the policy has run. */
	if (opening->request.event.type == PERF_TYPE_SOFTWARE ||
	    (opening->task &&
	     !same_thread_group(opening->task, opening->caller)))
		opening->request.flags &= ~PERFCTR_PERF_USER_READ;
	self = alloc_descriptor(opening, opening->leader ?
						 opening->leader->private_data :
						 NULL);
	if (!self)
		return ERR_PTR(-ENOMEM);

	mutex_lock(&self->group->lock);
	error = open_set(opening, self);
	if (!error) {
		list_add_tail(&self->node, &self->group->members);
		pctr_control_apply(self->group);
	}
	mutex_unlock(&self->group->lock);
	if (error) {
		pctr_page_free(self->mapping.fast);
		free_descriptor(self);
		return ERR_PTR(error);
	}
	opening->request.reply.id = self->set->id;
	file = anon_inode_getfile("[perfctr]", &pctr_descriptor_operations,
				  self, O_RDWR);
	if (IS_ERR(file))
		pctr_descriptor_close(self);
	return file;
}

static long install(struct opening *opening,
		    struct perfctr_set_reply __user *reply)
{
	int fd = get_unused_fd_flags(
		opening->request.flags & PERFCTR_PERF_FD_CLOEXEC ? O_CLOEXEC :
								   0);
	struct file *file;
	bool replied;

	if (fd < 0)
		return fd;
	file = open_file(opening);
	replied = !copy_to_user(reply, &opening->request.reply, sizeof(*reply));
	if (!IS_ERR(file) && replied) {
		fd_install(fd, file);
		return fd;
	}
	put_unused_fd(fd);
	if (IS_ERR(file))
		return PTR_ERR(file);
	fput(file);
	return -EFAULT;
}

long pctr_descriptor_open(struct perfctr_perf_open __user *argument)
{
	struct opening *opening = kzalloc(sizeof(*opening), GFP_KERNEL);
	long result = -EFAULT;

	if (!opening)
		return -ENOMEM;
	if (!copy_from_user(&opening->request, argument, sizeof(*argument))) {
		opening->request.reply = (struct perfctr_set_reply){};
		result = install(opening, &argument->reply);
	}
	put_opening(opening);
	return result;
}

static int switch_if_opened_by(struct descriptor *self, struct pid *opener,
			       bool enable)
{
	int error = 0;

	if (self->opener != opener)
		return 0;
	if (mutex_lock_killable(&self->group->lock))
		return -EINTR;
	if (!list_empty(&self->node))
		error = pctr_control_switch(self, enable, false);
	mutex_unlock(&self->group->lock);
	return error;
}

long pctr_descriptor_switch_all(struct perfctr_perf_switch __user *argument)
{
	struct perfctr_perf_switch request;
	struct task_struct *caller;
	struct counter_set *set;
	struct pid *opener;
	unsigned long id;
	int error;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.enable > 1)
		return -EINVAL;
	caller = pctr_watch_find_thread(request.caller);
	if (!caller)
		return -ESRCH;
	opener = get_task_pid(caller, PIDTYPE_PID);
	error = pctr_policy_allows_acting_for(caller) ? 0 : -EPERM;
	put_task_struct(caller);
	for (id = 0; !error && opener && (set = pctr_registry_next(&id));
	     id++) {
		if (set->ops.free == pctr_descriptor_on_free)
			error = switch_if_opened_by(set->private, opener,
						    request.enable);
		pctr_set_put(set);
		cond_resched();
	}
	put_pid(opener);
	return error;
}
