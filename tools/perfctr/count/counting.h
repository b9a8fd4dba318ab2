/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The open sets of one pass of a selection, on one target. */
#ifndef TOOL_COUNT_COUNTING_H
#define TOOL_COUNT_COUNTING_H

#include "run/cgroup_tree.h"
#include "selection.h"

/* Any two sets in a row have more events than one can hold. */
#define COUNTING_MAX_SETS \
	(2 * PERFCTR_PLAN_MAX_COUNTS / PERFCTR_SET_MAX_EVENTS + 1)

struct counting {
	const struct selection *selection;
	const struct perfctr_planned_set *planned;
	struct perfctr_set *sets[COUNTING_MAX_SETS];
	unsigned int nr_sets;
	/* If it is set, the rows are these cgroups and not the CPUs. */
	const struct cgroup_list *cgroups;
	/* By cgroup row, as of counting_update_cgroups(). */
	struct perfctr_count *of_cgroups;
	/* By row: its counts while it is paused, and their offsets while it runs. */
	struct perfctr_count *kept;
	unsigned int nr_kept;
	bool is_paused;
};

/* A row of the sets: a thread or a CPU. */
struct counting_row {
	unsigned int id;
	unsigned int nr_rows;
};

/* Returns a negative errno, and leaves it to counting_fail_open() to say why. */
int counting_open(struct counting *counting, const struct selection *selection,
		  unsigned int pass, const struct perfctr_set_options *options);
int counting_fail_open(const struct counting *counting, bool is_exact);
void counting_close(struct counting *counting);

/*
 * Stores the counts of this pass in @row, from 1, or with 0 their totals. Returns a
 * negative errno, and says nothing.
 */
int counting_read(struct counting *counting, unsigned int row,
		  struct perfctr_count *counts, struct counting_row *about);

/* Leaves out what is counted from now on, or stops doing so. Errors are as above. */
int counting_toggle_pause(struct counting *counting);
/* The time enabled that has been left out. */
uint64_t counting_paused_ns(struct counting *counting);

/* counting_cgroups.c, for sets with PERFCTR_SET_BY_CGROUP. These say nothing either. */

/* Returns the cgroup's row, from 1. */
int counting_add_cgroup(struct counting *counting, const char *name);
/* Why that failed, and what to do. */
const char *counting_explain_cgroup(int error);
void counting_drop_cgroup(struct counting *counting, unsigned int row);
int counting_update_cgroups(struct counting *counting);

static inline struct perfctr_count *
counting_of_cgroup(const struct counting *counting, unsigned int row)
{
	return counting->of_cgroups +
	       (row - 1) * counting->selection->info->nr_counts;
}

/* What counting_read() does with @cgroups. Row 0 updates them all. */
int counting_read_cgroup(struct counting *counting, unsigned int row,
			 struct perfctr_count *counts,
			 struct counting_row *about);

/* Copies those of @from that are counted in @pass. */
void counts_copy_pass(const struct selection *selection, unsigned int pass,
		      struct perfctr_count *to,
		      const struct perfctr_count *from);

/* What would give each event a counter of its own. */
const char *events_advise_on_counters(const struct perfctr_set_event *events,
				      unsigned int count);

/* fail_library() after a list was refused, with the remedy in the tool's terms. */
int events_fail_open(const struct perfctr_event_list *events);

#endif
