/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A copy of a pipe in a temporary file, for an input that is read twice. */
#ifndef TOOL_SPOOL_H
#define TOOL_SPOOL_H

#include <stddef.h>
#include <stdint.h>

/* How many bytes are worth keeping, to judge by the first @size of them. */
typedef uint64_t spool_bound_fn(const char *start, size_t size);

/*
 * Stops soon after the bound, so that endless junk reaches its parser's refusal
 * and does not fill the disk. Returns the copy, rewound, or says why it failed.
 */
int spool(int from, const char *name, spool_bound_fn *bound);

#endif
