// SPDX-License-Identifier: LGPL-2.1-or-later
#include "number.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Any count is below this, and is printed in full. */
#define LARGEST_COUNT 0x1p64L

locale_t number_enter_c_locale(void)
{
	/* The C locale is built in, so this cannot fail. */
	return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void number_leave_c_locale(locale_t previous)
{
	freelocale(uselocale(previous));
}

double number_parse(const char *text, char **end)
{
	locale_t locale = number_enter_c_locale();
	double value = strtod(text, end);

	number_leave_c_locale(locale);
	return value;
}

/* @format takes a precision and a long double. */
static struct number_text print(const char *format, int precision,
				long double value)
{
	locale_t locale = number_enter_c_locale();
	struct number_text number;

	/* Adding zero takes the sign off -0. */
	snprintf(number.text, sizeof(number.text), format, precision,
		 value + 0);
	number_leave_c_locale(locale);
	return number;
}

struct number_text number_plain(long double value, int decimals)
{
	long double size = fabsl(value);

	if (size < LARGEST_COUNT && decimals >= 0)
		return print("%.*Lf", decimals, value);
	if (size < LARGEST_COUNT && size == (uint64_t)size)
		return print("%.*Lf", 0, value);
	return print("%.*Lg", 15, value);
}

struct number_text number_grouped(long double value, int decimals)
{
	struct number_text plain, grouped = {};
	char *to = grouped.text;
	const char *from, *point;

	if (!(fabsl(value) < LARGEST_COUNT))
		return print("%.*Lg", 4, value);
	plain = number_plain(value, decimals);
	point = strchrnul(plain.text, '.');
	for (from = plain.text; *from; from++) {
		*to++ = *from;
		if (isdigit(*from) && point - from > 1 &&
		    (point - from) % 3 == 1)
			*to++ = ',';
	}
	return grouped;
}

struct number_text number_rounded(long double value)
{
	long double size = fabsl(value);

	if (size >= 0.01 || !size)
		return number_grouped(value, size >= 1000 ? 0 : 3);
	return print("%.*Lg", 3, value);
}

struct number_text number_duration(long double ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	struct number_text number;
	unsigned int unit = 0;

	for (; ns >= 1000 && unit < 3; unit++)
		ns /= 1000;
	number = number_plain(ns, unit ? 2 : 0);
	strcat(number.text, units[unit]);
	return number;
}
