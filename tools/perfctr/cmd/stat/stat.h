/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_STAT_H
#define TOOL_STAT_H

#include "cli/listing.h"
#include "count/account.h"
#include "count/counting.h"
#include "lib/util/origin.h"
#include "run/target.h"

/* This follows the values of enum result_format. */
#define STAT_PROMETHEUS (RESULT_JSON + 1)

#define THREAD_NAME_SIZE 16

/* What the command line asks for. */
struct stat_request {
	const struct options *options;
	struct target target;
	struct selection selection;
	struct listing listing;
	struct origin origin;
};

/* The total, or one thread, CPU, socket or cgroup. */
struct stat_row {
	unsigned int id;
	char name[THREAD_NAME_SIZE];
	struct perfctr_count *counts, *before;
	/* With several passes, the counts of those that this run has had. */
	struct perfctr_count *gathered;
	struct stats *stats;
	long double
		*totals; /* by item, of the intervals that have been printed */
};

/* The first row is the total. */
struct stat_results {
	struct stat_row *rows;
	unsigned int nr_rows;
	unsigned int nr_rows_of_target[MAX_IDS];
	struct stats elapsed;
	struct account account; /* of the same runs or interval */
	struct account whole; /* of the runs that have ended */
	double time; /* with -I, the end of the interval; else NaN */
	int exit_status;
	int signal; /* that killed a run, or 0 */
};

/* The open sets. @ends is readable when a process or thread has ended. */
struct stat_counters {
	const struct stat_request *request;
	unsigned int pass;
	struct counting *targets; /* one for each id, or just one */
	int pidfds[MAX_IDS];
	unsigned int nr_targets;
	unsigned int nr_alive;
	int ends;
};

int stat_request_parse(struct stat_request *request,
		       const struct options *options);

/* For TARGET_COMMAND, call it in the command's process. */
int stat_counters_open(struct stat_counters *counters);
void stat_counters_close(struct stat_counters *counters);
bool stat_counters_all_ended(struct stat_counters *counters);
/* Fills the counts of each row, and makes those that are new. */
int stat_counters_read(const struct stat_counters *counters,
		       struct stat_results *results);

void stat_results_free(struct stat_results *results);

/* What goes beside a share of top-down: a bar, and a mark past its threshold. */
struct topdown_bar {
	char text[40];
};
struct topdown_bar topdown_draw(const struct stats *stats);
/* Names the bottleneck of each tree, and the command that finds where it is. */
void topdown_conclude(struct result_row *row,
		      const struct stat_request *request,
		      const struct stats *items);

/* "thread", "cpu", "socket" or "cgroup"; NULL if there is only the total. */
const char *stat_place_kind(const struct stat_request *request);

/* Replaces the output, whole, each time. */
int stat_print_prometheus(struct stat_request *request,
			  const struct stat_results *results);

int stat_print(struct stat_request *request,
	       const struct stat_results *results);

#endif
