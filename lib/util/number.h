/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers as text, with a point for decimals whatever the program's locale. */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include <locale.h>

/* Puts this thread in the C locale, and returns the one to go back to. */
locale_t number_enter_c_locale(void);
void number_leave_c_locale(locale_t previous);

/* As strtod(). */
double number_parse(const char *text, char **end);

struct number_text {
	char text[48];
};

/* For programs. Negative @decimals means as many as it has, up to 15 digits. */
struct number_text number_plain(long double value, int decimals);

/* For people, like 1,234.50. */
struct number_text number_grouped(long double value, int decimals);

/* The same for a quantity, to as many decimals as suit its size. */
struct number_text number_rounded(long double value);

/* Like 980 ns or 1.25 ms. */
struct number_text number_duration(long double ns);

#endif
