// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * bench.h for scripts, which find this on their PATH:
 *
 *	bench peers-turn		succeeds if it is
 *	bench cost COMMAND...		prints it; the command's output is dropped
 *	bench peer PEER COST
 *	bench row NAME COST PEER [TARGET]
 *	bench figure NAME FIGURE [LIMIT]
 */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static void run_quietly(char **command)
{
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, 1, 2);
	if (posix_spawnp(&pid, *command, &actions, NULL, command, environ) ||
	    waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", *command);
	posix_spawn_file_actions_destroy(&actions);
}

static double number(const char *text)
{
	char *end;
	double value;

	if (!text)
		return BENCH_NO_TARGET;
	value = strtod(text, &end);
	if (end == text || *end)
		errx(1, "'%s' is not a number", text);
	return value;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "peers-turn"))
		return !bench_peers_turn();
	if (argc >= 3 && !strcmp(argv[1], "cost"))
		printf("%.0f\n",
		       BENCH_GROSS(bench_now, 1, run_quietly(argv + 2)));
	else if (argc == 4 && !strcmp(argv[1], "peer"))
		bench_peer(argv[2], number(argv[3]));
	else if (argc >= 5 && !strcmp(argv[1], "row"))
		bench_row(argv[2], number(argv[3]), argv[4], number(argv[5]));
	else if (argc >= 4 && !strcmp(argv[1], "figure"))
		bench_figure(argv[2], number(argv[3]), number(argv[4]));
	else
		errx(2, "bad arguments; see selftests/bench/shell.c");
	return 0;
}
