// SPDX-License-Identifier: LGPL-2.1-or-later
#include "message.h"

#include <perfctr/set.h>
#include <stdarg.h>
#include <stdlib.h>

#include "lib/util/quote.h"

/* In one write, so that the command's own output does not cut into it. */
static void say(const char *prefix, const char *format, va_list arguments)
{
	char *text, *line = NULL;
	int error = errno;
	size_t size;
	FILE *out;

	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	out = open_memstream(&line, &size);
	if (out) {
		quote_terminal(out, text ?: format);
		fclose(out);
	}
	fprintf(stderr, "perfctr: %s%s\n", prefix, line ?: format);
	free(line);
	free(text);
	errno = error;
}

#define SAY(prefix, format)                     \
	do {                                    \
		va_list arguments;              \
                                                \
		va_start(arguments, format);    \
		say(prefix, format, arguments); \
		va_end(arguments);              \
	} while (0)

int fail(const char *format, ...)
{
	SAY("", format);
	return -ECANCELED;
}

int fail_library(void)
{
	return fail("%s", perfctr_error_message());
}

int fail_usage(const char *format, ...)
{
	SAY("", format);
	return -EINVAL;
}

void fatal(const char *format, ...)
{
	SAY("", format);
	exit(EXIT_FAILURE);
}

void warn_user(const char *format, ...)
{
	SAY("warning: ", format);
}

void tell_user(const char *format, ...)
{
	SAY("", format);
}

void *allocated(void *pointer)
{
	if (!pointer)
		fatal("out of memory");
	return pointer;
}
