// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf's grammar for metrics, with braces around names as well.
 *
 *	choice	= binary [ "if" binary "else" choice ]
 *	binary	= factor { operator factor }
 *	factor	= number | name | "{" name "}" | "#" name | "-" factor |
 *		  "(" choice ")" | function "(" choice [ "," choice ] ")" |
 *		  question "(" name ")"
 */
#include "expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "lib/perfctr/event_syntax.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

#define MAX_DEPTH 32

/* From the loosest to the tightest. */
static const char *const operators[] = {
	"|", "^", "&", "<>", "+-", "*/%", NULL
};

static const struct function {
	const char *name;
	int kind;
	unsigned int nr_operands; /* 0 for a question about a word */
} functions[] = {
	{ "min", STEP_MIN, 2 },
	{ "max", STEP_MAX, 2 },
	{ "d_ratio", STEP_RATIO, 2 },
	{ "estimate", STEP_ESTIMATE, 1 },
	{ "has_event", WORD_HAS_EVENT, 0 },
	{ "source_count", WORD_SOURCE_COUNT, 0 },
	{ "strcmp_cpuid_str", WORD_STRCMP_CPUID_STR, 0 },
	{},
};

struct parser {
	struct vocabulary *vocabulary;
	struct program *program;
	const char *text, *next;
	unsigned int depth;
};

static int parse_choice(struct parser *parser);
static int parse_factor(struct parser *parser);

static unsigned char peek(struct parser *parser)
{
	parser->next = text_skip_spaces(parser->next);
	return *parser->next;
}

static int expected(struct parser *parser, const char *what)
{
	if (!peek(parser))
		return error_explain(EINVAL,
				     "expected %s at the end of '%.200s'", what,
				     parser->text);
	return error_explain(EINVAL, "expected %s at '%.200s'", what,
			     parser->next);
}

static bool is_in_name(unsigned char letter)
{
	return isalnum(letter) || (letter && strchr("_.:@\\", letter));
}

/* Takes a word or a sign if it comes next. */
static bool accept(struct parser *parser, const char *token)
{
	size_t length = strlen(token);

	if (!peek(parser) || strncmp(parser->next, token, length) ||
	    (isalpha(*token) && is_in_name(parser->next[length])))
		return false;
	parser->next += length;
	return true;
}

/* perf writes pmu@a\,b\=1@ for pmu/a,b=1/. Returns the end of the name. */
static const char *copy_name(const char *text, bool has_hyphens,
			     char name[EVENT_NAME_SIZE])
{
	size_t length = 0;

	for (; is_in_name(*text) ||
	       (has_hyphens && *text == '-' && isalnum((unsigned char)text[1]));
	     text++) {
		text += *text == '\\' && text[1];
		if (length == EVENT_NAME_SIZE - 1)
			return NULL;
		name[length++] = *text == '@' ? '/' : *text;
	}
	name[length] = '\0';
	return text;
}

static int fail_length(void)
{
	return error_explain(EINVAL,
			     "a name is longer than %d characters; shorten it",
			     EVENT_NAME_SIZE - 1);
}

static int take_braced(struct parser *parser, char name[EVENT_NAME_SIZE])
{
	const char *start = text_skip_spaces(parser->next + 1);

	parser->next = strchrnul(start, '}');
	if (!*parser->next)
		return expected(parser, "'}'");
	if (parser->next - start >= EVENT_NAME_SIZE)
		return fail_length();
	sprintf(name, "%.*s", (int)(parser->next++ - start), start);
	text_trim(name);
	return 0;
}

static int take_name(struct parser *parser, char name[EVENT_NAME_SIZE])
{
	struct vocabulary *vocabulary = parser->vocabulary;
	const char *end;

	if (peek(parser) == '{')
		return take_braced(parser, name);
	end = copy_name(parser->next, true, name);
	if (end && vocabulary->is_name && strchr(name, '-') &&
	    !vocabulary->is_name(vocabulary, name))
		end = copy_name(parser->next, false, name);
	if (!end)
		return fail_length();
	if (end == parser->next)
		return expected(parser, "a name");
	parser->next = end;
	return 0;
}

static int parse_word(struct parser *parser, enum word_kind kind)
{
	char name[EVENT_NAME_SIZE];
	int error = take_name(parser, name);

	return error ? error :
		       parser->vocabulary->add_word(parser->vocabulary, kind,
						    name);
}

