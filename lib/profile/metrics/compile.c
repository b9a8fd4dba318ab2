// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives the words of a formula their meaning on this machine. */
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>

#include "../events/list.h"
#include "internal.h"
#include "lib/util/pair_table.h"
#include "lib/util/pattern.h"
#include "lib/util/text.h"

#define MAX_REFERENCE_DEPTH 32

struct compiler {
	struct program *program;
	const struct metric_scope *scope;
	/* The step of each formula that has been named, by its text and core type. */
	struct pair_table known;
	/* The metric whose threshold this is, or NULL. */
	const struct definition *self;
	bool has_named_place;
};

/* One formula that is being read. */
struct formula {
	struct vocabulary vocabulary;
	struct compiler *compiler;
	const struct formula *outer;
	unsigned int depth;
	const char *name, *text;
	const char *core_type;
	const struct definition *definition;
	bool is_builtin;
};

static int add_word(struct vocabulary *vocabulary, enum word_kind kind,
		    const char *word);

static bool is_generic_event(const char *name)
{
	struct perfctr_set_event event;

	return !perfctr_event_parse(name, &event);
}

/* In perf's files a-b is a difference, and in ours it may be a name. */
static bool is_name_in_file(struct vocabulary *vocabulary, const char *word)
{
	(void)vocabulary;
	return is_generic_event(word) || metric_find_builtin(word) ||
	       catalog_find(DEFINES_METRIC, word) ||
	       catalog_find(DEFINES_EVENT, word);
}

static void print_chain(const struct formula *formula, const char *first,
			char *text, size_t size)
{
	size_t length;

	if (formula->text != first)
		print_chain(formula->outer, first, text, size);
	length = strlen(text);
	snprintf(text + length, size - length, "%s -> ", formula->name);
}

static int check_nesting(const struct formula *formula)
{
	const struct formula *outer = formula->outer;
	char chain[400] = "";

	while (outer && outer->text != formula->text)
		outer = outer->outer;
	if (outer) {
		print_chain(formula->outer, formula->text, chain,
			    sizeof(chain));
		return error_explain(
			EINVAL, "it is in a cycle, %s%s; take one of them out",
			chain, formula->name);
	}
	if (formula->depth > MAX_REFERENCE_DEPTH)
		return error_explain(
			EINVAL,
			"metrics name each other more than %d deep; write some of them out",
			MAX_REFERENCE_DEPTH);
	return 0;
}

/* A message names the innermost formula that is at fault. */
static int fail_in(const struct formula *formula, int error)
{
	const char *place = formula->definition ?
				    formula->definition->texts[TEXT_PLACE] :
				    "";

	if (formula->compiler->has_named_place)
		return error;
	formula->compiler->has_named_place = true;
	return error_explain(-error, "%s%smetric %s: %s", place,
			     *place ? ": " : "", formula->name,
			     perfctr_error_message());
}

static int add_formula(struct compiler *compiler, const struct formula *outer,
		       struct formula formula)
{
	uintptr_t key = (uintptr_t)formula.text, type;
	int *known, step;

	formula.compiler = compiler;
	formula.vocabulary = (struct vocabulary){ compiler->program, add_word,
						  formula.definition ?
							  is_name_in_file :
							  NULL };
	formula.outer = outer;
	if (outer) {
		formula.depth = outer->depth + 1;
		formula.core_type = formula.core_type ?: outer->core_type;
	}
	type = (uintptr_t)formula.core_type;
	known = pair_table_get(&compiler->known, key, type);
	if (known)
		return *known;
	step = check_nesting(&formula);
	if (!step)
		step = expression_parse(formula.text, &formula.vocabulary);
	if (step < 0)
		return fail_in(&formula, step);
	if (!outer)
		return step;
	known = pair_table_add(&compiler->known, key, type, sizeof(*known));
	if (!known)
		return error_explain(ENOMEM, "out of memory");
	return *known = step;
}

static struct formula formula_of_definition(const struct definition *definition)
{
	return (struct formula){
		.name = definition->texts[TEXT_NAME],
		.text = definition->texts[TEXT_EXPRESSION],
		.core_type = definition_core_type(definition),
		.definition = definition,
	};
}

static struct formula formula_of_builtin(const struct builtin_metric *builtin)
{
	return (struct formula){ .name = builtin->info.name,
				 .text = builtin->info.expression,
				 .is_builtin = true };
}

