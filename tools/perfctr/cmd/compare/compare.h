/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_COMPARE_H
#define TOOL_COMPARE_H

#include "cli/listing.h"
#include "count/account.h"

enum side {
	SIDE_A,
	SIDE_B,
	NR_SIDES
};

struct comparison {
	struct selection selection;
	const char *commands[NR_SIDES];
	struct stats *stats[NR_SIDES];
	struct account accounts[NR_SIDES];
	double limit; /* of --fail-above, in percent; NaN without it */
};

/* From A to B. What cannot be known is NaN. */
struct change {
	long double difference;
	long double difference_margin;
	long double percent;
	long double percent_margin;
};

/* The margins are half the width of a 95% confidence interval. */
struct change change_between(const struct stats *a, const struct stats *b);

enum verdict {
	VERDICT_NONE, /* no limit applies */
	VERDICT_PASS,
	VERDICT_UNSURE, /* the limit is within the margin */
	VERDICT_UNSURE_OF_KERNEL, /* it may be VERDICT_BLIND */
	VERDICT_FAIL,
	VERDICT_INCOMPLETE, /* a count is missing, in whole or in part */
	VERDICT_BLIND, /* CPU time grew in the kernel, which it leaves out */
};

enum verdict comparison_verdict(const struct comparison *comparison,
				unsigned int item);

int comparison_print(struct listing *listing,
		     const struct comparison *comparison);

#endif
