// SPDX-License-Identifier: LGPL-2.1-or-later
/* The program's own names and values, as several formats write them. */
#include "export.h"

#include <stdlib.h>

void *name_data(struct trace_name *name, size_t size)
{
	if (!name->data)
		name->data = allocated(calloc(1, size));
	return name->data;
}

void print_value(FILE *out, const struct trace_value *value,
		 void (*quote)(FILE *out, const char *text))
{
	char text[32];

	if (value->type == TRACE_TEXT) {
		quote(out, value->text);
	} else if (value->type == TRACE_SIGNED) {
		fprintf(out, "%" PRId64, value->signed_number);
	} else if (value->type == TRACE_UNSIGNED) {
		fprintf(out, "%" PRIu64, value->unsigned_number);
	} else {
		snprintf(text, sizeof(text), "%.15g", value->real);
		if (strtod(text, NULL) != value->real)
			snprintf(text, sizeof(text), "%.17g", value->real);
		fputs(text, out);
	}
}

void print_json_arguments(FILE *out, const struct trace_item *item)
{
	fputc('{', out);
	for (unsigned int i = 0; i < item->nr_arguments; i++) {
		const struct trace_value *value = &item->arguments[i].value;
		const char *quote = is_json_number(value) ? "" : "\"";

		if (i)
			fputc(',', out);
		quote_json(out, item->arguments[i].key);
		fprintf(out, ":%s", quote);
		print_value(out, value, quote_json);
		fputs(quote, out);
	}
	fputc('}', out);
}

char *printable(const char *text)
{
	char *result = NULL;
	size_t size;
	FILE *memory = allocated(open_memstream(&result, &size));

	quote_terminal(memory, text);
	return allocated(fclose(memory) ? NULL : result);
}
