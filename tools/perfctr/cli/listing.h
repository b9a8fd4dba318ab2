/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Delivers a subcommand's results: in which format, and to where. */
#ifndef TOOL_LISTING_H
#define TOOL_LISTING_H

#include "lib/util/output.h"
#include "lib/util/result.h"

/* Parses the argument of --format, or exits. */
enum result_format listing_format(const char *name);

/* Parses a command line that may have only --format and --help, or exits. */
enum result_format listing_only_option(int argc, char **argv, const char *help);

/*
 * The calls that return int give 0, or say why not and give 1. Those that take
 * a result free it.
 */

/* Writes to standard output. @flags are those of result_write(). */
int listing_show(struct result *result, enum result_format format,
		 unsigned int flags);

/**
 * struct listing - the results of a subcommand that has -o
 * @format: set this and the next three before listing_open()
 * @path: the argument of -o, or NULL for standard error
 * @append: add to the file
 * @grows: there will be several results, and each is of use at once
 * @has_written: out
 */
struct listing {
	enum result_format format;
	const char *path;
	bool append;
	bool grows;
	bool has_written;

	/* private: */
	struct output output;
	FILE *stream;
	bool has_failed;
};

/* @inputs are as for output_open(). Until a result comes, no file changes. */
int listing_open(struct listing *listing, char *const inputs[]);

/* @columns are those of its CSV. */
int listing_write(struct listing *listing, struct result *result,
		  const char *columns);
int listing_close(struct listing *listing);

#endif
