// SPDX-License-Identifier: LGPL-2.1-or-later
/* From perf's attributes to the module's request, and back to perf's errors. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/perfctr_perf.h>
#include <perfctr/perf.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "device.h"
#include "error.h"
#include "events.h"

/* What follows is for PMUs that the module does not offer. */
#define KNOWN_SIZE PERF_ATTR_SIZE_VER7
#define KNOWN_FLAGS                                                           \
	(PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP | \
	 PERF_FLAG_FD_CLOEXEC)
#define ARM_CONFIG1_RDPMC 0x2

static int copy_attr(struct perf_event_attr *attr,
		     struct perf_event_attr *given)
{
	size_t size = given->size ?: PERF_ATTR_SIZE_VER0;
	bool fits = size >= PERF_ATTR_SIZE_VER0 &&
		    size <= (size_t)getpagesize();

	for (size_t i = KNOWN_SIZE; fits && i < size; i++)
		fits = !((const char *)given)[i];
	if (!fits) {
		given->size = KNOWN_SIZE;
		return error_explain(
			E2BIG,
			"the attributes have a wrong size, or use what lies beyond %d bytes",
			KNOWN_SIZE);
	}
	memset(attr, 0, sizeof(*attr));
	memcpy(attr, given, MIN(size, KNOWN_SIZE));
	return 0;
}

static bool is_valid(const struct perf_event_attr *attr, unsigned long flags)
{
	return !(flags & ~KNOWN_FLAGS) && !attr->__reserved_1 &&
	       !attr->__reserved_2 && !attr->__reserved_3 &&
	       attr->read_format < PERF_FORMAT_MAX &&
	       attr->sample_type < PERF_SAMPLE_MAX &&
	       (int64_t)attr->sample_period >= 0;
}

static bool wants_records(const struct perf_event_attr *attr,
			  const struct perfctr_perf_call *call)
{
	if (attr->mmap || attr->mmap2 || attr->mmap_data || attr->comm ||
	    attr->task || attr->context_switch || attr->namespaces ||
	    attr->ksymbol || attr->bpf_event || attr->cgroup ||
	    attr->text_poke || attr->aux_output ||
	    attr->sample_type & PERF_SAMPLE_BRANCH_STACK ||
	    call->flags & PERF_FLAG_FD_OUTPUT)
		return true;
	return attr->sample_period &&
	       (attr->sample_type & ~PERF_SAMPLE_IP || attr->write_backward ||
		attr->inherit || call->pid == -1);
}

static int check(const struct perf_event_attr *attr,
		 const struct perfctr_perf_call *call)
{
	if (!is_valid(attr, call->flags))
		return error_explain(
			EINVAL,
			"a reserved bit is set in the attributes or the flags");
	if (wants_records(attr, call))
		return error_explain(
			EOPNOTSUPP,
			"perfctr offers no ring of samples or records here, only one thread's overflows with PERF_SAMPLE_IP; use 'perfctr record'");
	if (attr->exclusive || attr->precise_ip || attr->sigtrap ||
	    call->flags & PERF_FLAG_PID_CGROUP)
		return error_explain(
			EOPNOTSUPP,
			"perfctr offers none of exclusive, precise_ip, sigtrap and PERF_FLAG_PID_CGROUP; leave it out");
	return 0;
}

/* The module would count these, in modes where perf counts nothing. */
static bool counts_nothing(const struct perf_event_attr *attr)
{
	bool is_software = attr->type == PERF_TYPE_SOFTWARE;

	if (!attr->exclude_kernel)
		return false;
	if (is_software && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
			    attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
			    attr->config == PERF_COUNT_SW_CGROUP_SWITCHES))
		return true;
	return attr->exclude_user &&
	       !(is_software && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
				 attr->config == PERF_COUNT_SW_TASK_CLOCK));
}

static struct perfctr_set_event event_of(const struct perf_event_attr *attr)
{
	struct perfctr_set_event event = {
		.type = attr->type,
		.flags = PERFCTR_EVENT_ONE_PMU,
		.config = attr->config,
		.config1 = attr->config1,
		.config2 = attr->config2,
		.period = attr->sample_period,
	};

	if (counts_nothing(attr)) {
		event.type = PERF_TYPE_SOFTWARE;
		event.config = PERF_COUNT_SW_DUMMY;
	}
	if (attr->freq && attr->sample_freq)
		event.flags |= PERFCTR_EVENT_FREQUENCY;
	if (!attr->exclude_user)
		event.flags |= PERFCTR_EVENT_USER;
	if (attr->exclude_host)
		event.flags |= PERFCTR_EVENT_GUEST_ONLY;
	/* Programs that count user mode seldom bother to exclude the other two. */
	if (!attr->exclude_kernel)
		event.flags |=
			PERFCTR_EVENT_KERNEL |
			(attr->exclude_hv ? 0 : PERFCTR_EVENT_HYPERVISOR) |
			(attr->exclude_guest ? 0 : PERFCTR_EVENT_GUEST);
	return event;
}

static bool wants_user_read(const struct perf_event_attr *attr)
{
#ifdef __aarch64__
	return attr->config1 & ARM_CONFIG1_RDPMC;
#else
	(void)attr;
	return true;
#endif
}

