// SPDX-License-Identifier: LGPL-2.1-or-later
#include "number.h"

#include <locale.h>
#include <stdlib.h>

double number_parse(const char *text, char **end)
{
	/* The C locale is built in, so this cannot fail. */
	locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double value = strtod_l(text, end, c);

	freelocale(c);
	return value;
}
