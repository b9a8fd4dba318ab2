// SPDX-License-Identifier: LGPL-2.1-or-later
#include "coverage.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "number.h"

/* A smaller share would read as 0.0%. */
#define LEAST_PERCENT 0.05

static const struct {
	const char *field;
	const char *words;
} gaps[NR_GAPS] = {
	[GAP_KERNEL] = { "missed_kernel_percent", "in the kernel" },
	[GAP_USER] = { "missed_user_percent", "in user mode" },
	[GAP_CHILDREN] = { "missed_children_percent",
			   "in tasks that were not followed" },
	[GAP_OUTSIDE] = { "missed_outside_percent", "outside any region" },
	[GAP_PAUSED] = { "missed_paused_percent", "paused" },
	[GAP_LOST] = { "missed_lost_percent", "lost" },
};

const char *coverage_modes_name(unsigned int modes)
{
	static const char *const names[] = { "none", "user", "kernel",
					     "user+kernel" };

	return names[modes & (COVERAGE_USER | COVERAGE_KERNEL)];
}

/* The times come from several clocks, which need not agree to the last digit. */
static double percent_of(const struct coverage *coverage, double ns)
{
	if (!(coverage->cpu_ns > 0) || isnan(ns))
		return NAN;
	return 100 * MIN(MAX(ns / coverage->cpu_ns, 0), 1);
}

/* NaN if it is not known. */
static double coverage_percent(const struct coverage *coverage)
{
	double ns = coverage->cpu_ns;

	for (int gap = 0; gap < NR_GAPS; gap++)
		ns -= MAX(0, coverage->missed_ns[gap]);
	return percent_of(coverage, ns);
}

const char *coverage_gap_field(enum coverage_gap gap)
{
	return gaps[gap].field;
}

void result_coverage_as(struct result_row *row, const char *prefix,
			const struct coverage *coverage)
{
	result_string(row, result_prefixed(row, prefix, "modes"),
		      coverage_modes_name(coverage->modes));
	result_fixed(row, result_prefixed(row, prefix, "cpu_seconds"),
		     coverage->cpu_ns > 0 ? coverage->cpu_ns / 1e9 : NAN, 9);
	result_fixed(row, result_prefixed(row, prefix, "covered_percent"),
		     coverage_percent(coverage), 2);
	for (int gap = 0; gap < NR_GAPS; gap++)
		result_fixed(row, result_prefixed(row, prefix, gaps[gap].field),
			     percent_of(coverage, coverage->missed_ns[gap]), 2);
	result_string(row, result_prefixed(row, prefix, "left_out"),
		      coverage->left_out ?: "");
}

void result_coverage(struct result_row *row, const struct coverage *coverage)
{
	result_coverage_as(row, "", coverage);
}

static RESULT_PRINTF(2) void append(struct coverage_text *words,
				    const char *format, ...)
{
	size_t length = strlen(words->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words->text + length, sizeof(words->text) - length, format,
		  arguments);
	va_end(arguments);
}

struct coverage_text coverage_describe(const struct coverage *coverage)
{
	static const char *const modes[] = { "no", "user", "kernel",
					     "user and kernel" };
	double percent = coverage_percent(coverage);
	struct coverage_text words = {};
	bool is_first = true;

	append(&words, "Counted in %s mode",
	       modes[coverage->modes & (COVERAGE_USER | COVERAGE_KERNEL)]);
	if (!isnan(percent))
		append(&words, ": %s%% of %s of CPU time",
		       number_plain(percent, 1).text,
		       number_duration(coverage->cpu_ns).text);
	for (int gap = 0; gap < NR_GAPS; gap++) {
		percent = percent_of(coverage, coverage->missed_ns[gap]);
		if (!(percent >= LEAST_PERCENT))
			continue;
		append(&words, is_first ? "; %s%% was %s" : ", %s%% %s",
		       number_plain(percent, 1).text, gaps[gap].words);
		is_first = false;
	}
	append(&words, ".");
	if (coverage->left_out && *coverage->left_out)
		append(&words, " Left out: %s.", coverage->left_out);
	return words;
}
