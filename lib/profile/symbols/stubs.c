// SPDX-License-Identifier: LGPL-2.1-or-later
/* Code that no symbol names: PLT stubs, the vDSO's insides, and stripped functions. */
#include <stdlib.h>

#include "symbols.h"

#define PLT_ENTRY_SIZE 16
/* The one layout of .eh_frame_hdr that linkers write: pairs of relative words. */
#define SEARCH_TABLE_START "\x01\x1b\x03\x3b"
#define SEARCH_TABLE_OFFSET 12

static int32_t word_at(const void *bytes)
{
	int32_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

const uint8_t *stubs_bytes_at(const struct perfctr_symbols *symbols,
			      uint64_t address, uint64_t *size)
{
	size_t file_size;
	const uint8_t *file = (void *)elf_rawfile(symbols->elf, &file_size);
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(symbols->elf, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || within >= segment.p_filesz ||
		    segment.p_offset > file_size ||
		    segment.p_filesz > file_size - segment.p_offset)
			continue;
		*size = segment.p_filesz - within;
		return file + segment.p_offset + within;
	}
	*size = 0;
	return NULL;
}

/* Every function that can be unwound is in the table, stripped or not. */
bool stubs_find_extent(const struct perfctr_symbols *symbols, uint64_t address,
		       uint64_t *start, uint64_t *end)
{
	GElf_Phdr segment = {};
	const uint8_t *table;
	uint64_t size, low = 0, high, count;

	for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(symbols->elf, i, &segment))
			return false;
	table = stubs_bytes_at(symbols, segment.p_vaddr, &size);
	if (size < SEARCH_TABLE_OFFSET || memcmp(table, SEARCH_TABLE_START, 4))
		return false;
	high = count = (uint32_t)word_at(table + 8);
	if (count > (size - SEARCH_TABLE_OFFSET) / 8)
		return false;
	table += SEARCH_TABLE_OFFSET;
	while (low < high) {
		uint64_t middle = (low + high) / 2;

		if (segment.p_vaddr + word_at(table + 8 * middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	*start = segment.p_vaddr + word_at(table + 8 * (low - 1));
	/* The entry has its length, a link, and then the code's start and size. */
	table = stubs_bytes_at(
		symbols, segment.p_vaddr + word_at(table + 8 * low - 4), &size);
	*end = *start + (size >= 16 ? (uint32_t)word_at(table + 12) : 0);
	return address < *end;
}

/* The function that each slot of the GOT is for, by the slot's address. */
static void list_slots(const struct perfctr_symbols *symbols, Elf_Scn *section,
		       const GElf_Shdr *header, struct pair_table *slots)
{
	Elf_Scn *table = elf_getscn(symbols->elf, header->sh_link);
	Elf_Data *relocations = elf_getdata(section, NULL);
	GElf_Shdr table_header = {};
	const struct range *chooser;
	GElf_Rela relocation;
	GElf_Sym symbol;

	gelf_getshdr(table, &table_header);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		unsigned int type = GELF_R_TYPE(relocation.r_info);
		const char *name = NULL;

		if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
			chooser = ranges_find(&symbols->functions,
					      relocation.r_addend);
			name = chooser ? chooser->name : NULL;
		} else if ((type == R_X86_64_JUMP_SLOT ||
			    type == R_X86_64_GLOB_DAT ||
			    type == R_AARCH64_JUMP_SLOT) &&
			   gelf_getsym(elf_getdata(table, NULL),
				       GELF_R_SYM(relocation.r_info),
				       &symbol)) {
			name = elf_strptr(symbols->elf, table_header.sh_link,
					  symbol.st_name);
		}
		if (!pair_table_get(slots, relocation.r_offset, 0))
			pair_table_put(slots, relocation.r_offset, 0,
				       (char *)name);
	}
}

/* jmp *slot(%rip), after up to an endbr64 and a prefix. */
static uint64_t slot_of_x86_stub(const uint8_t *code, uint64_t size,
				 uint64_t address)
{
	for (unsigned int at = 0; at < 6 && at + 6 <= size; at++)
		if (code[at] == 0xff && code[at + 1] == 0x25)
			return address + at + 6 + word_at(code + at + 2);
	return 0;
}

