/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Runs the command to be measured, and waits for it or for Ctrl-C.
 *
 *	struct launch launch = { .argv = argv, .prepare = open_set, .data = me };
 *
 *	error = launch_start(&launch);
 *	if (error)
 *		return error;
 *	while (launch_wait(&launch, fd, 100) != LAUNCH_DONE)
 *		drain();
 *	report();
 *	return launch.status;
 *
 * From the first launch_start() on, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1 and
 * SIGUSR2 no longer kill the tool. They reach the command once, and the tool
 * waits for it.
 * The tool also adopts the command's orphans, and reaps any child of its own.
 */
#ifndef TOOL_LAUNCH_H
#define TOOL_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "processes.h"

/**
 * struct launch - one run of a command
 * @argv: the command; NULL or empty to run nothing, and only wait
 * @prepare: or NULL. It runs in the new process just before the exec, on the
 *	tool's own memory and descriptors, while the tool waits. So a set that
 *	it opens on pid 0, with PERFCTR_SET_START_ON_EXEC and kernel_reads, counts
 *	the command alone and needs no ptrace. It may set environment variables,
 *	but must not start threads or exit. Its error is that of launch_start().
 * @data: passed to @prepare
 * @quiet: give the command /dev/null for standard output, and in place of a
 *	terminal for standard input
 * @on_request: or NULL; launch_wait() calls it with @requests when @requests_fd is ready
 * @requests: see above
 * @requests_fd: see above
 * @pid: out: the command's process, or 0 once it has been reaped
 * @status: out: its exit status as a shell gives it; 0 without a command
 * @signal: out: the signal that killed it, or 0
 * @usage: out: the times and faults of it and all its descendants, from the exec
 * @left_running: out: the descendants that outlive it, by name, or ""
 * @started_ns: out: now_ns() just before the exec
 * @ended_ns: out: now_ns() at LAUNCH_DONE
 * @error: private
 * @hung_up: out: the descriptor of launch_wait() has hung up
 * @preparation: private
 */
struct launch {
	char *const *argv;
	int (*prepare)(void *data);
	void *data;
	bool quiet;
	void (*on_request)(void *requests);
	void *requests;
	int requests_fd;

	pid_t pid;
	int status;
	int signal;
	struct rusage usage;
	char left_running[PROCESS_NAMES_SIZE];
	uint64_t started_ns;
	uint64_t ended_ns;
	int error;
	bool hung_up;
	struct rusage preparation;
};

enum launch_event {
	LAUNCH_DONE, /* the command ended; without one, Ctrl-C or POLLHUP */
	LAUNCH_READY, /* the descriptor can be read, or has just hung up */
	LAUNCH_TIMEOUT
};

/* Gives -ENOENT if the command is not found, and -ENOEXEC if it cannot run. */
int launch_start(struct launch *launch);

/*
 * @fd is a set's descriptor or -1, and @timeout_ms is -1 for ever. A descriptor
 * that has hung up while the command still runs is reported once.
 */
enum launch_event launch_wait(struct launch *launch, int fd, int timeout_ms);

/* Sends SIGTERM if the command still runs, and waits. Dying of it is no failure. */
void launch_terminate(struct launch *launch);

/* The command, while it runs, and all that descend from it. */
struct processes launch_processes(void);

/* Is it one of those? Orphans come to the tool, so each of them leads here. */
bool launch_has_process(pid_t pid);

/* What @usage would be if the command ended now. */
struct rusage launch_usage(const struct launch *launch);

/*
 * Call it last, with the tool's exit status. If that stands for one of the first
 * four signals, the tool dies of it: a shell ends its loop only for such a death.
 */
void launch_finish(int status);

/* Ends the tool as that signal ended the command. */
void launch_die_of(int number);

/* Returns the signal with which the user asked the tool to stop, or 0. */
int launch_interrupted(void);

/* CLOCK_MONOTONIC. */
uint64_t now_ns(void);

#endif
