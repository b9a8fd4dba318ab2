/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROFILE_BENCH_H
#define PROFILE_BENCH_H

#include <perfctr/bench.h>
#include <perfctr/plan.h>
#include <stdbool.h>

#include "lib/util/error.h"

/* What is read around a run. The first pass has no events, and reads the clock. */
struct pass {
	unsigned int nr_events;
	struct perfctr_set_event events[PERFCTR_SET_MAX_EVENTS];
	const char *names[PERFCTR_SET_MAX_EVENTS];
	unsigned int positions[PERFCTR_SET_MAX_EVENTS];
};

struct item {
	char *name, *unit;
	bool is_metric;
	unsigned int modes; /* COVERAGE_* bits */
	struct perfctr_bench_value value;
};

/* A finished benchmark. It owns its strings, since it may outlive the plan. */
struct benchmark {
	struct benchmark *next;
	char *name;
	unsigned int nr_passes, nr_items;
	struct item items[];
};

/* The readings of one count, or of the clock. */
struct series {
	double *empty, *block;
	unsigned int status, pass;
};

struct measurement;

struct perfctr_bench {
	struct perfctr_plan *plan;
	const struct perfctr_plan_info *info;
	struct pass *passes;
	unsigned int nr_passes;
	unsigned int runs, warmup; /* 0 to go by the time that they take */
	struct measurement *current;
	struct benchmark *results;
	/* A benchmark failed, so the results are no baseline. */
	bool is_incomplete;
	/* The first failure. */
	int error;
	char message[1024];
};

/* Remembers a private call's failure, and gives its result as a public one. */
int bench_note(struct perfctr_bench *bench, int result);

static inline int bench_fail_memory(void)
{
	return error_explain(ENOMEM, "out of memory for a benchmark");
}

/* passes.c */
int bench_make_passes(struct perfctr_bench *bench);
struct perfctr_set *pass_open(const struct pass *pass);

/* measure.c: fails the benchmark that was left in the middle, if there is one. */
void bench_abandon(struct perfctr_bench *bench);

/* summary.c. @series has one for each count of the plan, and then the clock's. */
int bench_summarize(struct perfctr_bench *bench, const char *name,
		    struct series *series, unsigned int runs);
const struct benchmark *benchmarks_find(const struct benchmark *list,
					const char *name);
void benchmarks_append(struct benchmark **list, struct benchmark *more);
void benchmarks_free(struct benchmark *list);

/* report.c */
int benchmarks_print(const struct benchmark *list, FILE *out);
int benchmarks_save(const struct benchmark *list, const char *path);

/* collect.c: the file that PERFCTR_BENCH_OUTPUT names. */
int collection_prepare(void);
/* Takes over @list. */
int collection_add(struct benchmark *list);

#endif