/* adrp x16, slot; ldr x17, [x16, :lo12:slot] */
static uint64_t slot_of_arm64_stub(const uint8_t *code, uint64_t size,
				   uint64_t address)
{
	uint32_t adrp = size >= 8 ? word_at(code) : 0;
	uint32_t ldr = size >= 8 ? word_at(code + 4) : 0;
	int64_t pages = (int32_t)(adrp << 8) >> 13;

	if ((adrp & 0x9f00001f) != 0x90000010 ||
	    (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	return (address & ~0xfffULL) + (pages * 4 + (adrp >> 29 & 3)) * 4096 +
	       (ldr >> 10 & 0xfff) * 8;
}

static int name_plt(struct perfctr_symbols *symbols, const GElf_Shdr *plt,
		    const struct pair_table *slots)
{
	bool is_x86 = symbols->machine == EM_X86_64;
	uint64_t length = is_x86 && plt->sh_entsize == 8 ? 8 : PLT_ENTRY_SIZE;
	uint64_t size, address = plt->sh_addr;
	const uint8_t *code = stubs_bytes_at(symbols, address, &size);
	int error = 0;

	size = size < plt->sh_size ? size : plt->sh_size;
	for (uint64_t at = 0; !error && at < size; at += is_x86 ? length : 4) {
		uint64_t slot =
			(is_x86 ? slot_of_x86_stub : slot_of_arm64_stub)(
				code + at, size - at, address + at);
		struct range stub = { .start = address + at,
				      .end = address + at + length,
				      .name = pair_table_get(slots, slot, 0),
				      .is_stub = true };

		if (stub.name && *stub.name)
			error = ranges_add(&symbols->functions, stub);
	}
	return error;
}

static int name_plts(struct perfctr_symbols *symbols)
{
	struct pair_table slots = {};
	Elf_Scn *section = NULL;
	const char *name;
	GElf_Shdr header;
	int error = 0;

	while ((section = object_next_section(symbols->elf, section, &header,
					      &name)))
		if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
			list_slots(symbols, section, &header, &slots);
	while (!error && (section = object_next_section(symbols->elf, section,
							&header, &name)))
		if (object_is_plt(name))
			error = name_plt(symbols, &header, &slots);
	pair_table_free(&slots, NULL);
	return error;
}

/* Where a function that is nothing but a jump goes; otherwise 0. */
static uint64_t target_of_thunk(const struct perfctr_symbols *symbols,
				const struct range *function)
{
	uint64_t size, length = function->end - function->start;
	const uint8_t *code = stubs_bytes_at(symbols, function->start, &size);
	int32_t last;

	if (length < 4 || length > 9 || length > size)
		return 0;
	last = word_at(code + length - 4);
	if (symbols->machine == EM_X86_64)
		return length >= 5 && code[length - 5] == 0xe9 ?
			       function->end + last :
			       0;
	if ((uint32_t)last >> 26 != 5)
		return 0;
	return function->end - 4 + ((int32_t)((uint32_t)last << 6) >> 4);
}

/* The vDSO has no symbols for the static functions that do its work. */
static int name_vdso(struct perfctr_symbols *symbols)
{
	size_t count = symbols->functions.count;
	int error = 0;

	for (size_t i = 0; !error && i < count; i++) {
		struct range body = symbols->functions.items[i];
		uint64_t target = target_of_thunk(symbols, &body);

		body.rank = 0;
		if (target &&
		    stubs_find_extent(symbols, target, &body.start, &body.end))
			error = ranges_add(&symbols->functions, body);
	}
	return error;
}

int stubs_name(struct perfctr_symbols *symbols)
{
	if (symbols->machine != EM_X86_64 && symbols->machine != EM_AARCH64)
		return 0;
	return strcmp(symbols->path, VDSO_NAME) ? name_plts(symbols) :
						  name_vdso(symbols);
}
