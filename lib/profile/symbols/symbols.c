// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libdwfl finds the symbol table and the DWARF. Its own look-ups are not used:
 * the one for symbols is linear, and the one for lines needs .debug_aranges,
 * which clang does not write.
 */
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <inttypes.h>
#include <perfctr/symbols.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "calls.h"
#include "lib/util/error.h"
#include "object.h"

/* From the C++ ABI, which declares it for C++ only. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* The addresses of a function, or some of those of a compilation unit. */
struct range {
	uint64_t start, end;
	const char *name;
	char *own_name; /* demangled or copied, once it is asked for */
	Dwarf_Die *unit;
	unsigned int rank; /* the highest wins among aliases */
};

struct ranges {
	struct range *items;
	size_t count, room;
};

struct perfctr_symbols {
	Dwfl *dwfl;
	Dwfl_Module *module; /* NULL for the kernel */
	struct ranges functions, units;
	Dwarf_Addr dwarf_bias;
	bool units_loaded;
};

static int add_range(struct ranges *ranges, struct range range)
{
	if (ranges->count == ranges->room) {
		size_t room = 2 * ranges->room + 64;
		void *items = reallocarray(ranges->items, room, sizeof(range));

		if (!items)
			return error_explain(ENOMEM, "no memory for symbols");
		ranges->items = items;
		ranges->room = room;
	}
	ranges->items[ranges->count++] = range;
	return 0;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (!a->name)
		return 0;
	/* Then the shortest: free, not cfree. */
	return (int)(strcspn(b->name, "@") - strcspn(a->name, "@")) ?:
		       strcmp(b->name, a->name);
}

static void sort_ranges(struct ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(struct range),
		      compare_ranges);
}

static struct range *find_range(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address >= ranges->items[low - 1].end)
		return NULL;
	return &ranges->items[low - 1];
}

/* Prefer the name that a programmer would call: malloc, not __libc_malloc. */
static unsigned int rank_of(const GElf_Sym *symbol, const char *name)
{
	return (symbol->st_size != 0) << 2 | (name[0] != '_') << 1 |
	       (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

/* A function without a size ends at the next one, or with its section. */
static uint64_t section_end(Elf *elf, GElf_Word index, Dwarf_Addr bias)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, index), &header))
		return 0;
	return bias + header.sh_addr + header.sh_size;
}

static int load_functions(struct perfctr_symbols *symbols)
{
	int count = dwfl_module_getsymtab(symbols->module);

	for (int i = 1; i < count; i++) {
		struct range range = {};
		GElf_Word section;
		Dwarf_Addr bias;
		GElf_Sym symbol;
		Elf *elf;

		range.name = dwfl_module_getsym_info(symbols->module, i,
						     &symbol, &range.start,
						     &section, &elf, &bias);
		if (!range.name || !*range.name || section == SHN_UNDEF ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		range.end = symbol.st_size ? range.start + symbol.st_size :
					     section_end(elf, section, bias);
		range.rank = rank_of(&symbol, range.name);
		if (add_range(&symbols->functions, range))
			return -ENOMEM;
	}
	return 0;
}

static int load_file(struct perfctr_symbols *symbols, const char *path,
		     const char *build_id)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	int fd = perfctr_object_open(path, build_id);

	if (fd < 0)
		return fd;
	symbols->dwfl = dwfl_begin(&callbacks);
	symbols->module =
		dwfl_report_elf(symbols->dwfl, path, path, fd, 0, true);
	if (!symbols->module) {
		close(fd);
		return error_explain(ENOEXEC, "cannot read %s: %s", path,
				     dwfl_errmsg(-1));
	}
	dwfl_report_end(symbols->dwfl, NULL, NULL);
	return load_functions(symbols);
}

