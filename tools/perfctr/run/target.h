/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is measured, and what the kernel's own accounts say that it used. */
#ifndef TOOL_RUN_TARGET_H
#define TOOL_RUN_TARGET_H

#include "cgroup_tree.h"
#include "cli/options.h"
#include "launch.h"

enum target_kind {
	TARGET_COMMAND,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CPUS,
};

struct target {
	enum target_kind kind;
	char **command; /* NULL if there is none */
	const pid_t *ids;
	unsigned int nr_ids;
	const char *cpus; /* NULL for all */
	struct cgroup_list cgroups; /* if there are any, of the CPUs only these */
	bool no_inherit;
	bool per_thread;

	/* For all but a command, which launch.c accounts for. */
	struct rusage at_start;
	struct rusage latest;
	bool has_start;
	/* Descendants from before the start; the first @nr_busy have run since. */
	struct processes earlier;
	size_t nr_busy;
};

/* Which tasks a usage is of, beside those that were counted. */
enum usage_scope {
	USAGE_SAME,
	USAGE_MORE, /* also of tasks that were not followed */
	USAGE_FEWER, /* so it tells only the kernel's share */
	USAGE_CPUS, /* of whole CPUs, without their idle time */
};

/**
 * struct run_usage - what the kernel charged to the target of a count
 * @usage: since counting began
 * @scope: see above
 * @left_out: by name, the processes that make the count partial, or ""
 * @paused_ns: the CPU time before counting began, which @usage leaves out
 * @has_all_faults: out, from run_usage_correct()
 */
struct run_usage {
	struct rusage usage;
	enum usage_scope scope;
	char left_out[PROCESS_NAMES_SIZE];
	double paused_ns;
	bool has_all_faults;
};

/* From -p, -t, -a, -C, -G and the command. */
int target_choose(struct target *target, const struct options *options);
void target_free(struct target *target);

/* Call it just before measuring starts. */
void target_start_usage(struct target *target);

/* Returns false if the target is gone, and with it its accounts. */
bool target_update_usage(struct target *target);

struct run_usage target_usage(struct target *target,
			      const struct launch *launch);

#endif
