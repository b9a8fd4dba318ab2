// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 *	sum	= product { ("+" | "-") product }
 *	product	= factor { ("*" | "/") factor }
 *	factor	= number | name | "{" event "}" | "(" sum ")" | "-" factor
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/number.h"
#include "lib/util/text.h"
#include "internal.h"

#define MAX_DEPTH 32

struct parser {
	struct perfctr_metric *metric;
	const char *next;
	unsigned int depth;
};

static int parse_sum(struct parser *parser);
static int parse_factor(struct parser *parser);

static char peek(struct parser *parser)
{
	parser->next = text_skip_spaces(parser->next);
	return *parser->next;
}

static int expected(struct parser *parser, const char *what)
{
	const struct perfctr_metric_info *info = &parser->metric->info;

	if (!peek(parser))
		return error_explain(
			EINVAL, "metric %s: expected %s at the end of '%s'",
			info->name, what, info->expression);
	return error_explain(EINVAL, "metric %s: expected %s at '%s'",
			     info->name, what, parser->next);
}

static int too_complex(struct parser *parser)
{
	return error_explain(
		EINVAL,
		"metric %s: the limits are %d terms and operators, nested %d deep; shorten it",
		parser->metric->info.name, METRIC_MAX_STEPS, MAX_DEPTH);
}

static int emit(struct parser *parser, enum step_kind kind, double number)
{
	struct perfctr_metric *metric = parser->metric;

	if (metric->nr_steps == METRIC_MAX_STEPS)
		return too_complex(parser);
	metric->steps[metric->nr_steps++] =
		(struct step){ .kind = kind, .position = -1, .number = number };
	return 0;
}

static int emit_name(struct parser *parser, const char *start, size_t length)
{
	struct perfctr_metric *metric = parser->metric;
	const struct perfctr_metric_info *builtin;
	char *name = strndup(start, length);
	int result;

	if (!name)
		return error_explain(ENOMEM, "metric %s: out of memory",
				     metric->info.name);
	builtin = metric_find_builtin(name);
	if (builtin) {
		result = parse_sum(&(struct parser){
			metric, builtin->expression, parser->depth });
	} else if (text_equal(name, "seconds")) {
		result = emit(parser, STEP_SECONDS, 0);
	} else {
		result = emit(parser, STEP_EVENT, 1);
		if (!result) {
			metric->steps[metric->nr_steps - 1].event = name;
			return 0;
		}
	}
	free(name);
	return result;
}

static int parse_name(struct parser *parser)
{
	const char *start = parser->next, *end = start;

	while (isalnum((unsigned char)*end) || (*end && strchr("_.:", *end)) ||
	       (*end == '-' && isalnum((unsigned char)end[1])))
		end++;
	parser->next = end;
	return emit_name(parser, start, end - start);
}

static int parse_braces(struct parser *parser)
{
	const char *start = parser->next + 1;

	parser->next = strchrnul(start, '}');
	if (!*parser->next)
		return expected(parser, "'}'");
	return emit_name(parser, start, parser->next++ - start);
}

static int parse_number(struct parser *parser)
{
	char *end;
	double number = number_parse(parser->next, &end);

	if (end == parser->next || !isfinite(number))
		return expected(parser, "a finite number");
	parser->next = end;
	return emit(parser, STEP_NUMBER, number);
}

static int parse_negation(struct parser *parser)
{
	int error = emit(parser, STEP_NUMBER, 0);

	if (!error)
		error = parse_factor(parser);
	return error ? error : emit(parser, STEP_SUBTRACT, 0);
}

static int parse_parentheses(struct parser *parser)
{
	int error = parse_sum(parser);

	if (error)
		return error;
	if (peek(parser) != ')')
		return expected(parser, "')'");
	parser->next++;
	return 0;
}

static int parse_factor(struct parser *parser)
{
	unsigned char first = peek(parser);
	int result;

	if (isdigit(first) || first == '.')
		return parse_number(parser);
	if (isalpha(first) || first == '_')
		return parse_name(parser);
	if (first == '{')
		return parse_braces(parser);
	if (first != '(' && first != '-')
		return expected(parser, "a number, an event or '('");
	if (++parser->depth > MAX_DEPTH)
		return too_complex(parser);
	parser->next++;
	result = first == '-' ? parse_negation(parser) :
				parse_parentheses(parser);
	parser->depth--;
	return result;
}

static int parse_chain(struct parser *parser, const char *operators,
		       int (*parse_operand)(struct parser *parser))
{
	int error = parse_operand(parser);

	while (!error && peek(parser) && strchr(operators, *parser->next)) {
		enum step_kind kind = *parser->next++;

		error = parse_operand(parser);
		if (!error)
			error = emit(parser, kind, 0);
	}
	return error;
}

static int parse_product(struct parser *parser)
{
	return parse_chain(parser, "*/", parse_factor);
}

static int parse_sum(struct parser *parser)
{
	return parse_chain(parser, "+-", parse_product);
}

int metric_compile(struct perfctr_metric *metric)
{
	struct parser parser = { metric, metric->info.expression, 0 };
	int error = parse_sum(&parser);

	if (error)
		return error;
	return peek(&parser) ? expected(&parser, "one of + - * /") : 0;
}
