/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SYMBOLS_OBJECT_H
#define PERFCTR_SYMBOLS_OBJECT_H

#include <gelf.h>
#include <stdint.h>

#define VDSO_NAME "[vdso]"
#define KERNEL_NAME "[kernel.kallsyms]"
#define KERNEL_START "_stext"

/* A descriptor for that build of @path, from the kept copies if it is there. */
int perfctr_object_open(const char *path, const char *build_id);

/* Where @elf loads that byte of itself; or UINT64_MAX, if it does not. */
uint64_t perfctr_object_address(Elf *elf, uint64_t offset);

#endif
