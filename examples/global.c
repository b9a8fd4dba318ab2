// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counts every CPU for a second, in classic global mode. Needs CAP_PERFMON. */
#include <err.h>
#include <libperfctr.h>
#include <perfctr/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "classic_event.h"

static int has_cpu(const struct perfctr_cpu_mask *cpus, unsigned int cpu)
{
	const unsigned int *words = cpus->mask;

	return words[cpu / 32] >> cpu % 32 & 1;
}

static void print_cpu(const struct gperfctr *global, unsigned int cpu)
{
	struct gperfctr_cpu_state state = { .cpu = cpu };
	int status = gperfctr_read(global, &state);

	if (status < 0)
		errx(1, "%s", perfctr_error_message());
	printf("cpu %u tsc %llu", cpu, state.sum.tsc);
	if (state.cpu_control.nractrs)
		printf(" instructions %llu", state.sum.pmc[0]);
	printf(" %s\n", perfctr_status_name(status));
}

int main(void)
{
	struct gperfctr_cpu_control control = { 0 };
	struct gperfctr *global = gperfctr_open();
	struct perfctr_cpus_info *online;
	struct perfctr_info info;
	unsigned int cpu, nr_cpus;

	if (!global)
		errx(1, "%s", perfctr_error_message());
	online = gperfctr_cpus_info(global);
	if (!online || gperfctr_info(global, &info) < 0)
		err(1, "cannot describe the machine");
	nr_cpus = online->cpus->nrwords * 32;

	count_instructions(&control.cpu_control, &info);
	for (control.cpu = 0; control.cpu < nr_cpus; control.cpu++)
		if (has_cpu(online->cpus, control.cpu) &&
		    gperfctr_control(global, &control) < 0)
			errx(1, "%s", perfctr_error_message());
	if (gperfctr_start(global, 0) < 0)
		errx(1, "%s", perfctr_error_message());
	sleep(1);
	gperfctr_stop(global);

	for (cpu = 0; cpu < nr_cpus; cpu++)
		if (has_cpu(online->cpus, cpu))
			print_cpu(global, cpu);
	free(online);
	gperfctr_close(global);
	return 0;
}
