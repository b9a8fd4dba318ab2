/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The version 2 cgroups, by names like "/system.slice/cron.service". */
#ifndef TOOL_RUN_CGROUP_TREE_H
#define TOOL_RUN_CGROUP_TREE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* In the order of their names, without repeats. Start from zero. */
struct cgroup_list {
	struct cgroup_entry {
		char *name;
		uint64_t id;
		bool is_inner; /* it is below another of the list */
	} * items;
	unsigned int count;
};

/* Where they are mounted, or NULL. */
const char *cgroup_mount(void);

/* Returns a descriptor of its directory, or -1. */
int cgroup_open(const char *name);

/*
 * Lists those in @names, and those that match one of @patterns; with neither, all.
 * Both have commas between. If @must_exist, it fails when one is or matches nothing.
 */
int cgroup_list_find(struct cgroup_list *list, const char *names,
		     const char *patterns, bool must_exist);
void cgroup_list_free(struct cgroup_list *list);

/* Adds the CPU time of the outermost. Returns false if one has gone. */
bool cgroup_list_add_usage(const struct cgroup_list *list,
			   struct rusage *usage);

#endif
