// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unwind.h"

#include <dwarf.h>
#include <linux/perf_event.h>
#include <string.h>

#define WORD 8
#define MAX_OPERANDS 16
/* Above this, arm64 keeps a pointer-authentication code. */
#define ARM64_ADDRESS_MASK ((1ULL << 48) - 1)
/* Where a signal's frame has x0 to x30, sp and pc. */
#define ARM64_SIGNAL_REGS 312
#define IS_PC UNWIND_NR_REGS

const struct unwind_rule unwind_no_file;

struct walk {
	const struct unwind_input *input;
	uint64_t regs[UNWIND_NR_REGS + 1], cfa;
	uint64_t bottom, first_frame;
	unsigned int stack_reg, frame_reg;
	/* The instruction was interrupted, and is no return address. */
	bool is_exact;
	/* On arm64, a frame record does not say where its frame ends. */
	bool lost_stack_pointer;
	bool left_the_copy;
};

static uint64_t word_at(const char *bytes, size_t index)
{
	uint64_t word;

	memcpy(&word, bytes + index * WORD, WORD);
	return word;
}

static void load_registers(struct walk *walk)
{
	/* From perf's numbers to DWARF's. On arm64 they are the same. */
	static const int8_t x86[] = { 0,     3,	 2,  1,	 4,  5,	 6,  7,
				      IS_PC, -1, -1, -1, -1, -1, -1, -1,
				      8,     9,	 10, 11, 12, 13, 14, 15 };
	const struct unwind_input *input = walk->input;
	size_t taken = 0;

	for (uint64_t mask = input->mask; mask; mask &= mask - 1, taken++) {
		int reg = __builtin_ctzll(mask);

		if (!input->is_arm64)
			reg = reg < (int)sizeof(x86) ? x86[reg] : -1;
		if (reg >= 0 && reg <= IS_PC)
			walk->regs[reg] = word_at(input->regs, taken);
	}
	walk->stack_reg = input->is_arm64 ? ARM64_STACK : X86_64_STACK;
	walk->frame_reg = input->is_arm64 ? ARM64_FRAME : X86_64_FRAME;
	walk->bottom = walk->regs[walk->stack_reg];
	walk->first_frame = walk->regs[walk->frame_reg];
}

static bool is_copied(const struct walk *walk, uint64_t address)
{
	size_t size = walk->input->stack_size;

	return size >= WORD && address - walk->bottom <= size - WORD;
}

static bool fetch(struct walk *walk, uint64_t address, uint64_t *value)
{
	if (!is_copied(walk, address)) {
		walk->left_the_copy = true;
		return false;
	}
	*value = word_at(walk->input->stack + (address - walk->bottom), 0);
	return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Whether the step only pushes a value, and which. */
static bool pushes(const struct walk *walk, const struct unwind_op *op,
		   uint64_t *value)
{
	/* The PLT's rule asks for the instruction by the return column. */
	unsigned int pc_reg = walk->input->is_arm64 ? IS_PC : X86_64_RETURN;
	uint64_t reg = op->number, offset = op->number2;

	if (op->atom == DW_OP_call_frame_cfa) {
		*value = walk->cfa;
	} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		*value = op->atom - DW_OP_lit0;
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		*value = op->number;
	} else {
		if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			reg = op->atom - DW_OP_breg0;
			offset = op->number;
		} else if (op->atom == DW_OP_regx) {
			offset = 0;
		} else if (op->atom != DW_OP_bregx) {
			return false;
		}
		if (reg >= UNWIND_NR_REGS)
			return false;
		*value = walk->regs[reg == pc_reg ? IS_PC : reg] + offset;
	}
	return true;
}

/* What compilers, linkers and hand-written assembly put in these tables. */
static bool evaluate(struct walk *walk, const struct unwind_place *place,
		     uint64_t *result)
{
	uint64_t stack[MAX_OPERANDS + 1];
	unsigned int count = 0;

	for (unsigned int i = 0; i < place->nr_ops && count < MAX_OPERANDS;
	     i++) {
		const struct unwind_op *op = &place->ops[i];

		if (pushes(walk, op, &stack[count]))
			count++;
		else if (!count)
			return false;
		else if (op->atom == DW_OP_plus_uconst)
			stack[count - 1] += op->number;
		else if (op->atom == DW_OP_drop)
			count--;
		else if (op->atom == DW_OP_deref) {
			if (!fetch(walk, stack[count - 1], &stack[count - 1]))
				return false;
		} else if (op->atom != DW_OP_stack_value &&
			   (--count < 1 || !combine(op->atom, &stack[count - 1],
						    stack[count])))
			return false;
	}
	*result = count ? stack[count - 1] : 0;
	return count && count < MAX_OPERANDS;
}

