// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks that the options go together, and chooses the events. */
#include <sys/param.h>

#include "cli/message.h"
#include "stat.h"

static int check_options(const struct stat_request *request)
{
	const struct options *options = request->options;
	const struct target *target = &request->target;

	if (!target->command && target->kind == TARGET_COMMAND)
		return fail_usage(
			"nothing to count; give a command, or one of -p, -t, -a and -C");
	if (options->per_thread && target->kind == TARGET_CPUS)
		return fail_usage(
			"--per-thread needs a command, -p or -t; for CPUs use --per-cpu");
	if (options->per_cpu && target->kind != TARGET_CPUS)
		return fail_usage("--per-cpu needs -a or -C");
	if (options->repeat > 1 && !target->command)
		return fail_usage("-r needs a command to repeat");
	if (options->repeat > 1 &&
	    (options->interval_ms || options->per_thread))
		return fail_usage("-r does not go with %s; leave one out",
				  options->interval_ms ? "-I" : "--per-thread");
	if (options->interval_count && !options->interval_ms)
		return fail_usage("--interval-count needs -I");
	if (request->selection.nr_times &&
	    (options->per_cpu || options->per_thread))
		return fail_usage(
			"duration_time, user_time and system_time are of the whole run; leave them out, or %s",
			options->per_cpu ? "--per-cpu" : "--per-thread");
	return 0;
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
	if (error)
		return error;
	return selection_complete(selection);
}

int stat_request_parse(struct stat_request *request,
		       const struct options *options)
{
	int error;

	request->options = options;
	request->selection.allows_times = true;
	request->listing.uses_stderr = true;
	request->listing.grows = options->interval_ms;
	error = selection_parse(&request->selection, options->events,
				options->metrics);
	if (error)
		return error;
	error = target_choose(&request->target, options);
	if (error)
		return error;
	error = check_options(request);
	if (error)
		return error;
	return choose_events(&request->selection, options->detailed);
}
