// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr run: the module answers a command's perf_event_open(). */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <perfctr/perf.h>
#include <perfctr/set.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/subcommand.h"
#include "filter.h"
#include "lib/util/run_settings.h"
#include "run/environment.h"
#include "run/launch.h"

/* Finds out now, and says once, what each call would find for itself. */
static int check_module(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = 1 };
	int fd = perfctr_perf_open(&(struct perfctr_perf_call){
		.attr = &attr, .cpu = -1, .group_fd = -1 });

	if (fd < 0)
		return fail_library();
	close(fd);
	return 0;
}

static int add_filter(void *data)
{
	/* Another filter may deny the call, and would come before ours. */
	bool is_alone = !prctl(PR_GET_SECCOMP);
	int *listener = data;

	*listener = filter_install();
	if (*listener < 0)
		warn_user(
			"programs that make the system call themselves, as static ones do, will not count: cannot install a seccomp filter: %m");
	else if (is_alone)
		environment_set(RUN_FILTERED, "1");
	return 0;
}

/* It keeps none of the command's descriptors, so that a pipeline can end. */
static void answer_in_background(int listener)
{
	struct pollfd calls = { .fd = STDIN_FILENO, .events = POLLIN };
	sigset_t none;

	if (fork())
		return;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (setsid() < 0 || chdir("/") || dup2(listener, calls.fd) < 0 ||
	    close_range(calls.fd + 1, ~0U, 0))
		_exit(EXIT_FAILURE);
	while (poll(&calls, 1, -1) < 0 || calls.revents & POLLIN)
		if (calls.revents & POLLIN)
			filter_answer(calls.fd, false);
	_exit(EXIT_SUCCESS);
}

static int run_filtered(char **command, bool verbose)
{
	int listener = -1;
	struct launch launch = { .argv = command,
				 .prepare = add_filter,
				 .data = &listener };
	int error = launch_start(&launch);

	if (error)
		return error;
	while (launch_wait(&launch, listener, -1) != LAUNCH_DONE)
		if (!launch.hung_up)
			filter_answer(listener, verbose);
	if (listener >= 0 && *launch.left_running)
		answer_in_background(listener);
	if (launch.signal)
		launch_die_of(launch.signal);
	return launch.status;
}

static int run_run(const struct options *options)
{
	char **command = options->operands;
	int error;

	if (!*command)
		return fail_usage(
			"no command to run; give one after the options");
	if (check_module() ||
	    environment_preload("perfctr-" PERFCTR_VERSION "/" RUN_PRELOAD))
		return -ECANCELED;
	/* Or a program built with it would refuse to start behind our library. */
	environment_prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
	if (options->verbose)
		environment_set(RUN_VERBOSE, "1");
	/* A process has one listener, so an outer run answers for this one. */
	if (!options->no_filter && !getenv(RUN_FILTERED))
		return run_filtered(command, options->verbose);
	execvp(*command, command);
	error = errno == ENOENT ? -ENOENT : -ENOEXEC;
	fail("cannot run '%s': %m", *command);
	return error;
}

SUBCOMMAND(
	run, .summary = "run a program that was written for perf_event_open",
	.usage = "COMMAND [ARGUMENT...]",
	.help = "Run a command, and answer the perf_event_open calls of it and its descendants.\v"
		"Counting and overflow signals work, as they do for PAPI, Google Benchmark and "
		"perf stat. Under the filter, set-id programs such as sudo gain no privilege.",
	.operands = OPERANDS_COMMAND, .run = run_run);
