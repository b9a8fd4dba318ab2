// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Source lines and inlined functions. libdw's own look-ups are not used: the one
 * for units needs .debug_aranges, which clang does not write, and the one for
 * scopes reads the whole unit each time.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "symbols.h"

#define MAX_NESTING 64

static void add_ranges_of(struct ranges *ranges, Dwarf_Die *die)
{
	struct range range = { .die = *die };
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	/* Code that the linker discarded is said to be at 0. */
	while ((next = dwarf_ranges(die, next, &base, &range.start,
				    &range.end)) > 0)
		if (range.start && range.start < range.end)
			ranges_add(ranges, range);
}

static Dwarf_Die *find_unit(struct perfctr_symbols *symbols, uint64_t address)
{
	Dwarf_Die *unit = NULL;
	struct range *range;

	if (!symbols->units_loaded) {
		symbols->units_loaded = true;
		while ((unit = dwfl_module_nextcu(symbols->module, unit,
						  &symbols->dwarf_bias)))
			add_ranges_of(&symbols->units, unit);
		ranges_sort(&symbols->units);
	}
	range = ranges_find(&symbols->units, address - symbols->dwarf_bias);
	return range ? &range->die : NULL;
}

/* They may be in namespaces, classes, modules and other functions. */
static void list_subprograms(struct ranges *ranges, Dwarf_Die *parent,
			     unsigned int depth)
{
	Dwarf_Die die;

	if (depth == MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		if (tag == DW_TAG_subprogram)
			add_ranges_of(ranges, &die);
		if (tag != DW_TAG_inlined_subroutine &&
		    tag != DW_TAG_enumeration_type)
			list_subprograms(ranges, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static Dwarf_Die *find_subprogram(struct perfctr_symbols *symbols,
				  Dwarf_Die *unit, uint64_t address)
{
	struct ranges *all =
		pair_table_get(&symbols->subprograms, (uintptr_t)unit->addr, 0);
	struct range *range;

	if (!all) {
		all = pair_table_add(&symbols->subprograms,
				     (uintptr_t)unit->addr, 0, sizeof(*all));
		if (!all)
			return NULL;
		list_subprograms(all, unit, 0);
		ranges_sort(all);
	}
	range = ranges_find(all, address);
	return range ? &range->die : NULL;
}

/* Stores the inlined calls around the address, from the outermost. */
static unsigned int find_calls(Dwarf_Die scope, uint64_t address,
			       Dwarf_Die calls[MAX_FRAMES - 1])
{
	unsigned int count = 0;
	int is_over = dwarf_child(&scope, &scope);

	while (!is_over && count < MAX_FRAMES - 1) {
		int tag = dwarf_tag(&scope);

		if ((tag != DW_TAG_inlined_subroutine &&
		     tag != DW_TAG_lexical_block) ||
		    dwarf_haspc(&scope, address) != 1) {
			is_over = dwarf_siblingof(&scope, &scope);
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine)
			calls[count++] = scope;
		is_over = dwarf_child(&scope, &scope);
	}
	return count;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static void name_inlined(struct perfctr_symbols *symbols, Dwarf_Die *call,
			 struct perfctr_frame *frame)
{
	const char *symbol = text_of(call, DW_AT_linkage_name);
	const char *plain = text_of(call, DW_AT_name);
	struct readable_name *name;

	/* In C it is an alias like __GI_memcpy. */
	if (!symbol || (strncmp(symbol, "_Z", 2) && strncmp(symbol, "_R", 2)))
		symbol = plain ?: "[inlined]";
	name = pair_table_get(&symbols->inlined_names, (uintptr_t)symbol, 0);
	if (!name)
		name = pair_table_put(&symbols->inlined_names,
				      (uintptr_t)symbol, 0,
				      name_make_readable(symbol, ""));
	frame->function = name ? name->full : symbol;
	frame->brief = name ? name->brief : symbol;
}

static void place_call(Dwarf_Die *unit, Dwarf_Die *call,
		       struct perfctr_frame *frame)
{
	Dwarf_Files *files;
	size_t count;

	frame->line = number_of(call, DW_AT_call_line);
	if (!dwarf_getsrcfiles(unit, &files, &count))
		frame->file = dwarf_filesrc(
			files, number_of(call, DW_AT_call_file), NULL, NULL);
}

unsigned int source_find_frames(struct perfctr_symbols *symbols,
				uint64_t address, unsigned int flags)
{
	Dwarf_Die calls[MAX_FRAMES - 1], *unit = NULL, *function = NULL;
	struct perfctr_frame *frames = symbols->frames;
	bool wants_lines = flags & PERFCTR_FRAMES_LINES;
	unsigned int count = 0;
	Dwarf_Line *row;
	int number;

	frames[0] = (struct perfctr_frame){};
	if (flags && symbols->module)
		unit = find_unit(symbols, address);
	if (!unit)
		return 1;
	address -= symbols->dwarf_bias;
	if (flags & PERFCTR_FRAMES_INLINED)
		function = find_subprogram(symbols, unit, address);
	if (function)
		count = find_calls(*function, address, calls);
	row = wants_lines ? dwarf_getsrc_die(unit, address) : NULL;
	if (row && !dwarf_lineno(row, &number)) {
		frames->file = dwarf_linesrc(row, NULL, NULL);
		frames->line = number;
	}
	frames->directory = text_of(unit, DW_AT_comp_dir);
	for (unsigned int i = 0; i < count; i++) {
		frames[i + 1] =
			(struct perfctr_frame){ .directory =
							frames->directory };
		name_inlined(symbols, &calls[count - 1 - i], &frames[i]);
		if (wants_lines)
			place_call(unit, &calls[count - 1 - i], &frames[i + 1]);
	}
	return count + 1;
}

static void free_ranges(void *ranges)
{
	ranges_free(ranges);
	free(ranges);
}

void source_free(struct perfctr_symbols *symbols)
{
	ranges_free(&symbols->units);
	pair_table_free(&symbols->subprograms, free_ranges);
	pair_table_free(&symbols->inlined_names, free);
}
