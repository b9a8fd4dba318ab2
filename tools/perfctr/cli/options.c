// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives argp the rows of the table that a subcommand has. */
#include <argp.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/util/text.h"
#include "option_table.h"
#include "output_name.h"

/* argp's key for an option that has no letter is this plus its row. */
#define FIRST_LONG_KEY 256

struct parser {
	const struct subcommand *subcommand;
	struct options *options;
	const char **values; /* by row: what it was given so far */
	unsigned int nr_operands;
	int word; /* the one that argp is reading */
	int error;
};

bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') &&
		    (!at[length] || at[length] == ' '))
			return true;
	return false;
}

/* @entries has room for the whole table, and one more. */
static void fill_entries(struct argp_option *entries,
			 const struct subcommand *subcommand)
{
	for (unsigned int i = 0; i < option_table_size; i++) {
		const struct option_row *row = &option_table[i];

		if (option_is_for(row, subcommand))
			*entries++ = (struct argp_option){
				.name = row->name,
				.key = row->letter ?: FIRST_LONG_KEY + (int)i,
				.arg = row->value,
				.flags = row->optional ? OPTION_ARG_OPTIONAL :
							 0,
				.doc = row->help,
				.group = i + 1,
			};
	}
	*entries = (struct argp_option){};
}

static const struct option_row *row_of(const struct parser *parser, int key)
{
	const struct option_row *row = option_table;

	for (int i = 0; row < option_table + option_table_size; row++, i++)
		if (key == (row->letter ?: FIRST_LONG_KEY + i) &&
		    option_is_for(row, parser->subcommand))
			return row;
	return NULL;
}

static int take_operand(struct parser *parser, struct argp_state *state)
{
	struct options *options = parser->options;
	char *word = state->argv[state->next - 1];

	switch (parser->subcommand->operands) {
	case OPERANDS_NONE:
		return fail_usage("unexpected argument '%s'", word);
	case OPERANDS_INPUT:
		return take_input(&(struct option_use){ .text = word },
				  &options->inputs);
	case OPERANDS_WORDS:
		options->operands[parser->nr_operands++] = word;
		break;
	case OPERANDS_COMMAND:
		memcpy(options->operands, &state->argv[state->next - 1],
		       (state->argc - state->next + 1) * sizeof(word));
		state->next = state->argc;
	}
	return 0;
}

static int check_repeat(struct parser *parser, const struct option_use *use)
{
	for (unsigned int i = 0; i < option_table_size; i++)
		if (parser->values[i] &&
		    option_table[i].field == use->row->field &&
		    strcmp(parser->values[i], use->text))
			return fail_usage(
				"%s is given both '%s' and '%s'; choose one",
				use->name, parser->values[i], use->text);
	parser->values[use->row - option_table] = use->text;
	return 0;
}

/* getopt takes an optional value only after "=", and perf also as a word. */
static const char *optional_value(const struct option_row *row,
				  struct argp_state *state)
{
	const char *next = state->argv[state->next];
	char start[16];

	if (!*row->optional && (!next || *next == '-' || !access(next, F_OK)))
		return "";
	if (!*row->optional)
		return state->argv[state->next++];
	if (!next || sscanf(next, "%15[^,]", start) != 1 ||
	    strchr(start, ' ') || !has_word(row->optional, start))
		return NULL;
	state->next++;
	return next;
}

static int take_option(struct parser *parser, const struct option_row *row,
		       const char *text, struct argp_state *state)
{
	char name[32] = { '-', row->letter };
	struct option_use use = { parser->subcommand, row, name,
				  text ?: row->implied };

	if (state->argv[parser->word][1] == '-')
		snprintf(name, sizeof(name), "--%s", row->name);
	if (!text && row->optional)
		use.text = optional_value(row, state);
	if (text && !*text_skip_spaces(text))
		return fail_usage("the value of %s is empty", name);
	if (!row->combines && check_repeat(parser, &use))
		return -EINVAL;
	return row->take(&use, (char *)parser->options + row->field);
}