static unsigned int flags_of(const struct perf_event_attr *attr,
			     unsigned long flags)
{
	return (attr->disabled ? PERFCTR_PERF_DISABLED : 0) |
	       (attr->inherit ? PERFCTR_PERF_INHERIT : 0) |
	       (attr->inherit_thread ? PERFCTR_PERF_INHERIT_THREAD : 0) |
	       (attr->pinned ? PERFCTR_PERF_PINNED : 0) |
	       (attr->enable_on_exec ? PERFCTR_PERF_ENABLE_ON_EXEC : 0) |
	       (attr->remove_on_exec ? PERFCTR_PERF_REMOVE_ON_EXEC : 0) |
	       (attr->sample_type & PERF_SAMPLE_IP ? PERFCTR_PERF_SAMPLE_IP :
						     0) |
	       (wants_user_read(attr) ? PERFCTR_PERF_USER_READ : 0) |
	       (flags & PERF_FLAG_FD_CLOEXEC ? PERFCTR_PERF_FD_CLOEXEC : 0);
}

static int errno_of_perf(int error, const struct perfctr_set_reply *reply)
{
	switch (reply->reason) {
	case PERFCTR_REASON_NO_PMU:
		return ENOENT;
	case PERFCTR_REASON_UNSUPPORTED:
		return reply->detail ?: ENOENT;
	case PERFCTR_REASON_FORBIDDEN_PMU:
		return reply->detail ?: EACCES;
	case PERFCTR_REASON_NO_CPU:
		return ENODEV;
	case PERFCTR_REASON_NO_COUNTER:
		return EINVAL;
	}
	switch (error) {
	case EPERM:
		return EACCES;
	case EDQUOT:
		return EMFILE;
	case EAGAIN:
	case ERANGE:
		return EINVAL;
	}
	return error;
}

static int explain(int error, const struct perfctr_perf_open *request)
{
	const struct perfctr_set_config config = {
		.target = request->pid == -1 ? PERFCTR_TARGET_CPUS :
					       PERFCTR_TARGET_THREAD,
		.pid = request->pid,
		.nr_events = 1,
		.events = { request->event },
	};

	error = errno_of_perf(error, &request->reply);
	if (request->reply.reason == PERFCTR_REASON_BAD_CONFIG)
		return perfctr_error_set(
			error,
			"the arguments do not go together, or not with the group's; see perf_event_open(2)");
	perfctr_error_refused(error, &request->reply, &config, NULL);
	return -1;
}

/* As from the system call, the result has the lowest number that was free. */
static int replace_device(int device, int fd, bool closes_on_exec)
{
	if (dup3(fd, device, closes_on_exec ? O_CLOEXEC : 0) < 0) {
		close(device);
		return fd;
	}
	close(fd);
	return device;
}

int perfctr_perf_open(const struct perfctr_perf_call *call)
{
	struct perfctr_perf_open request;
	struct perf_event_attr attr;
	int device, fd;

	if (copy_attr(&attr, call->attr) || check(&attr, call))
		return -1;
	request = (struct perfctr_perf_open){
		.event = event_of(&attr),
		.flags = flags_of(&attr, call->flags),
		.read_format = attr.read_format,
		.pid = call->pid,
		.cpu = call->cpu,
		.group_fd = call->flags & PERF_FLAG_FD_NO_GROUP ?
				    -1 :
				    call->group_fd,
		.caller = call->caller,
	};
	device = perfctr_device_open();
	if (device < 0)
		return -1;
	fd = ioctl(device, PERFCTR_PERF_OPEN, &request);
	if (fd >= 0)
		return replace_device(device, fd,
				      call->flags & PERF_FLAG_FD_CLOEXEC);
	perfctr_device_close(device);
	return explain(errno, &request);
}

int perfctr_perf_switch(pid_t caller, int enable)
{
	struct perfctr_perf_switch request = { caller, !!enable };
	struct perfctr_set_config config = { .pid = caller };
	struct perfctr_set_reply reply = {};
	int device = perfctr_device_open(), result;

	if (device < 0)
		return -1;
	result = ioctl(device, PERFCTR_PERF_SWITCH, &request);
	perfctr_device_close(device);
	if (!result)
		return 0;
	if (errno == EPERM)
		reply.reason = PERFCTR_REASON_NOT_TRACER;
	perfctr_error_refused(errno, &reply, &config, NULL);
	return -1;
}

void perfctr_perf_print(const struct perfctr_perf_call *call, int result)
{
	const struct perf_event_attr *attr = call->attr;
	char name[128] = "?", outcome[1024];
	int error = errno;

	if (attr) {
		perfctr_event_describe(
			&(struct perfctr_set_event){ .type = attr->type,
						     .config = attr->config },
			name, sizeof(name) - sizeof(":uk"));
		sprintf(strchr(name, '\0'), ":%s%s",
			attr->exclude_user ? "" : "u",
			attr->exclude_kernel ? "" : "k");
	}
	if (result >= 0)
		sprintf(outcome, "%d", result);
	else
		snprintf(outcome, sizeof(outcome), "%s: %s",
			 strerrorname_np(error), perfctr_error_message());
	dprintf(STDERR_FILENO,
		"perfctr: thread %d: perf_event_open(%s, pid %d, cpu %d, group %d) = %s\n",
		call->caller ?: gettid(), name, call->pid, call->cpu,
		call->group_fd, outcome);
	errno = error;
}
