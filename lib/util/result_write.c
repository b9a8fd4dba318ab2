// SPDX-License-Identifier: LGPL-2.1-or-later
/* Delivers a result, and writes the two formats that programs read. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "number.h"
#include "quote.h"
#include "result_tree.h"

struct writer {
	FILE *out;
	bool for_terminal;
	bool one_line;
};

static void write_number(FILE *out, const struct result_field *field,
			 const char *missing)
{
	if (!isfinite(field->number))
		fputs(missing, out);
	else if (field->type == FIELD_FLAG)
		fputs(field->number ? "true" : "false", out);
	else
		fputs(number_plain(field->number, field->decimals).text, out);
}

static void write_csv_text(const struct writer *writer, const char *text)
{
	if (writer->for_terminal)
		quote_csv_for_terminal(writer->out, text);
	else
		quote_csv(writer->out, text);
}

static void write_csv_words(const struct writer *writer, const char **words)
{
	char text[1024] = "";

	for (size_t used = 0; *words && used < sizeof(text); words++)
		used += snprintf(text + used, sizeof(text) - used, "%s%s",
				 used ? " " : "", *words);
	write_csv_text(writer, text);
}

static void write_csv_line(const struct writer *writer,
			   const struct result_row *row)
{
	const struct column *column;

	STAILQ_FOREACH(column, &row->result->csv_columns, link) {
		const struct result_field *field =
			result_find(row, column->is.name);

		if (field && field->type <= FIELD_FLAG)
			write_number(writer->out, field, "");
		else if (field && field->type == FIELD_WORDS)
			write_csv_words(writer, field->words);
		else if (field)
			write_csv_text(writer, field->text);
		fputc(STAILQ_NEXT(column, link) ? ',' : '\n', writer->out);
	}
}

static void write_csv_rows(const struct writer *writer,
			   const struct result_row *row)
{
	const struct result_table *table;
	const struct result_row *inner;
	bool is_line = row->enclosing;

	STAILQ_FOREACH(table, &row->tables, link) {
		is_line &= !!table->line;
		if (!table->omitted_from_csv)
			STAILQ_FOREACH(inner, &table->rows, link)
				write_csv_rows(writer, inner);
	}
	if (is_line)
		write_csv_line(writer, row);
}

static void write_csv_header(const struct writer *writer,
			     const struct result *result)
{
	const struct column *column;

	STAILQ_FOREACH(column, &result->csv_columns, link) {
		write_csv_text(writer, column->is.heading);
		fputc(STAILQ_NEXT(column, link) ? ',' : '\n', writer->out);
	}
}

static void write_json_key(FILE *out, const char *name, bool *is_first)
{
	fputs(*is_first ? "" : ", ", out);
	*is_first = false;
	quote_json(out, name);
	fputs(": ", out);
}

static void write_json_field(FILE *out, const struct result_field *field,
			     bool *is_first)
{
	char key[256];

	write_json_key(out, field->name, is_first);
	if (field->type == FIELD_STRING) {
		quote_json(out, field->text);
	} else if (field->type == FIELD_WORDS) {
		fputc('[', out);
		for (const char **word = field->words; *word; word++) {
			fputs(word == field->words ? "" : ", ", out);
			quote_json(out, *word);
		}
		fputc(']', out);
	} else {
		write_number(out, field, "null");
	}
	if (field->status) {
		snprintf(key, sizeof(key), "%s_status", field->name);
		write_json_key(out, key, is_first);
		quote_json(out, field->status);
	}
}

static const char *open_json_row(const struct writer *writer,
				 const struct result_row *row, int indent);

static void write_json_rows(const struct writer *writer,
			    const struct result_table *table, int indent,
			    const char *separator)
{
	const struct result_row *row;

	STAILQ_FOREACH(row, &table->rows, link) {
		fputs(separator, writer->out);
		separator = ",";
		if (!writer->one_line)
			fprintf(writer->out, "\n%*s", indent, "");
		fputs(open_json_row(writer, row, indent + 2), writer->out);
	}
}

/* Leaves its last table open for more rows. Returns what would close it. */
static const char *open_json_row(const struct writer *writer,
				 const struct result_row *row, int indent)
{
	const struct result_field *field;
	const struct result_table *table;
	bool is_first = true, in_table = false;
	FILE *out = writer->out;

	fputc('{', out);
	STAILQ_FOREACH(field, &row->fields, link)
		if (field->type != FIELD_LABEL)
			write_json_field(out, field, &is_first);
	if (row->depth) {
		write_json_key(out, "parent", &is_first);
		fprintf(out, "%zu", row->parent);
	}
	STAILQ_FOREACH(table, &row->tables, link) {
		if (!table->name)
			continue;
		fputs(in_table ? "]" : "", out);
		write_json_key(out, table->name, &is_first);
		fputc('[', out);
		write_json_rows(writer, table, indent, "");
		in_table = true;
	}
	return in_table ? "]}" : "}";
}

static void write_json(const struct writer *writer,
		       const struct result_row *top, unsigned int flags)
{
	const struct result_table *table, *last = NULL;
	const char *ending = "]}";

	STAILQ_FOREACH(table, &top->tables, link)
		last = table->name ? table : last;
	if (last && flags & RESULT_LATER_ROWS)
		write_json_rows(writer, last, 2, ",");
	else
		ending = open_json_row(writer, top, 2);
	if (!(flags & RESULT_MORE_ROWS))
		fprintf(writer->out, "%s\n", ending);
}

static void write_format(const struct writer *writer,
			 const struct result *result, enum result_format format,
			 unsigned int flags)
{
	locale_t locale = number_enter_c_locale();

	if (format == RESULT_JSON) {
		write_json(writer, &result->top, flags);
	} else if (format == RESULT_CSV) {
		if (!(flags & (RESULT_CONTINUED | RESULT_LATER_ROWS)))
			write_csv_header(writer, result);
		write_csv_rows(writer, &result->top);
	} else if (flags & RESULT_MARKDOWN) {
		result_write_markdown(result, writer->out);
	} else {
		result_write_text(result, writer->out);
	}
	number_leave_c_locale(locale);
}

int result_write(const struct result *result, enum result_format format,
		 unsigned int flags, FILE *out)
{
	struct writer writer = {
		.for_terminal = isatty(fileno(out)),
		.one_line = flags & RESULT_ONE_LINE,
	};
	char *text = NULL;
	int error = 0;
	size_t size;

	if (result && !result->incomplete)
		writer.out = open_memstream(&text, &size);
	if (!writer.out)
		return -ENOMEM;
	write_format(&writer, result, format, flags);
	if (ferror(writer.out) | fclose(writer.out))
		error = -ENOMEM;
	else if (fwrite(text, 1, size, out) < size || fflush(out))
		error = -errno;
	free(text);
	return error;
}
