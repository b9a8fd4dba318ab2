// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions and samples, through nothing but what the first release documents:
 * scene [FILE]. With FILE, it samples itself, and pauses for unwanted().
 */
#include <err.h>
#include <perfctr/regions.h>
#include <perfctr/sampling.h>
#include <perfctr/set.h>
#include <pthread.h>
#include <stdlib.h>

#define SPINNER(name, turns)                                 \
	static __attribute__((noipa)) void name(void)        \
	{                                                    \
		for (volatile int turn = 0; turn < (turns);) \
			turn++;                              \
	}

SPINNER(heavy, 900000)
SPINNER(light, 300000)
SPINNER(unwanted, 600000)

static void *solve(void *unused)
{
	PERFCTR_REGION("solve");
	void *volatile block;

	perfctr_region_arg_text("input", "a,\"b\"");
	PERFCTR_REGION_BEGIN("heavy");
	heavy();
	perfctr_region_end();
	perfctr_region_mark("half");
	perfctr_region_begin("light");
	light();
	block = malloc(1000);
	free(block);
	perfctr_region_end();
	perfctr_region_counter("residual", 0.25);
	return unused;
}

int main(int argc, char **argv)
{
	static const uint64_t period = 200000;
	struct perfctr_sampling_options options = {
		.size = sizeof(options),
		.file = argv[1],
		.events = "instructions",
		.periods = &period,
	};
	struct perfctr_sampling_summary summary = { .size = sizeof(summary) };
	pthread_t thread;

	if (argc > 1 && perfctr_sampling_start(&options))
		errx(1, "%s", perfctr_error_message());
	perfctr_sampling_pause();
	unwanted();
	perfctr_sampling_resume();
	solve(NULL);
	if (pthread_create(&thread, NULL, solve, NULL) ||
	    pthread_join(thread, NULL))
		errx(1, "no thread");
	if (argc > 1 && perfctr_sampling_stop(0, &summary))
		errx(1, "%s", perfctr_error_message());
	return argc > 1 && !summary.samples;
}
