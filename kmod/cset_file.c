// SPDX-License-Identifier: GPL-2.0
/* A set's descriptor. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/nospec.h>
#include <linux/poll.h>

#include "cset.h"
#include "pages.h"
#include "ring.h"
#include "rows.h"
#include "stream.h"
#include "target.h"

static long send_values(struct cset *set, u64 __user *argument)
{
	u64 values[PERFCTR_SET_MAX_EVENTS];
	unsigned int i, status = cset_values(set, values);

	/* For so few words this is much cheaper than copy_to_user(). */
	for (i = 0; i < set->nr_events; i++)
		if (put_user(values[i], &argument[i]))
			return -EFAULT;
	return status;
}

/* Settling looks at every target, which is too much to do for each row. */
static void lock_for_row(struct cset *set, unsigned int row)
{
	if (row && set->nr_targets > 1 && !READ_ONCE(set->revoked))
		mutex_lock(&set->lock);
	else
		cset_lock(set);
}

static void describe_row(struct cset *set, unsigned int index,
			 struct perfctr_set_state *state)
{
	struct target *target;

	if (set->rows) {
		rows_describe(set, index, state);
		return;
	}
	target = set->targets[index];
	state->target_id = target->task ? pid_vnr(target->pid) : target->cpu;
	state->ended = target_is_over(target);
}

static void fill_state(struct cset *set, unsigned int row,
		       struct perfctr_set_state *state)
{
	state->nr_events = set->nr_events;
	if (set->ring)
		state->records_lost = atomic64_read(&set->ring->records_lost);
	lock_for_row(set, row);
	if (row)
		describe_row(set, row - 1, state);
	state->ended |= set->ended;
	memcpy(state->counts, cset_read(set, row),
	       set->nr_events * sizeof(*state->counts));
	state->nr_targets = cset_nr_rows(set);
	cset_announce_loss(set);
	cset_unlock(set);
}

static noinline long send_state(struct cset *set, void __user *argument)
{
	unsigned int nr_rows = cset_nr_rows(set);
	struct perfctr_set_state *state;
	struct perfctr_set_query query;
	int error = stream_receive(&perfctr_set_query_layout, &query, argument);

	if (error)
		return error;
	if (query.target > nr_rows)
		return -EINVAL;
	state = kzalloc(sizeof(*state), GFP_KERNEL_ACCOUNT);
	if (!state)
		return -ENOMEM;
	fill_state(set, array_index_nospec(query.target, nr_rows + 1), state);
	error = stream_send(&perfctr_set_state_layout, state, argument);
	kfree(state);
	return error;
}

static void fill_cells(struct cset *set, unsigned int row,
		       struct perfctr_cell *cells)
{
	const struct perfctr_count *counts;
	unsigned int i;

	lock_for_row(set, row);
	counts = cset_read(set, row);
	for (i = 0; i < set->nr_events; i++)
		cells[i] = (struct perfctr_cell){
			.value = counts[i].value,
			.time_enabled = counts[i].time_enabled,
			.time_running = counts[i].time_running,
			.status = counts[i].status,
		};
	cset_unlock(set);
}

/* The lock is dropped for each copy, since a page fault can last for ever. */
static noinline long send_rows(struct cset *set,
			       struct perfctr_set_rows __user *table)
{
	struct perfctr_cell __user *place =
		(void __user *)table + offsetof(struct perfctr_set_rows, cells);
	unsigned int row, room, count = cset_nr_rows(set);
	size_t size = set->nr_events * sizeof(*place);
	struct perfctr_cell *cells;

	if (get_user(room, &table->room))
		return -EFAULT;
	if (count > room)
		return count;
	cells = kmalloc(size, GFP_KERNEL);
	if (!cells)
		return -ENOMEM;
	for (row = 1; row <= count; row++, place += set->nr_events) {
		fill_cells(set, row, cells);
		if (copy_to_user(place, cells, size))
			break;
		cond_resched();
	}
	kfree(cells);
	return row <= count ? -EFAULT : (long)count;
}

static long set_ioctl(struct file *file, unsigned int command,
		      unsigned long argument)
{
	struct cset *set = file->private_data;

	switch (command) {
	case PERFCTR_SET_VALUES:
		return send_values(set, (u64 __user *)argument);
	case PERFCTR_SET_READ:
		return send_state(set, (void __user *)argument);
	case PERFCTR_SET_ROWS:
		return send_rows(set, (void __user *)argument);
	case PERFCTR_SET_END:
		if (task_tgid(current) != set->owner.pid)
			return -EPERM;
		cset_end(set);
		return 0;
	case PERFCTR_SET_REARM:
		overflow_rearm(set);
		return 0;
	}
	return -EINVAL;
}

static int set_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct cset *set = file->private_data;

	if (set->ring)
		return ring_mmap(set->ring, vma);
	return set->pages ? pages_mmap(set->pages, vma) : -EPERM;
}

static __poll_t set_poll(struct file *file, poll_table *table)
{
	struct cset *set = file->private_data;
	__poll_t events;

	poll_wait(file, &set->waiters, table);
	events = set->ring ? ring_poll(set->ring) : 0;
	return READ_ONCE(set->ended) ? events | EPOLLHUP : events;
}

static int set_release(struct inode *inode, struct file *file)
{
	cset_close(file->private_data);
	return 0;
}

static const struct file_operations set_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = set_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = set_mmap,
	.poll = set_poll,
	.release = set_release,
};

static struct file *open_file(struct perfctr_struct_buf __user *buf,
			      struct perfctr_set_reply *reply)
{
	struct perfctr_set_config *config;
	struct file *file;
	struct cset *set;
	int error;

	config = kmalloc(sizeof(*config), GFP_KERNEL);
	if (!config)
		return ERR_PTR(-ENOMEM);
	error = stream_receive(&perfctr_set_config_layout, config, buf);
	if (error == -E2BIG)
		refuse_with(reply, PERFCTR_REASON_MAX_STREAM_WORDS,
			    READ_ONCE(limits.max_stream_words));
	set = error ? ERR_PTR(error) : cset_open(config, NULL, reply);
	kfree(config);
	if (IS_ERR(set))
		return ERR_CAST(set);

	reply->id = set->id;
	file = anon_inode_getfile("[perfctr]", &set_operations, set,
				  set->ring ? O_RDWR : O_RDONLY);
	if (IS_ERR(file))
		cset_close(set);
	return file;
}

long cset_file_open(struct perfctr_struct_buf __user *buf)
{
	struct perfctr_set_reply reply = {};
	int error, fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file = fd < 0 ? ERR_PTR(fd) : open_file(buf, &reply);

	error = stream_send(&perfctr_set_reply_layout, &reply, buf);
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
