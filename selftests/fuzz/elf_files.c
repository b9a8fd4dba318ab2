// SPDX-License-Identifier: LGPL-2.1-or-later
/* Programs, and their kept copies: symbols, stubs, inlined calls and unwinding tables. */
#include <fcntl.h>
#include <perfctr/set.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/profile/sampling/rules.h"
#include "lib/profile/symbols/calls.h"

/* The specimen's code is within these. */
#define FIRST_OFFSET 0x200
#define NR_OFFSETS 0x400

#pragma GCC visibility push(default)

/* For some damaged files, Debian 12's elf_end() does not free the section names. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:elf_strptr\n";
}

/* libelf has no frame pointers. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "fast_unwind_on_malloc=0";
}

#pragma GCC visibility pop

void fuzz_seeds(void)
{
	/* No input may send a request, or find the user's copies. */
	assert(!unsetenv("DEBUGINFOD_URLS") && !unsetenv("HOME"));
	fuzz_seed_file(SPECIMEN);
}

static void check_place(struct perfctr_symbols *symbols, uint64_t offset)
{
	const struct perfctr_code *code = perfctr_symbols_code(symbols, offset);
	const struct perfctr_frame *frame;
	volatile uint8_t byte;

	if (code && code->bytes && code->size)
		byte = code->bytes[0] ^ code->bytes[code->size - 1];
	(void)byte;
	frame = perfctr_symbols_frame(
		symbols, offset, PERFCTR_FRAMES_LINES | PERFCTR_FRAMES_INLINED);
	for (; frame; frame = frame->caller)
		assert(frame->function ? strlen(frame->brief) < UINT32_MAX :
					 !frame->caller);
}

static const struct unwind_rule *rule_at(uint64_t address, void *rules)
{
	return rules_at(rules, address);
}

/* Every word of the stack leads back into the code. */
static void check_walk(struct rules *rules, uint64_t offset)
{
	uint64_t words[64], chain[UNWIND_MAX_FRAMES + UNWIND_TOO_DEEP];

	for (size_t i = 0; i < 64; i++)
		words[i] = offset + i / 33 * 8;
	assert(unwind(&(struct unwind_input){ .is_arm64 = offset % 2,
					      .mask = (1ULL << 33) - 1,
					      .regs = (char *)words,
					      .stack = (char *)words,
					      .stack_size = sizeof(words),
					      .rule_at = rule_at,
					      .data = rules },
		      chain));
	assert(*chain == offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);
	struct perfctr_symbols *symbols = perfctr_symbols_open(path, NULL);
	struct rules rules = {};

	assert(symbols || strstr(perfctr_error_message(), path));
	rules_load(&rules, open(path, O_RDONLY), size % 2 ? VDSO_NAME : path);
	for (uint64_t i = 0; i < NR_OFFSETS; i += 7) {
		if (symbols)
			check_place(symbols, FIRST_OFFSET + i);
		check_walk(&rules, FIRST_OFFSET + i);
	}
	rules_free(&rules);
	perfctr_symbols_close(symbols);
	return 0;
}
