/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

/* strtod(), with a point for decimals whatever the program's locale. */
double number_parse(const char *text, char **end);

#endif
