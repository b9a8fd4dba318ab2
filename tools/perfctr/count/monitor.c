// SPDX-License-Identifier: LGPL-2.1-or-later
#include "monitor.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

/* A service that is restarted within this gets its totals back. */
#define REMEMBERED_NS (600 * 1000000000ULL)

struct monitored_cgroup {
	struct series series;
	uint64_t id;
	int row; /* 0 if it has gone, or a negative errno */
};

int monitor_choose_events(struct selection *selection,
			  const struct options *options, unsigned int flags)
{
	static const char *const usual[] = {
		"cycles",	    "instructions",
		"cache-misses",	    "branch-misses",
		"context-switches", "page-faults",
		"cpu-migrations",   NULL
	};

	return selection_parse(selection, options->events, options->metrics) ?:
		       selection_default(selection, usual)		     ?:
		       selection_complete(selection, flags);
}

int monitor_open(struct monitor *monitor, const struct selection *selection,
		 const struct options *options, bool has_cgroups)
{
	const struct perfctr_set_options how = {
		.size = sizeof(how),
		.target = PERFCTR_TARGET_CPUS,
		.flags = PERFCTR_SET_MULTIPLEX |
			 (has_cgroups ? PERFCTR_SET_BY_CGROUP : 0),
		.cpus = options->cpus,
	};
	struct perfctr_count counts[selection->info->nr_counts];
	struct counting_row about = {};
	char name[16];
	int error;

	*monitor = (struct monitor){ .options = options,
				     .has_cgroups = has_cgroups };
	error = counting_open(&monitor->counting, selection, 0, &how) ?:
			counting_read(&monitor->counting, 0, counts, &about);
	if (error)
		return error;
	series_init(&monitor->total, selection, "all");
	monitor->cpus =
		allocated(calloc(about.nr_rows, sizeof(*monitor->cpus)));
	while (monitor->nr_cpus < about.nr_rows) {
		struct series *cpu = allocated(malloc(sizeof(*cpu)));

		monitor->cpus[monitor->nr_cpus++] = cpu;
		counting_read(&monitor->counting, monitor->nr_cpus, counts,
			      &about);
		sprintf(name, "%u", about.id);
		series_init(cpu, selection, name);
	}
	return monitor_scan(monitor);
}

/* What it counted since the last update is kept. */
static int let_go(struct monitor *monitor, struct monitored_cgroup *cgroup,
		  bool *is_fresh)
{
	struct counting *counting = &monitor->counting;
	int error = 0;

	if (cgroup->row > 0 && !*is_fresh)
		error = counting_update_cgroups(counting);
	if (cgroup->row > 0 && !error) {
		*is_fresh = true;
		series_update(&cgroup->series, counting->selection,
			      counting_of_cgroup(counting, cgroup->row));
		counting_drop_cgroup(counting, cgroup->row);
	}
	cgroup->row = 0;
	return error;
}

static void free_cgroup(struct monitored_cgroup *cgroup)
{
	series_free(&cgroup->series);
	free(cgroup);
}

static void take_up(struct monitor *monitor, struct monitored_cgroup *cgroup)
{
	if (cgroup->row <= 0) {
		cgroup->row = counting_add_cgroup(&monitor->counting,
						  cgroup->series.name);
		series_restart(&cgroup->series, monitor->counting.selection);
	}
	if (cgroup->row > 0) {
		monitor->cgroups[monitor->nr_cgroups++] = &cgroup->series;
	} else if (cgroup->row != -ENOENT) {
		monitor->nr_refused++;
		monitor->refusal = cgroup->row;
	}
}

/* Both lists are in the order of their names. */
static int merge(struct monitor *monitor, const struct cgroup_list *list)
{
	struct monitored_cgroup **old = monitor->known,
				**end = old + monitor->nr_known;
	struct monitored_cgroup **known = allocated(
		calloc(monitor->nr_known + list->count + 1, sizeof(*known)));
	const struct cgroup_entry *entry = list->items,
				  *last = entry + list->count;
	unsigned int count = 0;
	bool is_fresh = false;
	int error = 0;

	while (old < end || entry < last) {
		int order = old == end ?
				    1 :
			    entry == last ?
				    -1 :
				    strcmp((*old)->series.name, entry->name);
		struct monitored_cgroup *cgroup =
			order <= 0 ? *old++ :
				     allocated(calloc(1, sizeof(*cgroup)));

		if (order > 0)
			series_init(&cgroup->series,
				    monitor->counting.selection, entry->name);
		if (order < 0 || cgroup->id != entry->id)
			error = let_go(monitor, cgroup, &is_fresh) ?: error;
		cgroup->id = order < 0 ? 0 : entry++->id;
		if (order < 0 &&
		    now_ns() - cgroup->series.read_ns > REMEMBERED_NS)
			free_cgroup(cgroup);
		else
			known[count++] = cgroup;
	}
	free(monitor->known);
	monitor->known = known;
	monitor->nr_known = count;
	return error;
}

int monitor_scan(struct monitor *monitor)
{
	const struct options *options = monitor->options;
	struct cgroup_list list = {};
	int error;

	if (!monitor->has_cgroups)
		return 0;
	error = cgroup_list_find(&list, options->cgroups, options->cgroup_patterns, false) ?:
			merge(monitor, &list);
	monitor->cgroups =
		allocated(reallocarray(monitor->cgroups, monitor->nr_known + 1,
				       sizeof(*monitor->cgroups)));
	monitor->nr_cgroups = monitor->nr_refused = 0;
	for (unsigned int i = 0; i < monitor->nr_known; i++)
		if (monitor->known[i]->id)
			take_up(monitor, monitor->known[i]);
	cgroup_list_free(&list);
	return error;
}

static int update_cgroups(struct monitor *monitor)
{
	struct counting *counting = &monitor->counting;
	int error = monitor_scan(monitor) ?: counting_update_cgroups(counting);

	for (unsigned int i = 0; !error && i < monitor->nr_known; i++)
		if (monitor->known[i]->row > 0)
			series_update(
				&monitor->known[i]->series, counting->selection,
				counting_of_cgroup(counting,
						   monitor->known[i]->row));
	return error;
}

int monitor_update(struct monitor *monitor)
{
	const struct selection *selection = monitor->counting.selection;
	unsigned int nr_counts = selection->info->nr_counts;
	struct perfctr_count total[nr_counts], counts[nr_counts];
	struct counting_row about;

	perfctr_plan_clear(selection->plan, total);
	for (unsigned int i = 0; i < monitor->nr_cpus; i++) {
		int error = counting_read(&monitor->counting, i + 1, counts,
					  &about);

		if (error)
			return error;
		counts_add(total, counts, nr_counts);
		series_update(monitor->cpus[i], selection, counts);
	}
	series_update(&monitor->total, selection, total);
	return monitor->has_cgroups ? update_cgroups(monitor) : 0;
}

void monitor_close(struct monitor *monitor)
{
	counting_close(&monitor->counting);
	while (monitor->nr_cpus) {
		series_free(monitor->cpus[--monitor->nr_cpus]);
		free(monitor->cpus[monitor->nr_cpus]);
	}
	while (monitor->nr_known)
		free_cgroup(monitor->known[--monitor->nr_known]);
	series_free(&monitor->total);
	free(monitor->cpus);
	free(monitor->cgroups);
	free(monitor->known);
	*monitor = (struct monitor){};
}
