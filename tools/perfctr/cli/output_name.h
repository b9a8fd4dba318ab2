/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The name that -o stands for, which in a parallel job differs from rank to rank. */
#ifndef TOOL_CLI_OUTPUT_NAME_H
#define TOOL_CLI_OUTPUT_NAME_H

#include "options.h"

/* For a subcommand that measures. Replaces options->output, and changes no file. */
int output_name_choose(struct options *options,
		       const struct subcommand *subcommand);

/* Call it just before opening that: it makes the directories. */
int output_name_prepare(const struct options *options);

/* The rank that a file of a job's directory is named for, or -1. */
int output_name_rank(const char *name);

#endif
