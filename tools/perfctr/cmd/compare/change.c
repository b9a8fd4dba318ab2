// SPDX-License-Identifier: LGPL-2.1-or-later
/* Welch's comparison of two means, and the gate that rests on it. */
#include <math.h>

#include "compare.h"

/* Two builds of one program differ by this much in what their exec costs. */
#define LEAST_KERNEL_GROWTH_PERCENT 1
#define LEAST_KERNEL_GROWTH_NS 250e3

/* The 97.5th percentile of Student's t. */
static long double student_t(long double freedom)
{
	static const double exact[] = { 12.706, 4.303, 3.182, 2.776, 2.571,
					2.447,	2.365, 2.306, 2.262, 2.228 };

	/* Rounding the degrees of freedom down widens the interval. */
	freedom = fmaxl(floorl(freedom + 1e-6), 1);
	if (freedom <= 10)
		return exact[(int)freedom - 1];
	/* Fisher's expansion, good to three digits from here on. */
	return 1.95996 + (2.3723 + 2.8225 / freedom) / freedom;
}

/* The margin of the mean of B less @weight times the mean of A. */
static long double margin(const struct stats *a, const struct stats *b,
			  long double weight)
{
	long double of_a = powl(weight * stats_error(a), 2);
	long double of_b = powl(stats_error(b), 2), sum = of_a + of_b;
	const struct stats *repeated = a->runs > 1 ? a : b;

	/* A single run is taken to vary as those of the other side do. */
	if (a->runs < 2 || b->runs < 2)
		return stats_stddev(repeated) *
		       sqrtl(weight * weight / a->runs + 1.0L / b->runs) *
		       student_t(repeated->runs - 1.0L);
	if (!(sum > 0))
		return sum;
	return sqrtl(sum) * student_t(sum * sum /
				      (of_a * of_a / (a->runs - 1) +
				       of_b * of_b / (b->runs - 1)));
}

struct change change_between(const struct stats *a, const struct stats *b)
{
	struct change change = {
		.difference = b->mean - a->mean,
		.difference_margin = margin(a, b, 1),
		.percent = NAN,
		.percent_margin = NAN,
	};

	if (a->mean) {
		change.percent = 100 * change.difference / fabsl(a->mean);
		change.percent_margin =
			100 * margin(a, b, b->mean / a->mean) / fabsl(a->mean);
	} else if (!b->mean) {
		change.percent = 0;
		change.percent_margin = change.difference_margin ? NAN : 0;
	}
	return change;
}

/*
 * The CPU time is exact but does not say where it went, and the kernel's share is only
 * sampled, so it takes both.
 */
enum verdict change_verdict_on_kernel(const struct account *a,
				      const struct account *b, double limit)
{
	struct change all = change_between(&a->followed, &b->followed);
	struct change kernel = change_between(&a->system, &b->system);
	long double percent = fmaxl(limit, LEAST_KERNEL_GROWTH_PERCENT);
	long double allowed =
		fmaxl(a->followed.mean * percent / 100, LEAST_KERNEL_GROWTH_NS);
	/* Ticks can miss the kernel in every run: the rule of three. */
	long double uncertainty = fmaxl(kernel.difference_margin,
					3 * account_tick_ns() / a->system.runs);

	if (!(all.difference - fmaxl(all.difference_margin, 0) > allowed))
		return VERDICT_PASS;
	if (kernel.difference - uncertainty > allowed)
		return VERDICT_BLIND;
	/* Most of it is in user mode, where the user's event is the judge. */
	if (kernel.difference + uncertainty <=
	    fmaxl(allowed, all.difference / 2))
		return VERDICT_PASS;
	return VERDICT_UNSURE_OF_KERNEL;
}

enum verdict change_verdict(const struct stats *a, const struct stats *b,
			    double limit, bool is_final)
{
	long double excess, uncertainty;

	if (isnan(limit))
		return VERDICT_NONE;
	if ((a->status | b->status) &
	    ~(PERFCTR_STATUS_MULTIPLEXED | PERFCTR_METRIC_ESTIMATE))
		return VERDICT_INCOMPLETE;
	/* Put so, it needs no division, and holds for an A of zero. */
	excess = 100 * (b->mean - a->mean) - limit * fabsl(a->mean);
	uncertainty =
		100 * margin(a, b, 1 + (a->mean < 0 ? -limit : limit) / 100);
	if (isnan(uncertainty) && is_final)
		uncertainty = 0;
	if (excess > uncertainty)
		return VERDICT_FAIL;
	return excess + uncertainty <= 0 ? VERDICT_PASS : VERDICT_UNSURE;
}
