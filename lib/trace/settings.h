/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What perfctr trace and a traced program must read alike in the environment. */
#ifndef TRACE_SETTINGS_H
#define TRACE_SETTINGS_H

#include <stdbool.h>
#include <string.h>

#define DEFAULT_EVENTS "instructions,cycles"
#define MAX_RING_SECONDS 86400

/* Compares a setting with @word, whatever its case and the spaces around it. */
static inline bool setting_is(const char *text, const char *word)
{
	const char *const spaces = " \t\r\n";

	text += strspn(text, spaces);
	if (strncasecmp(text, word, strlen(word)))
		return false;
	text += strlen(word);
	return !text[strspn(text, spaces)];
}

#endif
