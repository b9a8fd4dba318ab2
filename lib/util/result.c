// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds a result. All its parts come from blocks that are freed together. */
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "number.h"
#include "result_tree.h"

#define BLOCK_UNITS 1024

struct block {
	struct block *next;
	size_t nr_free;
	max_align_t units[];
};

/* Returns zeroed memory. */
static void *allocate(struct result *result, size_t size)
{
	size_t count = howmany(size, sizeof(max_align_t));
	struct block *block = result->blocks;

	if (!block || block->nr_free < count) {
		size_t room = MAX(count, BLOCK_UNITS);

		block = calloc(1, sizeof(*block) + room * sizeof(max_align_t));
		if (!block) {
			result->incomplete = true;
			return NULL;
		}
		block->next = result->blocks;
		block->nr_free = room;
		result->blocks = block;
	}
	block->nr_free -= count;
	return &block->units[block->nr_free];
}

static char *copy(struct result *result, const char *text)
{
	char *kept = text ? allocate(result, strlen(text) + 1) : NULL;

	return kept ? strcpy(kept, text) : NULL;
}

static const char *keep(struct result *result, const char *format,
			va_list arguments)
{
	locale_t locale = number_enter_c_locale();
	char *text, *kept = NULL;

	if (vasprintf(&text, format, arguments) >= 0) {
		kept = copy(result, text);
		free(text);
	}
	number_leave_c_locale(locale);
	result->incomplete |= !kept;
	return kept ?: "";
}

const char *result_keep(struct result *result, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = result ? keep(result, format, arguments) : "";
	va_end(arguments);
	return text;
}

const char *result_prefixed(struct result_row *row, const char *prefix,
			    const char *name)
{
	return row && *prefix ? result_keep(row->result, "%s%s", prefix, name) :
				name;
}

static void init_row(struct result_row *row, struct result *result)
{
	STAILQ_INIT(&row->fields);
	STAILQ_INIT(&row->tables);
	row->result = result;
}

struct result *result_new(void)
{
	struct result *result = calloc(1, sizeof(*result));

	if (!result)
		return NULL;
	STAILQ_INIT(&result->csv_columns);
	init_row(&result->top, result);
	result_number(&result->top, "version", RESULT_VERSION);
	return result;
}

void result_free(struct result *result)
{
	while (result && result->blocks) {
		struct block *block = result->blocks;

		result->blocks = block->next;
		free(block);
	}
	free(result);
}

struct result_row *result_top(struct result *result)
{
	return result ? &result->top : NULL;
}

struct result_table *result_table(struct result_row *row, const char *name)
{
	struct result_table *table;

	table = row ? allocate(row->result, sizeof(*table)) : NULL;
	if (!table)
		return NULL;
	STAILQ_INIT(&table->rows);
	STAILQ_INIT(&table->columns);
	table->owner = row;
	table->name = name;
	STAILQ_INSERT_TAIL(&row->tables, table, link);
	return table;
}

struct result_row *result_row(struct result_table *table)
{
	struct result_row *row;

	row = table ? allocate(table->owner->result, sizeof(*row)) : NULL;
	if (!row)
		return NULL;
	init_row(row, table->owner->result);
	row->enclosing = table->owner;
	STAILQ_INSERT_TAIL(&table->rows, row, link);
	return row;
}

void result_omit_from_csv(struct result_table *table)
{
	if (table)
		table->omitted_from_csv = true;
}

void result_set_parent(struct result_row *row, size_t position,
		       unsigned int depth)
{
	if (!row)
		return;
	row->parent = position;
	row->depth = depth;
}

static void add_field(struct result_row *row, const struct result_field *value)
{
	struct result_field *field;

	field = row ? allocate(row->result, sizeof(*field)) : NULL;
	if (!field)
		return;
	*field = *value;
	STAILQ_INSERT_TAIL(&row->fields, field, link);
}

const struct result_field *result_find(const struct result_row *row,
				       const char *name)
{
	const struct result_field *field;

	for (; row; row = row->enclosing)
		STAILQ_FOREACH(field, &row->fields, link)
			if (*field->name == *name && !strcmp(field->name, name))
				return field;
	return NULL;
}

void result_string(struct result_row *row, const char *name, const char *text)
{
	if (row && text)
		add_field(row, &(struct result_field){
				       .name = name,
				       .type = FIELD_STRING,
				       .text = copy(row->result, text) });
	else
		result_number(row, name, NAN);
}

void result_fixed(struct result_row *row, const char *name, long double value,
		  int decimals)
{
	add_field(row, &(struct result_field){ .name = name,
					       .decimals = decimals,
					       .number = value });
}

void result_count(struct result_row *row, const char *name, long double value,
		  const char *status)
{
	if (row)
		add_field(row, &(struct result_field){
				       .name = name,
				       .status = copy(row->result, status),
				       .decimals = ANY_DECIMALS,
				       .number = value });
}

void result_number(struct result_row *row, const char *name, long double value)
{
	result_fixed(row, name, value, ANY_DECIMALS);
}

void result_flag(struct result_row *row, const char *name, bool value)
{
	add_field(row, &(struct result_field){ .name = name,
					       .type = FIELD_FLAG,
					       .number = value });
}

void result_words(struct result_row *row, const char *name, char *const *words)
{
	size_t count = 0;
	const char **kept;

	while (words && words[count])
		count++;
	kept = row ? allocate(row->result, (count + 1) * sizeof(*kept)) : NULL;
	if (!kept)
		return;
	while (count--)
		kept[count] = copy(row->result, words[count]);
	add_field(row, &(struct result_field){ .name = name,
					       .type = FIELD_WORDS,
					       .words = kept });
}

void result_label(struct result_row *row, const char *name, const char *format,
		  ...)
{
	struct result_field field = { .name = name, .type = FIELD_LABEL };
	va_list arguments;

	if (!row)
		return;
	va_start(arguments, format);
	field.text = keep(row->result, format, arguments);
	va_end(arguments);
	add_field(row, &field);
}

static void add_line(struct result_row *row, const char *line)
{
	struct result_table *table = result_table(row, NULL);

	if (table)
		table->line = line;
}

void result_line(struct result_row *row, const char *format, ...)
{
	va_list arguments;

	for (; *format == '\n'; format++)
		add_line(row, "");
	if (!row || !*format)
		return;
	va_start(arguments, format);
	add_line(row, keep(row->result, format, arguments));
	va_end(arguments);
}

static void add_column(struct result *result, struct columns *columns,
		       struct result_column value)
{
	struct column *column = allocate(result, sizeof(*column));

	if (!column)
		return;
	column->is = value;
	STAILQ_INSERT_TAIL(columns, column, link);
}

void result_csv_column(struct result *result, const char *name,
		       const char *heading)
{
	if (result)
		add_column(result, &result->csv_columns,
			   (struct result_column){ .name = name,
						   .heading = heading });
}

void result_csv_columns(struct result *result, const char *names)
{
	char *name, *rest = result ? copy(result, names) : NULL;

	while ((name = strsep(&rest, ",")))
		result_csv_column(result, name, name);
}

void result_text_column(struct result_table *table, struct result_column column)
{
	if (!table)
		return;
	if (!column.gap && table->nr_columns)
		column.gap = 2;
	add_column(table->owner->result, &table->columns, column);
	table->nr_columns++;
}

void result_text_columns(struct result_table *table,
			 const struct result_column *columns)
{
	while (columns->name)
		result_text_column(table, *columns++);
}