bool unwind_is_saved(const struct unwind_rule *rule, unsigned int reg,
		     int64_t *offset)
{
	for (unsigned int i = 0; i < rule->nr_saved; i++) {
		const struct unwind_place *place = &rule->saved[i];

		if (place->reg != reg || place->nr_ops != 2 ||
		    place->ops[0].atom != DW_OP_call_frame_cfa ||
		    place->ops[1].atom != DW_OP_plus_uconst)
			continue;
		*offset = place->ops[1].number;
		return true;
	}
	return false;
}

bool unwind_has_frame(const struct unwind_rule *rule)
{
	const struct unwind_op *base = rule->cfa.ops;
	int64_t link, frame;

	if (rule->kind != RULE_IN_TABLES)
		return rule->kind != RULE_STUB;
	if (rule->return_reg == ARM64_LINK)
		return unwind_is_saved(rule, ARM64_LINK, &link) &&
		       unwind_is_saved(rule, ARM64_FRAME, &frame) &&
		       frame + WORD == link;
	return rule->cfa.nr_ops &&
	       (base->atom == DW_OP_breg6 ||
		(base->atom == DW_OP_bregx && base->number == X86_64_FRAME));
}

static bool find_frame_address(struct walk *walk,
			       const struct unwind_rule *rule)
{
	int64_t saved;

	if (!walk->lost_stack_pointer)
		return evaluate(walk, &rule->cfa, &walk->cfa);
	if (!unwind_is_saved(rule, ARM64_FRAME, &saved))
		return false;
	walk->cfa = walk->regs[ARM64_FRAME] - saved;
	return true;
}

static bool step_by_tables(struct walk *walk, const struct unwind_rule *rule)
{
	uint64_t values[UNWIND_NR_REGS];

	if (!find_frame_address(walk, rule))
		return false;
	for (unsigned int i = 0; i < rule->nr_saved; i++) {
		const struct unwind_place *place = &rule->saved[i];
		uint64_t *value = &values[i];
		uint8_t last = place->ops[place->nr_ops - 1].atom;

		if (!evaluate(walk, place, value))
			return false;
		if (last == DW_OP_stack_value || last == DW_OP_regx)
			continue;
		/* An epilogue has popped it already, and its rule still stands. */
		if (walk->bottom - *value - 1 < UINT16_MAX &&
		    place->reg != rule->return_reg)
			*value = walk->regs[place->reg];
		else if (!fetch(walk, *value, value))
			return false;
	}
	walk->regs[walk->stack_reg] = walk->cfa;
	for (unsigned int i = 0; i < rule->nr_saved; i++)
		walk->regs[rule->saved[i].reg] = values[i];
	walk->regs[IS_PC] = walk->regs[rule->return_reg];
	walk->lost_stack_pointer = false;
	return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	uint64_t record = walk->regs[walk->frame_reg];

	/* Anything else is a register that the code uses for another purpose. */
	if (record % WORD || record - walk->regs[walk->stack_reg] > 1 << 28)
		return false;
	if (!fetch(walk, record + WORD, &walk->regs[IS_PC]))
		return false;
	fetch(walk, record, &walk->regs[walk->frame_reg]);
	walk->regs[walk->stack_reg] = record + 2 * WORD;
	walk->lost_stack_pointer = walk->input->is_arm64;
	return true;
}

static bool step_without_frame(struct walk *walk)
{
	uint64_t *stack = &walk->regs[walk->stack_reg];

	if (walk->input->is_arm64) {
		walk->regs[IS_PC] = walk->regs[ARM64_LINK];
		return true;
	}
	*stack += WORD;
	return fetch(walk, *stack - WORD, &walk->regs[IS_PC]);
}

