/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a result, for the code that writes one. */
#ifndef UTIL_RESULT_TREE_H
#define UTIL_RESULT_TREE_H

#include <sys/queue.h>

#include "result.h"

/* For a number: as many as it has. */
#define ANY_DECIMALS (-1)

enum field_type {
	FIELD_NUMBER,
	FIELD_FLAG,
	FIELD_STRING,
	FIELD_LABEL,
	FIELD_WORDS
};

struct result_field {
	STAILQ_ENTRY(result_field) link;
	const char *name;
	const char *status;
	enum field_type type;
	int decimals;
	union {
		long double number;
		const char *text;
		const char **words;
	};
};

struct column {
	STAILQ_ENTRY(column) link;
	struct result_column is;
};
STAILQ_HEAD(columns, column);

/* A table, or if it has @line a line of text among the tables. */
struct result_table {
	STAILQ_ENTRY(result_table) link;
	STAILQ_HEAD(, result_row) rows;
	struct columns columns;
	struct result_row *owner;
	const char *name;
	const char *line;
	unsigned int nr_columns;
	bool omitted_from_csv;
};

struct result_row {
	STAILQ_ENTRY(result_row) link;
	STAILQ_HEAD(, result_field) fields;
	STAILQ_HEAD(, result_table) tables;
	struct result *result;
	const struct result_row *enclosing;
	size_t parent; /* if it has a depth */
	unsigned int depth;
};

struct result {
	struct result_row top;
	struct columns csv_columns;
	struct block *blocks;
	bool incomplete;
};

/* In the row, or else in the nearest that encloses it. NULL if in none. */
const struct result_field *result_find(const struct result_row *row,
				       const char *name);

void result_write_text(const struct result *result, FILE *out);
void result_write_markdown(const struct result *result, FILE *out);

#endif
