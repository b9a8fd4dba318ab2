// SPDX-License-Identifier: LGPL-2.1-or-later
#include "cli/subcommand.h"

static int run_help(const struct options *options)
{
	const struct subcommand *subcommand;

	if (!*options->operands) {
		subcommand_list(stdout);
		return 0;
	}
	subcommand = subcommand_find(*options->operands);
	if (!subcommand)
		return -EINVAL;
	if (options->raw_dump)
		options_print_table(subcommand);
	else
		options_print_help(subcommand);
	return 0;
}

SUBCOMMAND(help, .summary = "show this list, or a subcommand's options",
	   .usage = "[SUBCOMMAND]",
	   .help = "List the subcommands, or the options of one.",
	   .operands = OPERANDS_WORDS, .run = run_help);
