/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Named values, of a whole run or of its regions, from wherever they came: a run that
 * was just counted, saved counts, a benchmark's results or a trace. Start from zero.
 */
#ifndef TOOL_MEASURES_H
#define TOOL_MEASURES_H

#include <string.h>

#include "count/account.h"
#include "inputs.h"
#include "lib/util/spread.h"

struct measure {
	char *region; /* a path like "solve/step"; empty for the whole run */
	char *name, *unit;
	bool is_metric;
	bool is_blind; /* to the kernel, though the user did not ask for that */
	bool lacks_rate; /* see account_rate() */
	struct stats stats;
	long double self; /* without the regions inside it */
	struct coverage coverage;
	/* Of saved counts. The parts are numbered from 1. */
	struct spread ranks;
	unsigned int last_part, nr_in_part;
};

struct measures {
	enum {
		MEASURES_OF_COUNTS,
		MEASURES_OF_TRACE,
		MEASURES_OF_BENCH
	} kind;
	struct measure **all; /* in the order in which they came */
	unsigned int count;
	unsigned int runs;
	struct ranks ranks;
	struct coverage coverage;
	bool is_incomplete;
	int exit_status;

	void *index; /* for tsearch() */
	char left_out[PROCESS_NAMES_SIZE];
};

/* Rates add up over ranks, as counts do. Any other metric is their mean. */
static inline bool measure_adds_up(const struct measure *measure)
{
	return !measure->is_metric || strstr(measure->unit, "/s");
}

static inline bool measures_have_regions(const struct measures *measures)
{
	return measures->kind != MEASURES_OF_COUNTS;
}

/* Letter case does not matter in a name. */
struct measure *measures_find(const struct measures *measures,
			      const char *region, const char *name);
/* The same, but adds it if it is missing. */
struct measure *measures_get(struct measures *measures, const char *region,
			     const char *name, const char *unit);
void measures_free(struct measures *measures);

/* Adds @run's values as one more run of each. */
void measures_add_run(struct measures *measures, const struct measures *run);

/* These fill empty measures, and say why if they fail. Several inputs are summed. */
void measures_take_counts(struct measures *measures,
			  const struct selection *selection,
			  const struct stats *items,
			  const struct account *account);
int measures_load(struct measures *measures, const struct inputs *inputs);
int measures_load_json(struct measures *measures, const struct inputs *inputs);
/* Says nothing, and returns -ENODATA, if there is no region in it. */
int measures_load_trace(struct measures *measures, const struct inputs *inputs);

#endif
