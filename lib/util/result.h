/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a report says, apart from how it is written. A result is a tree of rows.
 * A row has named fields and tables of further rows; the fields of the top row
 * say where the result came from.
 *
 *	struct result *result = result_new();
 *	struct result_table *table = result_table(result_top(result), "names");
 *
 *	result_csv_columns(result, "name,count,version");
 *	result_text_columns(table, columns);
 *	row = result_row(table);
 *	result_string(row, "name", name);
 *	result_number(row, "count", count);
 *	error = result_write(result, format, 0, out);
 *	result_free(result);
 *
 * JSON is the whole tree. CSV has a line for each row that has no tables, and
 * takes a field that the row lacks from the nearest row that encloses it. Text
 * has the lines of result_line() and the tables that have text columns, in the
 * order in which they were added.
 *
 * Values are copied; names are not (see result_keep()). Every call accepts the
 * NULL of an earlier one that found no memory, and result_write() then fails.
 * Nothing depends on the locale, exits or prints of its own accord, so measured
 * programs can use it.
 */
#ifndef UTIL_RESULT_H
#define UTIL_RESULT_H

#include <stdbool.h>
#include <stdio.h>

/* The top row's "version". Adding a key or a last column keeps it. */
#define RESULT_VERSION 1

#define RESULT_PRINTF(n) __attribute__((format(printf, n, n + 1)))

enum result_format {
	RESULT_TEXT,
	RESULT_CSV,
	RESULT_JSON
};

struct result;
struct result_table;
struct result_row;

struct result *result_new(void);
void result_free(struct result *result);
struct result_row *result_top(struct result *result);

/* Returns a string that lasts as long as the result, for a computed name. */
const char *result_keep(struct result *result, const char *format, ...)
	RESULT_PRINTF(2);

/* The same for a field's name with something in front. */
const char *result_prefixed(struct result_row *row, const char *prefix,
			    const char *name);

/* @name is the key of its array in JSON, or NULL to leave it out of JSON. */
struct result_table *result_table(struct result_row *row, const char *name);
struct result_row *result_row(struct result_table *table);

/* Keeps the table's rows out of CSV, as for a total beside its parts. */
void result_omit_from_csv(struct result_table *table);

/*
 * Makes a tree of one table's rows. Text indents the RESULT_TREE column, and
 * JSON gives @position, which is the parent's in the array, as "parent".
 */
void result_set_parent(struct result_row *row, size_t position,
		       unsigned int depth);

/* NULL, NaN and the infinities are no value: null, an empty field, or "-". */
void result_string(struct result_row *row, const char *name, const char *text);
void result_number(struct result_row *row, const char *name, long double value);
void result_fixed(struct result_row *row, const char *name, long double value,
		  int decimals);
void result_flag(struct result_row *row, const char *name, bool value);
/* An array in JSON, and in CSV a field with spaces. @words ends with NULL, or is NULL. */
void result_words(struct result_row *row, const char *name, char *const *words);

/*
 * A number with a status of its own, like "lost", or NULL if it is exact. Text
 * shows the status in place of a missing value, and JSON as "NAME_status".
 */
void result_count(struct result_row *row, const char *name, long double value,
		  const char *status);

/* A field that is worded for a text column, and left out of JSON. */
void result_label(struct result_row *row, const char *name, const char *format,
		  ...) RESULT_PRINTF(3);

/*
 * A line that only text has. Each newline at the start of @format is an empty
 * line; any other control character becomes a question mark.
 */
void result_line(struct result_row *row, const char *format, ...)
	RESULT_PRINTF(2);

/* Adds columns that are headed by their fields' names, like "a,b,version". */
void result_csv_columns(struct result *result, const char *names);
/* Adds one with another heading, such as a name that the user chose. */
void result_csv_column(struct result *result, const char *name,
		       const char *heading);

enum result_style {
	RESULT_LEFT,
	RESULT_TREE, /* on the left, and indented under its parent */
	RESULT_RIGHT, /* as are all that follow */
	RESULT_GROUPED, /* 1,234,567 */
	RESULT_PERCENT, /* 12.50% */
	RESULT_DURATION, /* from nanoseconds: 1.25 ms */
};

/**
 * struct result_column - how text shows a field
 * @name: the field
 * @heading: or NULL. A table without any has no line of headings.
 * @style: how to align it, and to write a number
 * @width: the least; the column grows to fit all but very long values
 * @gap: the spaces before it; 0 means two, or none before the first column
 */
struct result_column {
	const char *name;
	const char *heading;
	enum result_style style;
	int width;
	int gap;
};

void result_text_column(struct result_table *table,
			struct result_column column);
/* The last of @columns has no name. */
void result_text_columns(struct result_table *table,
			 const struct result_column *columns);

/* It follows another result in the same stream, so CSV has no header. */
#define RESULT_CONTINUED 0x1
/* JSON takes one line, so that a stream of results is JSON Lines. */
#define RESULT_ONE_LINE 0x2
/*
 * A long table is written in pages, each a result whose last named table has
 * some of the rows. All but the last have MORE_ROWS, and all but the first LATER_ROWS.
 */
#define RESULT_MORE_ROWS 0x4
#define RESULT_LATER_ROWS 0x8
/* Text is written as Markdown. */
#define RESULT_MARKDOWN 0x10

/*
 * Writes in one piece, so that other output does not cut into it, and flushes.
 * No control character of a value reaches a terminal. Returns 0 or -errno.
 */
int result_write(const struct result *result, enum result_format format,
		 unsigned int flags, FILE *out);

#endif
