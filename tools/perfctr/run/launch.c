// SPDX-License-Identifier: LGPL-2.1-or-later
#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "lib/util/signals/signal_monitor.h"

#define CHILD_STACK_SIZE (8 << 20)
/* Helpers, like the far end of a pipe, often end just after the command. */
#define ORPHANS_GRACE_NS 20000000

static int signal_fd = -1;
static int interruption;
/* How the last command ended, as wait() tells it. */
static int last_ending;
/* The tool's children that are not this command's: inherited, or left earlier. */
static struct processes other_children;
/* The command gets the signal state that the tool was started with. */
static sigset_t original_mask;
static sighandler_t original_sigchld;

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static int catch_signals(void)
{
	sigset_t caught;

	if (signal_fd >= 0)
		return 0;
	sigemptyset(&caught);
	sigaddset(&caught, SIGCHLD);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGQUIT);
	sigaddset(&caught, SIGTERM);
	signal_add_unless_ignored(&caught, SIGHUP);
	signal_add_unless_ignored(&caught, SIGUSR1);
	signal_add_unless_ignored(&caught, SIGUSR2);
	signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signal_fd < 0)
		return fail("cannot catch signals: %m");
	original_sigchld = signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &caught, &original_mask);
	return 0;
}

static void take_signals(pid_t command)
{
	struct signalfd_siginfo info;

	while (read(signal_fd, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGCHLD)
			continue;
		/* These two mean what the command takes them to mean. */
		if (!command ||
		    (info.ssi_signo != SIGUSR1 && info.ssi_signo != SIGUSR2))
			interruption = info.ssi_signo;
		if (command)
			signal_pass_on(command, info.ssi_signo, info.ssi_code);
	}
}

void launch_die_of(int number)
{
	sigset_t fatal;

	signal_monitor_stop();
	/* Its core would take the place of the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, number);
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(number);
}

void launch_finish(int status)
{
	int number = status - 128;

	signal_monitor_stop();
	processes_free(&other_children);
	if (number != SIGINT && number != SIGQUIT && number != SIGTERM &&
	    number != SIGHUP)
		return;
	if (!WIFEXITED(last_ending) || WEXITSTATUS(last_ending) != status)
		launch_die_of(number);
}

int launch_interrupted(void)
{
	return interruption;
}

static int silence(void)
{
	int null;

	if (unshare(CLONE_FILES))
		return -errno;
	null = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (null < 0 || (isatty(STDIN_FILENO) && dup2(null, STDIN_FILENO) < 0))
		return -errno;
	return dup2(null, STDOUT_FILENO) < 0 ? -errno : 0;
}

/* A failure goes back through the memory that is shared until the exec. */
static int become_command(void *data)
{
	struct launch *launch = data;

	launch->error = launch->prepare ? launch->prepare(launch->data) : 0;
	if (!launch->error && launch->quiet && silence())
		launch->error = fail("cannot redirect to /dev/null: %m");
	if (launch->error)
		_exit(EXIT_FAILURE);
	signal(SIGCHLD, original_sigchld);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
	getrusage(RUSAGE_SELF, &launch->preparation);
	launch->started_ns = now_ns();
	execvp(launch->argv[0], launch->argv);
	launch->error = errno == ENOENT ? -ENOENT : -ENOEXEC;
	fail("cannot run '%s': %m", launch->argv[0]);
	_exit(EXIT_FAILURE);
}

/* Far cheaper than /proc, and for most commands enough. */
static bool has_children(void)
{
	siginfo_t any;

	return !waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT);
}

