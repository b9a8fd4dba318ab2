// SPDX-License-Identifier: LGPL-2.1-or-later
/* The steps of a formula: building, running and printing them. */
#include <math.h>
#include <stdlib.h>

#include "expression.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

static int fail_memory(void)
{
	return error_explain(ENOMEM, "out of memory");
}

static int append(struct program *program, struct step step)
{
	unsigned int count = program->nr_steps;

	if (count == PROGRAM_MAX_STEPS)
		return error_explain(
			EINVAL,
			"the limit is %d terms and operators, with those of the metrics that it names; shorten it",
			PROGRAM_MAX_STEPS);
	/* The room doubles at each power of two. */
	if (!(count & (count - 1))) {
		struct step *steps = reallocarray(
			program->steps, count ? 2 * count : 1, sizeof(step));

		if (!steps)
			return fail_memory();
		program->steps = steps;
	}
	step.position = -1;
	program->steps[count] = step;
	return program->nr_steps++;
}

int program_add_number(struct program *program, double number)
{
	return append(program, (struct step){ .kind = STEP_NUMBER,
					      .operands = { -1, -1, -1 },
					      .number = number });
}

int program_add_event(struct program *program, const char *name)
{
	int index;

	for (unsigned int i = 0; i < program->nr_steps; i++)
		if (program->steps[i].event &&
		    text_equal(program->steps[i].event, name))
			return i;
	index = program_add_number(program, 1);
	if (index < 0)
		return index;
	program->steps[index].kind = STEP_EVENT;
	program->steps[index].event = strdup(name);
	return program->steps[index].event ? index : fail_memory();
}

/* NaN is a value that is not known, so true or unknown is true. */
static double apply_logic(int kind, double left, double right)
{
	if (kind == '|' && (fabs(left) > 0 || fabs(right) > 0))
		return 1;
	if (kind == '&' && (left == 0 || right == 0))
		return 0;
	if (isnan(left + right))
		return NAN;
	return kind == '^' ? !left != !right : kind == '&';
}

static double apply_arithmetic(int kind, double left, double right)
{
	switch (kind) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '/':
		return right ? left / right : NAN;
	case '%':
		return fmod(trunc(left), trunc(right));
	case '<':
		return left < right;
	case '>':
		return left > right;
	case STEP_MIN:
		return fmin(left, right);
	case STEP_MAX:
		return fmax(left, right);
	default:
		return right ? left / right : 0;
	}
}

/* NaN spreads, whereas dividing by an infinity would give a number again. */
static double apply(int kind, double left, double right)
{
	double result;

	if (kind == '|' || kind == '&' || kind == '^')
		return apply_logic(kind, left, right);
	if (isnan(left) || isnan(right))
		return NAN;
	result = apply_arithmetic(kind, left, right);
	return isfinite(result) ? result : NAN;
}

static bool is_constant(const struct program *program, int step)
{
	return step >= 0 && program->steps[step].kind == STEP_NUMBER;
}

int program_add(struct program *program, int kind, int first, int second,
		int third)
{
	const struct step *steps = program->steps;

	if (kind == STEP_IF && is_constant(program, first) &&
	    !isnan(steps[first].number))
		return steps[first].number ? second : third;
	if (kind != STEP_IF && is_constant(program, first) &&
	    is_constant(program, second))
		return program_add_number(program,
					  apply(kind, steps[first].number,
						steps[second].number));
	return append(program,
		      (struct step){ .kind = kind,
				     .operands = { first, second, third } });
}

#define for_each_operand(operand, step)       \
	for (int *operand = (step)->operands; \
	     operand < (step)->operands + 3 && *operand >= 0; operand++)

void program_finish(struct program *program, int result)
{
	int places[program->nr_steps], count = 0;
	struct step *steps = program->steps;

	memset(places, 0, sizeof(places));
	places[result] = 1;
	for (int i = result; i >= 0; i--)
		for_each_operand(operand, &steps[i])
			places[*operand] |= places[i];
	for (unsigned int i = 0; i < program->nr_steps; i++) {
		if (!places[i]) {
			free(steps[i].event);
			continue;
		}
		for_each_operand(operand, &steps[i]) *operand =
			places[*operand];
		places[i] = count;
		steps[count++] = steps[i];
	}
	program->nr_steps = count;
}

