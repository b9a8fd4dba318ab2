// SPDX-License-Identifier: GPL-2.0
/* A thread's classic state, and the descriptors for it. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>

#include "kmod/abi/machine.h"
#include "kmod/abi/stream.h"
#include "kmod/core/policy.h"
#include "kmod/core/stats.h"
#include "kmod/core/watch.h"
#include "kmod/core/work.h"
#include "classic.h"
#include "page.h"

struct state {
	struct task_struct *task;
	struct classic_page *page;
	struct charge charge;
	/* One for each open file, and one, with the module, while linked. */
	struct kref references;
	struct watch watch;
	/* The thread has left; this work unlinks unless an ioctl is sooner. */
	bool left;
	struct work_struct unlink_work;

	struct mutex lock; /* guards the rest */
	bool linked;
	struct vperfctr_control control;
	struct classic_sums sums;
};

/* Makes finding a state atomic with taking a reference, or making one. */
static DEFINE_MUTEX(link_lock);

static void pctr_classic_free_state(struct kref *references)
{
	struct state *state =
		container_of(references, struct state, references);

	pctr_classic_stop(&state->sums);
	pctr_classic_page_free(state->page);
	pctr_limits_refund(&state->charge);
	put_task_struct(state->task);
	kfree(state);
}

static void put_state(struct state *state)
{
	if (state)
		kref_put(&state->references, pctr_classic_free_state);
}

/* The caller has a reference of its own, and a file or the work queue's hold. */
static void unlink(struct state *state)
{
	lockdep_assert_held(&state->lock);
	if (!state->linked)
		return;
	state->linked = false;
	pctr_classic_leave(&state->sums);
	mutex_lock(&link_lock);
	pctr_watch_remove(&state->watch);
	mutex_unlock(&link_lock);
	put_state(state);
	module_put(THIS_MODULE);
}

static void pctr_classic_unlink_worker(struct work_struct *work)
{
	struct state *state = container_of(work, struct state, unlink_work);

	mutex_lock(&state->lock);
	unlink(state);
	mutex_unlock(&state->lock);
	put_state(state);
}

static bool pctr_classic_on_change(struct watch *watch,
				   enum watch_change change)
{
	struct state *state = container_of(watch, struct state, watch);

	if (change == WATCH_EXEC &&
	    !(READ_ONCE(state->control.flags) & VPERFCTR_CONTROL_CLOEXEC))
		return false;
	WRITE_ONCE(state->left, true);
	kref_get(&state->references);
	queue_work(pctr_workqueue, &state->unlink_work);
	return true;
}

static int start(struct state *state, const struct vperfctr_control *request)
{
	struct perfctr_cpu_control *control = &state->control.cpu_control;
	struct classic_subject subject = {
		.page = state->page,
		.preserve = request->preserve,
		.signo = request->si_signo,
	};
	int error = pctr_classic_check(control);

	if (error || !pctr_classic_enables(control))
		return error;
	if (control->nrictrs && !pctr_policy_allows_signal(state->task))
		return -EPERM;
	if (request->flags & VPERFCTR_CONTROL_CLOEXEC)
		subject.set_flags |= PERFCTR_SET_END_ON_EXEC;
	if (request->flags & VPERFCTR_CONTROL_INHERIT)
		subject.set_flags |= PERFCTR_SET_INHERIT;
	error = pctr_classic_start(&state->sums, control, &subject);
	if (error)
		return error;
	state->control.si_signo = request->si_signo;
	WRITE_ONCE(state->control.flags, request->flags);
	return 0;
}

/*
 * An ioctl's argument. It is copied outside the state's lock, because a page
 * fault can last for ever, and the work queue waits for that lock.
 */
struct message {
	union {
		struct vperfctr_control control;
		struct perfctr_sum_ctrs sums;
	};
	int receive_error;
	/* Set if there is a reply. */
	const struct perfctr_layout *layout;
};

static int take_control(struct state *state, const struct message *request)
{
	if (!state->linked)
		return -ESRCH;
	if (request->receive_error)
		return request->receive_error;
	pctr_classic_stop(&state->sums);
	state->control.cpu_control = request->control.cpu_control;
	return start(state, &request->control);
}

static int give_sums(struct state *state, const struct perfctr_sum_ctrs *sums,
		     struct message *reply)
{
	unsigned int status = pctr_classic_update(&state->sums);

	reply->sums = *sums;
	reply->layout = &perfctr_sum_ctrs_layout;
	/* It ran on a core type that cannot count a slot. */
	if (status & PERFCTR_STATUS_PARTIAL)
		return -EBUSY;
	return pctr_classic_status_error(status);
}

static int give_status(struct state *state)
{
	unsigned int status = pctr_classic_update(&state->sums);

	if (!state->linked && pctr_classic_is_counting(&state->sums))
		status |= PERFCTR_STATUS_PARTIAL;
	return status;
}

static int state_ioctl(struct state *state, unsigned int command,
		       struct message *message)
{
	/* pthread_join() returns a moment before the thread's exit is seen. */
	if (READ_ONCE(state->left) ||
	    READ_ONCE(state->task->flags) & PF_EXITING)
		unlink(state);
	if (state->linked && !pctr_policy_allows_control(state->task))
		return -ESRCH;

