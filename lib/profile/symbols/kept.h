/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The copies of programs in ~/.debug, which perf shares, and their bound. */
#ifndef PERFCTR_SYMBOLS_KEPT_H
#define PERFCTR_SYMBOLS_KEPT_H

#include <limits.h>

/* Where the copy of that build of @path belongs. */
int perfctr_kept_name(char name[PATH_MAX], const char *path,
		      const char *build_id);
/* Copies @fd, which is @path, to @name, and removes old copies to make room. */
int perfctr_kept_add(const char *name, int fd, const char *path);
/* Puts a copy last in the line for removal. */
void perfctr_kept_renew(const char *name);

#endif