/* The link register is the caller, unless it is in the frame or leads back here. */
static bool step_out_of_vdso(struct walk *walk)
{
	const struct unwind_input *input = walk->input;
	uint64_t link = walk->regs[ARM64_LINK] & ARM64_ADDRESS_MASK, saved;
	const struct unwind_rule *caller;

	if (!input->is_arm64 || !walk->is_exact ||
	    !fetch(walk, walk->regs[ARM64_FRAME] + WORD, &saved) ||
	    (saved & ARM64_ADDRESS_MASK) == link)
		return step_by_frame_pointer(walk);
	caller = input->rule_at(link - 1, input->data);
	if (!caller || caller->kind == RULE_VDSO)
		return step_by_frame_pointer(walk);
	walk->lost_stack_pointer = unwind_has_frame(caller);
	return step_without_frame(walk);
}

static bool step_out_of_arm64_signal(struct walk *walk)
{
	uint64_t saved = walk->regs[ARM64_STACK] + ARM64_SIGNAL_REGS;

	for (unsigned int reg = 0; reg <= IS_PC; reg++)
		if (!fetch(walk, saved + reg * WORD, &walk->regs[reg]))
			return false;
	return true;
}

static bool step(struct walk *walk, const struct unwind_rule *rule)
{
	switch (rule->kind) {
	case RULE_IN_TABLES:
		return step_by_tables(walk, rule);
	case RULE_STUB:
		return step_without_frame(walk);
	case RULE_VDSO:
		return step_out_of_vdso(walk);
	case RULE_ARM64_SIGRETURN:
		return step_out_of_arm64_signal(walk);
	default:
		return step_by_frame_pointer(walk);
	}
}

/*
 * Beyond the copy there is only what the kernel found by frame pointers. That is
 * true as far as each function on the way has a frame.
 */
static enum unwind_end follow_frames(struct walk *walk,
				     const struct unwind_rule *rule,
				     uint64_t *chain, unsigned int *count)
{
	const struct unwind_input *input = walk->input;
	uint64_t record = walk->first_frame;
	size_t next = 0;

	while (next < input->nr_framed && record != walk->regs[walk->frame_reg])
		next = fetch(walk, record, &record) ? next + 1 : SIZE_MAX;
	while (next < input->nr_framed && *count < UNWIND_MAX_FRAMES &&
	       !rule->is_signal_frame && unwind_has_frame(rule)) {
		uint64_t caller = word_at(input->framed, next++);

		rule = input->rule_at(caller - 1, input->data);
		if (!rule)
			break;
		chain[(*count)++] = caller;
		if (rule->kind == RULE_OUTERMOST)
			return UNWIND_WHOLE;
	}
	return UNWIND_TOO_DEEP;
}

static enum unwind_end walk_up(struct walk *walk, uint64_t *chain,
			       unsigned int *count)
{
	const struct unwind_input *input = walk->input;
	uint64_t *pc = &walk->regs[IS_PC];

	while (*count < UNWIND_MAX_FRAMES) {
		const struct unwind_rule *rule =
			input->rule_at(*pc - !walk->is_exact, input->data);
		uint64_t from = *pc, stack = walk->regs[walk->stack_reg];

		/* Readers take one off all but the first, to get from a return to its call. */
		if (rule || !*count)
			chain[*count] =
				*pc + (*count && (walk->is_exact ||
						  rule->is_signal_frame));
		*count += rule || !*count;
		if (!rule)
			return UNWIND_NO_TABLES;
		/* Start-up code without tables still clears the frame pointer. */
		if (rule->kind == RULE_OUTERMOST ||
		    (rule->kind == RULE_NONE && rule != &unwind_no_file &&
		     !walk->regs[walk->frame_reg]))
			return UNWIND_WHOLE;
		walk->left_the_copy = false;
		if (!step(walk, rule))
			return walk->left_the_copy ?
				       follow_frames(walk, rule, chain, count) :
				       UNWIND_NO_TABLES;
		if (input->is_arm64)
			*pc &= ARM64_ADDRESS_MASK;
		if (!*pc && rule->kind == RULE_IN_TABLES)
			return UNWIND_WHOLE;
		if (*pc == from && stack == walk->regs[walk->stack_reg])
			return UNWIND_NO_TABLES;
		walk->is_exact = rule->is_signal_frame;
	}
	return UNWIND_TOO_DEEP;
}

unsigned int unwind(const struct unwind_input *input,
		    uint64_t chain[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP])
{
	struct walk walk = { .input = input, .is_exact = true };
	unsigned int count = 0;

	load_registers(&walk);
	for (int marks = walk_up(&walk, chain, &count); marks; marks--)
		chain[count++] = PERF_CONTEXT_USER;
	return count;
}
