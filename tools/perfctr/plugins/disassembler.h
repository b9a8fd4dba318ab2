/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TOOL_PLUGINS_DISASSEMBLER_H
#define TOOL_PLUGINS_DISASSEMBLER_H

#include <perfctr/symbols.h>

typedef void instruction_fn(uint64_t address, unsigned int size,
			    const char *mnemonic, const char *operands,
			    void *data);

struct disassembler_calls {
	/* Visits every byte, as an instruction or as "(unknown)". */
	void (*disassemble)(const struct perfctr_code *code,
			    instruction_fn *visit, void *data);
};

#endif
