/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PERFCTR_SYMBOLS_OBJECT_H
#define PERFCTR_SYMBOLS_OBJECT_H

#include <gelf.h>
#include <perfctr/symbols.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define VDSO_NAME "[vdso]"
#define KERNEL_NAME "[kernel.kallsyms]"
#define KERNEL_START "_stext"

/* A descriptor for that build of @path, from the kept copies if it is there. */
int perfctr_object_open(const char *path, const char *build_id);

/* Where @elf loads that byte of itself; or UINT64_MAX, if it does not. */
uint64_t perfctr_object_address(Elf *elf, uint64_t offset);

/* A descriptor for the kept copy of that build's debug file, or -1. */
int object_open_kept_debug(const char *path, const char *build_id);

int object_build_id(const char *path, char build_id[PERFCTR_BUILD_ID_SIZE]);
/* @held is -1, or a descriptor for what was at @path, which stays open. */
int object_keep(const char *path, const char *build_id, int held);

/* As elf_nextscn(), with the section's header and name. */
Elf_Scn *object_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header,
			     const char **name);

static inline bool object_is_plt(const char *section)
{
	return !strncmp(section, ".plt", 4) || !strcmp(section, ".iplt");
}

#endif
