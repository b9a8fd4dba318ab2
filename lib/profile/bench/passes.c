// SPDX-License-Identifier: LGPL-2.1-or-later
/* Divides the plan's sets into passes, each of which reads one thing. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "bench.h"

struct perfctr_set *pass_open(const struct pass *pass)
{
	return perfctr_set_open_events(pass->events, pass->names,
				       pass->nr_events, NULL);
}

/* It takes a system call to read, which would disturb what the PMU counts. */
static bool is_kept_apart(const struct perfctr_planned_set *set, unsigned int i)
{
	return set->events[i].type == PERF_TYPE_SOFTWARE &&
	       !(set->events[i].flags & PERFCTR_EVENT_GROUPED) &&
	       !(i + 1 < set->nr_events &&
		 set->events[i + 1].flags & PERFCTR_EVENT_GROUPED);
}

static int add_pass(struct perfctr_bench *bench,
		    const struct perfctr_planned_set *set, bool apart)
{
	struct pass *pass = &bench->passes[bench->nr_passes];
	struct perfctr_set *trial;

	for (unsigned int i = 0; i < set->nr_events; i++) {
		if (is_kept_apart(set, i) != apart)
			continue;
		pass->events[pass->nr_events] = set->events[i];
		pass->names[pass->nr_events] = set->names[i];
		pass->positions[pass->nr_events++] = set->positions[i];
	}
	if (!pass->nr_events)
		return 0;
	bench->nr_passes++;
	trial = pass_open(pass);
	if (!trial)
		return -errno;
	perfctr_set_close(trial);
	return 0;
}

int bench_make_passes(struct perfctr_bench *bench)
{
	const struct perfctr_plan_info *info = bench->info;
	int error = 0;

	bench->passes = calloc(1 + 2 * info->nr_sets, sizeof(*bench->passes));
	if (!bench->passes)
		return bench_fail_memory();
	bench->passes->positions[0] = info->nr_counts;
	bench->nr_passes = 1;
	for (unsigned int i = 0; !error && i < info->nr_sets; i++)
		error = add_pass(bench, &info->sets[i], false) ?:
				add_pass(bench, &info->sets[i], true);
	return error;
}
