// SPDX-License-Identifier: LGPL-2.1-or-later
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "calls.h"
#include "object.h"

#define WORD 8

/* Registers, as DWARF numbers them. */
enum {
	X86_64_FRAME = 6,
	X86_64_STACK = 7,
	ARM64_FRAME = 29,
};

/* Whether the register is saved, and where, from the canonical frame address. */
static bool is_saved(Dwarf_Frame *frame, int number, int64_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count) ||
	    count != 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    ops[1].atom != DW_OP_plus_uconst)
		return false;
	*offset = ops[1].number;
	return true;
}

static struct caller_rule arm64_rule(Dwarf_Frame *frame, int link)
{
	struct caller_rule rule = {};
	int64_t saved_link, saved_frame;

	if (!is_saved(frame, link, &saved_link))
		rule.where = CALLER_IN_LINK;
	else if (is_saved(frame, ARM64_FRAME, &saved_frame) &&
		 saved_frame + WORD == saved_link)
		rule.where = CALLER_IN_FRAME;
	return rule;
}

static struct caller_rule x86_64_rule(Dwarf_Frame *frame, int link)
{
	struct caller_rule rule = {};
	int64_t saved, saved_frame;
	Dwarf_Op *base;
	size_t count;

	if (!is_saved(frame, link, &saved) ||
	    dwarf_frame_cfa(frame, &base, &count) || count != 1 ||
	    base->atom != DW_OP_bregx)
		return rule;
	if (base->number == X86_64_STACK)
		return (struct caller_rule){
			.where = CALLER_ON_STACK,
			.word = (base->number2 + saved) / WORD,
			.saves_frame =
				is_saved(frame, X86_64_FRAME, &saved_frame),
		};
	if (base->number == X86_64_FRAME && base->number2 + saved == WORD)
		rule.where = CALLER_IN_FRAME;
	return rule;
}

static struct caller_rule find_rule(Elf *elf, Dwarf_CFI *tables,
				    uint64_t offset)
{
	struct caller_rule rule = {};
	bool is_signal_return;
	Dwarf_Frame *frame;
	GElf_Ehdr header;
	int link;

	if (!gelf_getehdr(elf, &header) ||
	    dwarf_cfi_addrframe(tables, perfctr_object_address(elf, offset),
				&frame))
		return rule;
	link = dwarf_frame_info(frame, NULL, NULL, &is_signal_return);
	if (link >= 0 && !is_signal_return && header.e_machine == EM_AARCH64)
		rule = arm64_rule(frame, link);
	if (link >= 0 && !is_signal_return && header.e_machine == EM_X86_64)
		rule = x86_64_rule(frame, link);
	free(frame);
	return rule;
}

struct caller_rule caller_find_rule(const char *path, const char *build_id,
				    uint64_t offset)
{
	int fd = perfctr_object_open(path, build_id);
	struct caller_rule rule = {};
	Dwarf_CFI *tables;
	Elf *elf;

	if (fd < 0)
		return rule;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	tables = dwarf_getcfi_elf(elf);
	if (tables) {
		rule = find_rule(elf, tables, offset);
		dwarf_cfi_end(tables);
	}
	elf_end(elf);
	close(fd);
	return rule;
}
