/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How to get from an instruction to its caller, as a file's unwinding tables say. */
#ifndef PERFCTR_SYMBOLS_UNWIND_RULE_H
#define PERFCTR_SYMBOLS_UNWIND_RULE_H

#include <stdbool.h>
#include <stdint.h>

/* Registers, as DWARF numbers them. */
enum {
	X86_64_FRAME = 6,
	X86_64_STACK = 7,
	X86_64_RETURN = 16,
	ARM64_FRAME = 29,
	ARM64_LINK = 30,
	ARM64_STACK = 31,
	UNWIND_NR_REGS = 32
};

/* A step of a DWARF expression. */
struct unwind_op {
	uint8_t atom;
	uint64_t number, number2;
};

/* Where the caller's value of a register is. */
struct unwind_place {
	uint8_t reg, nr_ops;
	const struct unwind_op *ops;
};

struct unwind_rule {
	enum {
		RULE_NONE,
		RULE_IN_TABLES,
		RULE_OUTERMOST, /* where a thread begins */
		RULE_STUB, /* no tables, but it is known to have no frame */
		RULE_VDSO, /* no tables; it may or may not have a frame */
		RULE_ARM64_SIGRETURN,
	} kind;
	bool is_signal_frame;
	uint8_t return_reg, nr_saved;
	/* The canonical frame address, which is the caller's stack pointer. */
	struct unwind_place cfa;
	struct unwind_place saved[];
};

struct unwind_tables;

/* Takes over @fd, and has closed it on return. Gives NULL if it is no ELF file. */
struct unwind_tables *unwind_tables_open(int fd, bool is_vdso);
void unwind_tables_close(struct unwind_tables *tables);
/* The rule at that offset in the file, for free(); NULL if there is no memory. */
struct unwind_rule *unwind_tables_rule(struct unwind_tables *tables,
				       uint64_t offset);

#endif
