/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The variables through which a command gets our libraries and their settings. */
#ifndef TOOL_RUN_ENVIRONMENT_H
#define TOOL_RUN_ENVIRONMENT_H

#include <limits.h>

void environment_set(const char *name, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Puts @value before what the variable holds, with a colon between. */
void environment_prepend(const char *name, const char *value);

/* Finds a file beside the libperfctr-profile that the tool runs with. */
int environment_find_library(const char *name, char path[PATH_MAX]);

/* The same, and adds it to LD_PRELOAD. */
int environment_preload(const char *name);

#endif
