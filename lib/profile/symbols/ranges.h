/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stretches of addresses, sorted once and then searched. Start from zero. */
#ifndef PERFCTR_SYMBOLS_RANGES_H
#define PERFCTR_SYMBOLS_RANGES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* The addresses of a function, or some of those of a compilation unit. */
struct range {
	uint64_t start, end;
	const char *name;
	uint32_t rank; /* the highest wins among aliases */
	bool owns_name, is_stub, is_listed;
	struct readable_name *readable; /* once it is asked for */
	Dwarf_Die die;
};

struct ranges {
	struct range *items;
	size_t count, room;
};

/* On failure it frees a name that the range owns. */
int ranges_add(struct ranges *ranges, struct range range);
void ranges_sort(struct ranges *ranges);
/* Gives each address to the highest rank that has it. Call it before any name is made readable. */
int ranges_flatten(struct ranges *ranges);
struct range *ranges_find(const struct ranges *ranges, uint64_t address);
void ranges_free(struct ranges *ranges);

#endif
