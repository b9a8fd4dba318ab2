// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/poll.h>

#include "kmod/core/page.h"
#include "descriptor.h"

static long control(struct descriptor *self, unsigned int command,
		    unsigned long argument, u64 period)
{
	bool whole_group = argument & PERF_IOC_FLAG_GROUP;

	switch (command) {
	case PERF_EVENT_IOC_ENABLE:
		return pctr_control_switch(self, true, whole_group);
	case PERF_EVENT_IOC_DISABLE:
		return pctr_control_switch(self, false, whole_group);
	case PERF_EVENT_IOC_RESET:
		pctr_control_reset(self, whole_group);
		return 0;
	case PERF_EVENT_IOC_REFRESH:
		return pctr_signals_refresh(self, argument);
	case PERF_EVENT_IOC_PERIOD:
		return pctr_signals_set_period(self, period);
	case PERF_EVENT_IOC_SET_OUTPUT:
		return (int)argument == -1 ? 0 : -EINVAL;
	case PERF_EVENT_IOC_SET_FILTER:
	case PERF_EVENT_IOC_SET_BPF:
	case PERF_EVENT_IOC_PAUSE_OUTPUT:
		return -EINVAL;
	case PERF_EVENT_IOC_QUERY_BPF:
		return -EPERM;
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		return -EOPNOTSUPP;
	}
	return -ENOTTY;
}

static long pctr_descriptor_ioctl(struct file *file, unsigned int command,
				  unsigned long argument)
{
	struct descriptor *self = file->private_data;
	u64 __user *number = (u64 __user *)argument;
	u64 period = 0;
	long result;

	if (command == PERF_EVENT_IOC_ID)
		return put_user((u64)self->set->id, number);
	if (command == PERF_EVENT_IOC_PERIOD && get_user(period, number))
		return -EFAULT;
	mutex_lock(&self->group->lock);
	result = control(self, command, argument, period);
	mutex_unlock(&self->group->lock);
	return result;
}

#ifdef CONFIG_COMPAT
/* The number of this one has the size of a pointer in it. */
#define COMPAT_IOC_ID _IOR('$', 7, compat_uptr_t)

static long pctr_descriptor_compat_ioctl(struct file *file,
					 unsigned int command,
					 unsigned long argument)
{
	return compat_ptr_ioctl(
		file, command == COMPAT_IOC_ID ? PERF_EVENT_IOC_ID : command,
		argument);
}
#else
#define pctr_descriptor_compat_ioctl NULL
#endif

/* As in perf, a descriptor that has never been mapped has hung up. */
static __poll_t pctr_descriptor_poll(struct file *file, poll_table *table)
{
	struct descriptor *self = file->private_data;

	poll_wait(file, &self->set->waiters, table);
	if (READ_ONCE(self->set->ended) || !READ_ONCE(self->mapping.was_mapped))
		return EPOLLHUP;
	return atomic_xchg(&self->signals.readable, 0) ? EPOLLIN : 0;
}

static int pctr_descriptor_fasync(int fd, struct file *file, int on)
{
	struct descriptor *self = file->private_data;

	return min(fasync_helper(fd, file, on, &self->signals.listeners), 0);
}

void pctr_descriptor_close(struct descriptor *self)
{
	mutex_lock(&self->group->lock);
	pctr_control_leave_group(self);
	mutex_unlock(&self->group->lock);
	pctr_page_free(self->mapping.fast);
	pctr_limits_refund(&self->mapping.charge);
	pctr_set_close(self->set);
}

static int pctr_descriptor_release(struct inode *inode, struct file *file)
{
	pctr_descriptor_close(file->private_data);
	return 0;
}

const struct file_operations pctr_descriptor_operations = {
	.owner = THIS_MODULE,
	.read = pctr_read_file,
	.unlocked_ioctl = pctr_descriptor_ioctl,
	.compat_ioctl = pctr_descriptor_compat_ioctl,
	.mmap = pctr_mapping_mmap,
	.poll = pctr_descriptor_poll,
	.fasync = pctr_descriptor_fasync,
	.release = pctr_descriptor_release,
};
