// SPDX-License-Identifier: LGPL-2.1-or-later
#include "disassembler.h"

#include <capstone/capstone.h>
#include <elf.h>

#include "plugin.h"

static void disassemble(const struct perfctr_code *code, instruction_fn *visit,
			void *data)
{
	bool is_arm = code->machine == EM_AARCH64;
	uint64_t address = code->address;
	const uint8_t *next = code->bytes;
	unsigned int least = is_arm ? 4 : 1;
	size_t left = code->size;
	cs_insn *found = NULL;
	csh handle = 0;

	if (!cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86,
		     is_arm		     ? CS_MODE_ARM :
		     code->machine == EM_386 ? CS_MODE_32 :
					       CS_MODE_64,
		     &handle)) {
		if (!is_arm)
			cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
		found = cs_malloc(handle);
	}
	while (left >= least) {
		if (found &&
		    cs_disasm_iter(handle, &next, &left, &address, found)) {
			visit(found->address, found->size, found->mnemonic,
			      found->op_str, data);
			continue;
		}
		visit(address, least, "(unknown)", "", data);
		next += least;
		left -= least;
		address += least;
	}
	if (found)
		cs_free(found, 1);
	cs_close(&handle);
}

TOOL_PLUGIN(struct disassembler_calls) = { disassemble };
