/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SYMBOLS_OBJECT_H
#define PERFCTR_SYMBOLS_OBJECT_H

#define VDSO_NAME "[vdso]"
#define KERNEL_NAME "[kernel.kallsyms]"

/* A descriptor for that build of @path, from the kept copies if it is there. */
int perfctr_object_open(const char *path, const char *build_id);

#endif
