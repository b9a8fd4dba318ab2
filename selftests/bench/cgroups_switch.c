// SPDX-License-Identifier: LGPL-2.1-or-later
/* With an argument, prints the cost of a switch between the cgroups a and b, by a pipe. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define TIMES 2000

static void join(const char *path)
{
	if (write(open(path, O_WRONLY), "0", 1) != 1)
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	int out[2], back[2];
	char byte = 0;

	(void)argv;
	if (argc < 2 || pipe(out) || pipe(back))
		return argc > 1;
	if (!fork()) {
		close(out[1]);
		join("/sys/fs/cgroup/b/cgroup.procs");
		while (read(out[0], &byte, 1) == 1 &&
		       write(back[1], &byte, 1) == 1)
			;
		return 0;
	}
	join("/sys/fs/cgroup/a/cgroup.procs");
	printf("%.0f\n",
	       BENCH_COST(TIMES, if (write(out[1], &byte, 1) != 1 ||
				     read(back[0], &byte, 1) != 1)
					 err(1, "the echo has stopped")) /
		       2);
	close(out[1]);
	wait(NULL);
	return 0;
}
