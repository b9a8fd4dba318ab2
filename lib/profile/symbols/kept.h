/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The copies of programs in ~/.debug, which perf shares, and their bound. */
#ifndef PERFCTR_SYMBOLS_KEPT_H
#define PERFCTR_SYMBOLS_KEPT_H

#include <limits.h>

/* Where a copy for that build of @path belongs. @role is "elf", "vdso" or "debug". */
int perfctr_kept_name(char name[PATH_MAX], const char *path,
		      const char *build_id, const char *role);
/* Copies @fd, which is @path, to @name, and removes old copies to make room. */
int perfctr_kept_add(const char *name, int fd, const char *path);
/* Puts a copy last in the line for removal. */
void perfctr_kept_renew(const char *name, const char *path);

#endif
