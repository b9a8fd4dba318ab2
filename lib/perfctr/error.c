// SPDX-License-Identifier: LGPL-2.1-or-later
/* The message that a failure leaves for its thread. */
#include <stdarg.h>
#include <stdio.h>

#include "device.h"
#include "error.h"
#include "events.h"

#define MESSAGE_SIZE 768
#define SUBJECT_SIZE 256
#define PARAMETERS "/sys/module/perfctr/parameters/"

static __thread char message[MESSAGE_SIZE];
static __thread struct perfctr_set_reply refusal;

/* In each, %u stands for the reply's detail. */
static const char *const explanations[] = {
	[PERFCTR_REASON_BAD_CONFIG] =
		"the options are unknown or do not go together; see perfctr_set_open(3)",
	[PERFCTR_REASON_NO_PMU] =
		"this machine has no PMU; use software events such as task-clock, or give the virtual machine a PMU",
	[PERFCTR_REASON_UNSUPPORTED] =
		"this CPU cannot count that; 'perfctr list' shows what it can",
	[PERFCTR_REASON_NO_COUNTER] =
		"no hardware counter is free for it; count fewer events, allow multiplexing, or stop the counters' other users",
	[PERFCTR_REASON_NO_THREAD] =
		"there is no such thread or process; check the id, which is that of the caller's pid namespace",
	[PERFCTR_REASON_NO_CPU] =
		"CPU %u is not online; choose from /sys/devices/system/cpu/online",
	[PERFCTR_REASON_NOT_TRACER] =
		"another process needs CAP_PERFMON or a caller that is its tracer; attach with ptrace first, or run as root",
	[PERFCTR_REASON_KERNEL_MODE] =
		"kernel mode needs CAP_PERFMON, as do hypervisor and guest mode; count user mode (:u), or run as root",
	[PERFCTR_REASON_WHOLE_CPU] =
		"counting a whole CPU needs CAP_PERFMON; count your own threads, or run as root",
	[PERFCTR_REASON_FORBIDDEN_PMU] =
		"perfctr offers no tracepoints, probes, breakpoints, hardware tracing or unknown PMUs; use perf for those",
	[PERFCTR_REASON_NEEDS_CPUS] =
		"an uncore or energy event belongs to no thread; count it on CPUs",
	[PERFCTR_REASON_NO_OVERFLOW] =
		"it cannot interrupt, so it takes no period; use another event, such as cpu-clock",
	[PERFCTR_REASON_NO_BRANCHES] =
		"this CPU records no branches for it; sample without branch records",
	[PERFCTR_REASON_NO_SIGNALS] =
		"a PREEMPT_RT kernel cannot send overflow signals; sample into a ring instead",
	[PERFCTR_REASON_NO_FTRACE] =
		"sampling needs a kernel with ftrace or kprobes, switched on; see 'perfctr doctor'",
	[PERFCTR_REASON_MAX_EVENTS] =
		"a set holds at most %u events (module parameter max_events); split them over several sets",
	[PERFCTR_REASON_MAX_SETS] =
		"a user may hold at most %u sets; close some, or raise " PARAMETERS
		"max_sets",
	[PERFCTR_REASON_MAX_RING_KB] =
		"a user's rings may take at most %u KiB; use a smaller ring, or raise " PARAMETERS
		"max_ring_kb",
	[PERFCTR_REASON_MIN_PERIOD] =
		"the shortest period is %u (the CPU's limit, or the module parameters min_period and max_sample_rate); use a longer one",
	[PERFCTR_REASON_MAX_SAMPLE_RATE] =
		"the highest rate is %u Hz (module parameter max_sample_rate); use a lower one",
	[PERFCTR_REASON_MAX_STREAM_WORDS] =
		"a request may have at most %u words; count fewer events, or raise " PARAMETERS
		"max_stream_words",
	[PERFCTR_REASON_MAX_USER_EVENTS] =
		"a user may count at most %u events, over all threads and CPUs; close some sets, or raise " PARAMETERS
		"max_user_events",
	[PERFCTR_REASON_MAX_THREAD_EVENTS] =
		"a thread may carry at most %u events; close some sets, or raise " PARAMETERS
		"max_thread_events",
};

const char *perfctr_error_message(void)
{
	return message;
}

const struct perfctr_set_reply *perfctr_error_refusal(void)
{
	return &refusal;
}

int perfctr_error_set(int error, const char *format, ...)
{
	/* The arguments may point into the old message. */
	char text[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	strcpy(message, text);
	refusal = (struct perfctr_set_reply){ 0 };
	errno = error;
	return -1;
}

static void name_subject(char subject[SUBJECT_SIZE], unsigned int event,
			 const struct perfctr_set_config *config,
			 const char *const *names)
{
	bool in_set = event && event <= config->nr_events &&
		      event <= PERFCTR_SET_MAX_EVENTS;

	if (in_set && names && names[event - 1])
		snprintf(subject, SUBJECT_SIZE, "%s", names[event - 1]);
	else if (in_set)
		perfctr_event_describe(&config->events[event - 1], subject,
				       SUBJECT_SIZE);
	else if (config->target == PERFCTR_TARGET_CPUS)
		strcpy(subject, "on CPUs");
	else if (config->pid)
		snprintf(subject, SUBJECT_SIZE, "%s %d",
			 config->target == PERFCTR_TARGET_THREAD ? "thread" :
								   "process",
			 (int)config->pid);
	else
		strcpy(subject, "these events");
}

static const char *explain_errno(int error)
{
	switch (error) {
	case EMFILE:
		return "too many open files; close some, or raise 'ulimit -n'";
	case EACCES:
		return "the kernel's own perf policy forbids it; check kernel.perf_event_paranoid and the security module";
	case EPROTO:
	case ENOTTY:
		return "the loaded module does not understand this library; install matching versions and reload it";
	}
	return strerror(error);
}

int perfctr_error_refused(int error, const struct perfctr_set_reply *reply,
			  const struct perfctr_set_config *config,
			  const char *const *names)
{
	char subject[SUBJECT_SIZE], cause[MESSAGE_SIZE / 2];

	name_subject(subject, reply->event, config, names);
	if (reply->reason && reply->reason < ARRAY_SIZE(explanations))
		snprintf(cause, sizeof(cause), explanations[reply->reason],
			 reply->detail);
	else
		snprintf(cause, sizeof(cause), "%s", explain_errno(error));
	perfctr_error_set(error, "cannot count %s: %s", subject, cause);
	refusal = *reply;
	return -error;
}

const char *perfctr_why_no_control(int error)
{
	switch (error) {
	case EINVAL:
		return "the control is invalid for this CPU; each event needs 0x400000 (enable), 0x10000 (user) or 0x20000 (kernel), and a counter of its own";
	case EPERM:
		return "kernel mode (0x20000) and any-thread events (0x200000) need CAP_PERFMON, and pin control (0x80000) is never allowed; clear those bits, or run as root";
	case EBUSY:
		return "too few counters are free; count fewer events, or stop the counters' other users";
	case ESRCH:
		return "the thread has left them, or is neither the caller nor its stopped tracee; attach with ptrace first";
	case EDQUOT:
		return "the user holds too many; close some, or raise " PARAMETERS
		       "max_sets and max_user_events";
	}
	return explain_errno(error);
}
