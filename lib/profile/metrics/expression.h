/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Formulas: their grammar, and the steps that they become. */
#ifndef PROFILE_METRICS_EXPRESSION_H
#define PROFILE_METRICS_EXPRESSION_H

#include <perfctr/metrics.h>
#include <stdbool.h>
#include <stdio.h>

#include "lib/util/error.h"

#define PROGRAM_MAX_STEPS 4096

/* An operator's kind is its character. */
enum step_kind {
	STEP_NUMBER,
	STEP_SECONDS,
	STEP_EVENT,
	STEP_SELF, /* in a threshold, the metric's own value */
	STEP_MIN,
	STEP_MAX,
	STEP_RATIO, /* perf's d_ratio(), which is 0 for a divisor of 0 */
	STEP_ESTIMATE,
	STEP_IF, /* the operands are the condition and the two values */
};

struct step {
	int kind;
	int operands[3]; /* earlier steps, or -1 */
	int position; /* of the event among the counts; -1 until it is bound */
	double number; /* or the event's scale */
	char *event;
};

/* Each step may be used by many, and the last has the result. Start from zero. */
struct program {
	struct step *steps;
	unsigned int nr_steps;
};

/* These return the step's index, or a negative errno. Constants are folded. */
int program_add(struct program *program, int kind, int first, int second,
		int third);
int program_add_number(struct program *program, double number);
int program_add_event(struct program *program, const char *name);

/* Drops the steps that @result does not need, and with them their events. */
void program_finish(struct program *program, int result);
void program_free(struct program *program);

/* Adds the statuses of its inputs to *@status. Returns NaN if there is no value. */
double program_run(const struct program *program,
		   const struct perfctr_count *counts, double seconds,
		   double self, unsigned int *status);

/* As a formula that has only numbers, seconds and the events in @names. */
void program_print(const struct program *program, const char *const *names,
		   FILE *out);

enum word_kind {
	WORD_NAME,
	WORD_BRACED, /* a name that stood in braces */
	WORD_CONSTANT, /* after a # */
	/* The arguments of the functions with these names. */
	WORD_HAS_EVENT,
	WORD_SOURCE_COUNT,
	WORD_STRCMP_CPUID_STR,
};

/* What gives the words of a formula their meaning. */
struct vocabulary {
	struct program *program;
	/* Returns the word's step, or a negative errno. */
	int (*add_word)(struct vocabulary *vocabulary, enum word_kind kind,
			const char *word);
	/* May @word, which has a hyphen, be one name? NULL if it always is. */
	bool (*is_name)(struct vocabulary *vocabulary, const char *word);
};

/* Returns the step that has the result, or a negative errno. */
int expression_parse(const char *text, struct vocabulary *vocabulary);

/* Checks the syntax alone. */
int expression_check(const char *text);

#endif
