// SPDX-License-Identifier: LGPL-2.1-or-later
/* The program's own names and values, as several formats write them. */
#include "export.h"

#include <stdlib.h>

#include "lib/util/number.h"

void *name_data(struct trace_name *name, size_t size)
{
	if (!name->data)
		name->data = allocated(calloc(1, size));
	return name->data;
}

static struct number_text real_text(double real)
{
	struct number_text result;

	snprintf(result.text, sizeof(result.text), "%.15g", real);
	if (strtod(result.text, NULL) != real)
		snprintf(result.text, sizeof(result.text), "%.17g", real);
	return result;
}

void print_value(FILE *out, const struct trace_value *value,
		 void (*quote)(FILE *out, const char *text))
{
	if (value->type == TRACE_TEXT)
		quote(out, value->text);
	else if (value->type == TRACE_SIGNED)
		fprintf(out, "%" PRId64, value->signed_number);
	else if (value->type == TRACE_UNSIGNED)
		fprintf(out, "%" PRIu64, value->unsigned_number);
	else
		fputs(real_text(value->real).text, out);
}

void line_json_value(struct line *line, const struct trace_value *value)
{
	if (value->type == TRACE_TEXT)
		line_json(line, "", value->text);
	else if (value->type == TRACE_REAL)
		line_text(line, real_text(value->real).text);
	else if (value->type == TRACE_SIGNED && value->signed_number < 0)
		line_number(line, "-", -value->unsigned_number);
	else
		line_number(line, "", value->unsigned_number);
}

void line_json_arguments(struct line *line, const struct trace_item *item)
{
	line_text(line, "{");
	for (unsigned int i = 0; i < item->nr_arguments; i++) {
		const struct trace_value *value = &item->arguments[i].value;
		bool is_quoted = !is_json_number(value);

		line_json(line, i ? "," : "", item->arguments[i].key);
		line_text(line, is_quoted ? ":\"" : ":");
		line_json_value(line, value);
		line_text(line, is_quoted ? "\"" : "");
	}
	line_text(line, "}");
}

char *printable(const char *text)
{
	char *result = NULL;
	size_t size;
	FILE *memory = allocated(open_memstream(&result, &size));

	quote_terminal(memory, text);
	return allocated(fclose(memory) ? NULL : result);
}