void program_free(struct program *program)
{
	while (program->nr_steps)
		free(program->steps[--program->nr_steps].event);
	free(program->steps);
	program->steps = NULL;
}

static double event_value(const struct step *step,
			  const struct perfctr_count *counts,
			  unsigned int *status)
{
	const struct perfctr_count *count;
	uint64_t estimate;

	if (step->position < 0) {
		*status |= PERFCTR_METRIC_NOT_COUNTED;
		return NAN;
	}
	count = &counts[step->position];
	estimate = perfctr_count_estimate(count);
	*status |= count->status;
	if (estimate != PERFCTR_NO_VALUE &&
	    !(count->status & PERFCTR_METRIC_NOT_COUNTED))
		return estimate * step->number;
	if (!(count->status & PERFCTR_STATUS_LOST))
		*status |= PERFCTR_METRIC_NOT_COUNTED;
	return NAN;
}

double program_run(const struct program *program,
		   const struct perfctr_count *counts, double seconds,
		   double self, unsigned int *status)
{
	double values[program->nr_steps + 1], value = NAN;

	for (unsigned int i = 0; i < program->nr_steps; values[i++] = value) {
		const struct step *step = &program->steps[i];
		const int *of = step->operands;

		switch (step->kind) {
		case STEP_NUMBER:
			value = step->number;
			break;
		case STEP_SECONDS:
			value = seconds;
			break;
		case STEP_SELF:
			value = self;
			break;
		case STEP_EVENT:
			value = event_value(step, counts, status);
			break;
		case STEP_ESTIMATE:
			*status |= PERFCTR_METRIC_ESTIMATE;
			value = values[of[0]];
			break;
		case STEP_IF:
			value = isnan(values[of[0]]) ?
					NAN :
					values[of[values[of[0]] ? 1 : 2]];
			break;
		default:
			value = apply(step->kind, values[of[0]], values[of[1]]);
		}
	}
	return value;
}

struct printer {
	const struct step *steps;
	const char *const *names;
	FILE *out;
	/* Shared steps are written at each use, which could take for ever. */
	unsigned int nr_printed;
};

/* Each digit in @form is an operand. */
static const char *form_of(int kind, char form[8])
{
	switch (kind) {
	case STEP_SECONDS:
		return "seconds";
	case STEP_MIN:
		return "min(0, 1)";
	case STEP_MAX:
		return "max(0, 1)";
	case STEP_RATIO:
		return "d_ratio(0, 1)";
	case STEP_ESTIMATE:
		return "estimate(0)";
	case STEP_IF:
		return "(1 if 0 else 2)";
	}
	sprintf(form, "(0 %c 1)", kind);
	return form;
}

static void print_step(struct printer *printer, int index, int outer_kind)
{
	const struct step *step = &printer->steps[index];
	const char *form;
	char buffer[8];

	if (++printer->nr_printed > PROGRAM_MAX_STEPS)
		return;
	if (step->kind == STEP_EVENT) {
		fprintf(printer->out, "{%s}", printer->names[step->position]);
		return;
	}
	if (step->kind == STEP_NUMBER) {
		fprintf(printer->out, isnan(step->number) ? "(0 / 0)" : "%.17g",
			step->number);
		return;
	}
	form = form_of(step->kind, buffer);
	/* A long sum needs no parentheses, and could not have so many. */
	if (step->kind == '+' && outer_kind == '+')
		form = "0 + 1";
	for (; *form; form++)
		if (*form >= '0' && *form <= '2')
			print_step(printer, step->operands[*form - '0'],
				   step->kind);
		else
			fputc(*form, printer->out);
}

void program_print(const struct program *program, const char *const *names,
		   FILE *out)
{
	locale_t previous = number_enter_c_locale();

	print_step(&(struct printer){ program->steps, names, out, 0 },
		   program->nr_steps - 1, 0);
	number_leave_c_locale(previous);
}
