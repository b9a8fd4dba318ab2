// SPDX-License-Identifier: GPL-2.0
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/nospec.h>
#include <linux/perfctr_netlink.h>
#include <linux/poll.h>

#include "kmod/core/cgroups.h"
#include "kmod/core/page.h"
#include "kmod/core/policy.h"
#include "kmod/core/ring.h"
#include "kmod/core/rows.h"
#include "kmod/core/set.h"
#include "kmod/core/values.h"
#include "set_file.h"
#include "signal.h"
#include "stream.h"

static noinline long send_values(struct counter_set *set, u64 __user *argument)
{
	u64 buffer[PERFCTR_SET_MAX_EVENTS] COMPAT_UNINITIALIZED;
	/* UBSAN would check an array's bounds by a call, with user access on. */
	u64 *values = buffer;
	unsigned long i, status = 0;

	if (unlikely(!pctr_values_read_plain(set, values)))
		status = pctr_values_read(set, values);
	/* For so few words this is much cheaper than copy_to_user(). */
	i = set->nr_events;
	if (!user_write_access_begin(argument, i * sizeof(*values)))
		return -EFAULT;
	do {
		unsafe_put_user(values[i - 1], &argument[i - 1], fault);
	} while (--i);
	user_write_access_end();
	return status;
fault:
	user_write_access_end();
	return -EFAULT;
}

static noinline long send_software_values(struct counter_set *set,
					  u64 __user *argument)
{
	u64 values[PERFCTR_SET_MAX_EVENTS] COMPAT_UNINITIALIZED;
	unsigned int i, status = pctr_values_read_software(set, values);

	for (i = 0; i < set->nr_events; i++)
		if (set->events[i].kind == EVENT_SOFTWARE &&
		    put_user(values[i], &argument[i]))
			return -EFAULT;
	return status;
}

/* Reaping looks at every target, which is too much to do for each row. */
static void lock_for_row(struct counter_set *set, unsigned int row)
{
	if (row && set->nr_targets > 1 && !READ_ONCE(set->must_end))
		mutex_lock(&set->lock);
	else
		pctr_set_lock(set);
}

static void describe_row(struct counter_set *set, unsigned int index,
			 struct perfctr_set_state *state)
{
	struct target *target;

	if (set->rows) {
		pctr_rows_describe(set, index, state);
		return;
	}
	target = set->targets[index];
	state->target_id = target->task ? pid_vnr(target->pid) : target->cpu;
	state->ended = pctr_target_is_over(target);
}

static void fill_state(struct counter_set *set, unsigned int row,
		       struct perfctr_set_state *state)
{
	state->nr_events = set->nr_events;
	if (set->ring)
		state->records_lost = atomic64_read(&set->ring->records_lost);
	lock_for_row(set, row);
	if (row)
		describe_row(set, row - 1, state);
	state->ended |= set->ended;
	memcpy(state->counts, pctr_set_read(set, row),
	       set->nr_events * sizeof(*state->counts));
	state->nr_targets = pctr_set_nr_rows(set);
	pctr_set_announce_loss(set);
	pctr_set_unlock(set);
}

static noinline long send_state(struct counter_set *set, void __user *argument)
{
	unsigned int nr_rows = pctr_set_nr_rows(set);
	struct perfctr_set_state *state;
	struct perfctr_set_query query;
	int error = pctr_stream_receive(&perfctr_set_query_layout, &query,
					argument);

	if (error)
		return error;
	if (query.target > nr_rows)
		return -EINVAL;
	state = kzalloc(sizeof(*state), GFP_KERNEL_ACCOUNT);
	if (!state)
		return -ENOMEM;
	fill_state(set, array_index_nospec(query.target, nr_rows + 1), state);
	error = pctr_stream_send(&perfctr_set_state_layout, state, argument);
	kfree(state);
	return error;
}

static void fill_cells(struct counter_set *set, unsigned int row,
		       struct perfctr_cell *cells)
{
	const struct perfctr_count *counts;
	unsigned int i;

	lock_for_row(set, row);
	counts = pctr_set_read(set, row);
	for (i = 0; i < set->nr_events; i++)
		cells[i] = (struct perfctr_cell){
			.value = counts[i].value,
			.time_enabled = counts[i].time_enabled,
			.time_running = counts[i].time_running,
			.status = counts[i].status,
		};
	pctr_set_unlock(set);
}

static void fill_cgroup_cells(struct counter_set *set, unsigned int row,
			      struct perfctr_cell *cells)
{
	mutex_lock(&set->lock);
	pctr_cgroups_read(set, row, cells);
	mutex_unlock(&set->lock);
}

/* The lock is dropped for each copy, since a page fault can last for ever. */
static noinline long
send_rows(struct counter_set *set, struct perfctr_set_rows __user *table,
	  unsigned int count,
	  void (*fill)(struct counter_set *set, unsigned int row,
		       struct perfctr_cell *cells))
{
	struct perfctr_cell __user *place =
		(void __user *)table + offsetof(struct perfctr_set_rows, cells);
	unsigned int row, room, padding;
	size_t size = set->nr_events * sizeof(*place);
	struct perfctr_cell *cells;

	if (get_user(room, &table->room) || get_user(padding, &table->_padding))
		return -EFAULT;
	if (padding)
		return -EINVAL;
	if (count > room)
		return count;
	cells = kmalloc(size, GFP_KERNEL);
	if (!cells)
		return -ENOMEM;
	for (row = 1; row <= count; row++, place += set->nr_events) {
		fill(set, row, cells);
		if (fatal_signal_pending(current) ||
		    copy_to_user(place, cells, size))
			break;
		cond_resched();
	}
	kfree(cells);
	return row <= count ? -EFAULT : (long)count;
}

