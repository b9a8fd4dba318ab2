/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Spaces and letter case in what people type. <ctype.h> follows the program's
 * locale, and in Turkish the I of INSTRUCTIONS is not a capital i.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline bool text_is_space(char letter)
{
	return letter == ' ' || letter == '\t' || letter == '\r' ||
	       letter == '\n';
}

static inline char *text_skip_spaces(const char *text)
{
	while (text_is_space(*text))
		text++;
	return (char *)text;
}

/* An editor may have put a byte order mark in front of a file. */
static inline char *text_skip_mark(const char *text)
{
	return (char *)text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3);
}

/* Cuts the spaces off the end, and returns the start without its own. */
static inline char *text_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && text_is_space(end[-1]))
		*--end = '\0';
	return text_skip_spaces(text);
}

static inline char text_lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Whether two texts differ at most in letter case. */
static inline bool text_equal(const char *a, const char *b)
{
	for (; *a == *b || text_lower(*a) == text_lower(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

/* Stores a file's first line without its end, or "" if it cannot be opened. */
static inline bool text_read_line(const char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(text, size, file))
		text[0] = '\0';
	text[strcspn(text, "\n")] = '\0';
	if (file)
		fclose(file);
	return file;
}

#endif
