/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the subcommands that print in text, CSV and JSON have in common. */
#ifndef TOOL_LISTING_H
#define TOOL_LISTING_H

#include <stdio.h>

#include "lib/util/quote.h"

/* Of the CSV and JSON formats. Adding a key or a last column keeps it. */
#define LISTING_VERSION 1

enum listing_format {
	LISTING_TEXT,
	LISTING_CSV,
	LISTING_JSON
};

/* Parses the argument of --format, or exits. */
enum listing_format listing_format(const char *name);

/* Parses a command line that may have only --format and --help, or exits. */
enum listing_format listing_only_option(int argc, char **argv,
					const char *help);

/*
 * Opens the argument of -o, "-" for standard output, or says why not and returns
 * NULL. What the file holds is kept until listing_truncate().
 */
FILE *listing_open(const char *path);
void listing_truncate(FILE *out);

/* Returns 0, or says that the output was not all written and returns 1. */
int listing_close(FILE *out, const char *path);

/* A number for machines; NaN and infinities are null in JSON and empty in CSV. */
void listing_number(FILE *out, enum listing_format format, long double value);

/* Prints , "key": and the value. */
void listing_json_number(FILE *out, const char *key, long double value);
void listing_json_string(FILE *out, const char *key, const char *text);

/* Print a comma and the field. */
void listing_csv_number(FILE *out, long double value);
void listing_csv_string(FILE *out, const char *text);

/* A number for people, like 1,234.50. */
struct grouped {
	char text[48];
};
struct grouped listing_grouped(long double value, int decimals);

/* The same for a quantity, to as many decimals as suit its size. */
struct grouped listing_rounded(long double value);

#endif
