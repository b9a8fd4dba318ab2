/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the text files in which the system describes itself. */
#ifndef TOOL_SYSFILE_H
#define TOOL_SYSFILE_H

#include <stdbool.h>
#include <stddef.h>

/* Stores the first line without its end, or "" if that fails. */
bool sysfile_line(const char *path, char *text, size_t size);

long sysfile_number(const char *path, long if_missing);

/* Does any line hold @text? */
bool sysfile_has(const char *path, const char *text);

#endif
