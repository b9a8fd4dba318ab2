// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Work that a count in user mode does not see, and programs to be signalled.
 *
 *	load kernel MS	a unit of work, then MS of CPU time, nearly all in read()
 *	load fill MB	has the kernel fault pages in, and prints getrusage()'s faults
 *	load listen	prints how many SIGTERMs came, once a SIGHUP has
 *	load ending COMMAND...	says how the command ended
 *	load terminal COMMAND...	prints what it writes to a terminal
 */
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "../common/guest.h"
#include "../common/work.h"

static volatile sig_atomic_t nr_terms, has_hung_up;

static void stay_in_kernel(long ms)
{
	static char buffer[64 << 10];
	int fd = open("/dev/urandom", O_RDONLY);
	clock_t end;

	work(1);
	for (end = clock() + ms * 1000; ms && clock() < end;)
		MUST(read(fd, buffer, sizeof(buffer)) > 0);
}

static void fill(ssize_t size)
{
	char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	struct rusage usage;

	madvise(pages, size, MADV_NOHUGEPAGE);
	MUST(read(open("/dev/zero", O_RDONLY), pages, size) == size);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_minflt + usage.ru_majflt);
}

static void note_signal(int number)
{
	nr_terms += number == SIGTERM;
	has_hung_up |= number == SIGHUP;
}

static void listen_for_signals(void)
{
	signal(SIGTERM, note_signal);
	signal(SIGHUP, note_signal);
	dprintf(STDOUT_FILENO, "ready\n");
	while (!nr_terms)
		usleep(1000);
	dprintf(STDOUT_FILENO, "signalled\n");
	while (!has_hung_up)
		usleep(1000);
	printf("%d\n", nr_terms);
}

static void tell_ending(char **command)
{
	int ending;

	if (!fork())
		_exit(execvp(*command, command));
	wait(&ending);
	if (WIFSIGNALED(ending))
		printf("died of %d\n", WTERMSIG(ending));
	else
		printf("exited with %d\n", WEXITSTATUS(ending));
}

static void copy_terminal(char **command)
{
	int terminal;
	char byte;

	if (!forkpty(&terminal, NULL, NULL, NULL))
		_exit(execvp(*command, command));
	while (read(terminal, &byte, 1) == 1)
		putchar(byte);
}

int main(int argc, char **argv)
{
	MUST(argc > 1);
	if (!strcmp(argv[1], "kernel"))
		stay_in_kernel(atol(argv[2]));
	else if (!strcmp(argv[1], "fill"))
		fill(atol(argv[2]) << 20);
	else if (!strcmp(argv[1], "listen"))
		listen_for_signals();
	else if (!strcmp(argv[1], "terminal"))
		copy_terminal(argv + 2);
	else
		tell_ending(argv + 2);
	return 0;
}
