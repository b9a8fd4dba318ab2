// SPDX-License-Identifier: LGPL-2.1-or-later
#include "signal_monitor.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sysfile.h"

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

bool signal_monitor_saw(int signal)
{
	for (int waited = 0; monitor && waited < WAIT_MS; waited++) {
		if (sysfile_status(monitor, "ShdPnd", 16) >> (signal - 1) & 1) {
			signal_monitor_stop();
			signal_monitor_start();
			return true;
		}
		usleep(1000);
	}
	return false;
}

pid_t signal_monitor_pid(void)
{
	return monitor;
}

void signal_monitor_forget(void)
{
	monitor = 0;
}
