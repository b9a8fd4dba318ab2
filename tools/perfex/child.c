// SPDX-License-Identifier: LGPL-2.1-or-later
/* The child starts its own counters, which needs no ptrace, and hands them up. */
#include <err.h>
#include <errno.h>
#include <perfctr/set.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "lib/util/signals/signal_monitor.h"

struct fd_message {
	struct msghdr message;
	struct iovec data;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void fd_message_init(struct fd_message *carrier)
{
	*carrier = (struct fd_message){
		.message = { .msg_iov = &carrier->data,
			     .msg_iovlen = 1,
			     .msg_control = carrier->control,
			     .msg_controllen = sizeof(carrier->control) },
		.data = { &carrier->byte, 1 },
	};
}

static int send_fd(int socket, int fd)
{
	struct cmsghdr *header;
	struct fd_message carrier;

	fd_message_init(&carrier);
	header = CMSG_FIRSTHDR(&carrier.message);
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	header->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	return sendmsg(socket, &carrier.message, 0);
}

/* Returns -1 if the child gave up, having said why. */
static int receive_fd(int socket)
{
	struct fd_message carrier;
	ssize_t length;
	int fd;

	fd_message_init(&carrier);
	length = recvmsg(socket, &carrier.message, 0);
	if (!length)
		return -1;
	if (length < 0 || !CMSG_FIRSTHDR(&carrier.message))
		errx(1, "cannot receive the counters; raise 'ulimit -n'");
	memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&carrier.message)), sizeof(fd));
	return fd;
}

static const char *why_refused(int error,
			       const struct perfctr_cpu_control *control,
			       const struct perfctr_info *info)
{
	if (control->nractrs && info->cpu_type == PERFCTR_X86_GENERIC)
		return "this machine has no PMU; drop -e to count the TSC alone";
	if (control->nractrs > perfctr_info_nrctrs(info))
		return "there are more events than counters; 'perfex -l' tells how many there are";
	switch (error) {
	case EINVAL:
		return "an event is invalid; each needs 0x400000 (enable), 0x10000 (user) or 0x20000 (kernel), no 0x100000 (interrupt), and a counter of its own";
	case EPERM:
		return "an event is not permitted; clear 0x80000 and 0x200000, and either clear 0x20000 (kernel mode) or run as root";
	case EBUSY:
		return "too few counters are free; count fewer events, or stop the counters' other users";
	}
	return strerror(error);
}

/* Returns if it fails, having said why. */
static void become_command(const struct options *options,
			   const struct perfctr_info *info, int socket)
{
	int fd = _vperfctr_open(1);

	if (fd < 0) {
		warnx("%s", perfctr_error_message());
		return;
	}
	if (_vperfctr_control(fd, &options->control) < 0) {
		warnx("cannot start the counters: %s",
		      why_refused(errno, &options->control.cpu_control, info));
		return;
	}
	if (send_fd(socket, fd) < 0) {
		warn("cannot pass the counters on");
		return;
	}
	execvp(options->command[0], options->command);
	warn("cannot run %s", options->command[0]);
	/* An exec would have closed the socket with no further word. */
	send(socket, "", 1, MSG_NOSIGNAL);
}

static void block_signals(sigset_t *blocked, sigset_t *original)
{
	static const int endings[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };

	sigemptyset(blocked);
	sigaddset(blocked, SIGCHLD);
	for (size_t i = 0; i < sizeof(endings) / sizeof(*endings); i++)
		signal_add_unless_ignored(blocked, endings[i]);
	sigprocmask(SIG_BLOCK, blocked, original);
}

/* Each signal reaches the command once, and the command decides. */
static void wait_for(pid_t child, const sigset_t *blocked,
		     struct outcome *outcome)
{
	int interrupt = 0;
	pid_t ended = 0;
	siginfo_t info;

	while (!ended) {
		if (sigwaitinfo(blocked, &info) < 0)
			continue;
		if (info.si_signo == SIGCHLD) {
			ended = waitpid(child, &outcome->status, WNOHANG);
			continue;
		}
		interrupt = info.si_signo;
		signal_pass_on(child, interrupt, info.si_code);
	}
	if (ended < 0)
		err(1, "cannot wait for the command");
	if (WIFSIGNALED(outcome->status) &&
	    WTERMSIG(outcome->status) == interrupt)
		outcome->interrupt = interrupt;
}

struct outcome run_counted(const struct options *options,
			   const struct perfctr_info *info)
{
	/* If SIGCHLD were ignored there would be no status to wait for. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	struct outcome outcome = { 0 };
	sigset_t blocked, original;
	int sockets[2];
	pid_t child;
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		err(1, "cannot make a socket");
	block_signals(&blocked, &original);
	signal_monitor_start();
	child = fork();
	if (child < 0)
		err(1, "cannot fork");
	if (!child) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &original, NULL);
		become_command(options, info, sockets[1]);
		_exit(1);
	}
	close(sockets[1]);
	outcome.fd = receive_fd(sockets[0]);
	wait_for(child, &blocked, &outcome);
	signal_monitor_stop();
	sigprocmask(SIG_SETMASK, &original, NULL);
	if (outcome.fd < 0)
		exit(1);
	outcome.ran = recv(sockets[0], &byte, 1, MSG_DONTWAIT) != 1;
	close(sockets[0]);
	return outcome;
}
