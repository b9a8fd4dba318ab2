// SPDX-License-Identifier: LGPL-2.1-or-later
/* A byte goes to another process and back: two context switches. */
#include <sys/wait.h>

#include "peers.h"

#define TIMES 2000

static int out[2], back[2];

static bool pass_byte(int to, int from)
{
	char byte = 0;

	return write(to, &byte, 1) == 1 && read(from, &byte, 1) == 1;
}

static void start_echo(void)
{
	char byte;

	if (pipe(out) || pipe(back))
		err(1, "pipe");
	if (fork())
		return;
	close(out[1]);
	if (read(out[0], &byte, 1) == 1)
		while (pass_byte(back[1], out[0]))
			;
	_exit(0);
}

static double round_trip(void)
{
	return BENCH_COST(TIMES, if (!pass_byte(out[1], back[0]))
					 err(1, "the echo has stopped"));
}

/* While a third process, which sleeps, holds counters. */
static double round_trip_beside(void)
{
	int ready[2], done[2];
	double cost;
	char byte;
	pid_t pid;

	if (pipe(ready) || pipe(done))
		err(1, "pipe");
	pid = fork();
	if (!pid) {
		close(done[1]);
		bench_count_this_thread();
		_exit(pass_byte(ready[1], done[0]));
	}
	close(ready[1]);
	if (read(ready[0], &byte, 1) != 1)
		errx(1, "the counted process failed");
	cost = round_trip();
	close(done[1]);
	waitpid(pid, NULL, 0);
	return cost;
}

int main(void)
{
	double beside;

	start_echo();
	/* Perf keeps its scheduler hooks for a second after the last event. */
	sleep(2);
	if (bench_peers_turn()) {
		bench_peer("no module", round_trip());
		bench_peer("beside one that perf counts", round_trip_beside());
		bench_count_this_thread();
		bench_peer("counted by perf", round_trip());
		return 0;
	}
	bench_row("Pipe round trip, not counted", round_trip(), "no module",
		  1.01);
	beside = round_trip_beside();
	bench_row("Pipe round trip, beside a counted thread", beside,
		  "beside one that perf counts", 1.01);
	bench_count_this_thread();
	bench_row("Pipe round trip, one side counted", round_trip(),
		  "counted by perf", 1.05);
	return 0;
}
