/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nothing in a signal says whether it was sent to the tool alone, or to its
 * whole process group or cgroup and so to the command too. The monitor tells
 * them apart: it is an idle child that gets only the second kind.
 */
#ifndef TOOL_RUN_SIGNAL_MONITOR_H
#define TOOL_RUN_SIGNAL_MONITOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Call it with the signals blocked. It does nothing if there is a monitor. */
void signal_monitor_start(void);
void signal_monitor_stop(void);

/* Has the monitor had @signal too? It says so once. */
bool signal_monitor_saw(int signal);

/* Its process, or 0. */
pid_t signal_monitor_pid(void);

/* For a caller that has reaped it. */
void signal_monitor_forget(void);

#endif
