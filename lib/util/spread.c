// SPDX-License-Identifier: LGPL-2.1-or-later
#include "spread.h"

#include <math.h>

void spread_add(struct spread *spread, double amount, int part)
{
	if (!spread->count || amount < spread->least)
		spread->least = amount;
	if (!spread->count || amount > spread->most) {
		spread->most = amount;
		spread->worst = part;
	}
	spread->sum += amount;
	spread->count++;
}

double spread_least(const struct spread *spread, unsigned int nr_parts)
{
	return spread->count < nr_parts ? 0 : spread->least;
}

double spread_imbalance(const struct spread *spread, unsigned int nr_parts)
{
	return spread->sum ? 100 * (spread->most * nr_parts / spread->sum - 1) :
			     0;
}

void result_spread(struct result_row *row, const struct spread *spread,
		   unsigned int nr_parts)
{
	result_number(row, "rank_min", spread_least(spread, nr_parts));
	result_number(row, "rank_mean", spread->sum / nr_parts);
	result_number(row, "rank_max", spread->most);
	result_fixed(row, "imbalance_percent",
		     spread_imbalance(spread, nr_parts), 2);
	result_number(row, "max_rank",
		      spread->most ? spread->worst : (double)NAN);
}

void result_spread_columns(struct result_table *table, enum result_style style)
{
	const struct result_column columns[] = {
		{ "rank_min", "Min", style, 0, 0 },
		{ "rank_mean", "Mean", style, 0, 0 },
		{ "rank_max", "Max", style, 0, 0 },
		{ "imbalance_percent", "Imbalance", RESULT_PERCENT, 0, 0 },
		{ "max_rank", "Rank", RESULT_RIGHT, 0, 0 },
		{}
	};

	result_text_columns(table, columns);
}
