/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files that parse options share. */
#ifndef TOOL_CLI_OPTION_TABLE_H
#define TOOL_CLI_OPTION_TABLE_H

#include "subcommand.h"

/* An option as it was typed. @text is its value, or NULL. */
struct option_use {
	const struct subcommand *subcommand;
	const struct option_row *row;
	const char *name;
	const char *text;
};

/* Stores the value in a field of struct options. */
typedef int option_take_fn(const struct option_use *use, void *field);

/**
 * struct option_row - one option, for every subcommand that has it
 * @name: the long spelling, or NULL. Any unique beginning of it is accepted.
 * @letter: the short spelling, or 0
 * @value: what --help calls its value, or NULL if it takes none
 * @subcommands: their names, with spaces between; NULL for all
 * @help: for --help
 * @take: the type
 * @field: its offset in struct options
 * @combines: it may be given again; otherwise a second value is refused
 * @least: the smallest number
 * @most: the largest
 * @implied: the value that an option without @value stands for
 * @choices: values for completion to offer
 * @optional: the value may be left out. If it is the next word, it begins with
 *	one of these; or, with none, it is neither an option nor a file.
 */
struct option_row {
	const char *name;
	char letter;
	const char *value;
	const char *subcommands;
	const char *help;
	option_take_fn *take;
	size_t field;
	bool combines;
	uint64_t least, most;
	const char *implied;
	const char *choices;
	const char *optional;
};

extern const struct option_row option_table[];
extern const unsigned int option_table_size;

option_take_fn take_flag, take_text, take_list, take_ids, take_count,
	take_frequency, take_kilobytes, take_milliseconds, take_seconds,
	take_percent, take_format, take_call_graph, take_input;

/* Says what the option takes in place of its value. Returns -EINVAL. */
int option_refuse(const struct option_use *use, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Stores @text in lower case, if it is a single short word. */
bool option_scan_word(const char *text, char word[16]);

/* Is @word one of @words, which have spaces between them? */
bool has_word(const char *words, const char *word);

const char *const *formats_of(const struct subcommand *subcommand);

/* Like "text, csv or json". The next call overwrites it. */
const char *formats_in_words(const struct subcommand *subcommand);

/* Chooses the format by the ending of the output's name. */
int format_by_ending(const struct subcommand *subcommand, const char *path,
		     int *format);

/* What to type in place of one of perf's options or subcommands, or NULL. */
const char *perf_advice(const char *subcommand, const char *word);

/* Says what is wrong with the word that argp has refused. */
int option_explain(const struct subcommand *subcommand, const char *word);

static inline bool option_is_for(const struct option_row *row,
				 const struct subcommand *subcommand)
{
	return !row->subcommands ||
	       has_word(row->subcommands, subcommand->name);
}

#endif
