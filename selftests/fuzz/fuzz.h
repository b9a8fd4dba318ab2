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
/* The drivers add each file of found/TARGET: the inputs that once showed a bug. */
void fuzz_seed_found(void);

/* The input as a string, or the path of a file with it, until the next call. */
const char *fuzz_text(const uint8_t *data, size_t size);
const char *fuzz_file(const uint8_t *data, size_t size);

/* The same for the file @name, in a directory that goes at the exit. */
const char *fuzz_named_file(const char *name, const void *data, size_t size);
const char *fuzz_directory(void);

/* Cuts the input at each NUL, into at most @room - 1 words and a NULL. Returns their number. */
int fuzz_words(const uint8_t *data, size_t size, char **words, int room);
#define fuzz_seed_words(literal) fuzz_seed(literal, sizeof(literal) - 1)

/* driver/tool.c. How many errors the tool has told of, and one run of it. */
extern unsigned int fuzz_nr_errors;
int fuzz_run_tool(const char *word, ...) __attribute__((sentinel));

#endif
