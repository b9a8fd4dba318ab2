// SPDX-License-Identifier: LGPL-2.1-or-later
#include "patching.h"
#include "chance.h"

void hold_software_events(void)
{
	MUST(perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0, 0) >=
	     0);
	MUST(perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 0,
		       0) >= 0);
	MUST(perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0, 0) >=
	     0);
}

void hold_probes(int fds[2])
{
	struct perfctr_set_config switches = config_of_switches();
	struct perfctr_set_config cgroups = config_by_cgroup(SOFTWARE(DUMMY));

	/* A kernel without the hooks refuses this, and every other such set. */
	fds[0] = set_open(&switches);
	fds[1] = set_start(&cgroups);
}
