/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every subcommand of perfctr needs. */
#ifndef TOOL_SUBCOMMAND_H
#define TOOL_SUBCOMMAND_H

#include <stdio.h>

/* The exit status for a wrong command line. Other failures give 1. */
#define EXIT_USAGE 2

struct subcommand {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
};

/*
 * Registers "perfctr NAME". @function gets the arguments from NAME on, with
 * argv[0] set so that getopt's messages read well, and returns the exit status.
 * The locale is "C".
 */
#define SUBCOMMAND(name, summary, function)                             \
	static const struct subcommand *const subcommand_##name         \
		__attribute__((used, section("perfctr_subcommands"))) = \
			&(const struct subcommand)                      \
	{                                                               \
#name, summary, function                                \
	}

/*
 * Prints "perfctr: " and one line on standard error, with a question mark for
 * each control character. Returns 1.
 */
int fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, with perfctr_error_message(). */
int fail_library(void);

/* The same, with a pointer to --help. @format may be NULL. Returns 2. */
int fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a warning in the same way. */
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints news that is neither. */
void tell_user(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns an option's decimal value, or exits with EXIT_USAGE and says why. */
unsigned long long option_number(const char *option, const char *text,
				 unsigned long long least,
				 unsigned long long most);

/* Likewise, its position in @choices, which end with NULL. Case is ignored. */
unsigned int option_choice(const char *option, const char *text,
			   const char *const *choices);

#endif