	switch (command) {
	case VPERFCTR_READ_SUM:
		return give_sums(state, &state->sums.own, message);
	case VPERFCTR_READ_CHILDREN:
		return give_sums(state, &state->sums.children, message);
	case VPERFCTR_READ_STATUS:
		return give_status(state);
	case VPERFCTR_READ_CONTROL:
		message->control = state->control;
		message->layout = &vperfctr_control_layout;
		return 0;
	case VPERFCTR_CONTROL:
		return pctr_stats_note_request(take_control(state, message));
	case VPERFCTR_IRESUME:
		if (!state->linked)
			return -ESRCH;
		return state->sums.set ? pctr_overflow_resume(state->sums.set) :
					 -EPERM;
	default:
		pctr_classic_stop(&state->sums);
		unlink(state);
		return 0;
	}
}

static long pctr_classic_ioctl(struct file *file, unsigned int command,
			       unsigned long argument)
{
	struct state *state = file->private_data;
	void __user *buf = (void __user *)argument;
	struct message message = {};
	int result;

	switch (command) {
	case VPERFCTR_CONTROL:
		message.receive_error = pctr_stream_receive(
			&vperfctr_control_layout, &message.control, buf);
		break;
	case VPERFCTR_READ_SUM:
	case VPERFCTR_READ_CHILDREN:
	case VPERFCTR_READ_STATUS:
	case VPERFCTR_READ_CONTROL:
	case VPERFCTR_IRESUME:
	case VPERFCTR_UNLINK:
		break;
	default:
		return pctr_machine_ioctl(command, buf);
	}
	if (!state)
		return -EINVAL;
	if (mutex_lock_killable(&state->lock))
		return -EINTR;
	result = state_ioctl(state, command, &message);
	mutex_unlock(&state->lock);
	if (result || !message.layout)
		return result;
	return pctr_stream_send(message.layout, &message, buf);
}

static int pctr_classic_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct state *state = file->private_data;

	return state ? pctr_classic_page_mmap(state->page, vma) : -EPERM;
}

static int pctr_classic_release(struct inode *inode, struct file *file)
{
	put_state(file->private_data);
	return 0;
}

static const struct file_operations handle_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = pctr_classic_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pctr_classic_mmap,
	.release = pctr_classic_release,
};

static struct state *find_state(struct task_struct *task)
{
	struct watch *watch = pctr_watch_find(task, pctr_classic_on_change);

	lockdep_assert_held(&link_lock);
	return watch ? container_of(watch, struct state, watch) : NULL;
}

static struct state *open_state(struct task_struct *task)
{
	struct state *state;

	mutex_lock(&link_lock);
	state = find_state(task);
	if (state)
		kref_get(&state->references);
	mutex_unlock(&link_lock);
	return state;
}

static int link(struct state *state)
{
	int error = -EEXIST;

	/* The thread may exit at once, and its work must find all this done. */
	mutex_lock(&state->lock);
	mutex_lock(&link_lock);
	if (!find_state(state->task))
		error = pctr_watch_add(&state->watch, state->task,
				       pctr_classic_on_change);
	if (!error) {
		state->linked = true;
		kref_get(&state->references);
		__module_get(THIS_MODULE);
	}
	mutex_unlock(&link_lock);
	mutex_unlock(&state->lock);
	return error;
}

static struct state *create_state(struct task_struct *task)
{
	struct state *state = kzalloc(sizeof(*state), GFP_KERNEL_ACCOUNT);
	int error;

	if (!state)
		return ERR_PTR(-ENOMEM);
	state->task = get_task_struct(task);
	kref_init(&state->references);
	mutex_init(&state->lock);
	INIT_WORK(&state->unlink_work, pctr_classic_unlink_worker);
	state->charge.amounts[ALLOWANCE_SETS] = 1;
	error = pctr_limits_charge(&state->charge, NULL);
	if (!error) {
		state->page = pctr_classic_page_alloc(task);
		error = state->page ? link(state) : -ENOMEM;
	}
	if (!error)
		return state;
	put_state(state);
	return ERR_PTR(error);
}

static int attach(struct file *file, pid_t id, bool create)
{
	struct task_struct *task = pctr_watch_find_thread(id);
	struct state *state = ERR_PTR(-ESRCH);

	if (!task)
		return -ESRCH;
	if (pctr_policy_allows_control(task))
		state = create ? create_state(task) : open_state(task);
	put_task_struct(task);
	if (IS_ERR(state))
		return PTR_ERR(state);
	file->private_data = state;
	return 0;
}

long pctr_classic_thread_open(pid_t id, bool create)
{
	int error, fd = get_unused_fd_flags(0);
	struct file *file;

	if (fd < 0)
		return fd;
	/* The file comes first, so that a failure leaves no state linked. */
	file = anon_inode_getfile("[vperfctr]", &handle_operations, NULL,
				  O_RDONLY);
	error = PTR_ERR_OR_ZERO(file);
	if (error)
		goto put_fd;
	error = attach(file, id, create);
	if (error)
		goto put_file;
	fd_install(fd, file);
	return fd;

put_file:
	fput(file);
put_fd:
	put_unused_fd(fd);
	return error;
}
