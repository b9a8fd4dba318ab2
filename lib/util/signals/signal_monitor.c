// SPDX-License-Identifier: LGPL-2.1-or-later
#include "signal_monitor.h"

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/util/process_status.h"

#define EXEC_AFTER_US 50000
/* timeout(1) and systemd signal the tool first, and the rest just after. */
#define WAIT_MS 20

static pid_t tool, monitor;

/*
 * Signals stay pending in it, for /proc to show. It starts on the tool's memory,
 * which costs a short run next to nothing. Then it becomes a cat that reads an
 * empty pipe, or else a "kill $(pidof perfctr)" would reach it.
 */
static int wait_idle(void *unused)
{
	static char *const argv[] = { "cat", NULL };
	int ends[2];

	(void)unused;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != tool ||
	    close_range(0, ~0U, 0) || pipe(ends))
		_exit(1);
	usleep(EXEC_AFTER_US);
	execve("/bin/cat", argv, argv + 1);
	_exit(1);
}

void signal_monitor_start(void)
{
	static _Alignas(16) char stack[64 << 10];

	if (monitor)
		return;
	tool = getpid();
	/* Without an exit signal, wait() overlooks it until its exec. */
	monitor = clone(wait_idle, stack + sizeof(stack), CLONE_VM, NULL);
	if (monitor < 0)
		monitor = 0;
}

void signal_monitor_stop(void)
{
	if (!monitor)
		return;
	kill(monitor, SIGKILL);
	waitpid(monitor, NULL, __WALL);
	monitor = 0;
}

/* Has the monitor had @signal too? It says so once. */
static bool monitor_saw(int signal)
{
	for (int waited = 0; monitor && waited < WAIT_MS; waited++) {
		if (process_status_number(monitor, "ShdPnd", 16) >>
			    (signal - 1) &
		    1) {
			signal_monitor_stop();
			signal_monitor_start();
			return true;
		}
		usleep(1000);
	}
	return false;
}

static bool has_reached(pid_t command, int number, int code)
{
	sigset_t same;

	if (getpgid(command) != getpgrp())
		return false;
	/* A terminal's keys go to the whole group. */
	if (!monitor_saw(number))
		return code == SI_KERNEL && number != SIGHUP;
	/* The sender may have signalled the tool, and then its group. */
	sigemptyset(&same);
	sigaddset(&same, number);
	sigtimedwait(&same, NULL, &(struct timespec){});
	return true;
}

void signal_pass_on(pid_t command, int number, int code)
{
	if (!has_reached(command, number, code))
		kill(command, number);
}

void signal_add_unless_ignored(sigset_t *set, int number)
{
	struct sigaction action;

	sigaction(number, NULL, &action);
	if (action.sa_handler != SIG_IGN)
		sigaddset(set, number);
}

pid_t signal_monitor_pid(void)
{
	return monitor;
}

void signal_monitor_forget(void)
{
	monitor = 0;
}
