/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stored results that a subcommand reads, which must all be of one kind. */
#ifndef TOOL_INPUTS_H
#define TOOL_INPUTS_H

enum input_kind {
	INPUT_RECORDING,
	INPUT_TRACE
};

struct input {
	char *path;
	int rank; /* or else its place among the inputs */
};

/* Start from zero. */
struct inputs {
	enum input_kind kind;
	struct input *all;
	unsigned int count;
};

/* "a recording" and the like. */
const char *input_kind_name(enum input_kind kind);

/* "-" is standard input. Says why if it fails. */
int inputs_add(struct inputs *inputs, const char *path);
void inputs_free(struct inputs *inputs);

#endif
