/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nothing in a signal says whether it was sent to the tool alone, or to its
 * whole process group or cgroup and so to the command too. The monitor tells
 * them apart: it is an idle child that gets only the second kind.
 */
#ifndef UTIL_SIGNAL_MONITOR_H
#define UTIL_SIGNAL_MONITOR_H

#include <signal.h>
#include <sys/types.h>

/* Call it with the signals blocked. It does nothing if there is a monitor. */
void signal_monitor_start(void);
void signal_monitor_stop(void);

/* Sends the command a signal that came here with that si_code, unless it got it too. */
void signal_pass_on(pid_t command, int number, int code);

/* A blocked signal is queued even if ignored, which would undo nohup. */
void signal_add_unless_ignored(sigset_t *set, int number);

/* Its process, or 0. */
pid_t signal_monitor_pid(void);

/* For a caller that has reaped it. */
void signal_monitor_forget(void);

#endif
