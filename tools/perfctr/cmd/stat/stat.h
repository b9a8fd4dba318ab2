/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_STAT_H
#define TOOL_STAT_H

#include "cli/listing.h"
#include "count/account.h"
#include "run/target.h"

#define THREAD_NAME_SIZE 16

/* What the command line asks for. */
struct stat_request {
	const struct options *options;
	struct target target;
	struct selection selection;
	struct listing listing;
};

/* The total, or one thread or CPU. */
struct stat_row {
	unsigned int id;
	char name[THREAD_NAME_SIZE];
	struct perfctr_count counts[PERFCTR_SET_MAX_EVENTS];
	struct perfctr_count before[PERFCTR_SET_MAX_EVENTS];
	struct item_stats stats;
};

/* The first row is the total. */
struct stat_results {
	struct stat_row *rows;
	unsigned int nr_rows;
	unsigned int nr_rows_of_set[MAX_IDS];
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
	struct perfctr_set *sets[MAX_IDS];
	int pidfds[MAX_IDS];
	unsigned int nr_sets;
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

int stat_print(struct stat_request *request,
	       const struct stat_results *results);

#endif
