/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much of a run a result accounts for, and where the rest went. */
#ifndef UTIL_COVERAGE_H
#define UTIL_COVERAGE_H

#include "result.h"

#define COVERAGE_USER 0x1
#define COVERAGE_KERNEL 0x2

enum coverage_gap {
	GAP_KERNEL, /* in kernel mode, which was not counted */
	GAP_USER, /* likewise */
	GAP_CHILDREN, /* in processes or threads that were not followed */
	GAP_OUTSIDE, /* outside any region */
	GAP_PAUSED,
	GAP_LOST, /* measured, but the records were lost */
	NR_GAPS
};

/**
 * struct coverage - start from zero
 * @modes: the COVERAGE_* modes that were counted
 * @cpu_ns: all the CPU time of the run, counted or not; 0 if it is not known,
 *	as in a file that an older release wrote
 * @missed_ns: the parts of it that the result leaves out; they do not overlap
 * @left_out: or NULL; the processes that still ran at the end or were not
 *	followed, like "worker (1234), sh (1235)"
 */
struct coverage {
	unsigned int modes;
	double cpu_ns;
	double missed_ns[NR_GAPS];
	const char *left_out;
};

/* The fields of result_coverage(), for the end of result_csv_columns(). */
#define COVERAGE_COLUMNS                                                      \
	"modes,cpu_seconds,covered_percent,missed_kernel_percent,"            \
	"missed_user_percent,missed_children_percent,missed_outside_percent," \
	"missed_paused_percent,missed_lost_percent,left_out"

/* "user", "kernel", "user+kernel" or "none". */
const char *coverage_modes_name(unsigned int modes);

/* Like "missed_kernel_percent". */
const char *coverage_gap_field(enum coverage_gap gap);

/* Gives the row the fields, for CSV and JSON. */
void result_coverage(struct result_row *row, const struct coverage *coverage);

/* The same with @prefix before each name, for a row about several runs. */
void result_coverage_as(struct result_row *row, const char *prefix,
			const struct coverage *coverage);

/*
 * The same in words, for result_line() or a format of another kind: "Counted
 * in user mode: 4.5% of 234.10 ms of CPU time; 95.5% was in the kernel."
 */
struct coverage_text {
	char text[768];
};
struct coverage_text coverage_describe(const struct coverage *coverage);

#endif
