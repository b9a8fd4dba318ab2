// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * family [-w] THREADS CHILDREN UNITS: the process, each further thread and each
 * child do UNITS of work.
 *
 * With -w the threads exist from the start, and each line on standard input
 * orders the work once. It prints a thread's id when it is ready, and a line
 * after each order. It aborts if anything interrupts its wait, as a stop would.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "../common/guest.h"
#include "../common/work.h"

#define MAX_THREADS 8

static struct worker threads[MAX_THREADS];
static int nr_threads, nr_children, units;

static void work_everywhere(void)
{
	struct worker child;
	int i;

	work(units);
	for (i = 0; i < nr_threads; i++)
		worker_run(&threads[i], units);
	for (i = 0; i < nr_children; i++) {
		worker_fork(&child);
		worker_run(&child, units);
		worker_finish(&child);
	}
}

static void take_orders(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int waiter = epoll_create1(0);
	char order;

	MUST(!epoll_ctl(waiter, EPOLL_CTL_ADD, STDIN_FILENO, &event));
	dprintf(STDOUT_FILENO, "%d\n", threads[0].tid);
	for (;;) {
		MUST(epoll_wait(waiter, &event, 1, -1) == 1);
		if (read(STDIN_FILENO, &order, 1) != 1 || order != '\n')
			return;
		work_everywhere();
		dprintf(STDOUT_FILENO, "done\n");
	}
}

int main(int argc, char **argv)
{
	bool waits = argc > 1 && !strcmp(argv[1], "-w");
	int i;

	MUST(argc == 4 + waits);
	nr_threads = atoi(argv[1 + waits]);
	nr_children = atoi(argv[2 + waits]);
	units = atoi(argv[3 + waits]);
	MUST(nr_threads <= MAX_THREADS);
	for (i = 0; i < nr_threads; i++)
		worker_create_thread(&threads[i]);
	if (waits)
		take_orders();
	else
		work_everywhere();
	return 0;
}
