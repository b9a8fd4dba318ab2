// SPDX-License-Identifier: LGPL-2.1-or-later
/* The walk up a stack, under any rules: the input is registers, rules, and the stack. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/profile/sampling/cursor.h"

#define NR_RULES 4
#define NR_SAVED 3
#define NR_OPS 4
#define STACK 0x7000

struct packed_place {
	uint8_t reg, nr_ops, atoms[NR_OPS], unused[2];
	int64_t numbers[NR_OPS];
};

struct packed_rule {
	uint8_t kind, is_signal_frame, return_reg, nr_saved, unused[4];
	struct packed_place places[1 + NR_SAVED];
};

struct head {
	uint64_t is_arm64, mask, regs[64], framed[4];
	struct packed_rule rules[NR_RULES];
};

static void seed(bool is_arm64)
{
	uint8_t link = is_arm64 ? ARM64_LINK : X86_64_RETURN,
		frame = is_arm64 ? ARM64_FRAME : X86_64_FRAME;
	const struct packed_rule usual = {
		RULE_IN_TABLES,
		0,
		link,
		2,
		{},
		{ { 0, 0, { DW_OP_breg0 + frame }, {}, { 16 } },
		  { link,
		    1,
		    { DW_OP_call_frame_cfa, DW_OP_plus_uconst },
		    {},
		    { 0, -8 } },
		  { frame,
		    1,
		    { DW_OP_call_frame_cfa, DW_OP_plus_uconst },
		    {},
		    { 0, -16 } },
		  { 3,
		    3,
		    { DW_OP_breg7, DW_OP_lit8, DW_OP_plus, DW_OP_deref },
		    {},
		    {} } }
	};
	struct {
		struct head head;
		uint64_t stack[80];
	} input = { { is_arm64,
		      (1ULL << 33) - 1,
		      {},
		      { 16, 17, 18, 19 },
		      { usual,
			{ .kind = RULE_STUB },
			{ .kind = RULE_VDSO },
			{ .kind = RULE_ARM64_SIGRETURN } } },
		    {} };

	for (size_t i = 0; i < 64; i++)
		input.head.regs[i] = STACK;
	for (size_t i = 0; i < 80; i++)
		input.stack[i] = i % 2 ? 16 + i / 8 : STACK + 8 * (i + 2);
	fuzz_seed(&input, sizeof(input));
}

void fuzz_seeds(void)
{
	seed(false);
	seed(true);
}

/* As the tables' reader leaves it: the registers exist, and each place has a step. */
static struct unwind_rule *unpack(const struct packed_rule *packed,
				  struct unwind_op ops[1 + NR_SAVED][NR_OPS])
{
	unsigned int nr_saved = packed->nr_saved % (NR_SAVED + 1);
	struct unwind_rule *rule =
		malloc(sizeof(*rule) + nr_saved * sizeof(*rule->saved));

	*rule = (struct unwind_rule){
		.kind = packed->kind % (RULE_ARM64_SIGRETURN + 1),
		.is_signal_frame = packed->is_signal_frame,
		.return_reg = packed->return_reg % UNWIND_NR_REGS,
		.nr_saved = nr_saved
	};
	for (unsigned int i = 0; i <= nr_saved; i++) {
		const struct packed_place *place = &packed->places[i];

		for (int op = 0; op < NR_OPS; op++)
			ops[i][op] = (struct unwind_op){
				place->atoms[op], place->numbers[op],
				place->numbers[(op + 1) % NR_OPS]
			};
		*(i ? &rule->saved[i - 1] : &rule->cfa) =
			(struct unwind_place){ place->reg % UNWIND_NR_REGS,
					       1 + place->nr_ops % NR_OPS,
					       ops[i] };
	}
	return rule;
}

static const struct unwind_rule *rule_at(uint64_t address, void *rules)
{
	return address < 8 ?
		       NULL :
		       ((struct unwind_rule **)rules)[(address + 1) % NR_RULES];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor rest = { (char *)data, (char *)data + size, false };
	struct head head = cursor_get(&rest, struct head);
	uint64_t chain[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP];
	struct unwind_op ops[NR_RULES][1 + NR_SAVED][NR_OPS];
	struct unwind_rule *rules[NR_RULES];
	unsigned int count;

	for (int i = 0; i < NR_RULES; i++)
		rules[i] = unpack(&head.rules[i], ops[i]);
	count = unwind(&(struct unwind_input){ head.is_arm64 % 2, head.mask,
					       (char *)head.regs, rest.next,
					       rest.end - rest.next,
					       (char *)head.framed, 4, rule_at,
					       rules },
		       chain);
	assert(count && count <= sizeof(chain) / sizeof(*chain));
	for (int i = 0; i < NR_RULES; i++)
		free(rules[i]);
	return 0;
}
