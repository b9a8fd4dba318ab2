/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * To add a subcommand, write a file in cmd/ that ends with SUBCOMMAND(), add its
 * name to the rows of option_table.c that it takes, and write its manual.
 */
#ifndef TOOL_CLI_SUBCOMMAND_H
#define TOOL_CLI_SUBCOMMAND_H

#include "message.h"
#include "options.h"

/* What the words that are not options stand for. */
enum operands {
	OPERANDS_NONE,
	OPERANDS_COMMAND, /* the first of them ends the options */
	OPERANDS_INPUT, /* as after -i */
	OPERANDS_WORDS,
};

/**
 * struct subcommand - "perfctr NAME"
 * @name: set by SUBCOMMAND()
 * @summary: for the list of subcommands
 * @usage: the operands in --help, with a line for each form
 * @help: what --help says before the options, then \v, then what it says after
 * @operands: see above
 * @formats: for --format, ending with NULL; the first is the default. NULL means
 *	those of enum result_format.
 * @part_ending: if it measures, so that -o takes patterns: that of a rank's file
 * @run: returns an exit status, or a negative errno. The locale is "C".
 */
struct subcommand {
	const char *name;
	const char *summary;
	const char *usage;
	const char *help;
	enum operands operands;
	const char *const *formats;
	const char *part_ending;
	int (*run)(const struct options *options);
};

/* clang-format off */
#define SUBCOMMAND(title, ...)						\
	static const struct subcommand *const registered_##title	\
		__attribute__((used, section("perfctr_subcommands"))) =	\
		&(const struct subcommand){ .name = #title, __VA_ARGS__ }
/* clang-format on */

/* The linker gathers them. */
extern const struct subcommand *const __start_perfctr_subcommands[];
extern const struct subcommand *const __stop_perfctr_subcommands[];

/* Returns NULL, having said what may have been meant, if there is none. */
const struct subcommand *subcommand_find(const char *name);

/* Lists them with their summaries. */
void subcommand_list(FILE *out);

#endif
