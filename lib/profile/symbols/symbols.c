// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libdwfl finds the symbol table and the DWARF. Its own look-up of symbols is
 * linear, and is not used.
 */
#include "symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/util/error.h"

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

/* Assembly may have a size and no type. */
static bool is_code(const GElf_Sym *symbol)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && symbol->st_size);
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
		    !is_code(&symbol))
			continue;
		range.end = symbol.st_size ? range.start + symbol.st_size :
					     section_end(elf, section, bias);
		range.rank = rank_of(&symbol, range.name);
		if (ranges_add(&symbols->functions, range))
			return -ENOMEM;
	}
	return 0;
}

/* A second call, once there is DWARF, is for the file that dwz shares. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name,
			   Dwarf_Addr base, const char *path, const char *link,
			   GElf_Word checksum, char **found)
{
	char hex[PERFCTR_BUILD_ID_SIZE] = "";
	const unsigned char *bytes;
	Dwarf_Addr bias, unused;
	int fd = -1, size = dwfl_module_build_id(module, &bytes, &unused);

	for (int i = 0; i < MIN(size, PERFCTR_BUILD_ID_SIZE / 2); i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias == (Dwarf_Addr)-1)
		fd = object_open_kept_debug(name, hex);
	return fd >= 0 ? fd :
			 dwfl_standard_find_debuginfo(module, data, name, base,
						      path, link, checksum,
						      found);
}

static int load_file(struct perfctr_symbols *symbols, const char *path,
		     const char *build_id)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = find_debug_file,
	};
	int fd = perfctr_object_open(path, build_id);
	GElf_Ehdr header = {};
	Dwarf_Addr bias;

	if (fd < 0)
		return fd;
	symbols->path = strdup(path);
	symbols->dwfl = dwfl_begin(&callbacks);
	/* At 0, so that libdwfl's addresses are the file's own. */
	if (symbols->path)
		symbols->module =
			dwfl_report_elf(symbols->dwfl, path, path, fd, 0, true);
	if (!symbols->module) {
		close(fd);
		return error_explain(ENOEXEC, "cannot read %s: %s", path,
				     dwfl_errmsg(-1));
	}
	dwfl_report_end(symbols->dwfl, NULL, NULL);
	symbols->elf = dwfl_module_getelf(symbols->module, &bias);
	gelf_getehdr(symbols->elf, &header);
	symbols->machine = header.e_machine;
	if (load_functions(symbols))
		return -ENOMEM;
	ranges_sort(&symbols->functions);
	return stubs_name(symbols);
}

static void symbols_close(struct perfctr_symbols *symbols)
{
	ranges_free(&symbols->functions);
	source_free(symbols);
	dwfl_end(symbols->dwfl);
	free(symbols->path);
	free(symbols);
}

static int open_from(const char *path, const char *build_id, FILE *listing,
		     struct perfctr_symbols **result)
{
	struct perfctr_symbols *symbols = calloc(1, sizeof(*symbols));
	int error;

	if (!symbols)
		return error_explain(ENOMEM, "no memory for symbols");
	if (listing)
		error = listing_load(&symbols->functions, listing);
	else if (!strcmp(path, KERNEL_NAME))
		error = listing_load_kernel(&symbols->functions);
	else
		error = load_file(symbols, path, build_id);
	if (error) {
		symbols_close(symbols);
		return error;
	}
	ranges_sort(&symbols->functions);
	*result = symbols;
	return 0;
}

static int symbols_open(const char *path, const char *build_id,
			struct perfctr_symbols **result)
{
	return open_from(path, build_id, NULL, result);
}

static int symbols_open_listing(FILE *file, struct perfctr_symbols **result)
{
	return open_from("", NULL, file, result);
}

/* Returns UINT64_MAX, which no range holds, if nothing is loaded from there. */
static uint64_t address_of(const struct perfctr_symbols *symbols,
			   uint64_t offset)
{
	return symbols->elf ? perfctr_object_address(symbols->elf, offset) :
			      offset;
}

static void name_function(struct perfctr_symbols *symbols, uint64_t address,
			  struct perfctr_frame *frame)
{
	struct range *function = ranges_find(&symbols->functions, address);

	if (!function)
		return;
	if (!function->readable)
		function->readable = name_make_readable(
			function->name, function->is_stub ? "@plt" : "");
	frame->function = frame->brief = function->name;
	if (function->readable) {
		frame->function = function->readable->full;
		frame->brief = function->readable->brief;
	}
}

static const struct perfctr_frame *
symbols_frame(struct perfctr_symbols *symbols, uint64_t offset,
	      unsigned int flags)
{
	uint64_t address = address_of(symbols, offset);
	unsigned int count = source_find_frames(symbols, address, flags);

	name_function(symbols, address, &symbols->frames[count - 1]);
	for (unsigned int i = 1; i < count; i++)
		symbols->frames[i - 1].caller = &symbols->frames[i];
	return symbols->frames;
}

static const char *symbols_function(struct perfctr_symbols *symbols,
				    uint64_t offset)
{
	return symbols_frame(symbols, offset, 0)->function;
}

static const char *symbols_line(struct perfctr_symbols *symbols,
				uint64_t offset, unsigned int *line)
{
	const struct perfctr_frame *frame =
		symbols_frame(symbols, offset, PERFCTR_FRAMES_LINES);

	*line = frame->line;
	return frame->file;
}

/* A function of the kernel ends at the next. */
static uint64_t end_of(const struct perfctr_symbols *symbols,
		       const struct range *function)
{
	const struct ranges *all = &symbols->functions;

	return function + 1 < all->items + all->count ?
		       MIN(function->end, function[1].start) :
		       function->end;
}

static const struct perfctr_code *symbols_code(struct perfctr_symbols *symbols,
					       uint64_t offset)
{
	uint64_t address = address_of(symbols, offset), start, end, size = 0;
	const struct range *function =
		ranges_find(&symbols->functions, address);
	struct perfctr_code *code = &symbols->code;

	if (function) {
		start = function->start;
		end = end_of(symbols, function);
	} else if (!symbols->elf ||
		   !stubs_find_extent(symbols, address, &start, &end)) {
		return NULL;
	}
	*code = (struct perfctr_code){ .offset = offset - (address - start),
				       .address = start,
				       .size = end - start,
				       .machine = symbols->machine };
	if (symbols->elf)
		code->bytes = stubs_bytes_at(symbols, start, &size);
	if (code->bytes)
		code->size = MIN(code->size, size);
	return code;
}

static void list_function(struct perfctr_symbols *symbols, uint64_t offset,
			  FILE *out)
{
	struct range *function = ranges_find(&symbols->functions, offset);

	if (!function || function->is_listed)
		return;
	function->is_listed = true;
	fprintf(out, "%" PRIx64 " %" PRIx64 " %s\n", function->start,
		end_of(symbols, function) - function->start, function->name);
}

const struct symbols_calls perfctr_symbols_calls = {
	.open = symbols_open,
	.open_listing = symbols_open_listing,
	.list_function = list_function,
	.close = symbols_close,
	.function = symbols_function,
	.line = symbols_line,
	.frame = symbols_frame,
	.code = symbols_code,
	.build_id = object_build_id,
	.keep = object_keep,
	.open_object = perfctr_object_open,
	.open_tables = unwind_tables_open,
	.close_tables = unwind_tables_close,
	.rule = unwind_tables_rule,
};
