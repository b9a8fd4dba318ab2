/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_STAT_H
#define TOOL_STAT_H

#include <sys/types.h>

#include "count/account.h"
#include "run/launch.h"
#include "cli/listing.h"

#define STAT_MAX_IDS 256
#define THREAD_NAME_SIZE 16

enum stat_subject {
	STAT_COMMAND,
	STAT_PROCESSES,
	STAT_THREADS,
	STAT_CPUS,
};

struct stat_options {
	struct selection selection;
	char **command; /* NULL if there is none */
	enum stat_subject subject;
	pid_t ids[STAT_MAX_IDS];
	unsigned int nr_ids;
	const char *cpus;
	unsigned int runs;
	unsigned int interval_ms;
	struct listing listing;
	bool detailed;
	bool exact;
	bool no_inherit;
	bool per_cpu;
	bool per_thread;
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
	unsigned int nr_rows_of_set[STAT_MAX_IDS];
	struct stats elapsed;
	struct account account; /* of the same runs or interval */
	struct account whole; /* of the runs that have ended */
	double time; /* with -I, the end of the interval; else NaN */
	int exit_status;
	int signal; /* that killed a run, or 0 */
};

/* The open sets. @ends is readable when a process or thread has ended. */
struct stat_counters {
	const struct stat_options *options;
	struct perfctr_set *sets[STAT_MAX_IDS];
	int pidfds[STAT_MAX_IDS];
	unsigned int nr_sets;
	unsigned int nr_alive;
	int ends;
};

/* For all but a command, which launch.c accounts for. */
struct stat_usage {
	const struct stat_options *options;
	struct rusage at_start;
	struct rusage latest;
	bool has_start;
	/* Descendants from before the count; the first @nr_busy have run since. */
	struct processes earlier;
	size_t nr_busy;
};

/* Those that return int give 0, or say why not and give an exit status. */

int stat_parse_options(int argc, char **argv, struct stat_options *options);

/* For STAT_COMMAND, call it in the command's process. */
int stat_counters_open(struct stat_counters *counters);
void stat_counters_close(struct stat_counters *counters);
bool stat_counters_all_ended(struct stat_counters *counters);
/* Fills the counts of each row, and makes those that are new. */
int stat_counters_read(const struct stat_counters *counters,
		       struct stat_results *results);

/* Call it just before the counters open. */
void stat_usage_start(struct stat_usage *usage);
/* Returns false if the subject is gone, and with it its accounts. */
bool stat_usage_update(struct stat_usage *usage);
struct run_usage stat_usage_read(struct stat_usage *usage,
				 const struct launch *launch);
void stat_usage_free(struct stat_usage *usage);

int stat_print(struct stat_options *options,
	       const struct stat_results *results);

#endif