int launch_start(struct launch *launch)
{
	char *stack;

	launch->pid = 0;
	launch->status = 0;
	launch->signal = 0;
	launch->usage = (struct rusage){};
	launch->left_running[0] = '\0';
	launch->hung_up = false;
	launch->started_ns = now_ns();
	launch->ended_ns = 0;
	launch->error = catch_signals();
	if (launch->error || !launch->argv || !launch->argv[0])
		return launch->error;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	processes_free(&other_children);
	if (has_children())
		processes_add_children(&other_children, getpid(), NULL);
	signal_monitor_start();
	stack = mmap(NULL, CHILD_STACK_SIZE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (stack == MAP_FAILED)
		return fail("cannot start '%s': %m", launch->argv[0]);
	launch->pid = clone(become_command, stack + CHILD_STACK_SIZE,
			    CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD,
			    launch);
	if (launch->pid < 0)
		launch->error = fail("cannot start '%s': %m", launch->argv[0]);
	else if (launch->error)
		waitpid(launch->pid, NULL, 0);
	munmap(stack, CHILD_STACK_SIZE);
	if (launch->error)
		launch->pid = 0;
	return launch->error;
}

static void reap(struct launch *launch)
{
	struct rusage usage;
	int ending;
	pid_t pid;

	while ((pid = wait4(-1, &ending, WNOHANG, &usage)) > 0) {
		/* If the tool is a tracer, it is told of stops too. */
		if (WIFSTOPPED(ending))
			continue;
		if (pid == signal_monitor_pid())
			signal_monitor_forget();
		else if (pid == launch->pid ||
			 !processes_have(&other_children, pid))
			usage_add(&launch->usage, &usage);
		if (pid == launch->pid) {
			launch->pid = 0;
			last_ending = ending;
		}
	}
}

bool launch_has_process(pid_t pid)
{
	return process_descends_from(pid, getpid());
}

struct processes launch_processes(void)
{
	struct processes tree = {};

	if (has_children())
		processes_add_children(&tree, getpid(), &other_children);
	for (size_t i = 0; i < tree.count; i++)
		if (tree.items[i].pid == signal_monitor_pid())
			tree.items[i] = tree.items[--tree.count];
	processes_add_descendants(&tree, NULL);
	return tree;
}

struct rusage launch_usage(const struct launch *launch)
{
	struct rusage usage = launch->usage;
	struct processes tree;

	if (!launch->pid)
		return usage;
	tree = launch_processes();
	processes_add_usage(&tree, &usage);
	processes_free(&tree);
	usage_subtract(&usage, &launch->preparation);
	return usage;
}

static void account_for_orphans(struct launch *launch)
{
	uint64_t deadline = now_ns() + ORPHANS_GRACE_NS;
	struct processes orphans = launch_processes();

	while (orphans.count && now_ns() < deadline) {
		processes_free(&orphans);
		usleep(1000);
		reap(launch);
		orphans = launch_processes();
	}
	processes_name(&orphans, launch->left_running);
	processes_add_usage(&orphans, &launch->usage);
	processes_free(&orphans);
	usage_subtract(&launch->usage, &launch->preparation);
}

static bool is_done(struct launch *launch)
{
	take_signals(launch->pid);
	if (!launch->pid)
		return interruption || launch->hung_up ||
		       (launch->argv && launch->argv[0]);
	reap(launch);
	if (launch->pid)
		return false;
	launch->signal = WIFSIGNALED(last_ending) ? WTERMSIG(last_ending) : 0;
	launch->status = launch->signal ? 128 + launch->signal :
					  WEXITSTATUS(last_ending);
	account_for_orphans(launch);
	/* Ctrl-C may have come just now, and killed it. */
	take_signals(0);
	return true;
}

enum launch_event launch_wait(struct launch *launch, int fd, int timeout_ms)
{
	uint64_t deadline = now_ns() + timeout_ms * 1000000ULL;

	while (!is_done(launch)) {
		struct pollfd fds[] = {
			{ .fd = signal_fd, .events = POLLIN },
			{ .fd = launch->hung_up ? -1 : fd, .events = POLLIN },
			{ .fd = launch->on_request ? launch->requests_fd : -1,
			  .events = POLLIN },
		};
		int64_t left = deadline - now_ns();
		struct timespec timeout = {};

		if (left > 0)
			timeout = (struct timespec){ left / 1000000000,
						     left % 1000000000 };
		if (!ppoll(fds, 3, timeout_ms < 0 ? NULL : &timeout, NULL))
			return LAUNCH_TIMEOUT;
		if (fds[2].revents)
			launch->on_request(launch->requests);
		if (fds[2].revents && timeout_ms >= 0 && left <= 0)
			return LAUNCH_TIMEOUT;
		if (fds[1].revents & ~POLLIN)
			launch->hung_up = true;
		if (fds[1].revents && !fds[0].revents &&
		    (launch->pid || !launch->hung_up))
			return LAUNCH_READY;
	}
	launch->ended_ns = now_ns();
	return LAUNCH_DONE;
}

void launch_terminate(struct launch *launch)
{
	if (!launch->pid)
		return;
	kill(launch->pid, SIGTERM);
	while (launch_wait(launch, -1, -1) != LAUNCH_DONE)
		;
	if (launch->signal == SIGTERM && !interruption)
		launch->status = launch->signal = 0;
}
