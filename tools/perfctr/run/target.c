// SPDX-License-Identifier: LGPL-2.1-or-later
#include "target.h"

#include <perfctr/set.h>
#include <string.h>
#include <time.h>

#include "cli/message.h"

int target_choose(struct target *target, const struct options *options)
{
	const struct id_list *list = options->tids.count ? &options->tids :
							   &options->pids;
	bool has_cgroups = options->cgroups || options->cgroup_patterns;
	bool has_cpus = options->all_cpus || options->cpus || has_cgroups;
	uint32_t mask[PERFCTR_CPU_WORDS];

	*target = (struct target){
		.command = *options->operands ? options->operands : NULL,
		.ids = list->ids,
		.nr_ids = list->count,
		.cpus = options->cpus,
		.no_inherit = options->no_inherit,
		.per_thread = options->per_thread,
	};
	if (!!options->pids.count + !!options->tids.count + has_cpus > 1)
		return fail_usage(
			"choose one of processes (-p), threads (-t) and CPUs (-a, -C or -G)");
	if (target->cpus && perfctr_cpu_list_parse(target->cpus, mask))
		return fail_usage("%s", perfctr_error_message());
	if (has_cpus)
		target->kind = TARGET_CPUS;
	else if (list->count)
		target->kind = options->tids.count ? TARGET_THREADS :
						     TARGET_PROCESSES;
	return has_cgroups ?
		       cgroup_list_find(&target->cgroups, options->cgroups,
					options->cgroup_patterns, true) :
		       0;
}

/* The processes of -p come first. Returns false if one of them is gone. */
static bool find_processes(const struct target *target, struct processes *tree)
{
	struct processes named = {};
	bool found = true;

	for (unsigned int i = 0; i < target->nr_ids; i++)
		found &= processes_add(&named, target->ids[i]) &&
			 processes_add(tree, target->ids[i]);
	processes_add_descendants(tree, &named);
	processes_free(&named);
	return found;
}

/* Since boot, or since the target's birth. */
static bool read_usage(const struct target *target, struct rusage *usage)
{
	uint32_t cpus[PERFCTR_CPU_WORDS];
	struct processes tree = {};
	bool found = true;

	if (target->cgroups.count)
		return cgroup_list_add_usage(&target->cgroups, usage);
	if (target->kind == TARGET_CPUS) {
		if (target->cpus)
			perfctr_cpu_list_parse(target->cpus, cpus);
		return usage_add_cpus(usage, target->cpus ? cpus : NULL);
	}
	if (target->kind == TARGET_THREADS) {
		for (unsigned int i = 0; i < target->nr_ids; i++)
			found &= usage_add_thread(usage, target->ids[i]);
		return found;
	}
	found = find_processes(target, &tree);
	processes_add_usage(&tree, usage);
	processes_free(&tree);
	return found;
}

static bool is_named(const struct target *target, pid_t pid)
{
	for (unsigned int i = 0; i < target->nr_ids; i++)
		if (target->ids[i] == pid)
			return true;
	return false;
}

void target_start_usage(struct target *target)
{
	struct processes *earlier = &target->earlier;
	size_t count = 0;

	processes_free(earlier);
	target->nr_busy = 0;
	target->at_start = (struct rusage){};
	target->has_start = read_usage(target, &target->at_start);
	target->latest = target->at_start;
	if (target->kind != TARGET_PROCESSES)
		return;
	find_processes(target, earlier);
	for (size_t i = 0; i < earlier->count; i++) {
		struct process *process = &earlier->items[i];

		process->cpu_ns = process_cpu_ns(process->pid);
		if (!process->is_zombie && !is_named(target, process->pid))
			earlier->items[count++] = *process;
	}
	earlier->count = count;
}

bool target_update_usage(struct target *target)
{
	struct rusage now = {};

	if (!target->has_start || !read_usage(target, &now))
		return false;
	target->latest = now;
	return true;
}

/* One that has slept throughout takes nothing from the count. */
static void name_busy_earlier(struct target *target,
			      char names[PROCESS_NAMES_SIZE])
{
	struct processes *earlier = &target->earlier;

	for (size_t i = target->nr_busy; i < earlier->count; i++) {
		struct process process = earlier->items[i];

		if (process_cpu_ns(process.pid) == process.cpu_ns)
			continue;
		earlier->items[i] = earlier->items[target->nr_busy];
		earlier->items[target->nr_busy++] = process;
	}
	processes_name(&(struct processes){ earlier->items, target->nr_busy },
		       names);
}

struct run_usage target_usage(struct target *target,
			      const struct launch *launch)
{
	struct run_usage used = {};
	bool is_current = true;

	if (target->kind == TARGET_COMMAND) {
		used.usage = launch_usage(launch);
		strcpy(used.left_out, launch->left_running);
	} else {
		is_current = target_update_usage(target);
		used.usage = target->latest;
		usage_subtract(&used.usage, &target->at_start);
		name_busy_earlier(target, used.left_out);
	}
	if (target->kind == TARGET_THREADS || target->cgroups.count)
		used.scope = USAGE_FEWER;
	else if (target->kind == TARGET_CPUS)
		used.scope = USAGE_CPUS;
	else if (target->no_inherit || target->nr_busy)
		used.scope = USAGE_MORE;
	else if (!is_current || target->per_thread)
		used.scope = USAGE_FEWER;
	/* The user asked for that. */
	if (target->no_inherit)
		used.left_out[0] = '\0';
	return used;
}

void target_free(struct target *target)
{
	processes_free(&target->earlier);
	cgroup_list_free(&target->cgroups);
}