static struct formula formula_of(const struct perfctr_metric *metric)
{
	if (metric->definition)
		return formula_of_definition(metric->definition);
	if (metric->builtin)
		return formula_of_builtin(metric->builtin);
	return (struct formula){ .name = metric->info.name,
				 .text = metric->info.expression };
}

/*
 * Of the formula's own core type. One from its own source comes first, so that
 * a user's files cannot change what an installed metric means.
 */
static const struct definition *find_metric(const struct formula *formula,
					    const char *name, bool any_source)
{
	const struct definition *own = formula->definition;
	const struct definition *each = catalog_find(DEFINES_METRIC, name);

	for (; each; each = each->same_name) {
		const char *type = definition_core_type(each);

		if (each->texts[TEXT_EXPRESSION] == formula->text ||
		    (type && formula->core_type &&
		     !core_type_equal(type, formula->core_type)))
			continue;
		if (any_source || (own && each->rank == own->rank))
			return each;
	}
	return NULL;
}

static const struct perfctr_metric *find_sibling(const struct formula *formula,
						 const char *name)
{
	const struct metric_scope *scope = formula->compiler->scope;

	for (unsigned int i = 0; i < scope->nr_siblings; i++) {
		const struct perfctr_metric *each = scope->siblings[i];

		if (metric_is_users(each) &&
		    each->info.expression != formula->text &&
		    text_equal(each->info.name, name))
			return each;
	}
	return NULL;
}

static bool is_of_core(const char *name)
{
	const struct definition *event = catalog_find(DEFINES_EVENT, name);
	struct perfctr_set_event generic;

	if (!perfctr_event_parse(name, &generic))
		return generic.type == PERF_TYPE_HARDWARE ||
		       generic.type == PERF_TYPE_HW_CACHE;
	return event &&
	       (!event->texts[TEXT_PMU] || definition_core_type(event));
}

#define SPELLING_SIZE (2 * EVENT_NAME_SIZE)

/* Spells NAME:k and cpu/NAME/k for one core type, and NAME/terms/ for its PMU. */
static const char *spell(const struct formula *formula, const char *word,
			 char spelling[SPELLING_SIZE])
{
	int length = strcspn(word, ":/");
	const char *rest = word + length, *type = formula->core_type;

	sprintf(spelling, "%.*s", length, word);
	if (*rest == '/' && type && text_equal(spelling, "cpu"))
		sprintf(spelling, "%.60s%s", type, rest);
	else if (*rest == '/' && catalog_find(DEFINES_EVENT, spelling) &&
		 is_of_core(spelling))
		sprintf(spelling, "%.60s/%.*s,%s", type ?: "cpu", length, word,
			rest + 1);
	else if (*rest != '/' && type && is_of_core(spelling))
		sprintf(spelling, "%.60s/%.*s/%s", type, length, word, rest);
	else
		return word;
	return spelling;
}

struct sum {
	struct program *program;
	int step;
};

static int add_part(const char *name, void *data)
{
	struct sum *sum = data;
	int step = program_add_event(sum->program, name);

	if (step >= 0 && sum->step >= 0)
		step = program_add(sum->program, '+', sum->step, step, -1);
	sum->step = step;
	return step < 0 ? step : 0;
}

static int add_event(const struct formula *formula, const char *word)
{
	struct sum sum = { formula->compiler->program, -1 };
	char spelling[SPELLING_SIZE];
	int nr_parts;

	word = spell(formula, word, spelling);
	nr_parts = event_for_each_part(word, add_part, &sum);
	if (nr_parts < 0)
		return nr_parts;
	return nr_parts ? sum.step : program_add_event(sum.program, word);
}

static int add_defined(const struct formula *formula,
		       const struct definition *definition)
{
	struct compiler *compiler = formula->compiler;

	if (definition == compiler->self && !formula->outer)
		return program_add(compiler->program, STEP_SELF, -1, -1, -1);
	return add_formula(compiler, formula,
			   formula_of_definition(definition));
}

/* perf's files name a core type's PERF_METRICS fields, which ours define. */
static int add_from_files(const struct formula *formula, const char *word)
{
	const struct definition *found = find_metric(formula, word, true);
	int error;

	if (!found && strchr(word, '/'))
		found = metric_find_definition(word);
	if (found && found->texts[TEXT_EXPRESSION] != formula->text &&
	    (!formula->definition || !catalog_find(DEFINES_EVENT, word)))
		return add_defined(formula, found);
	error = 0;
	if (formula->definition && text_equal(word, formula->name) &&
	    !catalog_find(DEFINES_EVENT, word))
		error = error_explain(
			EINVAL, "it is in a cycle, %s -> %s; write it out",
			word, word);
	return error ? error : add_event(formula, word);
}