static noinline long handle_cgroups(struct counter_set *set,
				    unsigned int command,
				    unsigned long argument)
{
	int result;

	if (!set->cgroups)
		return -EINVAL;
	if (command != PERFCTR_SET_CGROUP_ROWS && !pctr_policy_is_privileged())
		return -EPERM;
	pctr_set_lock(set);
	if (command == PERFCTR_SET_ADD_CGROUP)
		result = pctr_cgroups_add(set, argument);
	else if (command == PERFCTR_SET_DROP_CGROUP)
		result = pctr_cgroups_drop(set, argument);
	else
		result = pctr_cgroups_update(set);
	pctr_set_unlock(set);
	if (command != PERFCTR_SET_CGROUP_ROWS)
		return result;
	return send_rows(set, (void __user *)argument, result,
			 fill_cgroup_cells);
}

static noinline long handle_command(struct counter_set *set,
				    unsigned int command,
				    unsigned long argument)
{
	switch (command) {
	case PERFCTR_SET_SOFTWARE_VALUES:
		return send_software_values(set, (u64 __user *)argument);
	case PERFCTR_SET_READ:
		return send_state(set, (void __user *)argument);
	case PERFCTR_SET_ROWS:
		return send_rows(set, (void __user *)argument,
				 pctr_set_nr_rows(set), fill_cells);
	case PERFCTR_SET_ADD_CGROUP:
	case PERFCTR_SET_DROP_CGROUP:
	case PERFCTR_SET_CGROUP_ROWS:
		return handle_cgroups(set, command, argument);
	case PERFCTR_SET_END:
		if (task_tgid(current) != set->owner.pid)
			return -EPERM;
		pctr_set_end(set);
		return 0;
	case PERFCTR_SET_REARM:
		pctr_overflow_rearm(set);
		return 0;
	}
	return -EINVAL;
}

/* The short read is spared the frame that the other commands need. */
static long pctr_set_file_ioctl(struct file *file, unsigned int command,
				unsigned long argument)
{
	if (command == PERFCTR_SET_VALUES)
		return send_values(file->private_data, (u64 __user *)argument);
	return handle_command(file->private_data, command, argument);
}

static int pctr_set_file_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct counter_set *set = file->private_data;

	if (set->ring)
		return pctr_ring_mmap(set->ring, vma);
	return set->page ? pctr_page_mmap(set->page, vma) : -EPERM;
}

static __poll_t pctr_set_file_poll(struct file *file, poll_table *table)
{
	struct counter_set *set = file->private_data;
	__poll_t events;

	poll_wait(file, &set->waiters, table);
	events = set->ring ? pctr_ring_poll(set->ring) : 0;
	return READ_ONCE(set->ended) ? events | EPOLLHUP : events;
}

static int pctr_set_file_release(struct inode *inode, struct file *file)
{
	pctr_set_close(file->private_data);
	return 0;
}

static const struct file_operations set_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = pctr_set_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pctr_set_file_mmap,
	.poll = pctr_set_file_poll,
	.release = pctr_set_file_release,
};

static bool pctr_set_file_overflow(struct counter_set *set, u32 mask)
{
	return !pctr_signal_send((uintptr_t)set->private, set->id, mask);
}

static bool lacks_signal(const struct perfctr_set_config *config)
{
	unsigned int i;

	if (config->ring_kb || (config->signo && valid_signal(config->signo)))
		return false;
	for (i = 0; i < config->nr_events && i < PERFCTR_SET_MAX_EVENTS; i++)
		if (config->events[i].period)
			return true;
	return false;
}

static struct counter_set *open_set(const struct perfctr_set_config *config,
				    struct perfctr_set_reply *reply)
{
	static const struct set_ops ops = { .overflow =
						    pctr_set_file_overflow };
	const struct set_interface interface = {
		.origin = PERFCTR_ORIGIN_SET,
		.ops = &ops,
		.private = (void *)(uintptr_t)config->signo,
	};

	if (lacks_signal(config))
		return ERR_PTR(pctr_refuse(reply, PERFCTR_REASON_BAD_CONFIG));
	return pctr_set_open(config, &interface, reply);
}

static struct file *open_file(struct perfctr_struct_buf __user *buf,
			      struct perfctr_set_reply *reply)
{
	struct perfctr_set_config *config;
	struct file *file;
	struct counter_set *set;
	int error;

	config = kmalloc(sizeof(*config), GFP_KERNEL);
	if (!config)
		return ERR_PTR(-ENOMEM);
	error = pctr_stream_receive(&perfctr_set_config_layout, config, buf);
	if (error == -E2BIG)
		pctr_refuse_with(reply, PERFCTR_REASON_MAX_STREAM_WORDS,
				 READ_ONCE(pctr_limits.max_stream_words));
	set = error ? ERR_PTR(error) : open_set(config, reply);
	kfree(config);
	if (IS_ERR(set))
		return ERR_CAST(set);

	reply->id = set->id;
	file = anon_inode_getfile("[perfctr]", &set_operations, set,
				  set->ring ? O_RDWR : O_RDONLY);
	if (IS_ERR(file))
		pctr_set_close(set);
	return file;
}

long pctr_set_file_open(struct perfctr_struct_buf __user *buf)
{
	struct perfctr_set_reply reply = {};
	int error, fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file = fd < 0 ? ERR_PTR(fd) : open_file(buf, &reply);

	error = pctr_stream_send(&perfctr_set_reply_layout, &reply, buf);
	if (IS_ERR(file)) {
		error = PTR_ERR(file);
	} else if (error) {
		fput(file);
	} else {
		fd_install(fd, file);
		return fd;
	}
	if (fd >= 0)
		put_unused_fd(fd);
	return error;
}
