/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regular expressions that come from files of definitions. */
#ifndef UTIL_PATTERN_H
#define UTIL_PATTERN_H

#define PATTERN_REMEDY \
	"write a regular expression with at most 255 characters and 8 of + * ?, and no { or \\"

/*
 * Whether all of @text matches @pattern and then @ending, in either letter case.
 * Returns 1, 0, or -EINVAL for a pattern that is malformed or breaks the rules.
 */
int pattern_match(const char *pattern, const char *ending, const char *text);

#endif