static int add_name(const struct formula *formula, const char *word,
		    bool is_braced)
{
	struct compiler *compiler = formula->compiler;
	bool is_users = !formula->definition && !formula->is_builtin;
	const struct builtin_metric *builtin;
	const struct perfctr_metric *sibling;
	const struct definition *own;
	int error;

	if (text_equal(word, "seconds") || text_equal(word, "duration_time"))
		return program_add(compiler->program, STEP_SECONDS, -1, -1, -1);
	builtin = metric_find_builtin(word);
	if (!builtin && (is_users || is_braced) &&
	    event_list_has_label(compiler->scope->list, word))
		return program_add_event(compiler->program, word);
	sibling = is_users ? find_sibling(formula, word) : NULL;
	if (sibling && !is_generic_event(word))
		return add_formula(compiler, formula, formula_of(sibling));
	own = formula->definition ? find_metric(formula, word, false) : NULL;
	if (own && !catalog_find(DEFINES_EVENT, word))
		return add_defined(formula, own);
	if (builtin)
		return add_formula(compiler, formula,
				   formula_of_builtin(builtin));
	if (formula->is_builtin || is_generic_event(word))
		return formula->core_type ?
			       add_event(formula, word) :
			       program_add_event(compiler->program, word);
	error = catalog_load();
	return error ? error : add_from_files(formula, word);
}

struct trial {
	bool system_wide;
	unsigned int nr_found;
};

static int try_part(const char *name, void *data)
{
	struct parsed_event parsed;
	struct trial *trial = data;
	struct named_event named;

	if (!event_parse_name(name, &parsed) &&
	    !event_try_resolve(&parsed, &named) &&
	    (!named.system_wide ||
	     (trial->system_wide && !perfctr_event_probe(&named.event, name))))
		trial->nr_found++;
	return 0;
}

static int count_nothing(const char *name, void *data)
{
	(void)name, (void)data;
	return 0;
}

static int add_question(const struct formula *formula, enum word_kind kind,
			const char *word)
{
	struct trial trial = { formula->compiler->scope->system_wide, 0 };
	char spelling[SPELLING_SIZE];
	int error = catalog_load();

	if (error)
		return error;
	word = spell(formula, word, spelling);
	if (kind == WORD_SOURCE_COUNT)
		return program_add_number(
			formula->compiler->program,
			event_for_each_part(word, count_nothing, NULL) ?: 1);
	if (!event_for_each_part(word, try_part, &trial))
		try_part(word, &trial);
	return program_add_number(formula->compiler->program, !!trial.nr_found);
}

static int add_word(struct vocabulary *vocabulary, enum word_kind kind,
		    const char *word)
{
	const struct formula *formula = (struct formula *)vocabulary;
	double value;
	int error;

	switch (kind) {
	case WORD_NAME:
	case WORD_BRACED:
		return add_name(formula, word, kind == WORD_BRACED);
	case WORD_CONSTANT:
		error = metric_constant(
			word, formula->compiler->scope->system_wide, &value);
		return error ? error :
			       program_add_number(vocabulary->program, value);
	case WORD_STRCMP_CPUID_STR:
		value = cpu_matches(word);
		if (value < 0)
			return error_explain(
				EINVAL,
				"'%s' is a bad pattern; " PATTERN_REMEDY, word);
		return program_add_number(vocabulary->program, value);
	default:
		return add_question(formula, kind, word);
	}
}

static int compile(struct compiler *compiler, struct formula formula)
{
	int step = add_formula(compiler, NULL, formula);

	pair_table_free(&compiler->known, free);
	if (step < 0) {
		program_free(compiler->program);
		return step;
	}
	program_finish(compiler->program, step);
	return 0;
}

int metric_compile(const struct perfctr_metric *metric,
		   const struct metric_scope *scope, struct program *value)
{
	return compile(&(struct compiler){ .program = value, .scope = scope },
		       formula_of(metric));
}

int metric_compile_threshold(const struct perfctr_metric *metric,
			     const struct metric_scope *scope,
			     struct program *threshold)
{
	struct formula formula = formula_of(metric);

	formula.text = metric->definition->texts[TEXT_THRESHOLD];
	return compile(&(struct compiler){ .program = threshold,
					   .scope = scope,
					   .self = metric->definition },
		       formula);
}