static int load_kernel(struct perfctr_symbols *symbols)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	struct range range = { .end = UINT64_MAX };
	int ret = 0;
	char type;

	if (!file)
		return error_explain(errno, "cannot read /proc/kallsyms: %m");
	while (!ret && fscanf(file, "%" SCNx64 " %c %ms%*[^\n]", &range.start,
			      &type, &range.own_name) == 3) {
		bool wanted = range.start && strchr("tTwW", type);

		range.name = range.own_name;
		range.rank = range.name[0] != '_';
		if (wanted)
			ret = add_range(&symbols->functions, range);
		if (!wanted || ret)
			free(range.own_name);
	}
	fclose(file);
	if (!ret && !symbols->functions.count)
		return error_explain(
			EPERM,
			"/proc/kallsyms hides the kernel's addresses; run as root");
	return ret;
}

static void symbols_close(struct perfctr_symbols *symbols)
{
	for (size_t i = 0; i < symbols->functions.count; i++)
		free(symbols->functions.items[i].own_name);
	free(symbols->functions.items);
	free(symbols->units.items);
	dwfl_end(symbols->dwfl);
	free(symbols);
}

static int symbols_open(const char *path, const char *build_id,
			struct perfctr_symbols **result)
{
	struct perfctr_symbols *symbols = calloc(1, sizeof(*symbols));
	int error;

	if (!symbols)
		return error_explain(ENOMEM, "no memory for symbols");
	error = strcmp(path, KERNEL_NAME) ? load_file(symbols, path, build_id) :
					    load_kernel(symbols);
	if (error) {
		symbols_close(symbols);
		return error;
	}
	sort_ranges(&symbols->functions);
	*result = symbols;
	return 0;
}

/* Returns UINT64_MAX, which no range holds, if nothing is loaded from there. */
static uint64_t address_of(const struct perfctr_symbols *symbols,
			   uint64_t offset)
{
	Dwarf_Addr bias;
	uint64_t address;

	if (!symbols->module)
		return offset;
	address = perfctr_object_address(
		dwfl_module_getelf(symbols->module, &bias), offset);
	return address == UINT64_MAX ? address : bias + address;
}

static char *readable_name(const char *symbol)
{
	char *name = strndup(symbol, strcspn(symbol, "@"));
	char *demangled;

	/* Without the prefix, a C function named f would become "float". */
	if (!name || strncmp(name, "_Z", 2))
		return name;
	demangled = __cxa_demangle(name, NULL, NULL, NULL);
	if (!demangled)
		return name;
	free(name);
	return demangled;
}

static const char *symbols_function(struct perfctr_symbols *symbols,
				    uint64_t offset)
{
	struct range *function =
		find_range(&symbols->functions, address_of(symbols, offset));

	if (!function)
		return NULL;
	if (!function->own_name)
		function->own_name = readable_name(function->name);
	return function->own_name ?: function->name;
}

static void load_units(struct perfctr_symbols *symbols)
{
	struct range range = {};
	Dwarf_Addr base;

	symbols->units_loaded = true;
	while ((range.unit = dwfl_module_nextcu(symbols->module, range.unit,
						&symbols->dwarf_bias))) {
		ptrdiff_t next = 0;

		/* Code that the linker discarded is said to be at 0. */
		while ((next = dwarf_ranges(range.unit, next, &base,
					    &range.start, &range.end)) > 0)
			if (range.start && range.start < range.end)
				add_range(&symbols->units, range);
	}
	sort_ranges(&symbols->units);
}

static const char *symbols_line(struct perfctr_symbols *symbols,
				uint64_t offset, unsigned int *line)
{
	uint64_t address = address_of(symbols, offset);
	struct range *range;
	Dwarf_Line *row;
	int number;

	*line = 0;
	if (symbols->module && !symbols->units_loaded)
		load_units(symbols);
	address -= symbols->dwarf_bias;
	range = find_range(&symbols->units, address);
	if (!range)
		return NULL;
	row = dwarf_getsrc_die(range->unit, address);
	if (!row || dwarf_lineno(row, &number))
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}

const struct symbols_calls perfctr_symbols_calls = {
	.open = symbols_open,
	.close = symbols_close,
	.function = symbols_function,
	.line = symbols_line,
	.build_id = object_build_id,
	.keep = object_keep,
	.caller_rule = caller_find_rule,
};
