// SPDX-License-Identifier: LGPL-2.1-or-later
/* phases [TRACE_MARKER]: a thread that works and sleeps by turns, and tells ftrace too. */
#include <fcntl.h>
#include <perfctr/regions.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "selftests/common/guest.h"

static int marker;

static void mark(const char *format, int number)
{
	char text[64];
	int size = snprintf(text, sizeof(text), format, getpid(), number);

	PERFCTR_REGION("write");
	MUST(write(marker, text, size) == size);
}

static void *work(void *unused)
{
	prctl(PR_SET_NAME, "my pool-7 [x]");
	for (int turn = 0; turn < 5; turn++) {
		PERFCTR_REGION("turn");

		mark("B|%d|step %d", turn);
		mark("C|%d|level|%d", turn);
		{
			PERFCTR_REGION("nap");
			usleep(20000);
		}
		mark("E|%d", 0);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	marker = open(argc > 1 ? argv[1] : "/dev/null", O_WRONLY);
	MUST(marker >= 0);
	PERFCTR_REGION("all");
	MUST(!pthread_create(&thread, NULL, work, NULL));
	return pthread_join(thread, NULL);
}
