/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts that were merged into one result: a job's ranks, or any inputs. */
#ifndef UTIL_RANKS_H
#define UTIL_RANKS_H

#include "origin.h"

/* Start from zero. */
struct ranks {
	struct rank_entry {
		int rank;
		double ns;
		char host[sizeof((struct origin){}.host)];
	} * all;
	unsigned int count;
	/* The first part's, without what the others do not share. */
	struct origin origin;
	bool has_other_jobs, has_other_cpus;
};

/* The rank of a part, or else its @place. */
static inline int rank_of(const struct origin *origin, int place)
{
	return origin->rank >= 0 ? origin->rank : place;
}

/* @ns is how long the part took. Returns 0 or -ENOMEM. */
int ranks_add(struct ranks *ranks, const struct origin *origin, int place,
	      double ns);
void ranks_free(struct ranks *ranks);

/* Is a rank of the job missing? */
bool ranks_have_gaps(const struct ranks *ranks);

/* The origin's fields, and for several parts the slowest, the missing and a table. */
void result_ranks(struct result_row *row, const struct ranks *ranks);
/* The same as lines of text. @measure says what their time is, like "in regions". */
void result_ranks_lines(struct result_row *row, const struct ranks *ranks,
			const char *measure);

#endif
