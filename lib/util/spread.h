/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How an amount is spread over parts, such as ranks or threads. Start from zero. */
#ifndef UTIL_SPREAD_H
#define UTIL_SPREAD_H

#include "result.h"

struct spread {
	double least, most, sum;
	unsigned int count;
	int worst; /* the part that has the most */
};

void spread_add(struct spread *spread, double amount, int part);

/* Of @nr_parts, of which those that were never added have nothing. */
double spread_least(const struct spread *spread, unsigned int nr_parts);
/* By how many percent the most lies above the mean. */
double spread_imbalance(const struct spread *spread, unsigned int nr_parts);

/* The fields of result_spread(), for result_csv_columns(). */
#define SPREAD_COLUMNS "rank_min,rank_mean,rank_max,imbalance_percent,max_rank"

void result_spread(struct result_row *row, const struct spread *spread,
		   unsigned int nr_parts);
/* Text columns for those fields. */
void result_spread_columns(struct result_table *table, enum result_style style);

#endif
