// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks that the options go together, and chooses the events. */
#include <sys/param.h>

#include "cli/message.h"
#include "stat.h"

static const char *rows_option(const struct options *options)
{
	if (options->per_cpu)
		return "--per-cpu";
	if (options->per_socket)
		return "--per-socket";
	if (options->cgroups || options->cgroup_patterns)
		return options->cgroups ? "-G" : "--for-each-cgroup";
	return options->per_thread ? "--per-thread" : NULL;
}

const char *stat_place_kind(const struct stat_request *request)
{
	const struct options *options = request->options;

	if (request->target.cgroups.count > 1 || options->cgroup_patterns)
		return "cgroup";
	if (options->per_thread)
		return "thread";
	return options->per_cpu ? "cpu" : options->per_socket ? "socket" : NULL;
}

static int check_options(const struct stat_request *request)
{
	const struct options *options = request->options;
	const struct target *target = &request->target;

	if (!target->command && target->kind == TARGET_COMMAND)
		return fail_usage(
			"nothing to count; give a command, or one of -p, -t, -a, -C and -G");
	if (options->per_thread && target->kind == TARGET_CPUS)
		return fail_usage(
			"--per-thread needs a command, -p or -t; for CPUs use --per-cpu");
	if ((options->per_cpu || options->per_socket) &&
	    target->kind != TARGET_CPUS)
		return fail_usage("%s needs -a or -C", rows_option(options));
	if (target->cgroups.count && (options->per_cpu || options->per_socket))
		return fail_usage(
			"a cgroup is counted on all its CPUs together; leave out %s, and choose CPUs with -C",
			rows_option(options));
	if (options->paused && !target->command)
		return fail_usage(
			"--paused needs a command, since nothing else can resume");
	if (options->append && options->format == STAT_PROMETHEUS)
		return fail_usage(
			"a file for Prometheus holds one result; leave out --append");
	if (options->per_cpu && options->per_socket)
		return fail_usage("choose one of --per-cpu and --per-socket");
	if (options->repeat > 1 && !target->command)
		return fail_usage("-r needs a command to repeat");
	if (options->repeat > 1 &&
	    (options->interval_ms || options->per_thread))
		return fail_usage("-r does not go with %s; leave one out",
				  options->interval_ms ? "-I" : "--per-thread");
	if (options->interval_count && !options->interval_ms)
		return fail_usage("--interval-count needs -I");
	if (request->selection.nr_times && rows_option(options))
		return fail_usage(
			"duration_time, user_time and system_time are of the whole run; leave them out, or %s",
			rows_option(options));
	return 0;
}

static unsigned int plan_flags(const struct stat_request *request)
{
	const struct options *options = request->options;
	const struct target *target = &request->target;
	unsigned int flags = 0;

	if (options->exact)
		flags = selection_exact_flags(&request->selection);
	if (!target->command || target->nr_ids || options->interval_ms ||
	    options->per_thread)
		flags &= ~PERFCTR_PLAN_PASSES;
	if (target->cgroups.count)
		return flags;
	if (target->kind == TARGET_CPUS)
		flags |= PERFCTR_PLAN_CPUS;
	if (target->kind == TARGET_CPUS && !target->cpus && !options->per_cpu)
		flags |= PERFCTR_PLAN_SYSTEM_WIDE;
	return flags;
}

static int stop(const char *name, void *data)
{
	(void)name, (void)data;
	return 1;
}

/* Down to the level that is asked for, or as far as this CPU goes. */
static int add_topdown(struct selection *selection,
		       const struct options *options)
{
	unsigned int nr_levels = options->td_level ?: !!options->topdown;
	char group[32];
	int error = 0;

	for (unsigned int level = 1; !error && level <= nr_levels; level++) {
		sprintf(group, "TopdownL%u", level);
		if (level == 1 || perfctr_metric_for_each(group, stop, NULL))
			error = selection_parse(selection, NULL, group);
	}
	return error;
}

static int choose_events(struct selection *selection, unsigned int detail)
{
	/* Four counters are enough for these, so they are not multiplexed. */
	static const char *const usual[] = {
		"task-clock",  "context-switches", "cpu-migrations",
		"page-faults", "cycles",	   "instructions",
		"branches",    "branch-misses",	   NULL
	};
	static const char *const detailed[][7] = {
		{ "L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads",
		  "LLC-load-misses", "stalled-cycles-frontend",
		  "stalled-cycles-backend" },
		{ "L1-icache-loads", "L1-icache-load-misses", "dTLB-loads",
		  "dTLB-load-misses", "iTLB-loads", "iTLB-load-misses" },
		{ "L1-dcache-prefetches", "L1-dcache-prefetch-misses" },
	};
	int error = selection_default(selection, usual);

	detail = MIN(detail, sizeof(detailed) / sizeof(*detailed));
	for (unsigned int i = 0; !error && i < detail; i++)
		error = selection_add_available(selection, detailed[i]);
	return error;
}

int stat_request_parse(struct stat_request *request,
		       const struct options *options)
{
	int error;

	request->options = options;
	origin_find(&request->origin);
	request->selection.allows_times = true;
	request->listing.uses_stderr = true;
	request->listing.grows = options->interval_ms;
	error = selection_parse(&request->selection, options->events,
				options->metrics);
	if (error)
		return error;
	error = add_topdown(&request->selection, options);
	if (error)
		return error;
	error = target_choose(&request->target, options);
	if (error)
		return error;
	error = check_options(request);
	if (error)
		return error;
	error = choose_events(&request->selection, options->detailed);
	if (error)
		return error;
	return selection_complete(&request->selection, plan_flags(request));
}
