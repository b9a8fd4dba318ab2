// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program for LIKWID, which knows nothing of perfctr. */
#include <likwid-marker.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void nest(void)
{
	int nr_events = 4, calls = -1;
	double events[4], seconds = -1;
	char tag[16];

	LIKWID_MARKER_REGISTER("solve");
	LIKWID_MARKER_START("solve");
	for (int i = 0; i < 4; i++) {
		sprintf(tag, "step%d", i % 2);
		LIKWID_MARKER_START(tag);
		usleep(10000);
		LIKWID_MARKER_STOP(tag);
	}
	LIKWID_MARKER_STOP("solve");
	LIKWID_MARKER_SWITCH;
	LIKWID_MARKER_GET("step1", &nr_events, events, &seconds, &calls);
	printf("%d %d %d\n", nr_events, calls, seconds >= 0.02);
#pragma omp parallel num_threads(3)
	{
		LIKWID_MARKER_THREADINIT;
		LIKWID_MARKER_START("team");
		LIKWID_MARKER_STOP("team");
	}
}

static void overlap(void)
{
#pragma omp parallel num_threads(2)
	{
		LIKWID_MARKER_START("first");
		LIKWID_MARKER_START("second");
		LIKWID_MARKER_STOP("first");
		usleep(200000);
		LIKWID_MARKER_STOP("second");
	}
}

static void misuse(void)
{
	LIKWID_MARKER_START("twice");
	printf("%d ", LIKWID_MARKER_START("twice") < 0);
	printf("%d\n", LIKWID_MARKER_STOP("never") < 0);
	usleep(20000);
	LIKWID_MARKER_STOP("twice");
	LIKWID_MARKER_RESET("twice");
}

int main(int argc, char **argv)
{
	LIKWID_MARKER_INIT;
	if (argc == 1)
		nest();
	else if (!strcmp(argv[1], "overlap"))
		overlap();
	else
		misuse();
	LIKWID_MARKER_CLOSE;
	return !likwid_pinThread(likwid_getProcessorId());
}
