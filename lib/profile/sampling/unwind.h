/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From registers and a copy of the stack to the callers, for recorder and reader alike. */
#ifndef PERFCTR_SAMPLING_UNWIND_H
#define PERFCTR_SAMPLING_UNWIND_H

#include <stddef.h>

#include "../symbols/unwind_rule.h"

#define UNWIND_MAX_FRAMES 1024

/* A call chain that is not whole ends in so many more PERF_CONTEXT_USER. */
enum unwind_end {
	UNWIND_WHOLE,
	UNWIND_NO_TABLES,
	UNWIND_TOO_DEEP
};

/**
 * struct unwind_input - a sample
 * @is_arm64: otherwise it is x86-64
 * @mask: its sample_regs_user
 * @regs: their values, which need not be aligned
 * @stack: the copy, from the stack pointer up
 * @stack_size: in bytes
 * @framed: the return addresses that the frame pointers led to, if there are any
 * @nr_framed: how many
 * @rule_at: the rule for an instruction; NULL if no code is mapped there
 * @data: passed to @rule_at
 */
struct unwind_input {
	bool is_arm64;
	uint64_t mask;
	const char *regs;
	const char *stack;
	size_t stack_size;
	const char *framed;
	size_t nr_framed;
	const struct unwind_rule *(*rule_at)(uint64_t address, void *data);
	void *data;
};

/* What @rule_at gives for code that is in no file, such as a JIT compiler's. */
extern const struct unwind_rule unwind_no_file;

/*
 * Stores the user instruction, its callers as return addresses, and the marks of
 * enum unwind_end. Returns their number.
 */
unsigned int unwind(const struct unwind_input *input,
		    uint64_t chain[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP]);

/* Whether a register is saved at a fixed distance from the frame address. */
bool unwind_is_saved(const struct unwind_rule *rule, unsigned int reg,
		     int64_t *offset);
/* Whether the frame pointer leads to the function's return address. */
bool unwind_has_frame(const struct unwind_rule *rule);

#endif