static error_t take_key(int key, char *text, struct argp_state *state)
{
	struct parser *parser = state->input;
	const struct option_row *row = row_of(parser, key);

	if (row)
		parser->error = take_option(parser, row, text, state);
	else if (key == ARGP_KEY_ARG)
		parser->error = take_operand(parser, state);
	else
		return ARGP_ERR_UNKNOWN;
	parser->word = state->next;
	return parser->options->help ? ECANCELED : -parser->error;
}

int options_parse(struct options *options, const struct subcommand *subcommand,
		  int argc, char **argv)
{
	struct argp_option entries[option_table_size + 1];
	const char *values[option_table_size];
	const struct argp argp = { .options = entries, .parser = take_key };
	struct parser parser = { subcommand, options, values, .word = 1 };

	*options = (struct options){
		.operands = allocated(calloc(argc, sizeof(*argv))),
		.inputs = allocated(calloc(argc + 2, sizeof(*argv))),
		.format = -1,
		.warmup = NOT_GIVEN,
		.percent_limit = NAN,
	};
	memset(values, 0, sizeof(values));
	fill_entries(entries, subcommand);
	if (argp_parse(&argp, argc, argv, ARGP_IN_ORDER | ARGP_SILENT, NULL,
		       &parser) &&
	    !options->help)
		return parser.error ?
			       parser.error :
			       option_explain(subcommand, argv[parser.word]);
	if (subcommand->part_ending && !options->help &&
	    output_name_choose(options, subcommand))
		return -EINVAL;
	if (options->format >= 0 || options->help || !row_of(&parser, 'f'))
		return 0;
	return format_by_ending(subcommand, options->output, &options->format);
}

void options_free(struct options *options)
{
	for (unsigned int i = 0; i < option_table_size; i++) {
		char **list = (void *)options + option_table[i].field;

		if (option_table[i].take == take_list) {
			free(*list);
			*list = NULL;
		}
	}
	free(options->operands);
	free(options->inputs);
}

void options_print_help(const struct subcommand *subcommand)
{
	struct argp_option entries[option_table_size + 1];
	const struct argp argp = {
		.options = entries,
		.args_doc = subcommand->usage,
		.doc = subcommand->help,
	};
	char title[32], formats[256];

	snprintf(title, sizeof(title), "perfctr %s", subcommand->name);
	fill_entries(entries, subcommand);
	for (struct argp_option *entry = entries; entry->key; entry++) {
		if (entry->key != 'f')
			continue;
		snprintf(formats, sizeof(formats), "%s; %s",
			 formats_in_words(subcommand), entry->doc);
		entry->doc = formats;
	}
	argp_help(&argp, stdout,
		  ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC,
		  title);
}

static void print_values(const struct subcommand *subcommand,
			 const struct option_row *row)
{
	if (row->value && !row->optional)
		printf(" %s %s", row->value, row->choices ?: "");
	if (row->value && row->take == take_format)
		for (const char *const *name = formats_of(subcommand); *name;)
			printf(" %s", *name++);
	putchar('\n');
}

void options_print_table(const struct subcommand *subcommand)
{
	static const char *const operands[] = {
		[OPERANDS_NONE] = "NONE",
		[OPERANDS_COMMAND] = "COMMAND",
		[OPERANDS_INPUT] = "FILE",
		[OPERANDS_WORDS] = "FILE",
	};

	printf("operands %s\n", operands[subcommand->operands]);
	for (unsigned int i = 0; i < option_table_size; i++) {
		const struct option_row *row = &option_table[i];

		if (!option_is_for(row, subcommand))
			continue;
		if (row->letter) {
			printf("-%c", row->letter);
			print_values(subcommand, row);
		}
		if (row->name) {
			printf("--%s", row->name);
			print_values(subcommand, row);
		}
	}
}
