// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks the kernel's accounts what the things that are counted have used. */
#include <string.h>
#include <time.h>

#include "cmd/stat/stat.h"

/* Any user may read it, to the nanosecond. Returns 0 for one that is gone. */
static uint64_t cpu_time_of(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return 0;
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* The processes of -p come first. Returns false if one of them is gone. */
static bool find_processes(const struct stat_options *options,
			   struct processes *tree)
{
	struct processes named = {};
	bool found = true;

	for (unsigned int i = 0; i < options->nr_ids; i++)
		found &= processes_add(&named, options->ids[i]) &&
			 processes_add(tree, options->ids[i]);
	processes_add_descendants(tree, &named);
	processes_free(&named);
	return found;
}

/* Since boot, or since the subject's birth. */
static bool read_usage(const struct stat_options *options, struct rusage *usage)
{
	uint32_t cpus[PERFCTR_CPU_WORDS];
	struct processes tree = {};
	bool found = true;

	if (options->subject == STAT_CPUS) {
		if (options->cpus)
			perfctr_cpu_list_parse(options->cpus, cpus);
		return usage_add_cpus(usage, options->cpus ? cpus : NULL);
	}
	if (options->subject == STAT_THREADS) {
		for (unsigned int i = 0; i < options->nr_ids; i++)
			found &= usage_add_thread(usage, options->ids[i]);
		return found;
	}
	found = find_processes(options, &tree);
	processes_add_usage(&tree, usage);
	processes_free(&tree);
	return found;
}

static bool is_named(const struct stat_options *options, pid_t pid)
{
	for (unsigned int i = 0; i < options->nr_ids; i++)
		if (options->ids[i] == pid)
			return true;
	return false;
}

void stat_usage_start(struct stat_usage *usage)
{
	const struct stat_options *options = usage->options;
	struct processes *earlier = &usage->earlier;
	size_t count = 0;

	stat_usage_free(usage);
	usage->at_start = (struct rusage){};
	usage->has_start = read_usage(options, &usage->at_start);
	usage->latest = usage->at_start;
	if (options->subject != STAT_PROCESSES)
		return;
	find_processes(options, earlier);
	for (size_t i = 0; i < earlier->count; i++) {
		struct process *process = &earlier->items[i];

		process->cpu_ns = cpu_time_of(process->pid);
		if (!process->is_zombie && !is_named(options, process->pid))
			earlier->items[count++] = *process;
	}
	earlier->count = count;
}

bool stat_usage_update(struct stat_usage *usage)
{
	struct rusage now = {};

	if (!usage->has_start || !read_usage(usage->options, &now))
		return false;
	usage->latest = now;
	return true;
}

/* One that has slept throughout takes nothing from the count. */
static void name_busy_earlier(struct stat_usage *usage,
			      char names[PROCESS_NAMES_SIZE])
{
	struct processes *earlier = &usage->earlier;

	for (size_t i = usage->nr_busy; i < earlier->count; i++) {
		struct process process = earlier->items[i];

		if (cpu_time_of(process.pid) == process.cpu_ns)
			continue;
		earlier->items[i] = earlier->items[usage->nr_busy];
		earlier->items[usage->nr_busy++] = process;
	}
	processes_name(&(struct processes){ earlier->items, usage->nr_busy },
		       names);
}

struct run_usage stat_usage_read(struct stat_usage *usage,
				 const struct launch *launch)
{
	const struct stat_options *options = usage->options;
	struct run_usage used = {};
	bool is_current = true;

	if (options->subject == STAT_COMMAND) {
		used.usage = launch_usage(launch);
		strcpy(used.left_out, launch->left_running);
	} else {
		is_current = stat_usage_update(usage);
		used.usage = usage->latest;
		usage_subtract(&used.usage, &usage->at_start);
		name_busy_earlier(usage, used.left_out);
	}
	if (options->subject == STAT_CPUS)
		used.scope = USAGE_CPUS;
	else if (options->subject == STAT_THREADS)
		used.scope = USAGE_FEWER;
	else if (options->no_inherit || usage->nr_busy)
		used.scope = USAGE_MORE;
	else if (!is_current || options->per_thread)
		used.scope = USAGE_FEWER;
	/* The user asked for that. */
	if (options->no_inherit)
		used.left_out[0] = '\0';
	return used;
}

void stat_usage_free(struct stat_usage *usage)
{
	processes_free(&usage->earlier);
	usage->nr_busy = 0;
}
