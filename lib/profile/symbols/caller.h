/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a function keeps its return address, by its file's unwinding tables. */
#ifndef PERFCTR_SYMBOLS_CALLER_H
#define PERFCTR_SYMBOLS_CALLER_H

#include <stdbool.h>
#include <stdint.h>

struct caller_rule {
	enum {
		CALLER_UNKNOWN,
		CALLER_IN_LINK, /* the link register */
		CALLER_IN_FRAME, /* the record at the frame pointer */
		CALLER_ON_STACK, /* so many words above the stack pointer */
	} where;
	uint64_t word;
	bool saves_frame; /* so the frame pointer may hold something else */
};

/* At that place of that build. */
struct caller_rule perfctr_caller_rule(const char *path, const char *build_id,
				       uint64_t offset);

#endif
