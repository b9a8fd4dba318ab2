// SPDX-License-Identifier: LGPL-2.1-or-later
/* The tool around a parser. It formats its messages, counts them, and says nothing. */
#include <errno.h>
#include <perfctr/set.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../fuzz.h"
#include "cli/subcommand.h"
#include "plugin.h"
#include "plugins/documents.h"
#include "plugins/tracecmd.h"

#define MAX_WORDS 16

#define FORMAT(format)                                             \
	do {                                                       \
		va_list arguments;                                 \
                                                                   \
		va_start(arguments, format);                       \
		assert(vsnprintf(NULL, 0, format, arguments) > 0); \
		va_end(arguments);                                 \
	} while (0)

unsigned int fuzz_nr_errors;

int fail(const char *format, ...)
{
	FORMAT(format);
	fuzz_nr_errors++;
	return -ECANCELED;
}

int fail_library(void)
{
	return fail("%s", perfctr_error_message());
}

int fail_usage(const char *format, ...)
{
	FORMAT(format);
	fuzz_nr_errors++;
	return -EINVAL;
}

void fatal(const char *format, ...)
{
	fprintf(stderr, "%s\n", format);
	abort();
}

void warn_user(const char *format, ...)
{
	FORMAT(format);
}

void tell_user(const char *format, ...) __attribute__((alias("warn_user")));

void *allocated(void *pointer)
{
	assert(pointer);
	return pointer;
}

/* A trace.dat is libtracecmd's to parse. */
static int refuse(const char *path,
		  int (*visit)(const struct tracecmd_record *, void *),
		  void *data)
{
	(void)path, (void)visit, (void)data;
	return -1;
}

const void *plugin_calls(const char *name, const char *purpose)
{
	extern const struct documents_calls perfctr_tool_calls;
	static const struct tracecmd_calls tracecmd = { refuse };

	(void)purpose;
	if (!strcmp(name, "documents"))
		return &perfctr_tool_calls;
	assert(!strcmp(name, "tracecmd"));
	return &tracecmd;
}

int fuzz_run_tool(const char *word, ...)
{
	const struct subcommand *subcommand = subcommand_find(word);
	char *words[MAX_WORDS] = { (char *)word };
	struct options options;
	int count = 1, result;
	va_list arguments;

	va_start(arguments, word);
	while ((words[count] = va_arg(arguments, char *)))
		assert(++count < MAX_WORDS);
	va_end(arguments);
	fuzz_nr_errors = 0;
	assert(!options_parse(&options, subcommand, count, words));
	result = subcommand->run(&options);
	options_free(&options);
	return result;
}
