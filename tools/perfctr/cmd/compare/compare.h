/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_COMPARE_H
#define TOOL_COMPARE_H

#include "cli/listing.h"
#include "count/steering.h"
#include "measures/measures.h"

/* These follow the values of enum result_format. */
enum {
	COMPARE_MARKDOWN = RESULT_JSON + 1,
	COMPARE_JUNIT
};

enum {
	SIDE_A,
	SIDE_B,
	NR_SIDES
};

struct side {
	const char *operand;
	char **words; /* NULL for a saved result */
	struct measures measures;
	/* Of a command that is counted as a whole. */
	struct stats *stats;
	struct account account;
};

/* One item of --fail-above. */
struct limit {
	const char *event, *region; /* or NULL; the region is a pattern */
	double percent;
	bool is_used;
};

/* Start from zero. */
struct limits {
	struct limit *all;
	unsigned int count;
	char *text;
	/* A limit that names no event then passes over the others. */
	bool prefers_steady;
	/* One that names no region is then for each. */
	bool lacks_whole_run;
};

enum verdict {
	VERDICT_NONE, /* no limit applies */
	VERDICT_PASS,
	VERDICT_UNSURE, /* the limit is within the margin */
	VERDICT_UNSURE_OF_KERNEL, /* it may be VERDICT_BLIND */
	VERDICT_FAIL,
	VERDICT_INCOMPLETE, /* a count is missing, in whole or in part */
	VERDICT_BLIND, /* CPU time grew in the kernel, which it leaves out */
};

/* The same measure on both sides. One that a side lacks is a zero, marked as partial. */
struct pair {
	const struct measure *of[NR_SIDES], *any;
	struct stats stats[NR_SIDES];
	double limit; /* or NaN */
	enum verdict verdict;
};

struct comparison {
	const struct options *options;
	struct side sides[NR_SIDES];
	struct limits limits;
	struct selection selection; /* if commands are counted as a whole */
	struct pair *pairs;
	unsigned int nr_pairs;
};

/* limits.c. Those that can fail say why. */
int limits_parse(struct limits *limits, const char *text);
bool limits_name_regions(const struct limits *limits);
/* The most specific that applies, and of those the last; or NaN. */
double limits_find(struct limits *limits, const struct measure *measure);
/* That of the item which names nothing, or NaN. */
double limits_general(const struct limits *limits);
int limits_check_used(const struct limits *limits);
void limits_free(struct limits *limits);
/* Does the event count what the program does, whatever else the machine is doing? */
bool event_is_steady(const char *name);

/* change.c */

/* From A to B. What cannot be known is NaN. */
struct change {
	long double difference;
	long double difference_margin;
	long double percent;
	long double percent_margin;
};

/* The margins are half the width of a 95% confidence interval. */
struct change change_between(const struct stats *a, const struct stats *b);
/* If @is_final, one run of each decides, though it has no margin. */
enum verdict change_verdict(const struct stats *a, const struct stats *b,
			    double limit, bool is_final);
/* For an event that passes in user mode. */
enum verdict change_verdict_on_kernel(const struct account *a,
				      const struct account *b, double limit);

/* pairs.c */
/* Makes the pairs, and their verdicts, afresh. */
void comparison_judge(struct comparison *comparison);
/* For free(). With @outer, only the regions inside that, and of its event. */
struct pair *pairs_line_up(const struct measures *a, const struct measures *b,
			   const struct measure *outer, unsigned int *count);

/* explain.c */

/* Why it has not passed, for free(). */
char *pair_explain(const struct comparison *comparison,
		   const struct pair *pair);
/* A line for each region that explains the pair's failure, for free(). @regions: see below. */
char *pair_list_growth(const struct comparison *comparison,
		       const struct pair *pair,
		       const struct measures regions[NR_SIDES]);
const char *verdict_name(enum verdict verdict);

/* Gets the explanation of each pair that has not passed, and then its lines of growth. */
typedef void failure_visit_fn(const struct pair *pair, const char *line,
			      bool is_growth, void *data);
void comparison_for_each_failure(const struct comparison *comparison,
				 const struct measures regions[NR_SIDES],
				 failure_visit_fn *visit, void *data);

/* operands.c. Those that can fail say why. */

/* Loads the sides that are saved results, and gives the others their words. */
int operands_take(struct comparison *comparison);

/* Every word of both, for free(). Any of them may name a file that is read. */
char **operands_words(char *const operands[NR_SIDES]);

/* runs.c. They say why if they fail. */
struct runner {
	struct comparison *comparison;
	struct counting counting;
	struct steering steering;
	struct target target;
	unsigned int pass;
	char *scratch; /* a directory, once one was needed */
};

/* Runs each side that is a command once, and keeps the counts unless it @warms_up. */
int runner_count(struct runner *runner, int first_side, bool warms_up);
/* Runs one under perfctr trace, or as a benchmark if @events is NULL. -ENODATA is not explained. */
int runner_collect(struct runner *runner, const struct side *side,
		   const char *events, struct measures *measures);
void runner_close(struct runner *runner);

/* table.c and junit.c. @regions are two traces that explain a failure, or empty. */
int comparison_print(struct listing *listing,
		     const struct comparison *comparison,
		     const struct measures regions[NR_SIDES]);
void comparison_print_junit(FILE *out, const struct comparison *comparison,
			    const struct measures regions[NR_SIDES]);

#endif
