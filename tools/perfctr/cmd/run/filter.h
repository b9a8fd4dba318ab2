/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * For programs that make the system call themselves. A seccomp filter holds the
 * call, and the tool makes it in the thread's name and hands the descriptor over.
 */
#ifndef TOOL_RUN_FILTER_H
#define TOOL_RUN_FILTER_H

#include <stdbool.h>

/* On the calling process and all that it starts. Returns the listener, or -1. */
int filter_install(void);

/* Answers one call, when the listener can be read. */
void filter_answer(int listener, bool verbose);

#endif
