/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the plug-in share. */
#ifndef PERFCTR_SYMBOLS_SYMBOLS_H
#define PERFCTR_SYMBOLS_SYMBOLS_H

#include <elfutils/libdwfl.h>

#include "calls.h"
#include "lib/util/pair_table.h"
#include "ranges.h"

#define MAX_FRAMES 64

/* Addresses are those of the ELF file, unless they are said to be DWARF's. */
struct perfctr_symbols {
	Dwfl *dwfl;
	Dwfl_Module *module; /* NULL for a listing */
	Elf *elf;
	unsigned int machine;
	char *path;
	struct ranges functions;

	struct ranges units;
	Dwarf_Addr dwarf_bias;
	bool units_loaded;
	struct pair_table subprograms; /* a struct ranges for each unit */
	struct pair_table inlined_names; /* by the name in the file */
	struct perfctr_frame frames[MAX_FRAMES];
	struct perfctr_code code;
};

/* names.c. One block, for free(). */
struct readable_name {
	const char *brief;
	char full[];
};
struct readable_name *name_make_readable(const char *symbol,
					 const char *suffix);

/* listings.c */
int listing_load_kernel(struct ranges *functions);
int listing_load(struct ranges *functions, FILE *file);

/* stubs.c: code that no symbol names. The functions so far must be sorted. */
int stubs_name(struct perfctr_symbols *symbols);
bool stubs_find_extent(const struct perfctr_symbols *symbols, uint64_t address,
		       uint64_t *start, uint64_t *end);
/* The bytes of the file from that address on, and how many there are. */
const uint8_t *stubs_bytes_at(const struct perfctr_symbols *symbols,
			      uint64_t address, uint64_t *size);

/* source.c: DWARF. Fills in the places of the frames, and all but the last name. */
unsigned int source_find_frames(struct perfctr_symbols *symbols,
				uint64_t address, unsigned int flags);
void source_free(struct perfctr_symbols *symbols);

#endif
