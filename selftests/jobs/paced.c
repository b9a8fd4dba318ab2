// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * paced STEP...: a number is so many million instructions, and NxR four times that on
 * rank R. "pause" and "resume" steer, "+NAME" and "-" begin and end a region, and
 * "sleep" takes 50 ms.
 */
#include <perfctr/regions.h>
#include <perfctr/sampling.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/loop.h"

static void spin(const char *step)
{
	const char *rank = getenv("OMPI_COMM_WORLD_RANK") ?:
				   getenv("PMI_RANK")	  ?:
							    "";
	char *rest;
	long millions = strtol(step, &rest, 10);

	if (*rest == 'x' && !strcmp(rest + 1, rank))
		millions *= 4;
	loop_nops(millions * 1000000);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "pause"))
			perfctr_sampling_pause();
		else if (!strcmp(argv[i], "resume"))
			perfctr_sampling_resume();
		else if (!strcmp(argv[i], "sleep"))
			usleep(50000);
		else if (!strcmp(argv[i], "die"))
			raise(SIGKILL);
		else if (*argv[i] == '+')
			perfctr_region_begin(argv[i] + 1);
		else if (*argv[i] == '-')
			perfctr_region_end();
		else
			spin(argv[i]);
	}
	return 0;
}
