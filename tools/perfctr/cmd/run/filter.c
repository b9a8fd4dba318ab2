// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <perfctr/perf.h>
#include <perfctr/set.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "run/attach.h"
#include "lib/util/process_status.h"

/* The native architecture, and the 32-bit one that its kernels also run. */
#ifdef __x86_64__
#define NATIVE AUDIT_ARCH_X86_64
#define NARROW_PERF_EVENT_OPEN 336
#else
#define NATIVE AUDIT_ARCH_AARCH64
#define NARROW_PERF_EVENT_OPEN 364
#endif
#define NARROW_PRCTL 172

#define LOAD(field) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, then_skip, else_skip) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, then_skip, else_skip)

static int install(unsigned int flags)
{
	struct sock_filter steps[] = {
		LOAD(arch),
		IF_EQUAL(NATIVE, 0, 3),
		LOAD(nr),
		IF_EQUAL(SYS_perf_event_open, 8, 0),
		IF_EQUAL(SYS_prctl, 3, 6),
		LOAD(nr),
		IF_EQUAL(NARROW_PERF_EVENT_OPEN, 5, 0),
		IF_EQUAL(NARROW_PRCTL, 0, 3),
		LOAD(args[0]),
		IF_EQUAL(PR_TASK_PERF_EVENTS_ENABLE, 2, 0),
		IF_EQUAL(PR_TASK_PERF_EVENTS_DISABLE, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};
	struct sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	/* Without SPEC_ALLOW, a filter may switch on mitigations that slow the program. */
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		       flags | SECCOMP_FILTER_FLAG_NEW_LISTENER |
			       SECCOMP_FILTER_FLAG_SPEC_ALLOW,
		       &program);
}

int filter_install(void)
{
	unsigned int flags = SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
	int listener = install(flags);

	/* Before Linux 5.19, a signal may interrupt a call that is being answered. */
	if (listener < 0 && errno == EINVAL)
		listener = install(flags = 0);
	/* Only an administrator may keep set-id programs working under a filter. */
	if (listener < 0 && errno == EACCES &&
	    !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener = install(flags);
	return listener;
}

struct held_call {
	int listener;
	struct seccomp_notif notice;
	/* As the module gets it, with our copies of the attributes and the leader. */
	struct perfctr_perf_call call;
	int result;
};

/* Unless it is, the thread's id may have gone to another meanwhile. */
static bool is_still_held(struct held_call *held)
{
	return !ioctl(held->listener, SECCOMP_IOCTL_NOTIF_ID_VALID,
		      &held->notice.id);
}

static int fail_access(const struct held_call *held)
{
	if (errno == EFAULT)
		return perfctr_error_set(EFAULT,
					 "the attributes cannot be read");
	if (errno == EBADF)
		return perfctr_error_set(EBADF,
					 "the group's descriptor is not open");
	return perfctr_error_set(
		EACCES,
		"cannot look into thread %d, which makes the system call itself: %m; it must be dumpable, and kernel.yama.ptrace_scope at most 1",
		held->notice.pid);
}

static int fetch_attr(struct held_call *held, struct perf_event_attr *attr)
{
	struct iovec here = { attr, getpagesize() };
	struct iovec there = { (void *)held->notice.data.args[0],
			       here.iov_len };
	ssize_t length =
		process_vm_readv(held->notice.pid, &here, 1, &there, 1, 0);

	if (length < 0)
		return fail_access(held);
	errno = EFAULT;
	if (length < PERF_ATTR_SIZE_VER0 ||
	    (length < attr->size && attr->size <= here.iov_len))
		return fail_access(held);
	held->call.attr = attr;
	return 0;
}

static void return_size(struct held_call *held)
{
	struct iovec here = { &held->call.attr->size, sizeof(__u32) };
	struct iovec there = { (char *)held->notice.data.args[0] +
				       offsetof(struct perf_event_attr, size),
			       here.iov_len };

	if (is_still_held(held))
		process_vm_writev(held->notice.pid, &here, 1, &there, 1, 0);
	errno = E2BIG;
}

static int fetch_leader(struct held_call *held, int fd)
{
	int process;

	if (fd == -1)
		return 0;
	process = syscall(
		SYS_pidfd_open,
		(pid_t)process_status_number(held->notice.pid, "Tgid", 10), 0);
	if (process < 0)
		return fail_access(held);
	held->call.group_fd = syscall(SYS_pidfd_getfd, process, fd, 0);
	if (held->call.group_fd < 0)
		fail_access(held);
	close(process);
	return held->call.group_fd < 0 ? -1 : 0;
}

static int open_for_caller(void *data)
{
	struct held_call *held = data;

	held->result = perfctr_perf_open(&held->call);
	return held->result < 0;
}

static int switch_for_caller(void *data)
{
	struct held_call *held = data;

	return perfctr_perf_switch(held->notice.pid,
				   (int)held->notice.data.args[0] ==
					   PR_TASK_PERF_EVENTS_ENABLE);
}

static int hand_over(struct held_call *held)
{
	struct seccomp_notif_addfd request = {
		.id = held->notice.id,
		.srcfd = held->result,
		.newfd_flags =
			held->call.flags & PERF_FLAG_FD_CLOEXEC ? O_CLOEXEC : 0,
	};
	int fd = ioctl(held->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);

	if (fd < 0)
		perfctr_error_set(errno, "cannot give it the descriptor: %m");
	close(held->result);
	return fd;
}

static int answer_open(struct held_call *held, bool verbose)
{
	const __u64 *arguments = held->notice.data.args;
	uint64_t room[getpagesize() / sizeof(uint64_t)];
	int result = -1, error;

	held->call = (struct perfctr_perf_call){ .pid = arguments[1],
						 .cpu = arguments[2],
						 .group_fd = -1,
						 .flags = arguments[4],
						 .caller = held->notice.pid };
	if (!fetch_attr(held, (void *)room) &&
	    !fetch_leader(held, arguments[3])) {
		error = -attach_call(held->notice.pid, open_for_caller, held);
		errno = error == EPERM ? EACCES : error;
		if (!error)
			result = hand_over(held);
		else if (error == E2BIG)
			return_size(held);
	}
	error = errno;
	if (held->call.group_fd >= 0)
		close(held->call.group_fd);
	held->call.group_fd = arguments[3];
	errno = error;
	if (verbose)
		perfctr_perf_print(&held->call, result);
	return result < 0 ? -error : result;
}

void filter_answer(int listener, bool verbose)
{
	struct held_call held = { .listener = listener };
	struct seccomp_notif_resp response = {};
	int result;

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held.notice))
		return;
	if (held.notice.data.nr ==
	    (held.notice.data.arch == NATIVE ? SYS_prctl : NARROW_PRCTL))
		result = attach_call(held.notice.pid, switch_for_caller, &held);
	else
		result = answer_open(&held, verbose);
	response.id = held.notice.id;
	if (result < 0)
		response.error = result;
	else
		response.val = result;
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}
