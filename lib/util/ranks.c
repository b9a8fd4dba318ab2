// SPDX-License-Identifier: LGPL-2.1-or-later
#include "ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "number.h"
#include "spread.h"

#define GAPS_SIZE 1024

static void narrow_origin(struct ranks *ranks, const struct origin *origin)
{
	struct origin *shared = &ranks->origin;

	ranks->has_other_jobs |= strcmp(shared->job, origin->job) ||
				 strcmp(shared->step, origin->step) ||
				 shared->nr_ranks != origin->nr_ranks;
	ranks->has_other_cpus |= shared->date && origin->date &&
				 strcmp(shared->cpuid, origin->cpuid);
	if (strcmp(shared->host, origin->host))
		shared->host[0] = '\0';
	shared->rank = ORIGIN_NO_RANK;
}

/* They are kept in order, and mostly come so. */
int ranks_add(struct ranks *ranks, const struct origin *origin, int place,
	      double ns)
{
	struct rank_entry entry = { .rank = rank_of(origin, place), .ns = ns };
	struct rank_entry *all = ranks->all;
	unsigned int i = ranks->count;

	if (!(i & (i - 1)))
		all = reallocarray(all, 2 * i ?: 1, sizeof(*all));
	if (!all)
		return -ENOMEM;
	ranks->all = all;
	if (ranks->count++)
		narrow_origin(ranks, origin);
	else
		ranks->origin = *origin;
	for (; i && all[i - 1].rank > entry.rank; i--)
		all[i] = all[i - 1];
	ranks->has_other_jobs |= i && all[i - 1].rank == entry.rank;
	strcpy(entry.host, origin->host);
	all[i] = entry;
	return 0;
}

void ranks_free(struct ranks *ranks)
{
	free(ranks->all);
}

/* Like "2,5-7". */
static const char *list_gaps(const struct ranks *ranks, char text[GAPS_SIZE])
{
	size_t used = 0;
	int next = 0;

	*text = '\0';
	if (!ranks->origin.nr_ranks && !*ranks->origin.job)
		return text;
	for (unsigned int i = 0; i <= ranks->count; i++) {
		int rank = i < ranks->count ? ranks->all[i].rank :
					      ranks->origin.nr_ranks;

		if (rank > next && used > GAPS_SIZE - 32) {
			strcpy(text + used, ",...");
			break;
		}
		if (rank > next)
			used += sprintf(text + used, "%s%d", used ? "," : "",
					next);
		if (rank > next + 1)
			used += sprintf(text + used, "-%d", rank - 1);
		next = rank + 1;
	}
	return text;
}

bool ranks_have_gaps(const struct ranks *ranks)
{
	char gaps[GAPS_SIZE];

	return *list_gaps(ranks, gaps);
}

/* Its worst part is a place in the array. */
static struct spread spread_of(const struct ranks *ranks)
{
	struct spread spread = {};

	for (unsigned int i = 0; i < ranks->count; i++)
		spread_add(&spread, ranks->all[i].ns, i);
	return spread;
}

void result_ranks(struct result_row *row, const struct ranks *ranks)
{
	struct spread spread = spread_of(ranks);
	struct result_table *table;
	char gaps[GAPS_SIZE];

	result_origin(row, "", ranks->count ? &ranks->origin : &ORIGIN_UNKNOWN);
	if (ranks->count < 2)
		return;
	result_number(row, "slowest_rank", ranks->all[spread.worst].rank);
	result_string(row, "missing_ranks", list_gaps(ranks, gaps));
	table = result_table(row, "ranks");
	result_omit_from_csv(table);
	for (unsigned int i = 0; i < ranks->count; i++) {
		row = result_row(table);
		result_number(row, "rank", ranks->all[i].rank);
		result_string(row, "host",
			      *ranks->all[i].host ? ranks->all[i].host : NULL);
		result_number(row, "seconds", ranks->all[i].ns / 1e9);
	}
}

void result_ranks_lines(struct result_row *row, const struct ranks *ranks,
			const char *measure)
{
	struct spread spread = spread_of(ranks);
	const struct rank_entry *slowest;
	char gaps[GAPS_SIZE];

	result_origin_line(row, "Recorded on", &ranks->origin);
	if (ranks->count < 2)
		return;
	slowest = &ranks->all[spread.worst];
	result_line(
		row,
		"The slowest of %u ranks is %d%s%s, with %s %s: %.1f%% above the mean.",
		ranks->count, slowest->rank, *slowest->host ? ", on " : "",
		slowest->host, number_duration(slowest->ns).text, measure,
		spread_imbalance(&spread, ranks->count));
	if (*list_gaps(ranks, gaps))
		result_line(row, "Missing ranks: %s.", gaps);
	if (ranks->has_other_jobs)
		result_line(row, "These parts are not all from one launch.");
	if (ranks->has_other_cpus)
		result_line(row, "These parts are from several CPU models.");
}
