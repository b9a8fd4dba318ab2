// SPDX-License-Identifier: LGPL-2.1-or-later
/* A pause and a resume, calls included, while the process is being sampled. */
#include <VtuneApi.h>
#include <perfctr/sampling.h>

#include "bench.h"

#define PAIRS 10000
#define LIMIT 20

int main(void)
{
	const struct perfctr_sampling_options options = {
		.size = sizeof(options),
		.file = "/dev/null",
	};

	if (bench_peers_turn())
		return 0;
	if (perfctr_sampling_start(&options))
		errx(1, "%s", perfctr_error_message());
	bench_figure("Sampling: pause and resume",
		     BENCH_COST(PAIRS, perfctr_sampling_pause();
				perfctr_sampling_resume()),
		     LIMIT);
	bench_figure("Sampling: VTPause and VTResume",
		     BENCH_COST(PAIRS, VTPause(); VTResume()), LIMIT);
	return perfctr_sampling_stop(0, NULL);
}
