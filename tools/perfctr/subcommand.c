// SPDX-License-Identifier: LGPL-2.1-or-later
#include "subcommand.h"

#include <ctype.h>
#include <errno.h>
#include <perfctr/set.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/quote.h"

/* Names of files, programs and events may hold anything. */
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

int fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

int fail_library(void)
{
	return fail("%s", perfctr_error_message());
}

int fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (format)
		say("", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s --help'.\n", program_invocation_name);
	return EXIT_USAGE;
}

void warn_user(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("warning: ", format, arguments);
	va_end(arguments);
}

void tell_user(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
}

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

unsigned long long option_number(const char *option, const char *text,
				 unsigned long long least,
				 unsigned long long most)
{
	unsigned long long value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*skip_spaces(text)) || *skip_spaces(end) ||
	    errno || value < least || value > most)
		exit(fail_usage(
			"%s takes a whole number from %llu to %llu, not '%s'",
			option, least, most, text));
	return value;
}

unsigned int option_choice(const char *option, const char *text,
			   const char *const *choices)
{
	const char *word = skip_spaces(text);
	char list[256] = "";
	unsigned int i;

	for (i = 0; choices[i]; i++) {
		size_t length = strlen(choices[i]);

		if (!strncasecmp(word, choices[i], length) &&
		    !*skip_spaces(word + length))
			return i;
	}
	for (i = 0; choices[i]; i++)
		snprintf(list + strlen(list), sizeof(list) - strlen(list),
			 "%s%s", choices[i],
			 choices[i + 1] && !choices[i + 2] ? " or " : ", ");
	exit(fail_usage("%s takes %snot '%s'", option, list, text));
}
