/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lets a user open a set on a running process, wherever ptrace would. */
#ifndef TOOL_ATTACH_H
#define TOOL_ATTACH_H

#include <sys/types.h>

/**
 * attach_call() - call a function that opens a set on another process
 * @pid: the thread or process
 * @open_set: returns 0, or fails with errno set. If the module refuses it for
 *	not being the tracer, it is called again while this process is.
 * @data: passed to @open_set
 *
 * The target is never stopped, and is no longer traced on return.
 *
 * Return: 0, or a negative errno. The caller prints perfctr_error_message().
 */
int attach_call(pid_t pid, int (*open_set)(void *data), void *data);

#endif
