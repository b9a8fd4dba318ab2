// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libdw reads the tables. Its own unwinder is not used: that takes a process at a
 * time, and works each rule out afresh for every frame of every sample.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "object.h"
#include "unwind_rule.h"

#define MAX_OPS 256
#define MAX_STUB_SECTIONS 4

/* mov x8, #__NR_rt_sigreturn; svc #0 */
static const uint32_t arm64_sigreturn[] = { 0xd2801168, 0xd4000001 };

struct unwind_tables {
	Elf *elf;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	unsigned int nr_regs;
	const char *vdso;
	size_t vdso_size;
	GElf_Shdr stubs[MAX_STUB_SECTIONS];
	unsigned int nr_stubs;
};

struct draft {
	struct unwind_op ops[MAX_OPS];
	struct unwind_place places[1 + UNWIND_NR_REGS];
	unsigned int nr_ops, nr_places;
};

static void read_sections(struct unwind_tables *tables)
{
	bool has_debug_frame = false;
	const char *name;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = object_next_section(tables->elf, section, &header,
					    &name));) {
		if (object_is_plt(name) && tables->nr_stubs < MAX_STUB_SECTIONS)
			tables->stubs[tables->nr_stubs++] = header;
		has_debug_frame |= !strcmp(name, ".debug_frame");
	}
	/* Go writes only these. With the others at hand, all of DWARF is too dear. */
	if (has_debug_frame && !tables->eh_frame)
		tables->dwarf =
			dwarf_begin_elf(tables->elf, DWARF_C_READ, NULL);
	tables->debug_frame = dwarf_getcfi(tables->dwarf);
}

/* It is read, not mapped: a file that is overwritten must not kill the recorder. */
struct unwind_tables *unwind_tables_open(int fd, bool is_vdso)
{
	struct unwind_tables *tables = calloc(1, sizeof(*tables));
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	if (tables)
		tables->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (tables && gelf_getehdr(tables->elf, &header) &&
	    header.e_ident[EI_CLASS] == ELFCLASS64) {
		tables->nr_regs = header.e_machine == EM_X86_64 ?
					  X86_64_RETURN + 1 :
					  UNWIND_NR_REGS;
		if (is_vdso)
			tables->vdso =
				elf_rawfile(tables->elf, &tables->vdso_size);
		tables->eh_frame = dwarf_getcfi_elf(tables->elf);
		read_sections(tables);
		/* This reads the program headers too. */
		perfctr_object_address(tables->elf, 0);
		elf_cntl(tables->elf, ELF_C_FDDONE);
	} else {
		unwind_tables_close(tables);
		tables = NULL;
	}
	close(fd);
	return tables;
}

void unwind_tables_close(struct unwind_tables *tables)
{
	if (!tables)
		return;
	dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->dwarf);
	elf_end(tables->elf);
	free(tables);
}

static bool add_place(struct draft *draft, unsigned int reg,
		      const Dwarf_Op *ops, size_t count)
{
	if (count > UINT8_MAX || count > MAX_OPS - draft->nr_ops)
		return false;
	draft->places[draft->nr_places++] =
		(struct unwind_place){ .reg = reg, .nr_ops = count };
	for (size_t i = 0; i < count; i++)
		draft->ops[draft->nr_ops++] =
			(struct unwind_op){ ops[i].atom, ops[i].number,
					    ops[i].number2 };
	return true;
}

/* A register with no rule keeps its value. */
static void describe(const struct unwind_tables *tables, Dwarf_Frame *frame,
		     struct unwind_rule *rule, struct draft *draft)
{
	int link = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (link < 0 || link >= (int)tables->nr_regs ||
	    dwarf_frame_cfa(frame, &ops, &count) ||
	    !add_place(draft, 0, ops, count))
		return;
	rule->return_reg = link;
	for (int reg = 0; reg < (int)tables->nr_regs; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &count) ||
		    (count && !add_place(draft, reg, ops, count)))
			return;
		if (reg == link && !count && ops) {
			rule->kind = RULE_OUTERMOST;
			return;
		}
	}
	rule->kind = RULE_IN_TABLES;
}

static int kind_without_tables(const struct unwind_tables *tables,
			       uint64_t offset)
{
	for (unsigned int i = 0; i < tables->nr_stubs; i++)
		if (offset - tables->stubs[i].sh_offset <
		    tables->stubs[i].sh_size)
			return RULE_STUB;
	return tables->vdso ? RULE_VDSO : RULE_NONE;
}

/* As a return address, it is looked up one byte early. */
static bool is_arm64_sigreturn(const struct unwind_tables *tables,
			       uint64_t offset)
{
	const char *code;

	if (!tables->vdso)
		return false;
	code = memmem(tables->vdso, tables->vdso_size, arm64_sigreturn,
		      sizeof(arm64_sigreturn));
	return code &&
	       offset + 1 - (code - tables->vdso) <= sizeof(arm64_sigreturn);
}

static struct unwind_rule *pack(const struct unwind_rule *head,
				const struct draft *draft)
{
	size_t nr_places = head->kind == RULE_IN_TABLES ? draft->nr_places : 0;
	size_t size = sizeof(*head) + nr_places * sizeof(*draft->places);
	size_t ops_size = draft->nr_ops * sizeof(*draft->ops);
	struct unwind_rule *rule = malloc(size + ops_size);
	const struct unwind_op *ops;

	if (!rule)
		return NULL;
	*rule = *head;
	ops = memcpy((void *)rule + size, draft->ops, ops_size);
	for (size_t i = 0; i < nr_places; i++) {
		struct unwind_place *place =
			i ? &rule->saved[rule->nr_saved++] : &rule->cfa;

		*place = draft->places[i];
		place->ops = ops;
		ops += place->nr_ops;
	}
	return rule;
}

struct unwind_rule *unwind_tables_rule(struct unwind_tables *tables,
				       uint64_t offset)
{
	uint64_t address = perfctr_object_address(tables->elf, offset);
	Dwarf_CFI *cfi = tables->eh_frame ?: tables->debug_frame;
	struct unwind_rule rule = {};
	Dwarf_Frame *frame;
	struct draft draft;

	draft.nr_ops = draft.nr_places = 0;
	if (is_arm64_sigreturn(tables, offset)) {
		rule.kind = RULE_ARM64_SIGRETURN;
		rule.is_signal_frame = true;
	} else if (cfi && !dwarf_cfi_addrframe(cfi, address, &frame)) {
		describe(tables, frame, &rule, &draft);
		free(frame);
	} else {
		rule.kind = kind_without_tables(tables, offset);
	}
	return pack(&rule, &draft);
}
