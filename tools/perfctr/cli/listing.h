/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Delivers a subcommand's results: in which format, and to where. */
#ifndef TOOL_LISTING_H
#define TOOL_LISTING_H

#include "lib/util/output.h"
#include "lib/util/result.h"
#include "options.h"

/**
 * struct listing - where a subcommand's results go. Start from zero.
 * @uses_stderr: without -o, use standard error and not standard output
 * @grows: there will be several results, and each is of use at once
 * @kind: what the results are; NULL for text that holds nothing private
 * @flags: for result_write(), beside those that it works out
 * @format: out, from listing_open()
 * @stream: likewise, for a format that is no struct result
 * @has_written: whoever writes to @stream sets it
 */
struct listing {
	bool uses_stderr;
	bool grows;
	const struct output_kind *kind;
	unsigned int flags;
	enum result_format format;
	FILE *stream;
	bool has_written;

	/* private: */
	const char *path;
	bool append;
	struct output output;
	int error;
};

/* @inputs are as for output_open(). Until a result comes, no file changes. */
int listing_open(struct listing *listing, const struct options *options,
		 char *const inputs[]);

/* Frees the result. @columns are those of its CSV, or NULL if it has them. */
int listing_write(struct listing *listing, struct result *result,
		  const char *columns);

/* It does nothing to a listing that was not opened. */
int listing_close(struct listing *listing);

/* All three, for a subcommand that has one result at once. */
int listing_show(const struct options *options, struct result *result);

#endif
