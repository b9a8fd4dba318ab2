/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nothing in a signal says whether it was sent to the tool alone, or to its
 * whole process group or cgroup and so to the command too. The witness tells
 * them apart: it is an idle child that gets only the second kind.
 */
#ifndef TOOL_WITNESS_H
#define TOOL_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

/* Call it with the signals blocked. It does nothing if there is a witness. */
void witness_start(void);
void witness_stop(void);

/* Has the witness had @signal too? It says so once. */
bool witness_saw(int signal);

/* Its process, or 0. */
pid_t witness_pid(void);

/* For a caller that has reaped it. */
void witness_forget(void);

#endif
