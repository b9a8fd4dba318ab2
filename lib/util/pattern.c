// SPDX-License-Identifier: LGPL-2.1-or-later
#include "pattern.h"

#include <errno.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MAX_LENGTH 255
#define MAX_REPEATS 8

/* The C library takes exponential time and memory for nested repeats and back references. */
static bool is_tame(const char *pattern)
{
	unsigned int repeats = 0;

	if (strlen(pattern) > MAX_LENGTH || strpbrk(pattern, "{\\"))
		return false;
	for (const char *at = pattern; *at; at++) {
		if (!strchr("+*?", *at))
			continue;
		if (++repeats > MAX_REPEATS || (at[1] && strchr("+*?", at[1])))
			return false;
	}
	return true;
}

int pattern_match(const char *pattern, const char *ending, const char *text)
{
	char whole[2 * MAX_LENGTH];
	regex_t regex;
	int matches;

	if (!is_tame(pattern))
		return -EINVAL;
	snprintf(whole, sizeof(whole), "^(%s)%s$", pattern, ending);
	if (regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB | REG_ICASE))
		return -EINVAL;
	matches = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return matches;
}
