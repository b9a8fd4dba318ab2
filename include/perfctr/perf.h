/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perf_event_open(2), answered by the module. "perfctr run" makes these calls for
 * a program that knows nothing of them.
 */
#ifndef PERFCTR_PERF_H
#define PERFCTR_PERF_H

#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct perf_event_attr;

/**
 * struct perfctr_perf_call - the arguments of the system call
 * @attr: its size is written if that is wrong, as perf does
 * @pid: see perf_event_open(2)
 * @cpu: likewise
 * @group_fd: likewise; a descriptor from this call
 * @flags: likewise
 * @caller: 0, or a thread that this process traces, to ask in its name
 */
struct perfctr_perf_call {
	struct perf_event_attr *attr;
	pid_t pid;
	int cpu;
	int group_fd;
	unsigned long flags;
	pid_t caller;
};

/**
 * perfctr_perf_open() - open a descriptor that counts as perf's do
 * @call: the arguments
 *
 * Return: the descriptor, or -1 with the errno that perf would give.
 * perfctr_error_message() then has the reason.
 */
int perfctr_perf_open(const struct perfctr_perf_call *call);

/**
 * perfctr_perf_switch() - enable or disable all that a thread has opened
 * @caller: as in struct perfctr_perf_call
 * @enable: 1 for PR_TASK_PERF_EVENTS_ENABLE, or 0 for PR_TASK_PERF_EVENTS_DISABLE
 *
 * Return: 0, or -1.
 */
int perfctr_perf_switch(pid_t caller, int enable);

/**
 * perfctr_perf_print() - write one line about a call to standard error
 * @call: the arguments, with a NULL @attr if that could not be read
 * @result: the descriptor, or -1 with errno and the message as the call left them
 */
void perfctr_perf_print(const struct perfctr_perf_call *call, int result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
