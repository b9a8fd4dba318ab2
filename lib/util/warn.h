/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages from inside a program, whose standard error and signals are its own. */
#ifndef UTIL_WARN_H
#define UTIL_WARN_H

#include <stdbool.h>

/* False once descriptor 2 is another file than when we were loaded. */
bool warn_has_stderr(void);

/* Writes "WHO: message" as one line, if there is a standard error. Keeps errno. */
void warn_as(const char *who, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
