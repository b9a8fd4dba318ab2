/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stored results that a subcommand reads, which must all be of one kind. */
#ifndef TOOL_INPUTS_H
#define TOOL_INPUTS_H

#include "lib/util/ranks.h"

#define INPUT_MAX_COUNTS_MB 64

enum input_kind {
	INPUT_RECORDING,
	INPUT_TRACE,
	INPUT_COUNTS /* JSON, from perfctr stat or <perfctr/bench.h> */
};

/* Start from zero. */
struct inputs {
	enum input_kind kind;
	char **paths;
	int *ranks; /* by a part's name, or else its place among the inputs */
	unsigned int count;
	const char *job; /* a job's directory, if one was named */
};

/* "a recording" and the like. */
const char *input_kind_name(enum input_kind kind);

/* "-" is standard input, and a job's directory stands for its parts. Says why if it fails. */
int inputs_add(struct inputs *inputs, const char *path);
/* The same for each of @paths, which end with NULL. */
int inputs_add_all(struct inputs *inputs, char *const *paths);
void inputs_free(struct inputs *inputs);

/* Once they have been read: fails if a job's directory lacks a rank. */
int inputs_check_ranks(const struct inputs *inputs, const struct ranks *ranks);

#endif