static int parse_arguments(struct parser *parser,
			   const struct function *function)
{
	int first, second = -1;

	if (!function->nr_operands)
		return parse_word(parser, function->kind);
	first = parse_choice(parser);
	if (first < 0)
		return first;
	if (function->nr_operands > 1) {
		second = accept(parser, ",") ? parse_choice(parser) :
					       expected(parser, "','");
		if (second < 0)
			return second;
	}
	return program_add(parser->program, function->kind, first, second, -1);
}

static int close_parentheses(struct parser *parser, int step)
{
	return step < 0 || accept(parser, ")") ? step : expected(parser, "')'");
}

/* A function's name without parentheses is a name like any other. */
static int parse_call_or_name(struct parser *parser)
{
	const char *start = parser->next;

	for (const struct function *each = functions; each->name; each++) {
		if (accept(parser, each->name) && accept(parser, "("))
			return close_parentheses(parser,
						 parse_arguments(parser, each));
		parser->next = start;
	}
	return parse_word(parser, WORD_NAME);
}

static int parse_number(struct parser *parser)
{
	char *end;
	double number = number_parse(parser->next, &end);

	if (end == parser->next || !isfinite(number))
		return expected(parser, "a finite number");
	parser->next = end;
	return program_add_number(parser->program, number);
}

static int nest(struct parser *parser, int (*parse)(struct parser *parser))
{
	int step;

	if (++parser->depth > MAX_DEPTH)
		return error_explain(
			EINVAL,
			"the limit is to be nested %d deep; simplify it",
			MAX_DEPTH);
	step = parse(parser);
	parser->depth--;
	return step;
}

static int parse_negation(struct parser *parser)
{
	int operand, zero = program_add_number(parser->program, 0);

	operand = zero < 0 ? zero : nest(parser, parse_factor);
	return operand < 0 ?
		       operand :
		       program_add(parser->program, '-', zero, operand, -1);
}

static int parse_factor(struct parser *parser)
{
	unsigned char first = peek(parser);

	if (isdigit(first) || first == '.')
		return parse_number(parser);
	if (isalpha(first) || first == '_')
		return nest(parser, parse_call_or_name);
	if (first == '{')
		return parse_word(parser, WORD_BRACED);
	if (accept(parser, "#"))
		return parse_word(parser, WORD_CONSTANT);
	if (accept(parser, "-"))
		return parse_negation(parser);
	if (accept(parser, "("))
		return close_parentheses(parser, nest(parser, parse_choice));
	return expected(parser, "a number, an event or '('");
}

static int parse_binary(struct parser *parser, const char *const *level)
{
	int left, right;

	if (!*level)
		return parse_factor(parser);
	left = parse_binary(parser, level + 1);
	while (left >= 0 && peek(parser) && strchr(*level, *parser->next)) {
		int kind = *parser->next++;

		right = parse_binary(parser, level + 1);
		if (right < 0)
			return right;
		left = program_add(parser->program, kind, left, right, -1);
	}
	return left;
}

static int parse_choice(struct parser *parser)
{
	int condition, otherwise, value = parse_binary(parser, operators);

	if (value < 0 || !accept(parser, "if"))
		return value;
	condition = parse_binary(parser, operators);
	if (condition < 0)
		return condition;
	if (!accept(parser, "else"))
		return expected(parser, "'else'");
	otherwise = nest(parser, parse_choice);
	if (otherwise < 0)
		return otherwise;
	return program_add(parser->program, STEP_IF, condition, value,
			   otherwise);
}

int expression_parse(const char *text, struct vocabulary *vocabulary)
{
	struct parser parser = { vocabulary, vocabulary->program, text, text,
				 0 };
	int step = parse_choice(&parser);

	return step < 0 || !peek(&parser) ?
		       step :
		       expected(&parser, "an operator such as + - * /");
}

static int add_any_word(struct vocabulary *vocabulary, enum word_kind kind,
			const char *word)
{
	(void)kind, (void)word;
	return program_add_number(vocabulary->program, 1);
}

int expression_check(const char *text)
{
	struct program program = {};
	int step = expression_parse(
		text, &(struct vocabulary){ &program, add_any_word, NULL });

	program_free(&program);
	return step < 0 ? step : 0;
}
