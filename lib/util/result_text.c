// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lays a result out for people. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "number.h"
#include "quote.h"
#include "result_tree.h"

/* A longer value pushes the rest of its own line aside, and no other. */
#define MAX_FITTED_WIDTH 40

struct cell {
	const char *text;
	int indent;
	struct number_text number;
};

static void format_number(struct cell *cell, const struct result_field *field,
			  enum result_style style)
{
	if (style == RESULT_DURATION) {
		cell->number = number_duration(field->number);
		/* Keep the digits in line, whatever the unit. */
		if (strstr(cell->number.text, " s"))
			strcat(cell->number.text, " ");
	} else if (style == RESULT_PERCENT) {
		cell->number = number_plain(field->number, 2);
		strcat(cell->number.text, "%");
	} else if (style == RESULT_GROUPED) {
		cell->number =
			number_grouped(field->number, MAX(field->decimals, 0));
	} else {
		cell->number = number_plain(field->number, field->decimals);
	}
	cell->text = cell->number.text;
}

/* Without a row, it is the heading. */
static void fill_cell(struct cell *cell, const struct result_row *row,
		      const struct result_column *column)
{
	const struct result_field *field = result_find(row, column->name);

	cell->indent = row && column->style == RESULT_TREE ? 2 * row->depth : 0;
	if (!row)
		cell->text = column->heading ?: "";
	else if (!field || field->type == FIELD_WORDS)
		cell->text = "";
	else if (field->type > FIELD_FLAG)
		cell->text = field->text;
	else if (!isfinite(field->number))
		cell->text = field->status ?: "-";
	else
		format_number(cell, field, column->style);
}

static int width_of(const struct cell *cell)
{
	int width = cell->indent;

	for (const char *byte = cell->text; *byte; byte++)
		width += (*byte & 0xc0) != 0x80;
	return width;
}

static int fit_column(const struct result_table *table,
		      const struct result_column *column)
{
	const struct result_row *row;
	struct cell cell;
	int width;

	fill_cell(&cell, NULL, column);
	width = MAX(column->width, width_of(&cell));
	STAILQ_FOREACH(row, &table->rows, link) {
		fill_cell(&cell, row, column);
		if (width_of(&cell) <= MAX_FITTED_WIDTH)
			width = MAX(width, width_of(&cell));
	}
	return width;
}

static void write_cells(const struct result_table *table,
			const struct result_row *row, const int *widths,
			FILE *out)
{
	const struct column *column;
	int spaces = 0; /* held back, so that no line ends in any */
	struct cell cell;

	STAILQ_FOREACH(column, &table->columns, link) {
		bool is_left = column->is.style < RESULT_RIGHT;
		int padding;

		fill_cell(&cell, row, &column->is);
		padding = MAX(*widths - width_of(&cell), 0);
		widths++;
		spaces += column->is.gap + (is_left ? cell.indent : padding);
		if (*cell.text) {
			fprintf(out, "%*s", spaces, "");
			quote_terminal(out, cell.text);
			spaces = 0;
		}
		spaces += is_left ? padding : 0;
	}
	fputc('\n', out);
}

static void write_tables(const struct result_row *row, FILE *out);

static void write_table(const struct result_table *table, FILE *out)
{
	int widths[table->nr_columns + 1], *width = widths;
	const struct result_row *row;
	const struct column *column;
	bool has_headings = false;

	STAILQ_FOREACH(column, &table->columns, link) {
		*width++ = fit_column(table, &column->is);
		has_headings |= !!column->is.heading;
	}
	if (has_headings)
		write_cells(table, NULL, widths, out);
	STAILQ_FOREACH(row, &table->rows, link) {
		if (table->nr_columns)
			write_cells(table, row, widths, out);
		write_tables(row, out);
	}
}

static void write_tables(const struct result_row *row, FILE *out)
{
	const struct result_table *table;

	STAILQ_FOREACH(table, &row->tables, link) {
		if (table->line) {
			quote_terminal(out, table->line);
			fputc('\n', out);
		} else {
			write_table(table, out);
		}
	}
}

void result_write_text(const struct result *result, FILE *out)
{
	write_tables(&result->top, out);
}

static void write_markdown_row(const struct result_table *table,
			       const struct result_row *row, FILE *out)
{
	const struct column *column;
	struct cell cell;

	STAILQ_FOREACH(column, &table->columns, link) {
		fill_cell(&cell, row, &column->is);
		fputs("| ", out);
		quote_markdown(out, cell.text);
		fputc(' ', out);
	}
	fputs("|\n", out);
}

void result_write_markdown(const struct result *result, FILE *out)
{
	const struct result_table *table;
	const struct column *column;
	const struct result_row *row;

	STAILQ_FOREACH(table, &result->top.tables, link) {
		if (table->line && *table->line) {
			quote_markdown(out, table->line);
			fputs("\n\n", out);
		}
		if (!table->nr_columns || STAILQ_EMPTY(&table->rows))
			continue;
		write_markdown_row(table, NULL, out);
		STAILQ_FOREACH(column, &table->columns, link)
			fputs(column->is.style < RESULT_RIGHT ? "|---" : "|--:",
			      out);
		fputs("|\n", out);
		STAILQ_FOREACH(row, &table->rows, link)
			write_markdown_row(table, row, out);
		fputc('\n', out);
	}
}
