/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A fuzz target is one file of this directory. It defines the first two
 * functions, and may call the libraries' internal ones.
 */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

/* Targets state their properties with assert(). */
#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Gives some valid inputs to the calls below; the others grow from them. */
void fuzz_seeds(void);

void fuzz_seed(const void *data, size_t size);
void fuzz_seed_text(const char *text);
void fuzz_seed_file(const char *path);

/* The input as a string, or the path of a file with it, until the next call. */
const char *fuzz_text(const uint8_t *data, size_t size);
const char *fuzz_file(const uint8_t *data, size_t size);

#endif
